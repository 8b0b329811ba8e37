"""A sample of FrameNet's exemplars that suits a lexicon, to train on beside a project's own."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from expansion import formats, resources
from expansion.errors import InputError
from expansion.formats import exemplars_of
from expansion.labeling.training_data import thinned
from expansion.lexicon import Frame, Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Sentence
from expansion.syntax.parser import parsed

SAMPLE = 3000
"""Instances: about 20 s to prepare once, and some 10 s more for each training."""
_UNITS = 1500  # whose files are read, at the most
_GENERAL = 600  # instances; what the project's frames lack of this comes from other frames


def framenet_sample(lexicon: Lexicon, progress: Progress = silent) -> list[Sentence]:
    """Return parsed exemplars. Those of other frames show which phrases are roles at all."""
    names = sorted(frame.name for frame in lexicon.frames)
    digest = hashlib.sha256("\n".join(names).encode(errors="replace")).hexdigest()[:16]
    path = resources.cache_folder() / "framenet-samples" / f"{digest}.jsonl"
    with suppress(InputError):  # a damaged one is made again
        if path.exists():
            return list(formats.read(path).sentences)
    folder = resources.fetch(resources.FRAMENET, progress)
    framenet = formats.read_lexicon(folder, progress=progress)
    found = thinned(list(_exemplars(folder, framenet.only(names).frames, _UNITS, progress)), SAMPLE)
    if len(found) < _GENERAL:
        rest = [frame for frame in framenet.frames if frame.name not in names]
        found += thinned(list(_exemplars(folder, rest, _GENERAL, progress)), _GENERAL - len(found))
    numbered = [replace(sentence, id=str(n)) for n, sentence in enumerate(found)]
    formats.write(parsed(numbered, "en", progress), path, format="jsonl")
    return list(formats.read(path).sentences)


def _exemplars(
    folder: Path, frames: Sequence[Frame], at_most: int, progress: Progress
) -> Iterator[Sentence]:
    chance = random.Random(0)
    units = [unit for frame in frames for unit in frame.units]
    units = chance.sample(units, min(at_most, len(units)))
    for done, unit in enumerate(units):
        progress("Reading FrameNet's examples", done, len(units))
        sentences = exemplars_of(folder, unit.source_id)
        yield from chance.sample(sentences, len(sentences))
