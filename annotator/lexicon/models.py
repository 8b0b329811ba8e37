import re
from typing import Annotated, Any, ClassVar, Self

from django.db import models
from django.db.models import Q

from annotator.db import fields
from annotator.db.fulltext import folded
from annotator.db.layouts import IdOf
from annotator.db.models import Ordered
from annotator.projects.models import Event, Project
from expansion.sentences import Spans
from expansion.syntax import unit_key

FrameId = Annotated[int, IdOf("lexicon.Frame")]
RoleId = Annotated[int, IdOf("lexicon.FrameRole")]
StoredRoles = list[tuple[RoleId, Spans]]  # a role may go on with null type, antecedent and flags

_PROTO_FRAME = re.compile(r".*-salsa|Unknown\d+")  # as SALSA names them


class NotRemovedManager(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(removed=False)


def _one_name(owner: str, name: str) -> models.UniqueConstraint:
    return fields.UniqueText(fields=[owner, "name"], condition=Q(removed=False), name=name)


class Entry(models.Model):
    name = fields.TextField()
    definition = fields.TextField(blank=True)
    source_id = models.BigIntegerField(null=True)  # its id in the release that it came from
    extras = fields.JSONField(default=dict)  # what only FrameNet XML says of it
    removed = models.BooleanField(default=False)  # the row stays for old revisions to point to
    is_arriving = models.BooleanField(default=False)  # it counts as removed until its merge ends

    objects: ClassVar[models.Manager[Self]] = NotRemovedManager()
    with_removed: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


class Frame(Entry):
    project = models.ForeignKey(Project, models.CASCADE, related_name="frames")
    examples = fields.JSONField(default=list)  # from the definitions: [text, target, {role: spans}]

    class Meta:
        ordering = ["pk"]
        constraints = [_one_name("project", "one_frame_name")]

    @property
    def is_proto(self) -> bool:
        """Say whether the frame was made for one word's sense, and is not generalised yet."""
        return bool(_PROTO_FRAME.fullmatch(self.name))

    def relations(self) -> "models.QuerySet[FrameRelation]":
        return FrameRelation.objects.filter(Q(parent=self) | Q(child=self))


class CoreType(models.TextChoices):
    CORE = "Core", "Core"
    CORE_UNEXPRESSED = "Core-Unexpressed", "Core, unexpressed"
    PERIPHERAL = "Peripheral", "Peripheral"
    EXTRA_THEMATIC = "Extra-Thematic", "Extra-thematic"


class FrameRole(Entry):
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="roles")
    core_type = models.CharField(max_length=20, choices=CoreType, default=CoreType.CORE)
    abbreviation = fields.TextField(blank=True)
    example = fields.TextField(blank=True)  # "[Mia] sold it"; else one of the frame's is shown

    class Meta:
        ordering = ["pk"]
        constraints = [_one_name("frame", "one_role_name")]

    @property
    def is_core(self) -> bool:
        return self.core_type.startswith("Core")

    def links(self) -> list[models.QuerySet[Any]]:
        """Return the rules, core sets and relations that name this role."""
        return [
            RoleRule.objects.filter(Q(role=self) | Q(other=self)),
            CoreSetMember.objects.filter(role=self),
            RoleRelation.objects.filter(Q(parent=self) | Q(child=self)),
        ]


class RoleRule(Ordered):
    class Kind(models.TextChoices):
        REQUIRES = "requires"
        EXCLUDES = "excludes"

    role = models.ForeignKey(FrameRole, models.CASCADE, related_name="rules")
    kind = models.CharField(max_length=10, choices=Kind)
    other = models.ForeignKey(FrameRole, models.CASCADE, related_name="+")


class CoreSetMember(Ordered):
    """A frame's members with one `number` are a core set: one filled role satisfies it."""

    role = models.ForeignKey(FrameRole, models.CASCADE, related_name="core_sets")
    number = models.PositiveSmallIntegerField()


class LexicalUnit(Entry):
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="units")
    patterns = fields.TextField(blank=True)  # word forms and patterns, one a line
    # Both are derived from the name, to look it up by.
    first_word = fields.TextField()
    key = fields.TextField(default="")

    class Meta:
        ordering = ["pk"]
        constraints = [_one_name("frame", "one_unit_name")]
        indexes = [
            models.Index(fields=["frame"], condition=Q(patterns__gt=""), name="patterned"),
            fields.Index(fields=["first_word"], name="by_first_word"),
        ]


def unit_naming(name: str) -> dict[str, str]:
    """Return the fields of a unit that follow from its name."""
    words, suffix = unit_key(name)
    return {"name": name, "first_word": words[0], "key": folded(f"{' '.join(words)}.{suffix}")}


class FrameRelation(Ordered):
    kind = fields.TextField()
    parent = models.ForeignKey(Frame, models.CASCADE, related_name="relations_down")
    child = models.ForeignKey(Frame, models.CASCADE, related_name="relations_up")
    extras = fields.JSONField(default=dict)


class RoleRelation(Ordered):
    relation = models.ForeignKey(FrameRelation, models.CASCADE, related_name="roles")
    parent = models.ForeignKey(FrameRole, models.CASCADE, related_name="+")
    child = models.ForeignKey(FrameRole, models.CASCADE, related_name="+")


class SemanticType(models.Model):
    """A semantic type, kept for exports. Frames, roles and units name theirs in `extras`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="semantic_types")
    name = fields.TextField()
    definition = fields.TextField(blank=True)
    abbreviation = fields.TextField(blank=True)
    parents = fields.JSONField(default=list)  # their names
    source_id = fields.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [fields.UniqueText(fields=["project", "name"], name="one_type_name")]


class Guideline(Ordered):
    """One version of the text for a frame or, without one, for the whole project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    frame = models.ForeignKey(Frame, models.CASCADE, null=True, related_name="+")
    text = fields.TextField(blank=True)
    event = models.ForeignKey(Event, models.CASCADE, related_name="+")  # who, when and why


class Forwarding(Ordered):
    """Where a reshaping sent a frame's annotations, for work that is not in the corpus yet."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="+")
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="+")
    destination = models.ForeignKey(Frame, models.CASCADE, related_name="+")
    units = fields.JSONField(null=True)  # those that it concerns, from old names to new; null: all


class ForwardedRole(Ordered):
    forwarding = models.ForeignKey(Forwarding, models.CASCADE, related_name="roles")
    role = models.ForeignKey(FrameRole, models.CASCADE, related_name="+")
    destination = models.ForeignKey(FrameRole, models.CASCADE, null=True, related_name="+")
