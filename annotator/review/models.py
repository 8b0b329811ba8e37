"""Machine output. All of it can be made again, and none of it is human work."""

from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.annotations.decisions import Content, Fill
from annotator.annotations.models import Anchored, Origin, Revision
from annotator.lexicon.models import Frame
from annotator.projects.models import Project
from expansion.sentences import shifted


class Run(models.Model):
    """One expansion, one version of the labeler, or the proposals in one imported file."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    origin = models.CharField(max_length=10, choices=Origin)
    number = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    live = models.BooleanField(default=False)  # complete, and not yet replaced
    retired = models.DateTimeField(null=True)
    instances = models.PositiveIntegerField(default=0)  # how many it learned from

    class Meta:
        indexes = [models.Index(fields=["project", "origin", "live"])]


def model_path(project: Project) -> Path:
    return Path(settings.HOME, "models", f"{project.pk}.model")


class Proposal(Anchored):
    run = models.ForeignKey(Run, models.CASCADE, related_name="proposals")
    rank = models.PositiveIntegerField()
    confidence = models.FloatField(null=True)
    target = models.JSONField()
    frame = models.ForeignKey(Frame, models.RESTRICT)
    unit = models.TextField(blank=True)  # a name: only a person adds to the lexicon
    roles = models.JSONField()  # [role id, spans, null type]
    seed = models.ForeignKey(Revision, models.CASCADE, null=True)
    alignment = models.JSONField(null=True)  # see drawing.py

    class Meta(Anchored.Meta):
        indexes = [models.Index(fields=["run", "rank"])]

    @property
    def content(self) -> Content:
        fills = (Fill(role, shifted(spans, 0), null) for role, spans, null in self.roles)
        return Content(shifted(self.target, 0), self.frame_id, fills=tuple(fills))


class SeedCheck(models.Model):
    """The parse that fits an approved revision best, and why it is no seed, if it is none."""

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="seed_check")
    tokens = models.JSONField(null=True)  # null where it is the sentence's own parse
    problem = models.TextField(blank=True)
