"""Run `frameloom agreement`, which compares annotators' files."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

from annotator.commands.terminal import progress_bar, remark, remark_all
from expansion import formats
from expansion.errors import InputError
from expansion.evaluation import with_coreferents
from expansion.evaluation.agreement import agreement as measure_agreement
from expansion.implicit import chains_of
from expansion.sentences import Instance, Sentence

_Place = tuple[str, str, int]  # a text, its id if that is needed, and which occurrence of the two


def agreement(options: Namespace) -> None:
    paths: list[Path] = [options.first, *options.others]
    items: dict[_Place, dict[str, Sequence[Instance]]] = {}
    files: dict[Path, Sequence[Sentence]] = {}
    for path in paths:
        with progress_bar() as progress:
            contents = formats.read(path, progress=progress)
        if twin := next((other for other in files if other.samefile(path)), None):
            raise InputError(f"{path}: is the same file as {twin}; give one for each annotator.")
        if not any(sentence.frames for sentence in contents.sentences):
            raise InputError(f"{path}: no sentence is annotated, so nothing can be compared.")
        remark_all(contents.defects)
        files[path] = list(_with_coreferents(contents.sentences))
    by_id = _told_apart_by_id(list(files.values()))
    for name, sentences in zip(_names(paths), files.values(), strict=True):
        for place, sentence in _placed(sentences, by_id):
            items.setdefault(place, {})[name] = sentence.frames
    for name, path in zip(_names(paths), paths, strict=True):
        shared = sum(name in judged and len(judged) > 1 for judged in items.values())
        if not shared:
            raise InputError(f"{path}: no sentence has the text of one in another file.")
        if alone := len(files[path]) - shared:
            remark(f"{path}: left out, since no other file has them: {alone:,} of its sentences")
    # Sentences that nobody has worked on would pass for agreement.
    marked = ((text, judged) for (text, *_), judged in items.items() if any(judged.values()))
    print(json.dumps(asdict(measure_agreement(marked))))


def _with_coreferents(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    for _, run in groupby(sentences, lambda sentence: sentence.document):
        chains = chains_of(document := list(run))
        for sentence in document:
            frames = tuple(with_coreferents(instance, chains) for instance in sentence.frames)
            yield replace(sentence, frames=frames)


def _names(paths: Sequence[Path]) -> list[str]:
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else list(map(str, paths))


def _told_apart_by_id(files: Sequence[Sequence[Sentence]]) -> set[str]:
    """Return the texts whose ids the files share, which matters where a text occurs twice.

    The rest go by their text and its order, since formats number sentences differently.
    """
    ids: dict[str, list[set[str]]] = {}
    for sentences in files:
        own: dict[str, set[str]] = {}
        for sentence in sentences:
            own.setdefault(sentence.text, set()).add(sentence.id)
        for text, some in own.items():
            ids.setdefault(text, []).append(some)
    return {text for text, sets in ids.items() if max(sets, key=len) == set.union(*sets)}


def _placed(sentences: Iterable[Sentence], by_id: set[str]) -> Iterator[tuple[_Place, Sentence]]:
    seen: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        key = sentence.text, sentence.id if sentence.text in by_id else ""
        seen[key] += 1
        yield (*key, seen[key]), sentence
