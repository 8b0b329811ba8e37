from django.db import models

from annotator.db import fields
from annotator.jobs.models import UNFINISHED, Job, State
from annotator.projects.models import Event, Project
from annotator.texts.models import Source

_LARGE = 50_000  # sentences
_COUNTED = {
    "documents": ("document", ""),
    "sentences": ("sentence", ""),
    "known_sentences": ("sentence", " known already"),
    "parsed_sentences": ("supplied parse", ""),
    "approved": ("annotation", ""),
    "unfinished": ("unfinished annotation", ""),
    "proposed": ("machine proposal", ""),
    "left_out": ("annotation", " left out: decided here"),
    "new_frames": ("new frame", ""),
    "new_roles": ("new role", ""),
    "new_units": ("new unit", ""),
}


class Stage(models.TextChoices):
    READING = "reading"
    PREVIEWED = "previewed", "waiting for a decision"
    IMPORTING = "importing"
    FAILED = "failed"
    DONE = "done"
    UNDONE = "undone"


class Import(models.Model):
    """An import is one file on its way in. What it added is in its event's journal."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    source = models.ForeignKey(Source, models.CASCADE, related_name="imports")
    name = fields.TextField()
    created = models.DateTimeField(auto_now_add=True)
    options = fields.JSONField(default=dict)  # the fields of `ImportOptions`
    is_confirmed = models.BooleanField(default=False)
    preview = fields.JSONField(null=True)  # see `preview_of`
    problem = fields.TextField(blank=True)  # why the file cannot be imported
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest
    event = models.OneToOneField(Event, models.SET_NULL, null=True, related_name="+")
    outcome = models.CharField(max_length=10, blank=True)  # "done" or "undone", once it is either

    class Meta:
        ordering = ["pk"]

    @property
    def state(self) -> str:
        if self.outcome:
            return self.outcome
        if self.job and self.job.state in UNFINISHED:
            return Stage.IMPORTING if self.is_confirmed else Stage.READING
        return Stage.FAILED if self.failure else Stage.PREVIEWED

    @property
    def is_large_text(self) -> bool:
        counts = self.preview.get("counts", {}) if self.preview else {}
        return counts.get("sentences", 0) >= _LARGE and not counts.get("approved")

    def shown_counts(self) -> list[tuple[str, int]]:
        counts = self.preview["counts"] if self.preview else {}
        return [
            (noun + "s" * (counts[name] != 1) + rest, counts[name])
            for name, (noun, rest) in _COUNTED.items()
            if counts.get(name)
        ]

    @property
    def failure(self) -> str:
        if self.outcome or self.problem or not self.job:
            return self.problem
        if self.job.state == State.CANCELLED and self.preview is None:
            return f"{self.name}: reading it was cancelled."
        return self.job.failure


class Export(models.Model):
    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="export")
    manifest = fields.JSONField()
