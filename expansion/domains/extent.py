"""The synsets that a domain covers, and the frames that they stand for."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

from expansion import formats, resources
from expansion.domains.domain import Domain
from expansion.domains.senses import Synset, synset_named
from expansion.domains.synsets import linked_senses, verbs_in
from expansion.errors import InputError
from expansion.lexicon import Frame, Lexicon
from expansion.progress import Progress, silent


class Extent(NamedTuple):
    synsets: dict[Synset, set[str]]  # each with the frames of the nearest linked synsets above it
    listed: dict[str, set[str]]  # the verbs of the domain's frames, each with those frames


def extent_of(domain: Domain, lexicon: Lexicon, progress: Progress = silent) -> Extent:
    if not domain.synsets and not domain.frames:
        raise InputError("A domain needs at least one WordNet synset or one frame.")
    resources.fetch(resources.WORDNET, progress)
    progress("Reading WordNet", 0, 0)
    roots = [synset_named(name) for name in domain.synsets]
    subtrees = [s for root in roots for s in (root, *root.closure(methodcaller("hyponyms")))]
    level: dict[Synset, set[str]] = {}
    listed: dict[str, set[str]] = {}
    frames = _frames_named(domain.frames, lexicon, progress)
    for done, frame in enumerate(frames):
        progress("Linking frames to WordNet", done, len(frames))
        for verb, linked in linked_senses(frame).items():
            listed.setdefault(verb, set()).add(frame.name)
            for synset in linked:
                level.setdefault(synset, set()).add(frame.name)
    if not roots and not listed:
        names = ", ".join(frame.name for frame in frames)
        raise InputError(f"No verb is listed in {names}, and domains are made of English verbs.")
    return Extent({synset: set() for synset in subtrees} | _widened(level), listed)


def _widened(level: dict[Synset, set[str]]) -> dict[Synset, set[str]]:
    """Add hyponyms of the same field only: below "move" lies "convey", and below that all talk."""
    synsets: dict[Synset, set[str]] = {}
    while level:
        synsets |= level
        below: dict[Synset, set[str]] = {}
        for synset, evoked in level.items():
            for hyponym in synset.hyponyms():
                if hyponym not in synsets and hyponym.lexname() == synset.lexname():
                    below.setdefault(hyponym, set()).update(evoked)
        level = below
    return synsets


def _frames_named(names: Sequence[str], lexicon: Lexicon, progress: Progress) -> list[Frame]:
    """Return the lexicon's frames. If it lacks one, FrameNet adds its frames and their verbs."""
    exact = {frame.name: frame for frame in lexicon.frames}
    own = {_key(name): frame for name, frame in exact.items()}
    found = {name: exact.get(name) or own.get(_key(name)) for name in names}
    if all(frame and verbs_in(frame) for frame in found.values()):
        return list({frame.name: frame for frame in found.values() if frame}.values())
    folder = resources.fetch(resources.FRAMENET, progress) / "frame"
    files = {_key(path.stem): path for path in folder.glob("*.xml")}
    frames = {}
    for name, frame in found.items():
        if path := files.get(_key(name)):
            public = _framenet_frame(path)
            frame = replace(frame, units=frame.units + public.units) if frame else public
        if frame is None:
            known = {key: path.stem for key, path in files.items()}
            known |= {key: frame.name for key, frame in own.items()}
            near = " or ".join(known[key] for key in get_close_matches(_key(name)[:80], known))
            hint = f"; did you mean {near}" if near else ""
            raise InputError(f"Neither the lexicon nor FrameNet has a frame '{name}'{hint}.")
        frames[frame.name] = frame
    return list(frames.values())


@cache
def _framenet_frame(path: Path) -> Frame:
    return next(frame for frame in formats.read_lexicon(path).frames if frame.name == path.stem)


def _key(name: str) -> str:
    return "_".join(name.casefold().split())
