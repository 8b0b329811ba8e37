from functools import cached_property
from pathlib import Path
from typing import Annotated, TypeVar

from django.conf import settings
from django.db import models

from annotator.db import fields
from annotator.db.layouts import IdOf
from annotator.projects.models import Project
from expansion.sentences import Parse, Token
from expansion.syntax import Graph

PURGED = "purged-"
OF_A_CORPUS = "-corpus"  # ends its digest: the same file may be imported too, and undone

Row = TypeVar("Row", bound=models.Model)
SentenceId = Annotated[int, IdOf("texts.Sentence", may_be_gone=True)]


class Source(models.Model):
    """A file as it was uploaded or pasted. It lies beside the database and never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    name = fields.TextField()
    digest = fields.CharField(max_length=80)
    credits = fields.JSONField(default=list)  # who made it, and on what terms
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_source")]

    @property
    def is_purged(self) -> bool:
        """Say whether the file is gone. The row stays for the other documents from it."""
        return self.digest.startswith(PURGED)

    @property
    def path(self) -> Path:
        return Path(settings.HOME, "sources", str(self.project_id), self.digest)


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    source = models.ForeignKey(Source, models.RESTRICT, related_name="documents")
    name = fields.TextField()
    metadata = fields.JSONField(default=dict)
    sentence_count = models.PositiveIntegerField()
    # An import shows all of its documents at its end. An undo or a purge hides them at its start.
    ready = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [fields.UniqueText(fields=["project", "name"], name="one_document")]
        indexes = [
            models.Index(fields=["project"], condition=models.Q(ready=False), name="arriving")
        ]


class DocumentText(models.Model):
    """The text that annotations are anchored on, kept apart so that joins do not load it."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True)
    text = fields.TextField()


class Sentence(models.Model):
    """A stretch of a document. Its boundaries and parse can change under the annotations."""

    project = models.ForeignKey(Project, models.CASCADE)
    document = models.ForeignKey(Document, models.CASCADE, related_name="sentences")
    start = models.PositiveIntegerField()
    key = fields.TextField()  # its id in files
    complete = models.BooleanField(default=False)  # as the latest decision has it
    is_test = models.BooleanField(default=False)  # never trained on, and gets no suggestions
    parse_supplied = models.BooleanField()
    is_parsed = models.BooleanField(default=False)  # until then, it has no tokens
    edition = models.PositiveIntegerField(default=0)  # how often people have corrected it
    text = fields.TextField()
    tokens = fields.JSONField(default=list)  # a list of the engine's Token fields for each
    tree = fields.JSONField(null=True)  # imported constituents
    metadata = fields.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "start"], name="one_start")]
        indexes = [
            fields.Index(fields=["project", "is_parsed", "document", "start"]),
            fields.Index(fields=["document", "complete", "start"]),
            models.Index(fields=["project"], condition=models.Q(is_test=True), name="test_set"),
        ]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def has_own_tokens(self) -> bool:
        """Say whether the tokens were supplied or corrected, so the parser would give others."""
        return self.parse_supplied or self.edition > 0

    def set_parse(self, parse: Parse) -> None:
        self.tokens, self.is_parsed = parse, True
        self.parse, self.graph = parse, Graph(self.text, parse)

    @cached_property
    def parse(self) -> Parse:
        return tuple(map(Token._make, self.tokens))

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.text, self.parse)


class FormerSentence(models.Model):
    """A sentence as it was before a correction. A save that was made on it can still be read."""

    document = models.ForeignKey(Document, models.CASCADE)
    number = models.BigIntegerField()  # its id, which ends if it is joined to the one before
    edition = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    key = fields.TextField()
    text = fields.TextField()
    tokens = fields.JSONField()
    tree = fields.JSONField(null=True)
    metadata = fields.JSONField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["number", "edition"], name="one_edition")]


class UnitCount(models.Model):
    """The number of a project's sentences in which a one-word unit occurs, listed or not."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    key = fields.TextField()
    sentences = models.IntegerField()

    class Meta:
        constraints = [fields.UniqueText(fields=["project", "key"], name="one_unit_count")]


def unready_documents(project: Project) -> models.QuerySet[Document]:
    return Document.objects.filter(project=project, ready=False)


def in_ready_documents(project: Project, rows: models.QuerySet[Row]) -> models.QuerySet[Row]:
    """Narrow many rows to ready documents. A join would take ten times as long as a count."""
    rows = rows.filter(project=project)
    arriving = unready_documents(project)
    return rows.exclude(document__in=arriving) if arriving.exists() else rows


def sentences_of(project: Project) -> models.QuerySet[Sentence]:
    return Sentence.objects.filter(project=project, document__ready=True)


def unparsed(project: Project) -> models.QuerySet[Sentence]:
    return sentences_of(project).filter(is_parsed=models.Value(False))


def texts_under_test(project: Project) -> set[str]:
    """Return the test sentences' texts, since a copy of one is kept from the labeler too."""
    return set(sentences_of(project).filter(is_test=True).values_list("text", flat=True))
