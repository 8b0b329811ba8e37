"""Expansion as we do it: the labeler chooses the frame, the nearest seed advises on the roles."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from expansion.alignment.aligner import ALPHA
from expansion.alignment.seeds import Seed
from expansion.labeling.labeler import Labeler, Opening, Reading
from expansion.labeling.lessons import extents
from expansion.labeling.roles import Advice
from expansion.learning.evidence import Weights
from expansion.progress import Progress, silent
from expansion.proposing.confidence import Grounds, calibrated, confidences, grounds
from expansion.proposing.matching import Match, Matcher
from expansion.proposing.ordering import Entry, queue_order, wording
from expansion.sentences import Instance, Sentence
from expansion.similarity.measures import check_measure, default_measure
from expansion.syntax.graph import Graph
from expansion.syntax.units import unit_key

_SHORTLIST = 8  # times as many targets as are wanted go before the labeler
# What a projected role gains at an alignment score of 1: much while the labeler knows little.
_FIRST_BONUS, _LAST_BONUS, _HALFWAY_LESSONS = 4, 0.5, 100


@dataclass(frozen=True, slots=True)
class Proposal:
    sentence: int  # its position in the pool
    graph: Graph
    instance: Instance
    match: Match | None
    grounds: Grounds
    rank: int = 0  # see `queue_order`


@dataclass(frozen=True)
class Proposals:
    queue: list[Proposal]  # in the order in which to review them
    targets: int
    pairs: int
    given_up: int


def is_usable(seed: Seed) -> bool:
    return bool(seed.instance.frame) and seed.instance.status == "approved"


def propose(
    labeler: Labeler,
    seeds: Sequence[Seed],
    pool: Sequence[Sentence],
    *,
    per_seed: int | None = None,
    units: Collection[str] | None = None,
    only_of: Seed | None = None,
    weights: Weights | None = None,
    measure: str | None = None,
    alpha: float = ALPHA,
    graded: bool = False,
    progress: Progress = silent,
) -> Proposals:
    """The pool must be parsed. A word that is not marked gets a proposal only in a seed's frame.

    Given `units`, spelled as in `Site.unit`, it makes their part of the whole queue. Of that,
    `only_of` keeps one seed's proposals, in little time; their ranks then ignore the others.
    """
    language, inventory = labeler.model.language, labeler.model.inventory
    measure = measure or default_measure(language)
    check_measure(measure, language)
    seeds = [seed for seed in seeds if is_usable(seed)]
    seeded = {seed.instance.frame for seed in seeds}
    openings = []
    for done, sentence in enumerate(pool):
        progress("Finding targets", done, len(pool))
        openings.append(
            [
                (target, given)
                for target, given in labeler.openings(sentence)
                if (
                    not given.overt_roles if given else seeded & {*inventory.frames_of(target.unit)}
                )
                and (units is None or str(unit_key(target.unit)) in units)
            ]
        )
    targets = sum(map(len, openings))
    if not targets or not seeds:
        return Proposals([], targets, 0, 0)
    # Only co-occurrence vectors need the sentences that hold no target.
    graphs = [
        Graph(s.text, s.tokens if found or measure == "cooccurrence" else ())
        for s, found in zip(pool, openings, strict=True)
    ]
    matcher = Matcher(
        seeds, graphs, labeler, measure=measure, alpha=alpha, graded=graded, progress=progress
    )
    if per_seed is not None:
        openings = _shortlist(openings, matcher, labeler, _SHORTLIST * per_seed)

    if only_of:
        openings = _nearest_to(only_of, openings, matcher)
    weights = weights or calibrated(labeler.model)
    ignorance = _HALFWAY_LESSONS / (_HALFWAY_LESSONS + len(labeler.model.memory.frames))
    bonuses = repeat(_LAST_BONUS + (_FIRST_BONUS - _LAST_BONUS) * ignorance)
    proposals = []
    for batch in labeler.read(pool, openings, progress):
        readings = [r for r in batch if r.frame in (inventory.roles if r.is_marked else seeded)]
        matches = matcher.matches(readings)
        labeler.find_roles(readings, list(map(_advice, readings, matches, bonuses)))
        reasons = list(map(grounds, readings, matches))
        for reading, match, its, confidence in zip(
            readings, matches, reasons, confidences(weights, reasons), strict=True
        ):
            instance = _instance(reading, match, confidence)
            proposals.append(
                Proposal(reading.sentence, graphs[reading.sentence], instance, match, its)
            )
    if only_of:
        proposals = [each for each in proposals if each.match and each.match.seed is only_of]
    known = (
        _wording(
            labeler.index.of_instance(s.mapping.graph, s.instance).unit, s.mapping.graph, s.instance
        )
        for s in seeds
    )
    order = queue_order([_entry(proposal) for proposal in proposals], known, per_seed)
    queue = [replace(proposals[n], rank=rank) for n, rank in order.items()]
    return Proposals(queue, targets, matcher.pairs, matcher.given_up)


def changed_roles(instance: Instance, match: Match) -> list[str]:
    """The roles that the labeler added to the projection, took from it, or gave other words."""
    before, after = (
        {r.name: r.spans for r in roles} for roles in (match.roles, instance.overt_roles)
    )
    return [name for name in after | before if before.get(name) != after.get(name)]


def _shortlist(
    openings: Sequence[list[Opening]], matcher: Matcher, labeler: Labeler, length: int
) -> list[list[Opening]]:
    """Alignment is a thousand times as fast as the labeler, so it picks from a large pool."""
    frames_of = labeler.model.inventory.frames_of
    flat = [(n, target, given) for n, some in enumerate(openings) for target, given in some]
    nearest = matcher.nearest(
        [(n, t, [g.frame] if g and g.frame else frames_of(t.unit)) for n, t, g in flat]
    )
    taken: Counter[Hashable] = Counter()
    kept: list[list[Opening]] = [[] for _ in openings]
    for row in (-nearest.similarities).argsort(kind="stable").tolist():
        n, target, given = flat[row]
        group = int(nearest.seeds[row]), unit_key(target.unit)
        taken[group] += 1
        if taken[group] <= length:
            kept[n].append((target, given))
    return kept


def _nearest_to(
    seed: Seed, openings: Sequence[list[Opening]], matcher: Matcher
) -> list[list[Opening]]:
    """Those that would get this seed if they got its frame."""
    flat = [
        (n, target, [seed.instance.frame or ""])
        for n, some in enumerate(openings)
        for target, _ in some
    ]
    nearest = iter(matcher.nearest(flat).seeds.tolist())
    number = next(n for n, each in enumerate(matcher.seeds) if each is seed)
    return [[opening for opening in some if next(nearest) == number] for some in openings]


def _advice(reading: Reading, match: Match | None, bonus: float) -> Advice:
    if match is None:
        return Advice()
    bonus *= match.alignment.similarity
    return Advice(dict.fromkeys(extents(reading.site, match.roles).items(), bonus))


def _instance(reading: Reading, match: Match | None, confidence: float) -> Instance:
    instance = reading.instance()
    provenance: dict[str, object] = {"origin": "labeler"}
    if match:
        provenance = {
            "origin": "projection",
            "seed": match.seed.sentence.id,
            "score": round(match.alignment.similarity, 4),
            "changed": changed_roles(instance, match),
        }
    return replace(
        instance,
        lu=reading.site.target.unit,
        status="proposed",
        confidence=round(confidence, 4),
        provenance=provenance,
    )


def _entry(proposal: Proposal) -> Entry:
    instance, match = proposal.instance, proposal.match
    unit = instance.lu or ""
    # A word that borrows another's seed does not compete with that word's own proposals.
    seed = id(match.seed) if match and match.is_same_unit else (unit, instance.frame)
    return Entry(instance.confidence or 0, seed, unit, _wording(unit, proposal.graph, instance))


def _wording(unit: str, graph: Graph, instance: Instance) -> Hashable:
    return unit_key(unit), wording(graph.text, instance.target)
