"""Which proposals are waiting, and the cards that show them."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from annotator.annotations.content import fillings_of
from annotator.annotations.editing import annotation_data, line_data
from annotator.annotations.models import DECIDED, Filling, Hold, Instance, Origin
from annotator.fulltext import name_key
from annotator.lexicon.loading import units_called
from annotator.lexicon.presenting import FrameData, frames_called, frames_data
from annotator.prepared import prepared
from annotator.projects.models import Project
from annotator.review.drawing import draw_alignment
from annotator.review.models import CROWD, Proposal, Run
from annotator.review.outcomes import Record, flagged_seeds
from annotator.texts.models import Sentence
from annotator.texts.tokens import runs_of, sentence_data

_ORIGINS = {"review": (Origin.PROJECTION, Origin.IMPORT), "suggested": (Origin.LABELER,)}
_BULKY = ("tree", "metadata")


@prepared
def _live_runs(queue: str, project: Project) -> QuerySet[Run, int]:
    runs = Run.objects.filter(project=project, live=Value(True), origin__in=_ORIGINS[queue])
    # One card decides a word, so people's answers must come before the engine's guess for it.
    crowds_first = Case(When(model__startswith=CROWD, then=Value(0)), default=Value(1))
    return runs.order_by(crowds_first, "-pk").values_list("pk", flat=True)


_SAME_WORD = {
    "sentence": OuterRef("sentence"),
    "start__lt": OuterRef("end"),
    "end__gt": OuterRef("start"),
}


def is_held() -> Exists:
    """Of a proposal: its word is handed out."""
    return Exists(Hold.objects.filter(**_SAME_WORD))


def _open(by_score: bool, **wanted: object) -> QuerySet[Proposal]:
    """Decisions are looked up now, not when the run was made, so that none is missed."""
    decided = Instance.objects.filter(
        Q(retry=0) | ~Q(retry=OuterRef("answers")),
        **_SAME_WORD,
        status__in=DECIDED,
    )
    seed_is_unchanged = Exists(Instance.objects.filter(current=OuterRef("seed")))
    return Proposal.objects.filter(
        ~Exists(decided),
        ~is_held(),
        Q(seed=None) | seed_is_unchanged,
        Exists(Sentence.objects.filter(pk=OuterRef("sentence"), complete=False, is_test=False)),
        **wanted,
    ).order_by("-run_id", *["-score"] * by_score, "rank")


def waiting(project: Project, queue: str, *, by_score: bool = False) -> QuerySet[Proposal]:
    runs = _live_runs(queue, project=project.pk)
    proposals = _open(by_score, run__in=runs)
    if runs == sorted(runs, reverse=True):  # an order that the index gives
        return proposals
    turn = Case(*(When(run=run, then=Value(number)) for number, run in enumerate(runs)))
    return proposals.order_by(turn, *["-score"] * by_score, "rank")


def narrowing(project: Project, query: Mapping[str, Any]) -> dict[str, object]:
    """The lookups for what a page's address says. Confidence is in percent there."""
    lookups: dict[str, object] = {}
    if frame := name_key(query.get("frame", "")):
        lookups["frame__in"] = frames_called(project).get(frame, [])
    if unit := query.get("unit", "").strip():
        lookups["unit__in"] = sorted({unit, *(each.name for each in units_called(project, unit))})
    for name, bound in (("least", "confidence__gte"), ("most", "confidence__lte")):
        if (percent := query.get(name, "").strip()).isdecimal():
            lookups[bound] = int(percent[:3]) / 100
    return lookups


def place(sentence_id: int, start: int) -> str:
    """Names a card across runs."""
    return f"{sentence_id}:{start}"


@prepared
def _first(by_score: bool, most: int, **wanted: object) -> QuerySet[Proposal, tuple[int, int, int]]:
    return _open(by_score, **wanted).values_list("pk", "sentence", "start")[:most]


@prepared
def _loaded(ids: list[int]) -> QuerySet[Proposal]:
    proposals = Proposal.objects.filter(pk__in=ids).select_related("run", "sentence__document")
    unneeded = (f"{at}sentence__{field}" for at in ("", "seed__instance__") for field in _BULKY)
    return proposals.select_related("seed__unit", "seed__instance__sentence").defer(*unneeded)


def next_cards(
    project: Project, queue: str, count: int, without: set[str], query: Mapping[str, Any]
) -> dict[str, Any]:
    """`without` holds the places of the cards that the browser has, decided or not.

    Whoever asks for a single card is waiting for it, so the others are not counted then.
    """
    by_score, wanted = query.get("sort") == "score", narrowing(project, query)
    runs = _live_runs(queue, project=project.pk)
    most = 1 << (count + len(without) - 1).bit_length()  # few sizes, since each is compiled
    chosen: dict[str, int] = {}
    held = []
    for run in runs:
        for pk, sentence_id, start in _first(by_score, most, run=run, **wanted):
            if place(sentence_id, start) in without:
                held.append(pk)
            elif len(chosen) < count:
                chosen.setdefault(place(sentence_id, start), pk)
    found = {proposal.pk: proposal for proposal in _loaded(ids=list(chosen.values()))}
    frames = frames_data(project, (proposal.frame_id for proposal in found.values()))
    shown = [found[pk] for pk in chosen.values() if pk in found and found[pk].frame_id in frames]
    seeds = [proposal.seed_id for proposal in shown]
    flags, fillings = flagged_seeds(project, seeds), fillings_of(seeds)
    more = None
    if count > 1 or not shown:
        # Without those that the browser has, since it alone knows what became of them.
        rest = _open(by_score, run__in=runs, **wanted).exclude(pk__in=[*held, *chosen.values()])
        more = rest.count()
    cards = [_card(p, frames[p.frame_id], flags.get(p.seed_id or 0), fillings) for p in shown]
    return {"cards": cards, "frames": frames, "more": more}


def proposal_data(proposal: Proposal) -> dict[str, Any]:
    sentence = proposal.sentence
    return {
        "proposal": proposal.pk,
        "place": place(proposal.sentence_id, proposal.start),
        "origin": proposal.run.origin,
        "model": proposal.run.model,
        "confidence": proposal.confidence,
        "sentence": sentence_data(sentence),
        "annotation": annotation_data(sentence, proposal.content, proposal.unit),
    }


def _card(
    proposal: Proposal, frame: FrameData, flag: Record | None, fillings: Mapping[int, list[Filling]]
) -> dict[str, Any]:
    sentence, model = proposal.sentence, proposal.run.model
    crowd = model.removeprefix(CROWD) if model.startswith(CROWD) else ""
    card = proposal_data(proposal) | {
        "version": proposal.labeler_version,
        "reason": f"Proposed by {model}" if model and not crowd else proposal.reason,
        "crowd": crowd,
        "document": sentence.document.name,
    }
    if seed := proposal.seed:
        card["seed"] = line_data(seed, fillings[seed.pk]) | {
            "id": seed.instance_id,
            "flag": flag and flag.summary,
        }
        card["score"] = proposal.score
        card["projected"] = [{"id": r, "runs": runs_of(sentence, s)} for r, s in proposal.projected]
        card["drawing"] = draw_alignment(
            proposal.alignment or {}, {r["id"]: r for r in frame["roles"]}
        )
    return card
