"""Words whose proposal was rejected for a reason that another try can mend."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from annotator.annotations.corpus import plain_sentence
from annotator.annotations.models import Reason
from annotator.learning.refusals import Refusal, refusals
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from expansion import sentences as plain
from expansion.syntax.parsing import other_parse
from expansion.syntax.units import unit_key


class SecondTry(NamedTuple):
    row: Sentence
    sentence: plain.Sentence  # with the one target marked
    answers: int
    reason: str


def second_tries(project: Project, units: Collection[str] | None = None) -> Iterator[SecondTry]:
    for refusal in refusals(project):
        row, unit = refusal.sentence, refusal.marked.lu
        if unit and units is not None and str(unit_key(unit)) not in units:
            continue
        if refusal.has_other_frame and not row.complete and not row.is_test:
            sentence = replace(plain_sentence(row), frames=(refusal.marked,))
            if found := _mended(refusal, sentence, project.language):
                yield SecondTry(row, found[0], refusal.instance.retry, found[1])


def _mended(
    refusal: Refusal, sentence: plain.Sentence, language: str
) -> tuple[plain.Sentence, str] | None:
    row, blamed = refusal.sentence, refusal.bad_editions
    if refusal.reason == Reason.FRAME:
        refused = " or ".join(refusal.marked.refused_frames) or "the frame that was rejected"
        return sentence, f"A second try: not {refused}"
    if row.edition not in blamed:
        return sentence, "A second try, now that the sentence has been corrected"
    if len(blamed) > 1 or row.has_own_tokens:
        return None
    parse = other_parse(sentence, refusal.marked.target, language)
    return (replace(sentence, tokens=parse), "A second try, from another parse") if parse else None
