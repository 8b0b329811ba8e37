"""The words of a project that nobody has decided on yet, and those that get a second try."""

import logging
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from annotator.annotations.models import DECIDED, Reason, Revision, instances_of
from annotator.annotations.services import corpus
from annotator.annotations.services.defects import has_sound_parse
from annotator.db.batches import many
from annotator.labelers.services.examples import Rejection, rejections
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.loader import unit_index
from annotator.projects.models import Project
from annotator.texts.models import Sentence, sentences_of, texts_under_test
from annotator.texts.services.index import sentences_with_any
from expansion import sentences as plain
from expansion.progress import Progress
from expansion.syntax import other_parse, unit_key

_DECISIONS_PER_SHIFT, _NEW_PER_SHIFT = 10, 100

logger = logging.getLogger(__name__)


def open_sentences(
    project: Project, units: Iterable[str] | None, progress: Progress, at_most: int | None = None
) -> tuple[list[Sentence], list[plain.Sentence]]:
    """Return the sentences in which one of `units` may occur, as rows and as the engine's data.

    To the engine, a word that is decided, whichever way, is no target.
    """
    incomplete = sentences_of(project).filter(is_parsed=True, complete=False)
    if units is not None:
        patterned = LexicalUnit.objects.filter(frame__project=project, patterns__gt="")
        words = {unit_key(name).words[0] for name in units}
        found = sentences_with_any(project, words | unit_index(project, patterned).first_words)
        # Without the project, whose index SQLite would prefer.
        incomplete = Sentence.objects.filter(pk__in=many(found), complete=False)
    ids = sorted(incomplete.values_list("pk", flat=True))
    if at_most is not None and len(ids) > at_most:
        # Mostly the same sentences as last time, since those need no encoding.
        shift = instances_of(project, *DECIDED).count() // _DECISIONS_PER_SHIFT
        ids.sort(key=lambda pk: zlib.crc32(pk.to_bytes(8)))
        ids = (2 * ids)[shift * _NEW_PER_SHIFT % len(ids) :][:at_most]
    decided = corpus.targets_by_sentence(
        Revision.objects.filter(current_of__sentence__in=many(ids), status__in=DECIDED)
    )
    rows, pool, under_test = [], [], texts_under_test(project)
    for done, row in enumerate(corpus.sentences_by_id(ids)):
        progress("Reading sentences", done, len(ids))
        if row.text in under_test:
            continue
        if not has_sound_parse(row):
            logger.error("Sentence %d gets no proposals, since its parse is damaged.", row.pk)
            continue
        rows.append(row)
        pool.append(replace(corpus.plain_sentence(row), non_targets=tuple(decided.get(row.pk, ()))))
    return rows, pool


class SecondTry(NamedTuple):
    row: Sentence
    sentence: plain.Sentence  # with the one target marked
    answers: int
    reason: str


def second_tries(project: Project, units: Collection[str] | None = None) -> Iterator[SecondTry]:
    """Yield the words whose proposal was rejected for a reason that another try can mend."""
    for rejection in rejections(project):
        row, unit = rejection.sentence, rejection.marked.lu
        if unit and units is not None and str(unit_key(unit)) not in units:
            continue
        if rejection.has_other_frame and not row.complete and not row.is_test:
            sentence = replace(corpus.plain_sentence(row), frames=(rejection.marked,))
            if found := _second_try(rejection, sentence, project.language):
                yield SecondTry(row, found[0], rejection.instance.retry, found[1])


def _second_try(
    rejection: Rejection, sentence: plain.Sentence, language: str
) -> tuple[plain.Sentence, str] | None:
    row, blamed = rejection.sentence, rejection.bad_editions
    if rejection.reason == Reason.FRAME:
        refused = " or ".join(rejection.marked.refused_frames) or "the frame that was rejected"
        return sentence, f"A second try: not {refused}"
    if row.edition not in blamed:
        return sentence, "A second try, now that the sentence has been corrected"
    if len(blamed) > 1 or row.has_own_tokens:
        return None
    parse = other_parse(sentence, rejection.marked.target, language)
    return (replace(sentence, tokens=parse), "A second try, from another parse") if parse else None
