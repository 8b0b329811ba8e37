"""A project's annotations and rejections as training and test examples for the engine."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.db.models import Max

from annotator.annotations.models import (
    Completion,
    CoreferenceChain,
    Instance,
    Reason,
    Revision,
    Status,
    corpus_revisions,
    instances_of,
)
from annotator.annotations.services import corpus
from annotator.annotations.services.chains import Coreference
from annotator.annotations.services.defects import defect_of, has_sound_parse
from annotator.annotations.services.discourse import in_discourse, is_running_text
from annotator.db.batches import batches
from annotator.labelers.models import Regimen, Version
from annotator.labelers.services.options import possible_source_projects
from annotator.lexicon.models import LexicalUnit, unit_naming
from annotator.lexicon.services.loader import index_for
from annotator.projects.models import Project
from annotator.texts.models import Sentence, sentences_of, texts_under_test, unparsed
from annotator.texts.services.places import windows_around
from expansion import implicit, settings_of
from expansion import sentences as plain
from expansion.progress import Progress


@dataclass
class ProjectExamples:
    training: list[plain.Sentence] = field(default_factory=list)
    test: list[plain.Sentence] = field(default_factory=list)
    test_texts: set[str] = field(default_factory=set)  # annotated or not
    # Each instance's provenance names its revision; this gives that revision's sentence.
    sentences: dict[int, Sentence] = field(default_factory=dict)


def load_examples(project: Project, progress: Progress) -> ProjectExamples:
    instances = corpus.approved_instances(project)
    non_targets = corpus.targets_by_sentence(corpus_revisions(project, Status.NO_TARGET))
    for rejection in rejections(project):
        # With all of its frames ruled out, the word has a sense that the lexicon lacks.
        if rejection.reason == Reason.FRAME and not rejection.has_other_frame:
            non_targets.setdefault(rejection.sentence.pk, []).append(rejection.marked.target)
    # A word whose proposal was rejected or put off may still be a target.
    undecided = corpus_revisions(project, Status.REJECTED, Status.SKIPPED, Status.UNFINISHED)
    open_ids = set(undecided.values_list("instance__sentence", flat=True))
    complete = sentences_of(project).filter(complete=True).values_list("pk", flat=True)
    examples, ids = (
        ProjectExamples(test_texts=texts_under_test(project)),
        {*instances, *non_targets, *complete},
    )
    for done, row in enumerate(corpus.sentences_by_id(ids)):
        progress("Reading annotations", done, len(ids))
        if not has_sound_parse(row):
            continue
        stored = instances.get(row.pk, [])
        found = [(pk, instance) for pk, instance in stored if not defect_of(row, instance)]
        sentence = replace(
            corpus.plain_sentence(row),
            frames=tuple(replace(i, provenance={"revision": pk}) for pk, i in found),
            complete=row.complete and row.pk not in open_ids and len(found) == len(stored),
            non_targets=tuple(non_targets.get(row.pk, ())),
        )
        examples.sentences |= {pk: row for pk, _ in found}
        if row.is_test:
            examples.test += [sentence] if found else []
        elif row.parse and row.text not in examples.test_texts:
            examples.training.append(sentence)
    return examples


def source_projects_of(config: Regimen) -> list[Project]:
    """Return the chosen source projects that are still allowed, since members come and go."""
    chosen = config.lenders.values_list("pk", flat=True) if config.pk else []
    return list(possible_source_projects(config.project).filter(pk__in=chosen))


def state_of(config: Regimen) -> str:
    """Return a string that changes whenever a new training could give another labeler."""
    project = config.project
    projects = [project, *source_projects_of(config)]
    logs = (
        *(Revision.objects.filter(instance__project=each) for each in projects),
        *(Completion.objects.filter(document__project=each) for each in projects),
        *(CoreferenceChain.objects.filter(document__project=each) for each in projects),
        project.events.filter(kind__in=("lexicon", "training", "import", "correction")),
    )
    latest = [log.aggregate(latest=Max("pk"))["latest"] for log in logs]
    ids, has_unparsed = [each.pk for each in projects], unparsed(project).exists()
    return repr((ids, latest, has_unparsed, settings_of(project.language)))


def source_project_ids(version: Version | None) -> list[int]:
    """Return the ids of the projects that a version was trained on, which begin its `state`."""
    listed = version.state.partition("]")[0] if version else ""
    return [int(number) for number in re.findall(r"\d+", listed)]


def link_examples(examples: ProjectExamples) -> list[plain.Sentence]:
    """Return the linker's examples in document order. Test sentences come without annotations."""
    rows, frames, decided = {}, {}, []
    for sentence in (sentence for sentence in examples.training if sentence.frames):
        row = examples.sentences[sentence.frames[0].provenance["revision"]]
        rows[row.pk], frames[row.pk] = row, sentence.frames
        roles = (role for instance in sentence.frames for role in instance.roles)
        is_decided = any(role.antecedent or plain.NOT_RECOVERABLE in role.flags for role in roles)
        if is_decided and is_running_text(row.document.name):
            decided.append((row.document_id, row.start))
    for places in batches(decided):
        for window in windows_around(places, implicit.BEFORE, implicit.AFTER):
            new = (row for row in window if row.pk not in rows and has_sound_parse(row))
            rows |= {row.pk: row for row in new if row.parse}
    coreference = Coreference(row.document_id for row in rows.values())
    in_order = sorted(rows.values(), key=lambda row: (row.document_id, row.start))
    return [in_discourse(row, frames.get(row.pk, ()), coreference) for row in in_order]


class Rejection(NamedTuple):
    instance: Instance
    marked: plain.Instance  # the target, its unit, and the frames that are ruled out
    has_other_frame: bool
    reason: str  # the latest
    bad_editions: list[int]  # of the sentence, one for each time that its parse was blamed

    @property
    def sentence(self) -> Sentence:
        return self.instance.sentence


def rejections(project: Project) -> Iterator[Rejection]:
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
        yield Rejection(
            instance,
            plain.Instance(target, lu=unit, refused_frames=refused),
            len(refused) < len(listed),
            reasons[-1][0],
            [edition for reason, _, edition in reasons if reason == Reason.PARSE],
        )
