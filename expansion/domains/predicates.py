"""The three ways to decide whether a verb in a text belongs to a domain."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from expansion.domains.context import Disambiguator
from expansion.domains.domain import STRATEGIES, Domain
from expansion.domains.extent import Extent, extent_of
from expansion.domains.occurrences import Occurrence, VerbMatch, Verbs
from expansion.domains.senses import Synset, senses_of
from expansion.domains.synsets import verb_of
from expansion.errors import InputError
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Sentence

_SENTENCES_AT_ONCE = 250


class _Find(NamedTuple):
    match: VerbMatch
    synset: Synset | None  # None for a frame's verb that WordNet lacks
    probability: float = 1.0


def find_predicates(
    sentences: Sequence[Sentence],
    domain: Domain,
    strategy: str,
    lexicon: Lexicon,
    progress: Progress = silent,
) -> Iterator[tuple[int, Instance]]:
    """Yield the domain's verbs in parsed English sentences, each after its sentence's position.

    A domain or a strategy that does not exist is refused by the call, before any iteration.
    """
    if strategy not in STRATEGIES:
        raise InputError(f"There is no strategy '{strategy}', only {', '.join(STRATEGIES)}.")
    extent = extent_of(domain, lexicon, progress)

    def found() -> Iterator[tuple[int, Instance]]:
        verbs, suggestions, at = Verbs(extent.listed), _Suggestions(lexicon, extent), 0

        def report(stage: str = "Encoding", done: int = 0, total: int = 0) -> None:
            """Report one bar for the whole text, though the encoder counts anew for each part."""
            if stage == "Encoding":
                progress("Finding predicates", at, len(sentences))
            else:
                progress(stage, done, total)

        disambiguator = Disambiguator(report)
        for at in range(0, len(sentences), _SENTENCES_AT_ONCE):
            report()
            part = enumerate(sentences[at : at + _SENTENCES_AT_ONCE], at)
            some = [o for position, sentence in part for o in verbs.in_sentence(position, sentence)]
            if strategy == "context":
                finds = _in_context(some, extent, disambiguator)
            else:
                finds = [_by_listing(occurrence, extent, strategy) for occurrence in some]
            for occurrence, find in zip(some, finds, strict=True):
                if find:
                    yield occurrence.position, suggestions.instance(find, strategy)

    return found()


def _by_listing(occurrence: Occurrence, extent: Extent, strategy: str) -> _Find | None:
    considered = 1 if strategy == "predominant" else None
    for match in occurrence.matches[:considered]:
        if not (senses := senses_of(match.verb)):
            return _Find(match, None)
        for synset, _ in senses[:considered]:
            if synset in extent.synsets:
                return _Find(match, synset)
    return None


def _in_context(
    occurrences: Sequence[Occurrence], extent: Extent, disambiguator: Disambiguator
) -> list[_Find | None]:
    """The domain's senses together must be likelier than the rest, since many differ little."""
    finds = [_by_listing(occurrence, extent, "predominant") for occurrence in occurrences]
    senses = [senses_of(occurrence.verb) for occurrence in occurrences]
    ambiguous = [
        number
        for number, some in enumerate(senses)
        if len(some) > 1 and any(synset in extent.synsets for synset, _ in some)
    ]
    weighed = disambiguator.probabilities([occurrences[number] for number in ambiguous])
    for number, probabilities in zip(ambiguous, weighed, strict=True):
        inside = {synset: p for synset, p in probabilities.items() if synset in extent.synsets}
        best, total = max(inside, key=inside.__getitem__), sum(inside.values())
        finds[number] = _Find(occurrences[number].matches[0], best, total) if total > 0.5 else None
    return finds


class _Suggestions:
    """The frames and units that the lexicon suggests for a domain's verbs."""

    def __init__(self, lexicon: Lexicon, extent: Extent) -> None:
        self._extent, self._known = extent, {frame.name for frame in lexicon.frames}
        self._units: dict[str, dict[str, str]] = {}  # for a verb, its name in each frame
        for frame in lexicon.frames:
            for unit in frame.units:
                if verb := verb_of(unit.name):
                    self._units.setdefault(verb, {})[frame.name] = unit.name

    def instance(self, find: _Find, strategy: str) -> Instance:
        verb, target = find.match
        units = self._units.get(verb, {})
        by_sense = self._extent.synsets.get(find.synset, set()) & self._known
        by_word = self._extent.listed.get(verb, set()) & self._known
        frames = by_word & by_sense or by_word or set(units) or by_sense
        frame = next(iter(frames)) if len(frames) == 1 else None
        provenance: dict[str, object] = {"origin": "domain", "strategy": strategy}
        provenance["synset"] = find.synset.name() if find.synset else None
        if strategy == "context":
            provenance["probability"] = round(find.probability, 3)
        unit = units.get(frame or "", f"{verb}.v")
        return Instance(target, frame, unit, status="proposed", provenance=provenance)
