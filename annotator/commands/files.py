"""What the engine's commands share: their input files and their lexicon."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from expansion import formats
from expansion.formats import to_be_parsed
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Sentence
from expansion.syntax import check_parsable, has_pipeline, parsed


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
    return parsed(sentences, language, progress, to_be_parsed)


def with_context(
    sentences: Sequence[Sentence], path: Path, language: str, progress: Progress
) -> list[Sentence]:
    """Parsed: the annotated sentences, and all others of a document that has links."""
    from expansion.implicit import searched_documents  # too slow to load for `convert`

    searched = {number for document in searched_documents(sentences) for number in document}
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
