from django.db import models

from annotator.annotations.models import AppendOnly, Instance
from annotator.db import fields
from annotator.db.models import Ordered


class Thread(Ordered):
    """A discussion of an annotation, which stays with it through all revisions."""

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="threads")
    is_open = models.BooleanField(default=True)


class Act(models.TextChoices):
    RESOLVE = "resolve", "resolved it"
    REOPEN = "reopen", "reopened it"


class Comment(Ordered, AppendOnly):
    """A contribution to a thread. With an `act` it needs no text, so a thread is its history."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="comments")
    text = fields.TextField(blank=True)
    act = models.CharField(max_length=10, choices=Act, blank=True)
