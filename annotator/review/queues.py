"""Which proposals are waiting, and the cards that show them."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.annotations.editing import annotation_data, revision_data
from annotator.annotations.models import DECIDED, Instance, Origin
from annotator.lexicon.presenting import frames_data
from annotator.projects.models import Project
from annotator.review.drawing import draw_alignment
from annotator.review.models import Proposal
from annotator.review.outcomes import Record, flagged_seeds
from annotator.texts.tokens import runs_of, sentence_data

_ORIGINS = {"review": (Origin.PROJECTION, Origin.IMPORT), "suggested": (Origin.LABELER,)}


def waiting(project: Project, queue: str, *, by_score: bool = False) -> QuerySet[Proposal]:
    """Decisions are looked up now, not when the run was made, so that none is missed."""
    decided = Instance.objects.filter(
        sentence=OuterRef("sentence"),
        start__lt=OuterRef("end"),
        end__gt=OuterRef("start"),
        current__status__in=DECIDED,
    )
    seed_is_unchanged = Exists(Instance.objects.filter(current=OuterRef("seed")))
    runs = project.runs.filter(live=True, origin__in=_ORIGINS[queue])
    return Proposal.objects.filter(
        ~Exists(decided),
        Q(seed=None) | seed_is_unchanged,
        run__in=list(runs.values_list("pk", flat=True)),
        sentence__complete=False,
        sentence__is_test=False,
    ).order_by("-run_id", *["-score"] * by_score, "rank")


def place(proposal: Proposal) -> str:
    """Names a card across runs."""
    return f"{proposal.sentence_id}:{proposal.start}"


def next_cards(
    project: Project, queue: str, count: int, without: set[str], *, by_score: bool = False
) -> dict[str, Any]:
    """`without` holds the places of the cards that the browser has, decided or not.

    Whoever asks for a single card is waiting for it, so the others are not counted then.
    """
    proposals = waiting(project, queue, by_score=by_score)
    first = list(proposals.only("sentence", "start")[: count + len(without)])
    chosen: dict[str, int] = {}
    for proposal in first:
        if place(proposal) not in without and len(chosen) < count:
            chosen.setdefault(place(proposal), proposal.pk)
    shown = list(
        Proposal.objects.filter(pk__in=chosen.values())
        .order_by(*proposals.query.order_by)
        .select_related("run", "sentence__document", "seed__unit", "seed__instance__sentence")
        .prefetch_related("seed__fillings")
    )
    frames = frames_data(proposal.frame_id for proposal in shown)
    flags = flagged_seeds(project, [proposal.seed_id for proposal in shown])
    more = None
    if count > 1 or not shown:
        # Without those that the browser has, since it alone knows what became of them.
        held = [proposal.pk for proposal in first if place(proposal) in without]
        more = proposals.exclude(pk__in=[*held, *chosen.values()]).count()
    return {
        "cards": [_card(p, frames[p.frame_id]["roles"], flags.get(p.seed_id or 0)) for p in shown],
        "frames": frames,
        "more": more,
    }


def _card(
    proposal: Proposal, roles: Iterable[Mapping[str, Any]], flag: Record | None
) -> dict[str, Any]:
    sentence = proposal.sentence
    card = {
        "proposal": proposal.pk,
        "place": place(proposal),
        "origin": proposal.run.origin,
        "version": proposal.run.labeler,
        "confidence": proposal.confidence,
        "reason": proposal.reason,
        "document": sentence.document.name,
        "sentence": sentence_data(sentence),
        "annotation": annotation_data(sentence, proposal.content, proposal.unit),
    }
    if seed := proposal.seed:
        its_sentence = seed.instance.sentence
        card["seed"] = {
            "sentence": sentence_data(its_sentence),
            "annotation": revision_data(its_sentence, seed),
            "flag": flag and flag.summary,
        }
        card["score"] = proposal.score
        card["projected"] = [{"id": r, "runs": runs_of(sentence, s)} for r, s in proposal.projected]
        card["drawing"] = draw_alignment(proposal.alignment, {role["id"]: role for role in roles})
    return card
