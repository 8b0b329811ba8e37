"""What teams answer when a lower feature asks."""

from collections.abc import Iterator

from django.dispatch import receiver

from annotator.annotations.signals import pending_work_wanted
from annotator.annotations.usage import PendingWork
from annotator.lexicon.models import Frame


@receiver(pending_work_wanted)
def _open_versions(frame: Frame, **_: object) -> Iterator[PendingWork]:
    marks = frame.mark_set.filter(lease__item__hold__isnull=False)
    rows = marks.values_list("roles", flat=True)
    return (PendingWork({role[0] for role in roles}) for roles in rows)
