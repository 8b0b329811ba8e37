"""The running English text among NLTK's corpora, which `NLTK_DATA` must lead to, unpacked."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import sets
from expansion import formats
from expansion.errors import InputError

EDITED = (
    *("brown", "reuters", "gutenberg", "abc", "movie_reviews", "state_union"),
    "europarl_raw/english",
)
_FURTHER = ("inaugural", "masc_tagged", "webtext", "treebank/raw", "subjectivity", "genesis")
_TAGS = {"brown": r"/\S+", "masc_tagged": r"_\S+"}
_WORDS = range(4, 61)


def sentences_in(corpora: Path, names: Sequence[str]) -> Iterator[str]:
    for name in names:
        pattern = "english-*" if name == "genesis" else "*"
        for path in sorted(p for p in (corpora / name).rglob(pattern) if p.is_file()):
            text = " ".join(path.read_text("latin-1").split())
            text = re.sub(_TAGS[name], "", text) if name in _TAGS else text
            yield from (s for s in re.split(r"(?<=[.?!]) ", text) if len(s.split()) in _WORDS)


def all_sentences() -> list[str]:
    """Return the sentences of these corpora and of FrameNet, each only once."""
    corpora, names = Path(os.environ.get("NLTK_DATA", ""), "corpora"), (*EDITED, *_FURTHER)
    if missing := [name for name in names if not (corpora / name).is_dir()]:
        raise InputError(f"Set NLTK_DATA to a folder that has, unpacked: {', '.join(missing)}.")
    framenet = (s.text for s in formats.read(sets.path("fulltext/exemplars")).sentences)
    found = (*sentences_in(corpora, names), *framenet)
    tidy = (" ".join(text.split()) for text in found)
    return list(dict.fromkeys(text for text in tidy if text.isprintable()))
