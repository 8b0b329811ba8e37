"""Read the input files and the lexicon of a command, and check and write its output."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from expansion import formats, implicit
from expansion.errors import InputError
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Sentence
from expansion.syntax import check_parsable, has_pipeline, parsed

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


def read_input(
    path: Path, options: Namespace, language: str, progress: Progress
) -> formats.Contents:
    return formats.read(
        path,
        language=language,
        progress=progress,
        text_column=options.text_column,
        layout=options.layout,
    )


def with_parses(
    sentences: Sequence[Sentence], path: Path, language: str, progress: Progress
) -> list[Sentence]:
    check_parsable(sentences, language, str(path))
    return parsed(sentences, language, progress, formats.to_be_parsed)


def with_context(
    sentences: Sequence[Sentence], path: Path, language: str, progress: Progress
) -> list[Sentence]:
    """Return the annotated sentences, and all others of a document that has links, parsed."""
    searched = set().union(*implicit.searched_documents(sentences))
    can_parse = has_pipeline(language)
    kept = [
        sentence
        for number, sentence in enumerate(sentences)
        if is_decided(sentence) or (number in searched and (can_parse or sentence.tokens))
    ]
    return with_parses(kept, path, language, progress)


def is_decided(sentence: Sentence) -> bool:
    return bool(sentence.frames or sentence.complete or sentence.non_targets)


def lexicon_of(options: Namespace, files: Sequence[formats.Report], progress: Progress) -> Lexicon:
    if options.lexicon:
        lexicon = formats.read_lexicon(options.lexicon, progress=progress)
    else:
        frames = {frame.name: frame for file in files for frame in file.lexicon.frames}
        relations = dict.fromkeys(relation for file in files for relation in file.lexicon.relations)
        types = {kind.name: kind for file in files for kind in file.lexicon.semantic_types}
        lexicon = Lexicon(tuple(frames.values()), tuple(relations), tuple(types.values()))
    return lexicon.without_examples() if getattr(options, "no_examples", False) else lexicon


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
