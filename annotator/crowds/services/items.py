"""The job that finds a campaign's items and its gold, and gives each frame a template."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from django.db.models import Count

from annotator.annotations.models import DECIDED, Status, instances_of
from annotator.annotations.services.corpus import plain_sentence, sentences_in_order
from annotator.annotations.services.parses import parse_rest
from annotator.crowds.models import Campaign, Item, Question, Stage
from annotator.db.batches import batches, many
from annotator.db.fulltext import name_key
from annotator.db.locks import project_lock
from annotator.lexicon.models import FrameRole, LexicalUnit
from annotator.lexicon.services.frame_data import frames_called
from annotator.lexicon.services.loader import Ids, load_lexicon
from annotator.lib.wording import counted
from annotator.projects.models import Project
from annotator.projects.services.access import Actor
from annotator.proposals.services.restarts import restarted_on_change
from annotator.teams.services.assignments import uses_of
from annotator.texts.models import Sentence, sentences_of
from expansion import crowd, domains
from expansion.errors import InputError
from expansion.lexicon import Frame, Lexicon
from expansion.progress import Progress
from expansion.sentences import Span, Spans, overlap, shifted
from expansion.syntax import parsed

MAX_GOLD = 200
CONTEXT = 2  # sentences before the target's
TEMPLATES = {
    "automatic": "Motion where it fits, else drafted",
    "motion": "Motion: source, goal, path, place",
    "drafted": "Drafted from valence patterns",
}


@dataclass(frozen=True)
class ItemSelection:
    """The words to ask about: units, or a domain with a strategy and a fallback frame."""

    at_most: int
    template: str
    unit_ids: Sequence[int] = ()
    preset: str = ""
    synsets: Sequence[str] = ()
    frames: Sequence[str] = ()
    strategy: str = ""
    frame_id: int | None = None


class FoundTarget(NamedTuple):
    sentence_id: int
    target: Spans
    frame_id: int
    unit: str
    is_gold: bool = False


@restarted_on_change
def prepare(actor: Actor, progress: Progress, campaign_id: int, choice: dict[str, Any]) -> None:
    project, chosen = actor.project, ItemSelection(**choice)
    unready = project.campaigns.filter(pk=campaign_id, stage=Stage.PREPARING)
    if not (campaign := unready.first()):
        return
    parse_rest(actor, progress)
    lexicon, rng = load_lexicon(project), random.Random(campaign_id)
    find = _in_domain if chosen.strategy else _of_units
    everything = list(find(project, chosen, lexicon, progress))
    open_ = _undecided(project, everything)
    found = rng.sample(open_, min(len(open_), chosen.at_most))
    questions = _questions(campaign, lexicon, {f.frame_id for f in found}, chosen, progress)
    asked = {question.frame_id for question in questions}
    if not (found := [each for each in found if each.frame_id in asked]):
        raise InputError(
            f"“{campaign.title}” has no items: the texts have no undecided use of these words,"
            " or their frames have no roles."
        )
    gold = _gold(project, everything, questions)
    found += rng.sample(gold, min(len(gold), MAX_GOLD))
    rng.shuffle(found)
    campaign.items.all().delete()  # left by a job that was killed
    for batch in batches(found, progress, "Storing the items"):
        rows = Sentence.objects.in_bulk(each.sentence_id for each in batch)
        items = [_item(campaign, rows[each.sentence_id], each) for each in batch]
        with project_lock(actor.project.pk):
            if not unready.exists():
                return
            Item.objects.bulk_create(items)
    with project_lock(actor.project.pk):
        if unready.update(stage=Stage.DRAFT):
            Question.objects.bulk_create(questions)
            count = counted(sum(not each.is_gold for each in found), "item")
            actor.record("crowd", f"Found {count} for the campaign “{campaign.title}”.")


def _of_units(
    project: Project, chosen: ItemSelection, _: Lexicon, progress: Progress
) -> Iterator[FoundTarget]:
    units = _by_use(project, LexicalUnit.objects.filter(pk__in=many(chosen.unit_ids)))
    for done, unit in enumerate(units):
        progress("Finding the items", done, len(units))
        for pk, target in uses_of(project, unit, only_open=False):
            yield FoundTarget(pk, target, unit.frame_id, unit.name)


def _in_domain(
    project: Project, chosen: ItemSelection, lexicon: Lexicon, progress: Progress
) -> Iterator[FoundTarget]:
    preset, frames = domains.PRESETS.get(chosen.preset, domains.Domain()), Ids(project).frames
    domain = domains.Domain((*preset.synsets, *chosen.synsets), (*preset.frames, *chosen.frames))
    own = [pk for name in domain.frames for pk in frames_called(project).get(name_key(name), ())]
    if not own and not chosen.frame_id:
        raise InputError(
            "The project has none of the domain’s frames. Add one to the lexicon, such as Motion,"
            " or name a frame for the verbs that have none."
        )
    listed = _by_use(project, LexicalUnit.objects.filter(frame__in=many(own)))
    usual = {unit.name: unit.frame_id for unit in reversed(listed)}
    ids = list(sentences_of(project).order_by("pk").values_list("pk", flat=True))
    rows = [(row.pk, row.start, plain_sentence(row)) for row in sentences_in_order(ids)]
    plain = [sentence for _, _, sentence in rows]
    for at, found in domains.find_predicates(plain, domain, chosen.strategy, lexicon, progress):
        pk, start, _ = rows[at]
        unit = found.lu or ""
        if frame_id := frames.get(found.frame or "") or usual.get(unit) or chosen.frame_id:
            yield FoundTarget(pk, shifted(found.target, start), frame_id, unit)


def _by_use(project: Project, units: Any) -> list[LexicalUnit]:
    """Sort units by their annotations, so that an ambiguous word gets its likeliest frame."""
    approved = instances_of(project, Status.APPROVED).values_list("unit")
    uses = dict(approved.annotate(Count("pk")))
    return sorted(units.filter(frame__project=project), key=lambda unit: -uses.get(unit.pk, 0))


def _undecided(project: Project, found: list[FoundTarget]) -> list[FoundTarget]:
    """Keep each target once, and only where the review queue would show a proposal."""
    ids = many({each.sentence_id for each in found})
    open_ = Sentence.objects.filter(pk__in=ids, complete=False, is_test=False)
    taken: dict[int, list[Any]] = {pk: [] for pk in open_.values_list("pk", flat=True)}
    decided = instances_of(project, *DECIDED).filter(sentence__in=many(taken))
    for pk, *span in decided.values_list("sentence", "start", "end"):
        taken[pk].append(span)
    kept = []
    for each in found:
        if each.sentence_id in taken and not overlap(taken[each.sentence_id], each.target):
            taken[each.sentence_id] += each.target
            kept.append(each)
    return kept


def _gold(
    project: Project, found: list[FoundTarget], questions: list[Question]
) -> list[FoundTarget]:
    """Pick gold items: targets found like the others, but approved with a role that is asked."""
    approved = instances_of(project, Status.APPROVED).filter(
        sentence__in=many({each.sentence_id for each in found}),
        current__fillings__role__in=many(question.role_id for question in questions),
    )
    columns = "current__fillings__spans", "current__fillings__antecedent"
    known: dict[int, list[tuple[Span, int]]] = defaultdict(list)
    for pk, start, end, frame_id, *fillers in approved.values_list(
        "sentence", "start", "end", "frame", *columns
    ):
        known[pk] += [((start, end), frame_id)] * any(fillers)
    gold = {
        (each.sentence_id, span): each._replace(frame_id=frame_id, is_gold=True)
        for each in found
        for span, frame_id in known[each.sentence_id]
        if overlap([span], each.target)
    }
    return list(gold.values())


def _questions(
    campaign: Campaign,
    lexicon: Lexicon,
    frame_ids: set[int],
    chosen: ItemSelection,
    progress: Progress,
) -> list[Question]:
    project, ids = campaign.project, Ids(campaign.project)
    frames = [frame for frame in lexicon.frames if ids.frames[frame.name] in frame_ids]
    questions = []
    for done, frame in enumerate(frames):
        progress("Drafting templates", done, len(frames))
        frame_id, template = ids.frames[frame.name], []
        is_motion = chosen.template == "automatic" and crowd.is_about_motion(frame)
        if is_motion or chosen.template == "motion":
            template = crowd.motion_template(frame, lexicon.relations)
        for question in template or crowd.draft_template(frame, _ways(project, frame, frame_id)):
            wording = asdict(question)
            role_id = ids.roles[frame.name, wording.pop("role")]
            questions.append(
                Question(campaign=campaign, frame_id=frame_id, role_id=role_id, **wording)
            )
    return questions


def _ways(project: Project, frame: Frame, frame_id: int) -> Counter[crowd.ValenceSlot]:
    """Count how a frame's roles are realised in the annotations and in its example sentences."""
    ways = Counter(
        crowd.valence_slots(parsed(frame.examples, "en")) if project.language == "en" else ()
    )
    names = dict(FrameRole.with_removed.filter(frame=frame_id).values_list("pk", "name"))
    patterns = instances_of(project, Status.APPROVED).filter(frame=frame_id).values_list("pattern")
    for pattern, uses in patterns.annotate(Count("pk")).order_by("pattern"):
        for role_id, phrase_type, function in json.loads(pattern or "[]"):
            ways[names[role_id], phrase_type, function] += uses
    return ways


def _item(campaign: Campaign, row: Sentence, found: FoundTarget) -> Item:
    earlier = Sentence.objects.filter(document=row.document_id, start__lt=row.start)
    context = [*reversed(earlier.order_by("-start")[:CONTEXT]), row]
    offset, text = context[0].start, ""
    for each in context:
        text = text.ljust(each.start - offset) + each.text
    return Item(
        campaign=campaign,
        document_id=row.document_id,
        frame_id=found.frame_id,
        unit=found.unit,
        is_gold=found.is_gold,
        free=campaign.judgments,
        target=found.target,
        predicate=crowd.predicate_of(row.graph, shifted(found.target, -row.start)),
        offset=offset,
        text=text,
        sentences=[shifted((t[:2] for t in each.parse), each.start - offset) for each in context],
    )
