"""Check the name of a command's output, find the format that it asks for, and write it."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from expansion import formats
from expansion.errors import InputError
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence

# Output under these endings would be taken for what it is not. Unknown endings promise nothing.
_REFUSED_ENDINGS = {
    *(".tsv", ".xls", ".html", ".gz", ".xz", ".bz2", ".tar", ".tgz"),
    *(
        ending
        for format in formats.FORMATS.values()
        if not format.writer and format is not formats.PLAIN_TEXT
        for ending in format.extensions
    ),
}


def check_output(output: Path, *inputs: Path, may_be_folder: bool = False) -> None:
    """Refuse an output that is a folder or also an input, before any long work is done."""
    if output.is_dir() and not may_be_folder:
        raise InputError(f"{output}: is a folder; give the name of a file.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: is also an input, which would be lost; choose another name.")


def output_format(options: Namespace, *inputs: Path) -> str:
    """Return the format that `--to` or the output's ending asks for, and check the output."""
    format = _format_of(options.output, options.to)
    check_output(options.output, *inputs, may_be_folder=formats.WRITABLE[format].writes_folder)
    return format


def _format_of(output: Path, asked: str | None) -> str:
    if asked:
        return asked
    ending = output.suffix.lower()
    fitting = [f for f in formats.WRITABLE.values() if ending in f.output_extensions]
    if not fitting and ending in _REFUSED_ENDINGS:
        endings = ", ".join(format.suffix for format in formats.WRITABLE.values())
        raise InputError(f"{output}: {ending} files cannot be written; end it in one of {endings}.")
    if len(fitting) < 2:
        return (fitting[0] if fitting else formats.JSON_LINES).name
    for format in fitting:
        if format.suffix != ending and output.name.lower().endswith(format.suffix):
            return format.name
    choices = " or ".join(f"--to {format.name}" for format in fitting)
    raise InputError(f"{output}: several formats end in {ending}; add {choices}.")


def for_format(
    format: str, given: Sequence[Sentence], parsed: Sequence[Sentence]
) -> Sequence[Sentence]:
    """Our parses are written only where the format uses them, and replace no imported tree."""
    entry = formats.WRITABLE[format]
    if not entry.uses_parses:
        return given
    pairs = zip(given, parsed, strict=True)
    return [own if entry.holds_trees and own.tree else ours for own, ours in pairs]


def write_output(
    sentences: Iterable[Sentence], output: Path, format: str, lexicon: Lexicon | None = None
) -> tuple[str, ...]:
    """Write the sentences and return the losses. A format without a lexicon reports none of it."""
    held = lexicon if formats.WRITABLE[format].holds_lexicon else None
    return formats.write(sentences, output, format=format, lexicon=held)
