"""The default proposer: the labeler chooses the frame, the nearest seed hints at the roles."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from itertools import islice, repeat
from operator import attrgetter

from expansion.alignment.aligner import USUAL_SIMILARITY, Aligner, Similarity
from expansion.alignment.neighbours import Neighbours, SeedGroup, nearest_in, occurrence_key
from expansion.alignment.seeds import Seed
from expansion.corpus.folder import CorpusFolder
from expansion.labeling.candidates import extents
from expansion.labeling.labeler import DefaultLabeler, Prediction, TargetToLabel
from expansion.labeling.roles import RoleHints
from expansion.progress import Progress, silent
from expansion.proposing.confidence import Features, calibrated, confidences, proposal_features
from expansion.proposing.matcher import Matcher, NearestSeed, SeedIndex, Sense
from expansion.proposing.ranks import Entry, context_key, queue_order
from expansion.protocols import Match, Proposal, Proposals
from expansion.sentences import Instance, Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.units import unit_key

_DRAWN = 4  # times as many sentences as proposals are wanted come from a corpus
_SHORTLIST = 8  # times as many targets as are wanted go before the labeler
# What a projected role gains at an alignment score of 1: much while the labeler knows little.
_FIRST_BONUS, _LAST_BONUS, _HALFWAY_EXAMPLES = 4, 0.5, 100

_Candidates = list[list[TargetToLabel]]  # for each sentence of the pool


def is_usable(seed: Seed) -> bool:
    """A seed counts even if a role finds no partner or fits no phrase: the labeler repairs it."""
    return bool(seed.instance.frame) and seed.instance.status == "approved"


class DefaultProposer:
    """This `Proposer`'s proposals for one unit, and their ranks, depend on no other unit's.

    So `search` and `propose` take `units`, spelled as by `unit_key`, and then make just their part
    of the whole queue. `decisions` correct the confidence: each is an earlier proposal's features,
    and whether it was accepted as it stood.
    """

    def __init__(
        self,
        seeds: Sequence[Seed],
        labeler: DefaultLabeler,
        similarity: Similarity = USUAL_SIMILARITY,
        decisions: Sequence[tuple[Features, bool]] = (),
    ) -> None:
        self._seeds = [seed for seed in seeds if is_usable(seed)]
        self.labeler, self._inventory = labeler, labeler.model.inventory
        self._index = SeedIndex(self._seeds, labeler)
        self._weights = calibrated(labeler.model, decisions)
        self._similarity = similarity
        self._measure = similarity.measure_in(labeler.model.language)

    @property
    def needs_all_text(self) -> bool:
        """Say whether sentences without a target count too, to learn word vectors from."""
        return self._measure == "cooccurrence"

    def units(self) -> set[str]:
        """Return the units that can get proposals: all those of the seeds' frames."""
        return {unit for frame in self._index.of_frame for unit in self._inventory.units_of(frame)}

    def units_affected_by(self, unit: str, frame: str) -> set[str]:
        """Return the units whose proposals a new seed changes: its own, and those that borrow."""
        listed = self._inventory.units_of(frame)
        return {each for each in listed if each == unit or not self._index.has_own(each, frame)}

    def search(
        self,
        corpora: Sequence[CorpusFolder],
        *,
        per_seed: int,
        units: Collection[str] | None = None,
        settled: Collection[int] = (),
        prunes: bool = True,
        progress: Progress = silent,
    ) -> Neighbours:
        """Find the seeds' nearest sentences. `settled` is the `occurrence_key` of words to skip."""
        index, groups = self._index, []
        for unit in sorted(self.units() if units is None else units):
            met = [
                (n, frame)
                for frame in self._inventory.frames_of(unit)
                for n in index.of(unit, frame)
            ]
            # As in the queue, the seeds that a word borrows share one list.
            lists = [n if index.has_own(unit, frame) else (unit, frame) for n, frame in met]
            groups += [SeedGroup(unit_key(unit), [n for n, _ in met], lists)] if met else []
        own_words = (occurrence_key(s.sentence.text, s.instance.target[0][0]) for s in self._seeds)
        return nearest_in(
            corpora,
            [seed.mapping for seed in self._seeds],
            groups,
            self.labeler.index,
            length=_DRAWN * per_seed,
            settled={*settled, *own_words},
            alpha=self._similarity.alpha,
            must_cover=False,
            prunes=prunes,
            progress=progress,
        )

    def propose(
        self,
        pool: Sequence[Sentence],
        *,
        per_seed: int | None = None,
        units: Collection[str] | None = None,
        only_of: Seed | None = None,
        progress: Progress = silent,
    ) -> Proposals:
        """Propose for marked targets, and for other words only in the frame of a seed.

        `only_of` keeps one seed's proposals, in little time; their ranks then ignore the others.
        """
        candidates = self._candidates(pool, units, progress)
        targets = sum(map(len, candidates))
        if not targets or not self._seeds:
            return Proposals([], targets)
        matcher = self._matcher(pool, candidates, progress)
        if per_seed is not None:
            candidates = self._shortlist(candidates, matcher, _SHORTLIST * per_seed)
        if only_of:
            candidates = self._nearest_to(only_of, candidates, matcher)
        proposals = [
            proposal
            for batch in self.labeler.predict(pool, candidates, progress)
            for proposal in self._with_roles(batch, matcher)
            if not only_of or (proposal.match and proposal.match.seed is only_of)
        ]
        known = (
            _wording(unit, seed.sentence, seed.instance)
            for seed, unit in zip(self._seeds, self._index.units, strict=True)
        )
        order = queue_order([_entry(p, pool[p.sentence]) for p in proposals], known, per_seed)
        queue = [replace(proposals[n], rank=rank) for n, rank in order.items()]
        return Proposals(queue, targets, matcher.pairs, matcher.given_up)

    def _candidates(
        self, pool: Sequence[Sentence], units: Collection[str] | None, progress: Progress
    ) -> _Candidates:
        seeded, found = self.units(), []
        for done, sentence in enumerate(pool):
            progress("Finding targets", done, len(pool))
            found.append(
                [
                    (target, given)
                    for target, given in self.labeler.targets_to_label(sentence)
                    for unit in [str(unit_key(target.unit))]
                    if (not given.overt_roles if given else unit in seeded)
                    and (units is None or unit in units)
                ]
            )
        return found

    def _matcher(
        self, pool: Sequence[Sentence], candidates: _Candidates, progress: Progress
    ) -> Matcher:
        graphs = [
            Graph(sentence.text, sentence.tokens if some or self.needs_all_text else ())
            for sentence, some in zip(pool, candidates, strict=True)
        ]
        mappings, language = [seed.mapping for seed in self._seeds], self.labeler.model.language
        aligner = Aligner(
            mappings, graphs, language, self._similarity, must_cover=False, progress=progress
        )
        return Matcher(self._index, graphs, aligner)

    def _shortlist(self, candidates: _Candidates, matcher: Matcher, length: int) -> _Candidates:
        """Alignment is a thousand times as fast as the labeler, so it picks from a large pool."""
        flat = [(n, target, given) for n, some in enumerate(candidates) for target, given in some]
        frames_of = self._inventory.frames_of
        senses = [
            [Sense.of(n, t, frame) for frame in ([g.frame] if g and g.frame else frames_of(t.unit))]
            for n, t, g in flat
        ]
        found = iter(matcher.nearest([sense for some in senses for sense in some]))
        nearest = [
            max(islice(found, len(some)), key=attrgetter("similarity"), default=NearestSeed())
            for some in senses
        ]
        taken: Counter[Hashable] = Counter()
        kept: _Candidates = [[] for _ in candidates]
        for row in sorted(range(len(flat)), key=lambda row: -nearest[row].similarity):
            n, target, given = flat[row]
            group = nearest[row].number, unit_key(target.unit)
            taken[group] += 1
            if taken[group] <= length:
                kept[n].append((target, given))
        return kept

    def _nearest_to(self, seed: Seed, candidates: _Candidates, matcher: Matcher) -> _Candidates:
        """Keep the candidates that would get this seed if they got its frame."""
        frame = seed.instance.frame or ""
        senses = [Sense.of(n, t, frame) for n, some in enumerate(candidates) for t, _ in some]
        nearest = iter(matcher.nearest(senses))
        number = next(n for n, each in enumerate(self._seeds) if each is seed)
        return [[each for each in some if next(nearest).number == number] for some in candidates]

    def _with_roles(self, batch: Sequence[Prediction], matcher: Matcher) -> list[Proposal]:
        known, seeded = self._inventory.roles, self._index.of_frame
        predictions = [
            each for each in batch if each.frame in (known if each.is_marked else seeded)
        ]
        matches = matcher.matches(predictions)
        ignorance = _HALFWAY_EXAMPLES / (_HALFWAY_EXAMPLES + len(self.labeler.model.memory.frames))
        bonus = _LAST_BONUS + (_FIRST_BONUS - _LAST_BONUS) * ignorance
        self.labeler.find_roles(predictions, list(map(_hints, predictions, matches, repeat(bonus))))
        features = list(map(proposal_features, predictions, matches))
        instances = map(_instance, predictions, matches, confidences(self._weights, features))
        return list(
            map(Proposal, (each.sentence for each in predictions), instances, matches, features)
        )


def changed_roles(instance: Instance, match: Match) -> list[str]:
    """Name the roles that the labeler added to the projection, dropped, or gave other words."""
    before, after = (
        {r.name: r.spans for r in roles} for roles in (match.roles, instance.overt_roles)
    )
    return [name for name in after | before if before.get(name) != after.get(name)]


def _hints(prediction: Prediction, match: Match | None, bonus: float) -> RoleHints:
    if match is None:
        return RoleHints()
    bonus *= match.alignment.similarity
    return RoleHints(dict.fromkeys(extents(prediction.candidate, match.roles).items(), bonus))


def _instance(prediction: Prediction, match: Match | None, confidence: float) -> Instance:
    instance = prediction.instance()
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
        lu=prediction.candidate.target.unit,
        status="proposed",
        confidence=round(confidence, 4),
        provenance=provenance,
    )


def _entry(proposal: Proposal, sentence: Sentence) -> Entry:
    instance, match = proposal.instance, proposal.match
    unit = instance.lu or ""
    # A word that borrows another's seed does not compete with that word's own proposals.
    seed = id(match.seed) if match and match.is_same_unit else (unit, instance.frame)
    return Entry(instance.confidence or 0, seed, unit, _wording(unit, sentence, instance))


def _wording(unit: str, sentence: Sentence, instance: Instance) -> Hashable:
    return unit_key(unit), context_key(sentence.text, instance.target)
