"""Spans are lists of [start, end] in code points of the document, end exclusive."""

import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import F, Q

from annotator.lexicon.models import Frame, FrameRole, LexicalUnit
from annotator.projects.models import Project
from annotator.texts.models import Document, Sentence


class Anchored(models.Model):
    """`start` and `end` are the span with the target's head. The sentence is only an index."""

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


class Status(models.TextChoices):
    APPROVED = "approved"
    UNFINISHED = "unfinished"  # imported so
    REJECTED = "rejected"  # the proposal was wrong; the word may still be a target
    NO_TARGET = "no_target"  # the word evokes none of the project's frames
    SKIPPED = "skipped"
    WITHDRAWN = "withdrawn"  # as if nobody had looked at it


DECIDED = (Status.APPROVED, Status.REJECTED, Status.NO_TARGET, Status.SKIPPED)


class Origin(models.TextChoices):
    HAND = "hand"
    IMPORT = "import"
    PROJECTION = "projection"
    LABELER = "labeler"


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

    origin = models.CharField(max_length=10, choices=Origin)
    corrected = models.BooleanField(default=False)  # it differs from what it came from
    seed = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    score = models.FloatField(null=True)
    labeler_version = models.PositiveIntegerField(null=True)
    imported_provenance = models.JSONField(default=dict)

    target = models.JSONField()
    frame = models.ForeignKey(Frame, models.RESTRICT, null=True)
    unit = models.ForeignKey(LexicalUnit, models.RESTRICT, null=True)
    flags = models.JSONField(default=list)
    labels = models.JSONField(default=list)  # further layers: [layer, name, spans, rank]


class Filling(models.Model):
    """A role in a revision: spans, or a null type, or neither."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="fillings")
    role = models.ForeignKey(FrameRole, models.RESTRICT)
    spans = models.JSONField(default=list)
    null_type = models.CharField(max_length=10, blank=True)
    antecedent = models.JSONField(default=list)  # spans anywhere in the document
    flags = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]


class Completion(AppendOnly):
    """The decision that a stretch of text has no further targets, or the end of that decision."""

    document = models.ForeignKey(Document, models.CASCADE)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    complete = models.BooleanField()


class CoreferenceChain(AppendOnly):
    document = models.ForeignKey(Document, models.CASCADE)
    previous = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    mentions = models.JSONField()  # a list of spans for each


def corpus_revisions(project: Project, *statuses: Status) -> models.QuerySet[Revision]:
    """The corpus's version of each instance that has one of these statuses."""
    return Revision.objects.filter(
        current_of__project=project, current_of__document__ready=True, status__in=statuses
    )
