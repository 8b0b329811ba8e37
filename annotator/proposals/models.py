"""Machine output, and what people made of it."""

from typing import NamedTuple, TypedDict

from django.conf import settings
from django.db import models

from annotator.annotations.models import Anchored, Origin, Revision
from annotator.annotations.services.content import Content, stored_content
from annotator.annotations.services.defects import LEFT_OUT
from annotator.db import fields
from annotator.db.layouts import Derived
from annotator.lexicon.models import Frame, FrameId, RoleId, StoredRoles
from annotator.projects.models import Project
from annotator.texts.models import SentenceId
from expansion.sentences import Spans

CROWD = "crowd: "  # before a campaign's title, it is the `model` of the campaign's run


class Node(NamedTuple):
    word: str
    head: int | None  # a position in the same row
    relation: str
    matched: bool  # the edge to its head
    role: RoleId | None
    is_target: bool


class StoredAlignment(TypedDict):
    seed: list[Node]
    new: list[Node]
    links: list[tuple[int, int, float]]  # a position in each row, and the lexical score


class Run(models.Model):
    """A batch of proposals from an expansion, a round of suggestions, an import or a model."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    origin = models.CharField(max_length=10, choices=Origin)
    number = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    live = models.BooleanField(default=False)  # complete, and not yet replaced
    retired = models.DateTimeField(null=True)
    labeler = models.PositiveIntegerField(null=True)  # the number of the version that made it
    per_seed = models.PositiveIntegerField(null=True)  # of an expansion; null for all
    model = fields.TextField(blank=True, default="")  # an outside model's name

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["project", "origin", "live"])]


class Proposal(Anchored):
    run = models.ForeignKey(Run, models.CASCADE, related_name="proposals")
    rank = models.PositiveIntegerField()
    confidence = models.FloatField(null=True)
    target = fields.JSONField()
    frame = models.ForeignKey(Frame, models.RESTRICT)
    unit = fields.TextField(blank=True)  # a name: only a person adds to the lexicon
    roles = fields.JSONField(layout=StoredRoles)  # see `stored_content`
    seed = models.ForeignKey(Revision, models.CASCADE, null=True)
    alignment = fields.JSONField(null=True, layout=StoredAlignment)
    score = models.FloatField(null=True)  # the alignment's
    projected = fields.JSONField(default=list, layout=StoredRoles)  # before the labeler's changes
    grounds = fields.JSONField(null=True)  # the features from which the confidence came
    imported_provenance = fields.JSONField(null=True)  # what its file said of it
    reason = fields.TextField(blank=True)  # why the labeler asks
    labeler = models.PositiveIntegerField(null=True)  # if it joined its run later
    pattern = fields.TextField(blank=True, layout=Derived)  # see annotations/services/valence.py
    # For a second try: the `retry` of the instance that it answers.
    answers = models.PositiveSmallIntegerField(default=0)

    class Meta(Anchored.Meta):
        indexes = [
            # With all that says whether one is waiting, so that a queue reads no row to skip it.
            fields.Index(
                fields=["run", "rank", "frame", "sentence", "start", "end", "seed", "answers"],
                name="queue",
            ),
            fields.Index(fields=["run", "-score", "rank"]),
        ]

    @property
    def labeler_version(self) -> int | None:
        return self.labeler or self.run.labeler

    @property
    def is_blank(self) -> bool:
        """Say whether this only names a word to label, as it was picked without a labeler."""
        return self.run.origin == Origin.LABELER and self.labeler_version is None

    @property
    def content(self) -> Content:
        return stored_content(self.target, self.frame_id, self.roles)


class SeedCheck(models.Model):
    """The parse that fits an approved revision best, and how it does not fit, if so."""

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="seed_check")
    tokens = fields.JSONField(null=True)  # null where it is the sentence's own parse
    problem = fields.TextField(blank=True)

    @property
    def is_left_out(self) -> bool:
        return self.problem.startswith(LEFT_OUT)


class Verdict(models.Model):
    """The outcome of a proposal's review. It counts while its revision is the current one."""

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="verdict")
    confidence = models.FloatField()
    grounds = fields.JSONField(null=True)  # the proposal's confidence features
    is_right = models.BooleanField()  # accepted without a change of target, frame or overt roles


class Recheck(models.Model):
    """An accepted proposal whose seed has changed since. It ends when the revision is replaced."""

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="recheck")

    caused_by = models.ForeignKey(Revision, models.CASCADE, related_name="+")  # the change

    class Meta:
        ordering = ["pk"]


class ProposedUnit(models.Model):
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="+")
    name = fields.TextField()
    probability = models.FloatField()
    occurrences = models.PositiveIntegerField()
    reasons = fields.JSONField()
    examples = fields.JSONField(layout=list[tuple[SentenceId, Spans, FrameId | None, StoredRoles]])
    # A refusal is human work: it outlasts every new search.
    refused_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)

    class Meta:
        ordering = ["pk"]
