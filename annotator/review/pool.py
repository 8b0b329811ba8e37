"""The words of a project that nobody has decided on yet."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

from annotator.annotations.corpus import plain_sentence, sentences_by_id, targets_by_sentence
from annotator.annotations.models import DECIDED, corpus_revisions
from annotator.projects.models import Project
from annotator.texts.models import Sentence, sentences_of, texts_under_test
from expansion import sentences as plain
from expansion.progress import Progress
from expansion.syntax.units import UnitIndex

_DECISIONS_A_TURN, _NEW_A_TURN = 10, 100


def open_sentences(
    project: Project, units: Iterable[str] | None, progress: Progress, at_most: int | None = None
) -> tuple[list[Sentence], list[plain.Sentence]]:
    """The sentences in which one of `units` may occur, as rows and as the engine's data.

    To the engine, a word that is decided, whichever way, is no target.
    """
    wanted = UnitIndex(units or (), project.language)
    keys = (
        sentences_of(project)
        .filter(is_parsed=True, complete=False)
        .values_list("pk", "search_keys")
    )
    ids = [pk for pk, words in keys.iterator() if units is None or wanted.may_occur(words.split())]
    decided = targets_by_sentence(corpus_revisions(project, *DECIDED))
    if at_most is not None and len(ids) > at_most:
        # Mostly the same sentences as last time, since those need no encoding.
        turn = len(decided) // _DECISIONS_A_TURN
        ids.sort(key=lambda pk: zlib.crc32(pk.to_bytes(8)))
        ids = (2 * ids)[turn * _NEW_A_TURN % len(ids) :][:at_most]
    rows, pool, under_test = [], [], texts_under_test(project)
    for done, row in enumerate(sentences_by_id(ids)):
        progress("Reading sentences", done, len(ids))
        if row.text in under_test:
            continue
        rows.append(row)
        pool.append(replace(plain_sentence(row), non_targets=tuple(decided.get(row.pk, ()))))
    return rows, pool
