"""What crowds answer when a lower feature asks."""

from collections.abc import Iterator

from django.dispatch import receiver

from annotator.annotations.signals import pending_work_wanted
from annotator.annotations.usage import PendingWork
from annotator.crowd.models import Stage
from annotator.lexicon.models import Frame


@receiver(pending_work_wanted)
def _open_questions(frame: Frame, **_: object) -> Iterator[PendingWork]:
    asked = frame.question_set.exclude(campaign__stage=Stage.CLOSED)
    return (PendingWork({pk}) for pk in asked.values_list("role", flat=True))
