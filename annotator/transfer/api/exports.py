from dataclasses import replace
from functools import partial

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.search import SearchFilter, search_of
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, filled, text
from annotator.transfer.models import Export
from annotator.transfer.services.exporter import Order
from annotator.transfer.services.selection import STATUSES, ExportFilter
from annotator.transfer.views.exports import download
from annotator.transfer.views.forms import ExportForm
from expansion.formats import WRITABLE


def _names() -> s.ListField:
    return s.ListField(child=text(2000), max_length=2000, default=list, help_text="Names.")


class ExportSerializer(Input):
    format = s.ChoiceField(list(WRITABLE), default="jsonl")
    status = s.ListField(
        child=s.ChoiceField(STATUSES),
        max_length=len(STATUSES),
        default=["approved"],
        help_text="At least one. Proposals are marked as such in the file.",
    )
    min_confidence = s.FloatField(
        min_value=0, max_value=1, required=False, help_text="Of proposals."
    )
    frame, document, annotator = _names(), _names(), _names()
    with_unlabelled = s.BooleanField(default=False)
    split = text(40, default="", help_text="Train, dev and test, such as `80/10/10`.")
    by_document = s.BooleanField(default=False, help_text="A split keeps each document whole.")
    offsets_only = s.BooleanField(default=False, help_text="Leave out the text and people's names.")
    alone = s.BooleanField(default=False, help_text="The file, not a zip with the manifest.")


class ManifestSerializer(Output):
    manifest = s.DictField(help_text="Counts, origins, credits, and what the format left out.")


@operation("*/*", body=ExportSerializer, locks=False)
def export(call: Call) -> FileResponse:
    """Download the corpus

    By default, the approved work as JSON Lines in a zip with its manifest.
    """
    order = filled(partial(ExportForm, call.project), call.body).order()
    filters = replace(order.filters, least_confidence=call.body.get("min_confidence"))
    return download(call.actor, replace(order, filters=filters))


@operation("*/*", query=SearchFilter, locks=False)
def export_hits(call: Call) -> FileResponse:
    """Download the approved annotations that a search finds, as JSON Lines"""
    found = ExportFilter(instances=search_of(call).instances().ids().tolist())
    return download(call.actor, Order("jsonl", found, alone=True))


@operation(ManifestSerializer)
def get_manifest(call: Call, event_id: int) -> object:
    """The manifest of an earlier export, by its event"""
    return get_object_or_404(Export, pk=event_id, event__project=call.project)
