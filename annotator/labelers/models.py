from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.db import fields
from annotator.projects.models import Project


class Regimen(models.Model):
    """A project's training options. `lenders` are the other projects whose annotations it uses."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    uses_framenet = models.BooleanField(default=False)
    lenders = models.ManyToManyField(Project, related_name="+")
    tries_proposals = models.BooleanField(default=False)


class Version(models.Model):
    """One training of a labeler. Only the latest keeps its model file, breakdowns and disputes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    state = fields.TextField()  # names all that it was trained on
    instances = models.PositiveIntegerField()
    borrowed = models.PositiveIntegerField()
    held_out = fields.JSONField(null=True)  # as the engine's `breakdown`
    test = fields.JSONField(null=True)
    trial = fields.JSONField(null=True)  # of training on unreviewed proposals
    disputes = fields.JSONField(default=list)  # [revision id, target, frame id, roles, strength]

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version")]


def training_options_of(project: Project) -> Regimen:
    return Regimen.objects.filter(project=project).first() or Regimen(project=project)


def model_path(project: Project) -> Path:
    return Path(settings.HOME, "models", f"{project.pk}.model")


def latest_version(project: Project) -> Version | None:
    """Return the version of the project's labeler, or None if it has no labeler now."""
    return project.versions.order_by("-number").first() if model_path(project).exists() else None
