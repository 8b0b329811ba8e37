"""Decide what is learned from: which annotations, and which unlabelled words are negative."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from expansion.labeling.inventory import Inventory
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Parse, Sentence, Status, overlap
from expansion.syntax.graph import Graph
from expansion.syntax.parser import parse_texts
from expansion.syntax.pipeline import has_pipeline
from expansion.syntax.units import UnitIndex, unit_key

MAX_INSTANCES = 60_000
"""Beyond this, memory and time would grow for little gain."""
# What a document must have at the least to count as fully annotated.
_SENTENCES, _TARGETS_A_SENTENCE, _ANNOTATED_SHARE = 10, 3, 0.4
_AT_LEAST = 400  # are taken if there are as many; more only with more examples, for time's sake
_parses: dict[str, Parse] = {}  # a worker retrains on the same examples all day


def training_sentences(sentences: Iterable[Sentence], statuses: Sequence[Status]) -> list[Sentence]:
    """Keep the parsed sentences to learn from, with their instances of these statuses."""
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
    """Name every instance's unit, and extend the lexicon by all that the sentences show."""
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
    """Keep about `at_most` instances: the first few of every sense, as far as there is room."""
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


def mark_complete_documents(
    sentences: Sequence[Sentence], lexicon: Lexicon, language: str
) -> list[Sentence]:
    """Mark the sentences of densely annotated documents as complete, which files seldom say."""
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
    """Return the share of the listed words that are annotated."""
    is_marked = [
        any(overlap(target.spans, instance.target) for instance in sentence.frames)
        for sentence in sentences[:: len(sentences) // 200 + 1]
        for target in index.find(Graph(sentence.text, sentence.tokens))
    ]
    return sum(is_marked) / max(len(is_marked), 1)


def definition_examples(
    lexicon: Lexicon, annotated: Sequence[Sentence], language: str, progress: Progress
) -> list[Sentence]:
    """Parse the examples in frames' definitions. They show rare roles, but most mark only one."""
    # Projects in other languages often borrow FrameNet's frames, examples and all.
    if language != "en" or not has_pipeline(language):
        return []
    inventory = Inventory.of(lexicon)
    instances = [instance for sentence in annotated for instance in sentence.frames]
    uses = Counter(instance.frame for instance in instances)
    rivals = {frame for i in instances for frame in inventory.frames_of(i.lu or "")}
    frames = sorted(lexicon.frames, key=lambda frame: (-uses[frame.name], frame.name not in rivals))
    examples = [example for frame in frames for example in frame.examples]
    examples = examples[: max(_AT_LEAST, 3 * len(instances) - 1100)]
    texts = list({example.text: None for example in examples if example.text not in _parses})
    _parses.update(zip(texts, parse_texts(texts, language, progress), strict=True))

    index, kept = UnitIndex(lexicon.unit_names(), language), []
    for example in examples:
        (instance,), tokens = example.frames, _parses[example.text]
        unit = index.of_instance(Graph(example.text, tokens), instance).unit
        if instance.frame in inventory.frames_of(unit):
            kept.append(replace(example, tokens=tokens, frames=(replace(instance, lu=unit),)))
    return kept
