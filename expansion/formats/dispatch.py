"""Hand a file, or each file of an archive or folder, to the reader of its format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from expansion.errors import InputError, one_line
from expansion.formats import zips
from expansion.formats.archives import ARCHIVES, Files, unpacked
from expansion.formats.files import reporting_failures, stem
from expansion.formats.limits import SizeBudget, check_size
from expansion.formats.members import classify_files, distinct_names
from expansion.formats.options import Options
from expansion.formats.prose import sentences_of
from expansion.formats.recognition import HEAD_BYTES, recognise, recognise_pasted, root_of, suffix
from expansion.formats.registry import FORMATS, PLAIN_TEXT, load_function
from expansion.formats.source import Findings, Reader, Source, UnsupportedFile
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Sentence


def read_path(
    path: Path, name: str, options: Options, progress: Progress, findings: Findings
) -> Iterator[Sentence]:
    budget = SizeBudget(name, is_corpus=options.is_corpus)
    with _reporting(name):
        is_folder = path.is_dir()
        size = 0 if is_folder else path.stat().st_size
        budget.check_file(size, name)
        source = Source(name, lambda: path.open("rb"), size, options, progress)
        format = "" if is_folder else _format(source, budget)
        if is_folder or format in ARCHIVES:
            with unpacked(source, path if is_folder else None, budget, findings) as files:
                yield from _read_files(files, source, budget, findings)
        else:
            yield from _read(format, source, findings)


def read_pasted(source: Source, findings: Findings) -> Iterator[Sentence]:
    """Read pasted text. The source's name is no file name, so it names the document as it is."""
    source = replace(source, title=source.name)
    if (format := recognise_pasted(source)) != PLAIN_TEXT.name:
        return _read(format, source, findings)
    findings.formats.append(format)
    lines = enumerate(source.lines(), 1)
    return sentences_of(lines, source.options, f"{source.name}, line", source.document)


def read_lexicon(path: Path, *, name: str | None = None, progress: Progress = silent) -> Lexicon:
    """Return the frames that a file, archive or folder declares, or that its annotations use."""
    name, findings = name or path.name or str(path), Findings()
    used = Lexicon().covering(read_path(path, name, Options(frames_only=True), progress, findings))
    if (lexicon := findings.lexicon.joined(used)).frames:
        return lexicon
    raise InputError(
        f"{name}: holds no frames; use FrameNet XML, a file with annotations, or a table with the"
        " columns frame, role and lexical unit"
    )


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    """Report I/O errors and damaged streams, but never a reader's own bug, as the file's."""
    try:
        with reporting_failures(name):
            yield
    except zips.STREAM_ERRORS as error:
        raise InputError(f"{name}: the file is damaged or cut short") from error
    except InputError as error:
        error.args = (one_line(str(error)),)  # it may quote a cell or a name with line breaks
        raise


def _format(source: Source, budget: SizeBudget) -> str:
    if (format := recognise(source)) == "zip":
        with zips.open_zip(source) as archive:
            if office := zips.office_kind(archive, source.name):
                zips.charge(archive, source.name, budget)
                return office
    return format


def _read(format: str, source: Source, findings: Findings) -> Iterator[Sentence]:
    if format in ARCHIVES:  # those that are what their names say have been unpacked
        raise InputError(f"{source.name}: the file is damaged, or not what its name says")
    entry = FORMATS[format]
    if source.options.frames_only and entry.is_prose:
        return
    if not entry.is_streamed:
        check_size(source.size, source.name)
    reader: Reader = load_function(entry.reader)
    named = len(findings.formats)
    yield from reader(source, findings)
    if len(findings.formats) == named:  # a reader of several dialects names those that it met
        findings.formats.append(format)


def _read_files(
    files: Files, whole: Source, budget: SizeBudget, findings: Findings
) -> Iterator[Sentence]:
    found = classify_files(files, whole.name, findings)
    for folder, release in found.releases:
        yield from _read_release(release, f"{whole.name}/{folder}".rstrip("/"), whole, findings)
    titles = distinct_names(list(found.others))
    owners: dict[str, str] = {}
    refusals: list[str] = []
    done, total = 0, sum(source.size for source in found.others.values())
    for key, source in found.others.items():
        report = partial(_report_part, whole.progress, done, source.size, total)
        source = replace(source, title=titles[key], progress=report, is_alone=len(titles) == 1)
        done += source.size
        try:
            with _reporting(source.name):
                format = _member_format(source, budget)
                # Named documents may go on in the next file, but an XMI file is a whole one.
                is_apart = not found.is_our_export and (format == "xmi" or titles[key] != stem(key))
                for sentence in _read(format, source, findings):
                    if owners.setdefault(sentence.document, key) != key and is_apart:
                        sentence = replace(sentence, document=f"{sentence.document} ({key})")
                    yield sentence
        except UnsupportedFile as refusal:
            refusals.append(str(refusal))
            cause = refusals[-1].removeprefix(source.name).lstrip(":, ").partition(";")[0]
            if stem(key).lower() != "typesystem":  # it belongs to the XMI beside it
                findings.defects.append(f"{source.name}: skipped: {cause}")
    if not found.releases and len(refusals) == len(titles):
        example = f" ({refusals[0]})" if refusals else ""
        raise InputError(f"{whole.name}: holds no file that can be read{example}")


def _member_format(source: Source, budget: SizeBudget) -> str:
    budget.check_file(source.size, source.name)
    if not source.size:
        raise UnsupportedFile(f"{source.name}: the file is empty")
    format = _format(source, budget)
    is_json = format == "jsonl" and suffix(source.name) == ".json"
    if is_json and b'"text"' not in source.read_bytes(HEAD_BYTES).replace(b"\0", b""):
        raise UnsupportedFile(f'{source.name}: JSON without any "text"')
    return format


def _report_part(
    progress: Progress, before: int, size: int, whole: int, stage: str, done: int, total: int
) -> None:
    progress("Reading", before + (size * min(done, total) // total if total else 0), whole)


def _read_release(files: Files, name: str, whole: Source, findings: Findings) -> Iterator[Sentence]:
    from expansion.formats.framenet import reader as framenet

    members = {key: partial(_load, source) for key, source in files.items()}
    findings.formats.append("framenet")
    if whole.options.frames_only and any(_is_frame(*file) for file in files.items()):
        findings.add_lexicon(framenet.read_release_lexicon(members, name, whole.progress))
    else:
        yield from framenet.read_release(members, name, whole.progress, findings)


def _is_frame(key: str, source: Source) -> bool:
    with _reporting(source.name):
        return not key.lower().startswith(("lu/", "fulltext/")) and root_of(source) == "frame"


def _load(source: Source) -> bytes:
    check_size(source.size, source.name)
    with _reporting(source.name):
        return source.read_bytes()
