"""Decide what is learned from: which annotations, and which unlabelled words are negative."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from expansion.lexicon import Lexicon
from expansion.sentences import Sentence, Status, overlap
from expansion.syntax.graph import Graph
from expansion.syntax.units import UnitIndex, unit_key

MAX_INSTANCES = 60_000
"""Beyond this, memory and time would grow for little gain."""
# What a document must have at the least to count as fully annotated.
_SENTENCES, _TARGETS_A_SENTENCE, _ANNOTATED_SHARE = 10, 3, 0.4


def teaching(sentences: Iterable[Sentence], statuses: Sequence[Status]) -> list[Sentence]:
    """The parsed sentences that teach something, with those of their instances that do."""
    kept = []
    for sentence in sentences:
        instances = tuple(i for i in sentence.frames if i.frame and i.status in statuses)
        # A target that is marked but left out here must not pass for a negative example.
        complete = sentence.complete and len(instances) == len(sentence.frames)
        if sentence.tokens and (instances or complete or sentence.non_targets):
            kept.append(replace(sentence, frames=instances, complete=complete))
    return kept


def with_units(
    corpora: Mapping[str, Sequence[Sentence]], lexicon: Lexicon, language: str
) -> tuple[dict[str, list[Sentence]], Lexicon]:
    """Every instance with its unit named, and the lexicon with all that the sentences show."""
    lexicon = lexicon.covering(s for sentences in corpora.values() for s in sentences)
    index = UnitIndex(lexicon.unit_names(), language)

    def named(sentence: Sentence) -> Sentence:
        if all(instance.lu for instance in sentence.frames):
            return sentence
        graph = Graph(sentence.text, sentence.tokens)
        found = (replace(i, lu=index.of_instance(graph, i).unit) for i in sentence.frames)
        return replace(sentence, frames=tuple(found))

    result = {name: list(map(named, sentences)) for name, sentences in corpora.items()}
    return result, lexicon.covering(s for sentences in result.values() for s in sentences)


def thinned(sentences: Sequence[Sentence], at_most: int) -> list[Sentence]:
    """About `at_most` instances: every sense keeps its first few, as many as there is room for."""
    seen: Counter[object] = Counter()
    by_round = defaultdict(list)
    for number, sentence in enumerate(sentences):
        senses = [(unit_key(i.lu or ""), i.frame) for i in sentence.frames]
        by_round[min((seen[sense] for sense in senses), default=0)].append(number)
        seen.update(senses)
    kept, count = [], 0
    for number in (number for round_ in sorted(by_round) for number in by_round[round_]):
        if count >= at_most:
            break
        kept.append(number)
        count += len(sentences[number].frames)
    return [sentences[number] for number in sorted(kept)]


def with_running_text_complete(
    sentences: Sequence[Sentence], lexicon: Lexicon, language: str
) -> list[Sentence]:
    """Files seldom say that every target has been annotated, but such documents show it."""
    documents = defaultdict(list)
    for sentence in sentences:
        if sentence.frames:
            documents[sentence.document].append(sentence)
    dense = {
        name: some
        for name, some in documents.items()
        if sum(len(s.frames) for s in some) >= _TARGETS_A_SENTENCE * max(len(some), _SENTENCES)
    }
    if not dense:
        return list(sentences)
    index = UnitIndex(lexicon.covering(sentences).unit_names(), language)
    running = {name for name, some in dense.items() if _annotated(some, index) >= _ANNOTATED_SHARE}
    return [
        replace(s, complete=True) if s.frames and s.document in running else s for s in sentences
    ]


def _annotated(sentences: Sequence[Sentence], index: UnitIndex) -> float:
    """The share of the listed words that are."""
    is_marked = [
        any(overlap(target.spans, instance.target) for instance in sentence.frames)
        for sentence in sentences[:: len(sentences) // 200 + 1]
        for target in index.find(Graph(sentence.text, sentence.tokens))
    ]
    return sum(is_marked) / max(len(is_marked), 1)
