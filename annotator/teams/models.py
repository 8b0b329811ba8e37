"""Assignments and people's versions, stored apart from the corpus so that they stay blind."""

from typing import Annotated, Any, NamedTuple

from django.conf import settings
from django.db import models
from django.db.models import Q

from annotator.annotations.models import AppendOnly, Hold, Origin, Revision, Status
from annotator.annotations.services.content import Content, Fill, Provenance, stored_content
from annotator.db import fields
from annotator.db.layouts import IdOf, codec_of
from annotator.lexicon.models import Frame, FrameId, StoredRoles
from annotator.projects.models import Project
from annotator.texts.models import Document, Sentence
from expansion.sentences import shifted


class Kind(models.TextChoices):
    UNITS = "units", "Lexical units"
    DOCUMENTS = "documents", "Documents"
    REVIEW = "review", "The review queue"
    SUGGESTED = "suggested", "Suggested next"


class Assignment(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments")
    title = fields.TextField()
    kind = models.CharField(max_length=10, choices=Kind)
    created = models.DateTimeField(auto_now_add=True)
    copies = models.PositiveSmallIntegerField()  # how many people see each item
    twice = models.PositiveSmallIntegerField()  # the percentage that at least two people see
    unaided = models.PositiveSmallIntegerField()  # the percentage without suggestions
    lease_minutes = models.PositiveIntegerField()
    is_closed = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]


class Assignee(models.Model):
    """A person who was given an assignment. One without assignees is open to all annotators."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="assignees")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)

    class Meta:
        ordering = ["pk"]


class Phase(models.TextChoices):
    OPEN = "open"
    DISPUTED = "disputed"
    SETTLED = "settled"
    DROPPED = "dropped"  # its assignment was closed before anybody had answered


class Guess(NamedTuple):
    """The predicted annotation of an item, from the labeler or from a proposal."""

    target: Any
    frame_id: FrameId
    roles: Annotated[Any, codec_of(StoredRoles)]
    unit: str
    confidence: float | None
    origin: str = Origin.LABELER
    seed_id: Annotated[int | None, IdOf("annotations.Revision", may_be_gone=True)] = None
    score: float | None = None
    labeler_version: int | None = None
    model: str = ""  # an outside model, or a crowd

    @property
    def content(self) -> Content:
        return stored_content(self.target, self.frame_id, self.roles)

    @property
    def provenance(self) -> Provenance:
        is_there = self.seed_id and Revision.objects.filter(pk=self.seed_id).exists()
        seed_id = self.seed_id if is_there else None  # it may have been purged
        return Provenance(self.origin, False, seed_id, self.score, self.labeler_version)


class Item(models.Model):
    """A handed-out word or, without a `target`, a whole sentence. Spans count in the document."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="items")
    document = models.ForeignKey(Document, models.CASCADE)
    # It cannot be corrected while the item is held. Later, `offset` and `text` say what it was.
    sentence = models.ForeignKey(Sentence, models.SET_NULL, null=True)
    offset = models.PositiveIntegerField()
    text = fields.TextField()
    target = fields.JSONField(null=True)
    hold = models.OneToOneField(Hold, models.SET_NULL, null=True, related_name="item")
    phase = models.CharField(max_length=10, choices=Phase, default=Phase.OPEN)
    wanted = models.PositiveSmallIntegerField()  # versions
    free = models.PositiveSmallIntegerField()  # of those, how many nobody has taken
    is_aided = models.BooleanField()  # its guesses are shown
    guesses = fields.JSONField(default=list, layout=list[Guess])
    guessed_by = models.PositiveIntegerField(null=True)  # the labeler's version

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(condition=Q(free__lte=models.F("wanted")), name="not_overbooked")
        ]
        indexes = [
            models.Index(fields=["assignment", "id"], condition=Q(free__gt=0), name="on_offer"),
            models.Index(fields=["assignment", "phase"]),
        ]

    @property
    def intact_sentence(self) -> Sentence | None:
        """Return the sentence, or None once it is corrected and the offsets no longer fit."""
        row = self.sentence
        return row if row and (row.start, row.text) == (self.offset, self.text) else None

    @property
    def all_guesses(self) -> list[Guess]:
        return [Guess(*stored) for stored in self.guesses]

    @property
    def shown_guesses(self) -> list[Guess]:
        return self.all_guesses if self.is_aided else []


class LeaseState(models.TextChoices):
    HELD = "held"
    HANDED_IN = "handed_in"
    LAPSED = "lapsed"
    RETURNED = "returned"


class Lease(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="leases")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    standing = models.CharField(max_length=10, choices=LeaseState, default=LeaseState.HELD)  # state
    until = models.DateTimeField()  # when it expires, or when it ended
    is_complete = models.BooleanField(default=False)  # of a sentence: no further word is a target
    is_collected = models.BooleanField(default=False)  # it was handed in for them, not by them

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="one_lease")]
        indexes = [models.Index(fields=["standing", "until"])]


class Mark(AppendOnly):
    """One save of an annotation within one person's version of an item, much like a revision."""

    lease = models.ForeignKey(Lease, models.CASCADE, related_name="marks")
    previous = models.OneToOneField("self", models.CASCADE, null=True, related_name="following")
    status = models.CharField(max_length=10, choices=Status)
    seconds = models.FloatField(null=True)
    target = fields.JSONField()
    frame = models.ForeignKey(Frame, models.RESTRICT, null=True)
    unit = fields.TextField(blank=True)  # a name: adding it to the lexicon would give it away
    roles = fields.JSONField(default=list, layout=StoredRoles)  # each with all five parts
    flags = fields.JSONField(default=list)
    labels = fields.JSONField(default=list)
    note = fields.TextField(blank=True)
    origin = models.CharField(max_length=10, choices=Origin)
    corrected = models.BooleanField(default=False)
    seed = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="+")
    score = models.FloatField(null=True)
    labeler_version = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]

    @property
    def content(self) -> Content:
        fills = (
            Fill(role_id, shifted(spans, 0), null, shifted(antecedent, 0), tuple(flags))
            for role_id, spans, null, antecedent, flags in self.roles
        )
        labels = [
            [layer, name, shifted(spans, 0), rank] for layer, name, spans, rank in self.labels
        ]
        target, flags = shifted(self.target, 0), tuple(self.flags)
        return Content(target, self.frame_id, None, tuple(fills), flags, labels, self.note)

    @property
    def provenance(self) -> Provenance:
        return Provenance(
            self.origin, self.corrected, self.seed_id, self.score, self.labeler_version
        )


class Dispute(models.Model):
    """A target of an item on which its versions differ."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="disputes")
    target = fields.JSONField()  # all the words that any version gives it
    token = models.UUIDField(null=True, unique=True)  # of the ruling
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    ruled = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["id"], condition=Q(ruled=None), name="undecided")]
