"""Which proposals are waiting, and the cards and groups that show them."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from django.db.models import BooleanField, Case, Exists, F, Func, OuterRef, Q, QuerySet, Value, When

from annotator.annotations.models import DECIDED, Filling, Hold, Origin
from annotator.annotations.services.content import fillings_of
from annotator.annotations.services.editor import annotation_data, line_data
from annotator.db.fulltext import name_key
from annotator.db.joins import Join
from annotator.db.sql import fetch
from annotator.lexicon.services.frame_data import FrameData, frames_called, frames_data
from annotator.lexicon.services.loader import units_called
from annotator.projects.models import Project
from annotator.proposals.models import CROWD, Proposal, Run
from annotator.proposals.services.alignment_svg import draw_alignment
from annotator.proposals.services.outcomes import SeedRecord, flagged_seeds
from annotator.texts.services.tokens import runs_of, sentence_data

_ORIGINS = {"review": (Origin.PROJECTION, Origin.IMPORT), "suggested": (Origin.LABELER,)}
_LIVE_RUNS = """SELECT id, origin, model FROM review_run
    WHERE project_id = %s AND live = %s ORDER BY id DESC"""
_WITH_CARD = Join(
    Proposal,
    *("run", "sentence", "sentence__document"),
    *("seed", "seed__unit", "seed__instance", "seed__instance__sentence"),
    unneeded=("tree", "metadata"),
)
# Decisions are looked up now, not when the run was made, so that none is missed.
_SAME_WORD = 'o.sentence_id = {sentence} AND o.start < {end} AND o."end" > {start}'
_IS_OPEN = f"""NOT EXISTS (SELECT 1 FROM annotations_instance AS o WHERE {_SAME_WORD}
        AND o.status IN {tuple(map(str, DECIDED))} AND (o.retry = 0 OR o.retry != {{answers}}))
    AND NOT EXISTS (SELECT 1 FROM annotations_hold AS o WHERE {_SAME_WORD})
    AND ({{seed}} IS NULL
        OR EXISTS (SELECT 1 FROM annotations_instance AS o WHERE o.current_id = {{seed}}))
    AND EXISTS (SELECT 1 FROM texts_sentence AS o
        WHERE o.id = {{sentence}} AND NOT o.complete AND NOT o.is_test)"""
_COLUMNS = {
    name: f'p."{Proposal._meta.get_field(name).column}"'  # type: ignore[union-attr]
    for name in ("sentence", "start", "end", "seed", "answers", "frame", "unit", "confidence")
}
# Without and with the score before it, each as its index has it: many may have one rank.
_RANKED = {False: ("rank", "frame_id", "sentence_id", "start", "id"), True: ("rank", "id")}
_OPERATORS = {"in": "IN", "gte": ">=", "lte": "<="}  # of the lookups that `narrowing` gives
GROUPED = 5000  # the first of the queue


def _live_runs(project: Project, queue: str) -> list[int]:
    """Return a queue's runs: a crowd's first, since one card decides a word, then the latest."""
    live = Run.objects.raw(_LIVE_RUNS, [project.pk, True])
    runs = [run for run in live if run.origin in _ORIGINS[queue]]
    return [run.pk for run in sorted(runs, key=lambda run: not run.model.startswith(CROWD))]


def is_held() -> Exists:
    """Return the condition that a proposal's word is handed out."""
    same_word = Q(start__lt=OuterRef("end"), end__gt=OuterRef("start"))
    return Exists(Hold.objects.filter(same_word, sentence=OuterRef("sentence")))


class _IsOpen(Func):
    """The condition that a proposal still awaits a decision, for a queryset."""

    output_field = BooleanField()

    def __init__(self) -> None:
        super().__init__(*_COLUMNS)

    def as_sql(self, compiler: Any, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        columns = (compiler.compile(column)[0] for column in self.get_source_expressions())
        return _IS_OPEN.format_map(dict(zip(_COLUMNS, columns, strict=True))), []


def _open(runs: list[int], by_score: bool, **wanted: object) -> QuerySet[Proposal]:
    by_run: Any = "-run_id"  # an order that the index gives
    if runs != sorted(runs, reverse=True):
        by_run = Case(*(When(run=run, then=Value(number)) for number, run in enumerate(runs)))
    best_first = [F("score").desc(nulls_last=True)] * by_score
    proposals = Proposal.objects.filter(_IsOpen(), run__in=runs, **wanted)
    return proposals.order_by(by_run, *best_first, *_RANKED[by_score])


def waiting(project: Project, queue: str, *, by_score: bool = False) -> QuerySet[Proposal]:
    return _open(_live_runs(project, queue), by_score)


def narrowing(project: Project, query: Mapping[str, Any]) -> dict[str, object]:
    """Return the queryset lookups for a page's filters, which give confidence in percent."""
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
    """Return the key that identifies a card across runs."""
    return f"{sentence_id}:{start}"


def _first_open(run: int, by_score: bool, most: int, wanted: Mapping[str, Any]) -> list[Any]:
    """Return the id, sentence and start of the first that `_open` gives, without the ORM."""
    conditions, values = ["p.run_id = %s", _IS_OPEN.format_map(_COLUMNS)], [run]
    for lookup, value in wanted.items():
        name, _, kind = lookup.partition("__")
        values += (some := (list(value) or [None]) if kind == "in" else [value])
        conditions.append(f"{_COLUMNS[name]} {_OPERATORS[kind]} ({', '.join(['%s'] * len(some))})")
    return fetch(
        f"SELECT id, sentence_id, start FROM review_proposal AS p WHERE {' AND '.join(conditions)}"
        f" ORDER BY {'score DESC NULLS LAST, ' * by_score}{', '.join(_RANKED[by_score])} LIMIT %s",
        *(*values, most),
    )


def next_cards(
    project: Project, queue: str, count: int, without: set[str], query: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the next cards, but for those whose places the browser has listed in `without`.

    Whoever asks for a single card is waiting for it, so the others are not counted then.
    """
    by_score, wanted = query.get("sort") == "score", narrowing(project, query)
    runs = _live_runs(project, queue)
    chosen: dict[str, int] = {}
    held = []
    for run in runs:
        for pk, sentence_id, start in _first_open(run, by_score, count + len(without), wanted):
            if place(sentence_id, start) in without:
                held.append(pk)
            elif len(chosen) < count:
                chosen.setdefault(place(sentence_id, start), pk)
    found = _WITH_CARD.in_bulk(list(chosen.values()))
    frames = frames_data(project, (proposal.frame_id for proposal in found.values()))
    shown = [found[pk] for pk in chosen.values() if pk in found and found[pk].frame_id in frames]
    seeds = [proposal.seed_id for proposal in shown]
    flags, fillings = flagged_seeds(project, seeds), fillings_of(seeds)
    more = None
    if count > 1 or not shown:
        # Without those that the browser has, since it alone knows what became of them.
        rest = _open(runs, by_score, **wanted).exclude(pk__in=[*held, *chosen.values()])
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
    proposal: Proposal,
    frame: FrameData,
    flag: SeedRecord | None,
    fillings: Mapping[int, list[Filling]],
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


def in_groups(
    proposals: QuerySet[Proposal], by_seed: bool
) -> tuple[list[tuple[Any, int]], dict[Any, int], bool]:
    """Return each proposal's group and id, the groups' sizes, and whether the queue goes on.

    A group is a frame's id with a seed's revision, a unit or a pattern.
    """
    columns = "pk", "sentence", "start", "confidence", "frame", "seed", "unit", "pattern"
    rows = list(proposals.values_list(*columns)[:GROUPED])
    groups: dict[Hashable, list[tuple[float, int]]] = defaultdict(list)
    seen = set()
    for pk, sentence_id, start, confidence, frame_id, seed_id, unit, pattern in rows:
        if (sentence_id, start) not in seen:
            seen.add((sentence_id, start))
            key = (frame_id, seed_id, "" if seed_id else unit, None)
            groups[key if by_seed else (frame_id, None, "", pattern)].append((confidence or 0, pk))
    # Large, sure groups first: they give the most for one glance.
    best = sorted(groups, key=lambda key: -sum(confidence**4 for confidence, _ in groups[key]))
    ordered = [(key, pk) for key in best for _, pk in sorted(groups[key], key=lambda p: -p[0])]
    return ordered, {key: len(some) for key, some in groups.items()}, len(rows) == GROUPED
