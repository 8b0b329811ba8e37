"""Stored annotations have spans of [start, end] in the document's code points, end exclusive."""

import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Exists, F, Max, OuterRef, Q

from annotator.db import fields
from annotator.db.layouts import Derived
from annotator.db.models import Ordered
from annotator.lexicon.models import Frame, FrameId, FrameRole, LexicalUnit
from annotator.projects.models import Event, Project
from annotator.texts.models import Document, Sentence, in_ready_documents

_COPIED: dict[str, Any] = {"null": True, "db_index": False, "related_name": "+"}


class Anchored(models.Model):
    """A row at the span with a target's head, from `start` to `end`. Its sentence is an index."""

    sentence = models.ForeignKey(Sentence, models.CASCADE)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="%(class)s_has_width")
        ]


class Instance(Anchored):
    """One frame on one target, as a chain of revisions.

    An annotator's version is their latest revision. The corpus's version is `current`.
    """

    project = models.ForeignKey(Project, models.CASCADE)
    document = models.ForeignKey(Document, models.CASCADE)
    current = models.OneToOneField(
        "Revision", models.SET_NULL, null=True, related_name="current_of"
    )

    # From the current revision, so that lists and counts read one narrow table. See index.py.
    status = models.CharField(max_length=10, blank=True)
    origin = models.CharField(max_length=10, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, **_COPIED)
    frame = models.ForeignKey(Frame, models.RESTRICT, **_COPIED)
    unit = models.ForeignKey(LexicalUnit, models.RESTRICT, **_COPIED)
    pattern = fields.TextField(blank=True, layout=Derived)  # see valence.py
    retry = models.PositiveSmallIntegerField(default=0)  # its rejections, if the last gave a reason

    class Meta(Anchored.Meta):
        indexes = [
            fields.Index(fields=["project", "status", "frame", "unit"]),
            fields.Index(fields=["unit", "status", "pattern"]),
            models.Index(fields=["project", "current"], name="latest_revision"),
        ]

    def clashes_with(self, status: str, frame_id: int | None) -> bool:
        """Say whether such a decision cannot share its word. Only different frames can."""
        statuses = {self.status, status}
        are_settled = statuses.issubset(SETTLED)
        return are_settled and (Status.NO_TARGET in statuses or self.frame_id == frame_id)


class Hold(Anchored):
    """A lock on words that have been handed out: nobody else decides, and no suggestion shows."""


class Status(models.TextChoices):
    APPROVED = "approved"
    UNFINISHED = "unfinished"  # imported so
    REJECTED = "rejected"  # the proposal was wrong; the word may still be a target
    NO_TARGET = "no_target"  # the word evokes none of the project's frames
    SKIPPED = "skipped"
    WITHDRAWN = "withdrawn"  # as if nobody had looked at it


SHOWN = (Status.APPROVED, Status.UNFINISHED, Status.NO_TARGET)
SETTLED = (Status.APPROVED, Status.NO_TARGET)  # their word is no candidate target any more
DECIDED = (Status.APPROVED, Status.REJECTED, Status.NO_TARGET, Status.SKIPPED)


class Origin(models.TextChoices):
    HAND = "hand"
    IMPORT = "import"
    PROJECTION = "projection"
    LABELER = "labeler"


class Reason(models.TextChoices):
    """The reason for a rejection. That a word is no target is a status of its own."""

    FRAME = "frame", "wrong frame"
    PARSE = "parse", "bad parse"


class Way(models.IntegerChoices):
    EDITOR = 1, "In the editor"
    CARD = 2, "On cards"
    BULK = 3, "In bulk"
    TEAM = 4, "Handed out"
    RULING = 5, "In adjudication"
    LINK = 6, "Linking"


def token_of(change: uuid.UUID, number: int) -> uuid.UUID:
    """Derive a token for one of the rows of a change that appends several."""
    return uuid.uuid5(change, str(number))


class AppendOnly(models.Model):
    # The browser names each save, so that sending it twice stores it once.
    token = models.UUIDField(default=uuid.uuid4, unique=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("Human work is never changed; append to it instead.")
        super().save(*args, **kwargs)


class Revision(AppendOnly):
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="revisions")
    previous = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status)
    seconds = models.FloatField(null=True)  # how long the decision took
    way = models.PositiveSmallIntegerField(choices=Way, null=True)  # none for imports and undos
    event = models.ForeignKey(Event, models.RESTRICT, null=True, related_name="revisions")

    origin = models.CharField(max_length=10, choices=Origin)
    corrected = models.BooleanField(default=False)  # it differs from what it came from
    seed = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    score = models.FloatField(null=True)
    labeler_version = models.PositiveIntegerField(null=True)
    imported_provenance = fields.JSONField(default=dict)

    target = fields.JSONField()
    frame = models.ForeignKey(Frame, models.RESTRICT, null=True)
    unit = models.ForeignKey(LexicalUnit, models.RESTRICT, null=True)
    flags = fields.JSONField(default=list)
    labels = fields.JSONField(default=list)  # further layers: [layer, name, spans, rank]
    note = fields.TextField(blank=True)
    # The reason, frame and edition of each rejection.
    reasons = fields.JSONField(default=list, layout=list[tuple[str, FrameId | None, int]])

    class Meta:
        indexes = [models.Index(fields=["created"], condition=Q(way__isnull=False), name="decided")]


class Filling(Ordered):
    """A role in a revision: spans, or a null type, or neither."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="fillings")
    role = models.ForeignKey(FrameRole, models.RESTRICT)
    spans = fields.JSONField(default=list)
    null_type = models.CharField(max_length=10, blank=True)
    antecedent = fields.JSONField(default=list)  # spans anywhere in the document
    flags = fields.JSONField(default=list)


class OpenRole(models.Model):
    """A DNI of an approved annotation that is neither linked nor unrecoverable. Only an index."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    document = models.ForeignKey(Document, models.CASCADE)
    instance = models.ForeignKey(Instance, models.CASCADE, db_index=False)
    role = models.ForeignKey(FrameRole, models.CASCADE)
    worth = models.FloatField(default=0)  # how much the linker would learn from it
    ranked_by = models.PositiveIntegerField(null=True)  # the labeler's version, or 0 before one

    class Meta:
        constraints = [models.UniqueConstraint(fields=["instance", "role"], name="one_open_role")]
        indexes = [models.Index(fields=["project", "-worth", "id"], name="worth_linking")]


class Completion(Ordered, AppendOnly):
    """The decision that a stretch of text has no further targets, or the end of that decision."""

    document = models.ForeignKey(Document, models.CASCADE)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    complete = models.BooleanField()


class CoreferenceChain(Ordered, AppendOnly):
    """The mentions of one entity, after a change. See chains.py."""

    document = models.ForeignKey(Document, models.CASCADE)
    previous = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    mentions = fields.JSONField()  # a list of spans for each


def corpus_revisions(project: Project, *statuses: Status) -> models.QuerySet[Revision]:
    """Return the corpus's version of each instance that has one of these statuses."""
    return Revision.objects.filter(
        current_of__project=project, current_of__document__ready=True, status__in=statuses
    )


def latest_revision_id(project: Project) -> int:
    """Return an id that all of the project's later revisions will exceed.

    The installation's highest would not do: another project may commit a higher id first.
    """
    return Instance.objects.filter(project=project).aggregate(last=Max("current"))["last"] or 0


def instances_of(project: Project, *statuses: str) -> models.QuerySet[Instance]:
    return in_ready_documents(project, Instance.objects.filter(status__in=statuses))


def instances_with(unit: LexicalUnit, *statuses: str) -> models.QuerySet[Instance]:
    return Instance.objects.filter(unit=unit, status__in=statuses, document__ready=True)


def open_roles(project: Project) -> models.QuerySet[OpenRole]:
    return in_ready_documents(project, OpenRole.objects.all())


def is_current(revision: str, project: Project) -> Exists:
    """Test that a revision is current. A join would go through all of the project's instances."""
    return Exists(Instance.objects.filter(current=OuterRef(revision), project=project))
