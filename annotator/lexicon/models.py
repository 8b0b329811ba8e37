from django.db import models

from annotator.projects.models import Project


class Entry(models.Model):
    name = models.TextField()
    definition = models.TextField(blank=True)
    source_id = models.BigIntegerField(null=True)  # its id in the release that it came from

    class Meta:
        abstract = True


class Frame(Entry):
    project = models.ForeignKey(Project, models.CASCADE, related_name="frames")
    examples = models.JSONField(default=list)  # from the definitions: [text, target, {role: spans}]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_frame_name")]


class CoreType(models.TextChoices):
    CORE = "Core", "Core"
    CORE_UNEXPRESSED = "Core-Unexpressed", "Core, unexpressed"
    PERIPHERAL = "Peripheral", "Peripheral"
    EXTRA_THEMATIC = "Extra-Thematic", "Extra-thematic"


class FrameRole(Entry):
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="roles")
    core_type = models.CharField(max_length=20, choices=CoreType, default=CoreType.CORE)
    abbreviation = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["frame", "name"], name="one_role_name")]

    @property
    def is_core(self) -> bool:
        return self.core_type.startswith("Core")


class RoleRule(models.Model):
    class Kind(models.TextChoices):
        REQUIRES = "requires"
        EXCLUDES = "excludes"

    role = models.ForeignKey(FrameRole, models.CASCADE, related_name="rules")
    kind = models.CharField(max_length=10, choices=Kind)
    other = models.ForeignKey(FrameRole, models.CASCADE, related_name="+")


class CoreSetMember(models.Model):
    """A frame's members with one `number` are a core set: one filled role satisfies it."""

    role = models.ForeignKey(FrameRole, models.CASCADE, related_name="core_sets")
    number = models.PositiveSmallIntegerField()


class ListedUnits(models.Manager["LexicalUnit"]):
    def get_queryset(self) -> models.QuerySet["LexicalUnit"]:
        return super().get_queryset().filter(removed=False)


class LexicalUnit(Entry):
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="units")
    first_word = models.TextField(db_index=True)  # derived from the name, to look it up by
    removed = models.BooleanField(default=False)  # the row stays for old revisions to point to

    objects = ListedUnits()
    with_removed = models.Manager()  # noqa: DJ012 (the first manager is the default)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["frame", "name"], name="one_unit_name")]


class FrameRelation(models.Model):
    kind = models.TextField()
    parent = models.ForeignKey(Frame, models.CASCADE, related_name="relations_down")
    child = models.ForeignKey(Frame, models.CASCADE, related_name="relations_up")


class RoleRelation(models.Model):
    relation = models.ForeignKey(FrameRelation, models.CASCADE, related_name="roles")
    parent = models.ForeignKey(FrameRole, models.CASCADE, related_name="+")
    child = models.ForeignKey(FrameRole, models.CASCADE, related_name="+")
