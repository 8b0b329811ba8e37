"""Write CoNLL-U, CoNLL-2009 and open-sesame's columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from expansion.formats.conll.conllu_blocks import conllu_blocks
from expansion.formats.conll.role_blocks import conll2009_blocks, sesame_blocks
from expansion.formats.destination import write_file
from expansion.lexicon import Lexicon, Usage
from expansion.sentences import Sentence

_Blocks = Callable[[Iterable[Sentence], Counter[str], Usage], Iterator[str]]


def write_conllu(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    return _write(conllu_blocks, sentences, lexicon, path)


def write_conll2009(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    return _write(conll2009_blocks, sentences, lexicon, path)


def write_sesame(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    return _write(sesame_blocks, sentences, lexicon, path)


def _write(
    blocks: _Blocks, sentences: Iterable[Sentence], lexicon: Lexicon, path: Path
) -> list[str]:
    usage, losses = Usage(), Counter[str]()
    write_file(path, map(str.encode, blocks(sentences, losses, usage)))
    lines = [f"{what} ({count:,})" for what, count in losses.items() if count]
    return lines + usage.losses(lexicon)
