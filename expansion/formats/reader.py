"""Read all that a file holds, into memory or into a spool."""

from collections.abc import Iterable
from functools import partial
from io import BytesIO
from pathlib import Path

from expansion.formats.contents import Contents, Report, one_line
from expansion.formats.dispatch import read_pasted, read_path
from expansion.formats.files import DEFAULT_DOCUMENT, opener_of
from expansion.formats.limits import check_size
from expansion.formats.options import Layout, Options
from expansion.formats.repairs import repair_ids
from expansion.formats.source import Findings, Source
from expansion.formats.spool import Spool
from expansion.lexicon import Usage
from expansion.progress import Progress, silent
from expansion.sentences import Sentence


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
    name, findings = name or path.name or str(path), Findings()
    options = Options(language, text_column, layout)
    return _contents(read_path(path, name, options, progress, findings), findings, name)


def read_text(text: str, *, document: str, language: str) -> Contents:
    """Split pasted text into sentences."""
    name, findings = document or DEFAULT_DOCUMENT, Findings()
    data = text.encode(errors="surrogatepass")
    check_size(len(data), name)
    source = Source(name, partial(BytesIO, data), len(data), Options(language))
    return _contents(read_pasted(source, findings), findings, name)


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


def _contents(found: Iterable[Sentence], findings: Findings, name: str) -> Contents:
    usage = Usage()
    sentences, repairs = repair_ids(usage.noting(found))
    return Contents(**vars(_report(findings, usage, repairs, name)), sentences=sentences)


def _report(findings: Findings, usage: Usage, repairs: list[str], name: str) -> Report:
    return Report(
        findings.lexicon.joined(usage.lexicon()),
        (*findings.lines(), *(one_line(f"{name}, {repair}") for repair in repairs)),
        "+".join(dict.fromkeys(findings.formats)),
        tuple(dict.fromkeys(findings.credits)),
        tuple(findings.columns),
        findings.text_column,
    )
