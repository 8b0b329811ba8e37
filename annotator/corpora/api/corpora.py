from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Output, Paged, page_of, text
from annotator.corpora.models import corpora_of
from annotator.corpora.services import uploads
from annotator.jobs.api.jobs import JobSerializer
from annotator.transfer.api.imports import CreditSerializer
from annotator.transfer.services.retraction import remove_corpus
from expansion.formats import LAYOUTS


class CorpusSerializer(Output):
    id = s.IntegerField()
    name = s.CharField()
    sentences = s.IntegerField(allow_null=True, help_text="Null until it has been read.")
    parsed = s.IntegerField(source="parses")
    drawn = s.IntegerField(help_text="Sentences that have become documents of the project.")
    problem = s.CharField(help_text="Why it cannot be read.")
    notes = s.ListField(source="event.details", help_text="What was left out in reading.")


class NewCorpusSerializer(CreditSerializer):
    file = s.FileField(allow_empty_file=True)
    text_column = text(200, default="", help_text="Of a table.")
    layout = s.ChoiceField(LAYOUTS, default="auto", help_text="Of plain text.")


@operation(page_of(CorpusSerializer), query=Paged)
def list_corpora(call: Call) -> object:
    """Corpora, and how far they are parsed"""
    return call.page(corpora_of(call.project))


@operation(CorpusSerializer, body=NewCorpusSerializer, status=202, locks=False)
def add_corpus(call: Call) -> object:
    """Add a large text, from which sentences are drawn as the seeds need them

    A job indexes and parses it, and asks for expansions as it goes.
    """
    options = dict(call.body)
    file = options.pop("file")
    added = uploads.add_corpus(call.actor, file.name, file.chunks(), **options)
    return corpora_of(call.project).get(pk=added.pk)


@operation(JobSerializer, status=202)
def resume_corpora(call: Call) -> object:
    """Go on with the corpora, after their job was cancelled or has failed"""
    return uploads.request_preparation(call.actor)


@operation(None)
def delete_corpus(call: Call, corpus_id: int) -> None:
    """Remove a corpus; the sentences that people have worked on stay"""
    remove_corpus(call.actor, get_object_or_404(call.project.corpora, pk=corpus_id))
