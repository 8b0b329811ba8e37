"""Words of the text that the lexicon lacks, and the frames that they may belong to."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from expansion.labeling.candidates import Candidate, Text
from expansion.labeling.labeler import DefaultLabeler, Prediction
from expansion.learning.evidence import weigh
from expansion.learning.scorer import sigmoid
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Sentence, overlap
from expansion.similarity.frames import have_one_stem, lemma_of, wordnet_relatives
from expansion.syntax.graph import Graph
from expansion.syntax.units import Target, default_target, unit_key

_OPEN_CLASSES = ("VERB", "NOUN", "ADJ")
_FREQUENT = 4000  # words are considered at all
_SHORTLISTED = 300  # of them, by what needs no sentence
_SENTENCES = 6  # a word, for the labeler to read
_EXAMPLES = 3
_WORTH_SHOWING = 0.04


class NewUnit(NamedTuple):
    name: str
    frame: str
    probability: float
    occurrences: int
    reasons: list[str]
    examples: list[tuple[int, Instance]]  # each after its sentence's position in the pool


def propose_units(
    labeler: DefaultLabeler,
    pool: Sequence[Sentence],
    refused: Collection[tuple[str, str]] = (),
    progress: Progress = silent,
) -> list[NewUnit]:
    """Propose lexical units, the likeliest first, but for the `refused` pairs of unit and frame."""
    uses = _unlisted(labeler, pool, progress)
    if not uses or not labeler.model.inventory.roles:
        return []
    progress("Comparing words with frames", 0, 0)
    units = _shortlist(labeler, sorted(uses, key=lambda unit: -len(uses[unit]))[:_FREQUENT])
    read = [use for unit in units for use in uses[unit][:: len(uses[unit]) // _SENTENCES + 1]]
    encodings = labeler.model.embedding.encode([pool[n] for n, _ in read], progress)
    candidates = [
        Candidate(Text.of(pool[n], encoding), target)
        for (n, target), encoding in zip(read, encodings, strict=True)
    ]
    choices, evidence = labeler.unknown.evidence(candidates)
    shares = sigmoid(weigh(labeler.model.prior("new unit"), evidence)).tolist()
    offered = [(row, frame) for row, frames in enumerate(choices) for frame in frames]
    votes: dict[tuple[str, str], list[tuple[float, int]]] = defaultdict(list)
    for (row, frame), share in zip(offered, shares, strict=True):
        votes[candidates[row].target.unit, frame].append((share, row))

    known = {(unit_key(unit), frame) for unit, frame in refused}
    found = []
    for (unit, frame), some in votes.items():
        probability = float(np.mean([share for share, _ in some]))
        if probability >= _WORTH_SHOWING and (unit_key(unit), frame) not in known:
            predictions = [
                Prediction(
                    read[row][0],
                    candidates[row],
                    Instance(candidates[row].target.spans),
                    False,
                    frame,
                )
                for _, row in sorted(some, reverse=True)[:_EXAMPLES]
            ]
            labeler.find_roles(predictions)
            examples = [(each.sentence, each.instance()) for each in predictions]
            reasons = list(_reasons(labeler, unit, frame))
            found.append(NewUnit(unit, frame, probability, len(uses[unit]), reasons, examples))
    return sorted(found, key=lambda unit: -unit.probability)


def _unlisted(
    labeler: DefaultLabeler, pool: Sequence[Sentence], progress: Progress
) -> dict[str, list[tuple[int, Target]]]:
    model, uses = labeler.model, defaultdict(list)
    for n, sentence in enumerate(pool):
        progress("Finding words that the lexicon lacks", n, len(pool))
        graph = Graph(sentence.text, sentence.tokens)
        taken = [span for target in labeler.index.find(graph) for span in target.spans]
        for node, token in enumerate(sentence.tokens):
            if (
                token.pos not in _OPEN_CLASSES
                or not token.lemma.isalpha()
                or graph.is_auxiliary(node)
            ):
                continue
            target = default_target(graph, node, model.language)
            is_known = overlap(taken, target.spans) or model.inventory.frames_of(target.unit)
            if not is_known and not _seems_mistagged(labeler, graph, node):
                unit = target.unit.lower() if token.pos != "NOUN" else target.unit
                uses[unit].append((n, target._replace(unit=unit)))
    return uses


def _seems_mistagged(labeler: DefaultLabeler, graph: Graph, node: int) -> bool:
    """In "Simmer gently", the tagger sees a noun. A real one would have an article or the like."""
    is_bare = not any(graph.tokens[child].pos in ("DET", "PRON") for child in graph.children[node])
    is_noun = graph.tokens[node].pos == "NOUN"
    return is_noun and is_bare and bool(labeler.index.starting_at(graph, node, any_tag=True))


def _shortlist(labeler: DefaultLabeler, units: Sequence[str]) -> list[str]:
    weights = labeler.model.prior("new unit")
    scores = labeler.unknown.lexical_scores([str(unit_key(unit)) for unit in units])
    best = sum(weights.get(name, 0) * table for name, table in scores.items())
    order = np.argsort(-np.max(best, axis=1), kind="stable")
    return [units[n] for n in order[:_SHORTLISTED].tolist()]


def _reasons(labeler: DefaultLabeler, unit: str, frame: str) -> Iterator[str]:
    members = labeler.model.inventory.units_of(frame)
    if labeler.model.language == "en":
        relatives = wordnet_relatives(str(unit_key(unit)))
        found = sorted(
            (m for m in members if m in relatives), key=lambda m: -relatives[m].usualness
        )
        if found:
            yield "WordNet: " + ", ".join(f"{m} ({relatives[m].relation})" for m in found[:4])
    if kin := [member for member in members if have_one_stem(lemma_of(unit), lemma_of(member))]:
        yield f"Same stem: {', '.join(kin[:3])}"
    if (vectors := labeler.unknown.vectors) and members:
        rows = vectors.of([unit_key(name).words[0] for name in (unit, *members)])
        cosines = sorted(zip((rows[1:] @ rows[0]).tolist(), members, strict=True), reverse=True)
        if near := [member for cosine, member in cosines[:3] if cosine > 0]:
            yield f"Nearest word vectors: {', '.join(near)}"
