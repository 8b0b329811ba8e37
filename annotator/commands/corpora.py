"""Run `frameloom corpus`, and prepare a corpus as the pool of `frameloom expand`."""

import shutil
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from annotator.commands.terminal import progress_bar, remark, remark_all
from annotator.lib.wording import counted
from expansion.corpus import CorpusFolder, DamagedShard, index_file, parse_corpus
from expansion.errors import InputError
from expansion.formats import Options
from expansion.progress import Progress


def corpus(options: Namespace) -> None:
    path, folder = options.input, options.output
    if folder.resolve().is_relative_to(path.resolve()):
        raise InputError(f"{folder}: lies within the input; choose another folder.")
    choices = Options(options.language, options.text_column, options.layout)
    with progress_bar() as progress, advising_on_damage(), _kept_if_begun(folder):
        made = CorpusFolder.begin(folder, options.language)
        with made.writing():
            remark_all(
                [f"{folder / name}: damaged, and made again." for name in made.delete_damaged()]
            )
            indexed = index_file(made, path, path.name or str(path), choices, progress)
            remark_all(indexed.remarks())
            if not options.index_only:
                for _ in parse_corpus(made, progress=progress):
                    pass
    parsed = made.count_parsed()
    remark(f"{folder}: {counted(indexed.sentences, 'sentence')}, {parsed:,} of them parsed.")


@contextmanager
def _kept_if_begun(folder: Path) -> Iterator[None]:
    is_new = not folder.exists()
    try:
        yield
    except (InputError, KeyboardInterrupt) as error:
        if is_new and not any(folder.glob("*.arrow")):
            shutil.rmtree(folder, ignore_errors=True)
        elif isinstance(error, KeyboardInterrupt):
            remark(f"{folder}: what is done is kept. The same command goes on from there.")
        raise


def open_pool(folder: Path, options: Namespace) -> CorpusFolder:
    pool = CorpusFolder(folder)
    pool.check_language(options.language)
    if options.per_seed is None:
        raise InputError(f"{folder}: a corpus has too many targets for 'all'; give a number.")
    if options.similarity not in (None, "vectors"):
        raise InputError(f"{folder}: a corpus is searched with vectors, not {options.similarity}.")
    if not pool.is_read:
        raise InputError(f"{folder}: it is not whole. Run `frameloom corpus` on its text again.")
    return pool


def parse_for(pool: CorpusFolder, words: Sequence[str], progress: Progress) -> None:
    if not len(pool.unparsed()):
        return
    with pool.writing():
        for _ in parse_corpus(pool, lambda: [words], progress, only_wanted=True):
            pass
    if left := len(pool.unparsed()):
        remark(
            f"{pool.folder}: sentences that seem to lack the seeds’ words, and are not parsed: "
            f"{left:,}. They may hold rare forms; `frameloom corpus` parses them all."
        )


@contextmanager
def advising_on_damage() -> Iterator[None]:
    try:
        yield
    except DamagedShard as error:
        raise InputError(f"{error} Run `frameloom corpus` on its text again.") from error
