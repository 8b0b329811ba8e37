"""Read all that a file holds, into memory or into a spool."""

from dataclasses import dataclass
from pathlib import Path

from expansion.errors import one_line
from expansion.formats.dispatch import read_pasted, read_path
from expansion.formats.files import opener_of
from expansion.formats.options import Layout, Options
from expansion.formats.repairs import repair_ids
from expansion.formats.source import Findings, Source
from expansion.formats.spool import Spool
from expansion.lexicon import Lexicon, Usage
from expansion.progress import Progress, silent
from expansion.sentences import Sentence


@dataclass(frozen=True)
class Report:
    lexicon: Lexicon  # it covers the sentences
    defects: tuple[str, ...]  # one line each: file, place, and what was dropped or repaired
    format: str  # of an archive with several, their names joined by "+"
    credits: tuple[str, ...]
    columns: tuple[str, ...]
    text_column: str


@dataclass(frozen=True)
class Contents(Report):
    sentences: tuple[Sentence, ...]  # with unique ids and sound links


def read(
    path: Path,
    *,
    language: str = "en",
    name: str | None = None,
    progress: Progress = silent,
    text_column: str = "",
    layout: Layout = "auto",
) -> Contents:
    """Read a file of any supported format, an archive or a folder, into memory.

    `name` stands for the path in messages and gives the default document name. Bad input raises
    InputError.

    >>> contents = read(Path("corpus.conllu"))
    >>> contents.format
    'conll'
    """
    name, findings, usage = name or path.name or str(path), Findings(), Usage()
    options = Options(language, text_column, layout)
    found = read_path(path, name, options, progress, findings)
    sentences, repairs = repair_ids(usage.noting(found))
    return Contents(**vars(_report(findings, usage, repairs, name)), sentences=sentences)


def scan(
    path: Path, name: str, options: Options, progress: Progress = silent, *, pasted: bool = False
) -> tuple[Spool, Report]:
    """Read as `read` does, but in little memory. `pasted` is for text that never was a file."""
    findings, usage = Findings(), Usage()
    if pasted:
        source = Source(name, opener_of(path), path.stat().st_size, options, progress)
        found = read_pasted(source, findings)
    else:
        found = read_path(path, name, options, progress, findings)
    spool = Spool(usage.noting(found))
    return spool, _report(findings, usage, spool.repairs, name)


def _report(findings: Findings, usage: Usage, repairs: list[str], name: str) -> Report:
    return Report(
        findings.lexicon.joined(usage.lexicon()),
        (*findings.lines(), *(one_line(f"{name}, {repair}") for repair in repairs)),
        "+".join(dict.fromkeys(findings.formats)),
        tuple(dict.fromkeys(findings.credits)),
        tuple(findings.columns),
        findings.text_column,
    )
