from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import models

from annotator.db import fields
from annotator.projects.models import Event, Project
from annotator.texts.models import Source


class Corpus(models.Model):
    """An uploaded corpus. Each sentence that is drawn from it becomes a document of its source."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    source = models.OneToOneField(Source, models.CASCADE, related_name="corpus")
    event = models.OneToOneField(Event, models.CASCADE, related_name="+")  # with the reader's notes
    name = fields.TextField()
    key = models.UUIDField(default=uuid4)  # so that a restored backup meets no other's shards
    text_column = fields.TextField(blank=True)
    layout = models.CharField(max_length=10, default="auto")
    sentences = models.PositiveIntegerField(null=True)  # once it has been read
    parsed = models.PositiveIntegerField(default=0)
    expanded_at = models.PositiveIntegerField(default=0)  # `parsed` at the latest expansion
    finished_words = fields.JSONField(default=list)  # of the lexicon; their sentences are parsed
    problem = fields.TextField(blank=True)  # why it cannot be read
    examples_for = models.UUIDField(null=True)  # the stamp of the lexicon whose units have some

    class Meta:
        ordering = ["pk"]

    @property
    def folder(self) -> Path:
        return folder_of(self.project_id) / self.key.hex

    @property
    def parses(self) -> int:
        """Count the parsed sentences. A corpus that was restored without shards has none."""
        return self.parsed if self.folder.exists() else 0

    @property
    def is_complete(self) -> bool:
        return self.parses == self.sentences


def corpora_of(project: Project) -> models.QuerySet[Corpus]:
    """Return the project's corpora with their notes and the number of sentences `drawn`."""
    rows = project.corpora.select_related("event").order_by("pk")
    return rows.annotate(drawn=models.Count("source__documents"))


def folder_of(project_id: int) -> Path:
    """Return the folder of a project's shards. Backups omit it, since shards can be remade."""
    return Path(settings.HOME, "corpora", str(project_id))
