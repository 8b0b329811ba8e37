"""Campaigns, their items and their workers. Offsets count code points of the document."""

import uuid

from django.db import models
from django.db.models import Q

from annotator.db import fields
from annotator.lexicon.models import Frame, FrameRole
from annotator.projects.models import Project
from annotator.proposals.models import Proposal
from annotator.texts.models import Document
from expansion.crowd import RoleQuestion
from expansion.sentences import Span


class Design(models.TextChoices):
    GAPS = "gaps", "Gap filling"
    MARKING = "marking", "Marking"


class Stage(models.TextChoices):
    PREPARING = "preparing"  # a job is looking for its items
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"


class Campaign(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="campaigns")
    key = models.UUIDField(default=uuid.uuid4, unique=True)  # see `link_of`
    created = models.DateTimeField(auto_now_add=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.PREPARING)
    title = fields.TextField()
    instructions = fields.TextField(blank=True)  # beside the built-in ones
    design = models.CharField(max_length=10, choices=Design)
    judgments = models.PositiveSmallIntegerField()  # of each item
    per_worker = models.PositiveIntegerField()  # items, after which the code is shown
    gold_every = models.PositiveSmallIntegerField()  # one in so many of a worker's items; 0: none
    lease_minutes = models.PositiveIntegerField()
    max_workers = models.PositiveIntegerField()
    code = fields.TextField(blank=True)  # for all workers; else each has their own
    requires_id = models.BooleanField(default=False)  # in the link, of whoever joins

    class Meta:
        ordering = ["pk"]
        constraints = [fields.UniqueText(fields=["project", "title"], name="one_campaign")]


class Question(models.Model):
    """A question on one role of a frame. None changes once the campaign has been opened."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="questions")
    frame = models.ForeignKey(Frame, models.RESTRICT)
    role = models.ForeignKey(FrameRole, models.RESTRICT, related_name="+")
    name = fields.TextField()
    text = fields.TextField()
    lead = fields.TextField(blank=True)
    position = models.CharField(max_length=10)
    example = fields.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def plain(self, role: str = "") -> RoleQuestion:
        return RoleQuestion(role, self.name, self.text, self.lead, self.position, self.example)


class Item(models.Model):
    """A target in its context as workers see it, whatever becomes of the sentences later."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    frame = models.ForeignKey(Frame, models.RESTRICT, related_name="+")
    unit = fields.TextField(blank=True)
    is_gold = models.BooleanField()  # somebody had approved an annotation of it
    free = models.SmallIntegerField()  # judgments that are neither given nor leased
    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="+")
    target = fields.JSONField()
    predicate = fields.JSONField()  # the fields of the engine's Predicate
    offset = models.PositiveIntegerField()  # of the text
    text = fields.TextField()  # the target's sentence and the two before it
    sentences = fields.JSONField()  # for each, its tokens' spans in the text

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["campaign", "is_gold"], condition=Q(free__gt=0), name="wanted")
        ]

    @property
    def own_sentence(self) -> Span:
        """Return the span of the target's sentence within `text`."""
        return self.sentences[-1][0][0], len(self.text)


class Worker(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="workers")
    key = models.UUIDField(default=uuid.uuid4, unique=True)  # see `pass_of`
    joined = models.DateTimeField(auto_now_add=True)
    platform = fields.TextField(blank=True)
    name = fields.TextField(blank=True)  # their id on the platform
    assignment = fields.TextField(blank=True)  # the platform's id of this piece of work
    code = fields.TextField(blank=True)  # from the moment when it was shown to them
    is_excluded = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["campaign", "joined"])]
        constraints = [
            fields.UniqueText(
                fields=["campaign", "name", "platform"], condition=~Q(name=""), name="one_worker"
            )
        ]


class LeaseState(models.TextChoices):
    HELD = "held"
    LAPSED = "lapsed"
    ANSWERED = "answered"
    LATE = "late"  # answered when others had taken its place: kept, but in no result


JUDGED = (LeaseState.ANSWERED, LeaseState.LATE)


class Lease(models.Model):
    """A worker's claim on an item. Together with its answers, it is a judgment."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="leases", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="leases")
    token = models.UUIDField(default=uuid.uuid4, unique=True)
    standing = models.CharField(max_length=10, choices=LeaseState, default=LeaseState.HELD)  # state
    handed = models.DateTimeField()
    expires = models.DateTimeField(null=True)  # only while it is held
    answered = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["item", "worker"], name="once_a_worker")]
        indexes = [models.Index(fields=["expires"], name="crowd_expiry")]


class Answer(models.Model):
    """A worker's answer to one question. "Not stated" has no start and no end."""

    lease = models.ForeignKey(Lease, models.CASCADE, related_name="answers")
    role = models.ForeignKey(FrameRole, models.RESTRICT, related_name="+")
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]
