from collections.abc import Sequence

from django.db.models import Count, QuerySet, Value
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Output, Paged, page_of, text
from annotator.texts.models import Document, Sentence


class DocumentSerializer(Output):
    id = s.IntegerField()
    name, file = s.CharField(), s.CharField(help_text="The upload that it came from.")
    sentences = s.IntegerField()
    complete = s.IntegerField(help_text="How many of them are marked so.")


class DocumentFilter(Paged):
    q = text(200, required=False, help_text="A part of the name.")


def documents_of(call: Call) -> QuerySet[Document]:
    return call.project.documents.filter(ready=True).order_by("pk")


def _records(ids: Sequence[int]) -> list[object]:
    complete = Sentence.objects.filter(document__in=ids, complete=Value(True))
    done = dict(complete.values_list("document").annotate(Count("pk")))
    rows = Document.objects.filter(pk__in=ids).order_by("pk")
    return [
        {"id": pk, "name": name, "file": file, "sentences": size, "complete": done.get(pk, 0)}
        for pk, name, file, size in rows.values_list("pk", "name", "source__name", "sentence_count")
    ]


@operation(page_of(DocumentSerializer), query=DocumentFilter)
def list_documents(call: Call) -> object:
    """Documents, the oldest first"""
    documents = documents_of(call).filter(**call.lookups(q="name__icontains"))
    return call.page(documents.values_list("pk", flat=True), _records)


@operation(DocumentSerializer)
def get_document(call: Call, document_id: int) -> object:
    """A document"""
    return _records([get_object_or_404(documents_of(call), pk=document_id).pk])[0]
