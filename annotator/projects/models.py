import uuid
from datetime import datetime
from typing import Annotated, Any

from django.apps import apps
from django.conf import settings
from django.db import models

from annotator.db import fields
from annotator.db.layouts import IdOf, Replace, codec_of, layout_of
from annotator.db.models import Ordered


def usual_flags() -> list[str]:
    return ["metaphor", "discuss"]


class Project(Ordered):
    name = fields.CharField(max_length=100)
    language = models.CharField(max_length=16)
    # Names the project in a browser's storage, where ids of other installations could clash.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    flags = fields.JSONField(default=usual_flags)  # those that the editor offers
    # New after each change to the lexicon, so that what is cached of it can be kept until then.
    lexicon_stamp = models.UUIDField(default=uuid.uuid4)
    text_stamp = models.UUIDField(default=uuid.uuid4)  # the same for the index of its sentences
    is_indexed = models.BooleanField(default=True)  # a migration clears it to have indexes rebuilt

    @property
    def lexicon_as_of(self) -> datetime:
        """Return when the lexicon last changed. A page sends this time with each save."""
        changes = self.events.filter(kind="lexicon").order_by("-pk")
        return changes.values_list("created", flat=True).first() or self.created


class Rank(models.IntegerChoices):
    """A member's role, which may do all that the lower ones may."""

    VIEWER = 1
    ANNOTATOR = 2
    CURATOR = 3
    MANAGER = 4

    @property
    def with_article(self) -> str:
        return f"{'an' if self is Rank.ANNOTATOR else 'a'} {self.label.lower()}"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    rank = models.PositiveSmallIntegerField(choices=Rank)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]


def _journal_entry(entry: list[Any], replace: Replace) -> list[Any]:
    """Replace the ids in [model, id, the fields before, the fields after]."""
    label, pk, *states = entry
    layouts = {
        f.attname: layout_of(f, may_be_gone=True) for f in apps.get_model(label)._meta.fields
    }
    states = [
        state and {name: codec_of(layouts[name])(value, replace) for name, value in state.items()}
        for state in states
    ]
    return [label, replace(IdOf(label, may_be_gone=True), pk), *states]


JournalEntry = Annotated[list[Any], _journal_entry]


class Event(Ordered):
    """An entry in a project's history. Single annotations have revisions instead."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    created = models.DateTimeField(auto_now_add=True)
    kind = models.CharField(max_length=20)
    summary = fields.TextField()
    details = fields.JSONField(default=list)  # lines of text

    token = models.UUIDField(null=True, unique=True)  # only an event that can be undone has one
    # See lexicon/services/journal.py.
    journal = fields.JSONField(default=list, layout=list[JournalEntry])
    # It renames or removes what a running job may have read, so that job must start again.
    is_upheaval = models.BooleanField(default=False)
    is_undone = models.BooleanField(default=False)

    @property
    def can_be_undone(self) -> bool:
        return self.token is not None and not self.is_undone
