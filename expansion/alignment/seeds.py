"""Annotated instances made ready to project from, or the reason why one is not."""

from collections.abc import Sequence
from dataclasses import dataclass

from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Sentence
from expansion.syntax.mapping import Mapping
from expansion.syntax.parser import parsed, select_parses
from expansion.syntax.phrases import phrase
from expansion.syntax.units import UnitIndex


@dataclass(frozen=True, slots=True)
class Seed:
    """An annotated instance whose target and roles are mapped onto a parse."""

    sentence: Sentence
    instance: Instance
    mapping: Mapping

    @property
    def problem(self) -> str | None:
        """Say why nothing can be projected from this seed, in words for its annotator."""
        mapping, words = self.mapping, self.sentence.words
        graph = mapping.graph
        if not self.instance.frame:
            return "It has no frame."
        if self.instance.status != "approved":
            return f"It is {self.instance.status}, not approved."
        if mapping.target_mismatch:
            return (
                f"The target “{words(self.instance.target)}” is only a part of the word "
                f"“{graph.word(mapping.target)}”."
            )
        for role in mapping.roles:
            if role.mismatch:
                nearest = words(phrase(graph, role.node, mapping.target))
                return (
                    f"{role.name} “{words(role.spans)}” is no phrase in the sentence’s parse; "
                    f"the nearest is “{nearest}”."
                )
            if graph.route(mapping.target, role.node) is None:
                return f"The parse does not connect {role.name} with the target."
        return None


def seed_units(seeds: Sequence[Seed], lexicon: Lexicon, language: str) -> list[str]:
    """Return each seed's lexical unit."""
    named = [seed.instance.lu for seed in seeds if seed.instance.lu]
    index = UnitIndex(named + lexicon.unit_names(), language)
    return [index.of_instance(seed.mapping.graph, seed.instance).unit for seed in seeds]


def prepare_seeds(
    sentences: Sequence[Sentence], language: str, progress: Progress = silent
) -> list[Seed]:
    """Make a seed of every instance, usable or not. Parses that sentences bring are kept."""
    given = [sentence for sentence in sentences if sentence.frames and sentence.text.strip()]
    annotated = [(s, instance) for s in parsed(given, language, progress) for instance in s.frames]
    supplied = [bool(sentence.tokens) for sentence in given for _ in sentence.frames]
    mappings = select_parses(annotated, supplied, language, progress)
    return [Seed(*pair, mapping) for pair, mapping in zip(annotated, mappings, strict=True)]
