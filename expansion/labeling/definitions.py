"""The examples inside FrameNet's definitions as further examples.

They show rare roles that no seed has, but most mark only the role that they illustrate.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from expansion.labeling.inventory import Inventory
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Parse, Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.parser import parse_texts
from expansion.syntax.pipeline import has_pipeline
from expansion.syntax.units import UnitIndex

_AT_LEAST = 400  # are taken if there are as many; more only with more examples, for time's sake
_parses: dict[str, Parse] = {}  # a worker retrains on the same examples all day


def definition_examples(
    lexicon: Lexicon, annotated: Sequence[Sentence], language: str, progress: Progress
) -> list[Sentence]:
    """Parsed, and with their units. An example of a word that its frame lacks is left out."""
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
