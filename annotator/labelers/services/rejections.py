"""What the reasons for rejections tell the engine."""

from collections.abc import Iterator
from typing import NamedTuple

from annotator.annotations.models import Instance, Reason, Status, instances_of
from annotator.annotations.services.defects import has_sound_parse
from annotator.lexicon.models import LexicalUnit, unit_naming
from annotator.lexicon.services.loader import index_for
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from expansion import sentences as plain


class Refusal(NamedTuple):
    instance: Instance
    marked: plain.Instance  # the target, its unit, and the frames that are ruled out
    has_other_frame: bool
    reason: str  # the latest
    bad_editions: list[int]  # of the sentence, one for each time that its parse was blamed

    @property
    def sentence(self) -> Sentence:
        return self.instance.sentence


def refusals(project: Project) -> Iterator[Refusal]:
    rejected = instances_of(project, Status.REJECTED).filter(retry__gt=0)
    instances = list(rejected.select_related("current", "sentence").order_by("pk"))
    instances = [instance for instance in instances if has_sound_parse(instance.sentence)]
    if not instances:
        return
    index = index_for(project, (instance.sentence.graph for instance in instances))
    senses: dict[str, dict[int, str]] = {}
    units = LexicalUnit.objects.filter(frame__project=project)
    for key, frame_id, name in units.values_list("key", "frame", "frame__name"):
        senses.setdefault(key, {})[frame_id] = name
    for instance in instances:
        assert instance.current
        reasons, sentence = instance.current.reasons, instance.sentence
        target = plain.shifted(instance.current.target, -sentence.start)
        unit = index.of_instance(sentence.graph, plain.Instance(target)).unit
        listed = senses.get(unit_naming(unit)["key"], {})
        wrong = {frame_id for reason, frame_id, _ in reasons if reason == Reason.FRAME}
        refused = tuple(name for frame_id, name in listed.items() if frame_id in wrong)
        yield Refusal(
            instance,
            plain.Instance(target, lu=unit, refused_frames=refused),
            len(refused) < len(listed),
            reasons[-1][0],
            [edition for reason, _, edition in reasons if reason == Reason.PARSE],
        )
