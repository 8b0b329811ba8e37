"""A command's output: its name, the format that the name asks for, and writing it."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from expansion import formats
from expansion.errors import InputError
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence

# What a file with each of these endings may hold. Other endings promise nothing.
_ENDINGS = {
    ".jsonl": ("jsonl",),
    ".json": ("jsonl",),
    ".csv": ("csv",),
    ".conllu": ("conll",),
    ".conll": ("conll", "conll2009", "sesame"),
    ".xmi": ("xmi",),
    ".xml": ("salsa", "xmi"),
    ".zip": ("framenet", "xmi"),
    **dict.fromkeys((".tsv", ".xls", ".xlsx", ".docx", ".pdf", ".html"), ()),
    **dict.fromkeys((".gz", ".xz", ".bz2", ".tar", ".tgz"), ()),
}
_AS_FOLDERS = ("framenet", "xmi")


def check_output(output: Path, *inputs: Path, may_be_folder: bool = False) -> None:
    """Before the long work, not after it."""
    if output.is_dir() and not may_be_folder:
        raise InputError(f"{output}: is a folder; give the name of a file.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: is also an input, which would be lost; choose another name.")


def output_format(options: Namespace, *inputs: Path) -> str:
    """Gives that of `--to` or of the output's ending, once the output is known to be fit for it."""
    format = _format_of(options.output, options.to)
    check_output(options.output, *inputs, may_be_folder=format in _AS_FOLDERS)
    return format


def _format_of(output: Path, asked: str | None) -> str:
    ending = output.suffix.lower()
    if asked or (fitting := _ENDINGS.get(ending)) is None:
        return asked or "jsonl"
    if not fitting:
        endings = ", ".join(writable.suffix for writable in formats.WRITABLE.values())
        raise InputError(f"{output}: {ending} files cannot be written; end it in one of {endings}.")
    for name in fitting:
        usual = formats.WRITABLE[name].suffix
        if len(fitting) == 1 or (usual != ending and output.name.lower().endswith(usual)):
            return name
    choices = " or ".join(f"--to {name}" for name in fitting)
    raise InputError(f"{output}: several formats end in {ending}; add {choices}.")


def for_format(
    format: str, given: Sequence[Sentence], parsed: Sequence[Sentence]
) -> Sequence[Sentence]:
    """Our parses are written only where the format uses them, and replace no imported tree."""
    if not formats.WRITABLE[format].uses_parses:
        return given
    pairs = zip(given, parsed, strict=True)
    return [own if format == "salsa" and own.tree else ours for own, ours in pairs]


def write_output(
    sentences: Iterable[Sentence], output: Path, format: str, lexicon: Lexicon | None = None
) -> tuple[str, ...]:
    """The lexicon was only a means here, so a format that holds none has lost nothing of it."""
    held = lexicon if format in ("framenet", "salsa") else None
    return formats.write(sentences, output, format=format, lexicon=held)
