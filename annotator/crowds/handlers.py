"""Tell a reshaping of the lexicon which roles the unclosed campaigns ask about."""

from collections.abc import Iterator

from annotator.annotations.services import hooks
from annotator.annotations.services.hooks import PendingWork
from annotator.crowds.models import Stage
from annotator.lexicon.models import Frame


def _open_questions(frame: Frame) -> Iterator[PendingWork]:
    asked = frame.question_set.exclude(campaign__stage=Stage.CLOSED)
    return (PendingWork({pk}) for pk in asked.values_list("role", flat=True))


hooks.find_pending_work.append(_open_questions)
