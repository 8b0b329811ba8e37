from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, filled, page_of, text
from annotator.texts.services.sources import MAX_CREDIT
from annotator.transfer.models import Import, Stage
from annotator.transfer.services import importer
from annotator.transfer.views.forms import MAX_PASTE, PasteForm
from expansion.formats import LAYOUTS

_PREVIEW = (
    "Once the file is read: its `format`, `counts`, `samples`, `defects`, `credits` and a table’s "
    "`columns`; or only `is_known`, if the project has it already."
)


class ImportSerializer(Output):
    id = s.IntegerField()
    name = s.CharField()
    created = s.DateTimeField()
    state = s.ChoiceField(Stage.values)
    failure = s.CharField(help_text="Why it failed.")
    options = s.DictField()
    job = s.IntegerField(source="job_id", allow_null=True, help_text="The latest.")
    event = s.IntegerField(source="event_id", allow_null=True, help_text="Undo it to undo this.")


class PreviewedImportSerializer(ImportSerializer):
    preview = s.DictField(allow_null=True, help_text=_PREVIEW)


class ImportFilter(Paged):
    undecided = s.BooleanField(default=False, help_text="Only those that are not done or undone.")


class ReadingOptionsSerializer(Input):
    text_column = text(200, required=False, help_text="Of a table.")
    layout = s.ChoiceField(LAYOUTS, required=False, help_text="Of plain text.")
    lexicon_only = s.BooleanField(required=False, help_text="Take its frames and no text.")


class CreditSerializer(Input):
    credit = text(MAX_CREDIT, default="", help_text="Who made it, and on what terms.")


class UploadSerializer(ReadingOptionsSerializer, CreditSerializer):
    file = s.FileField(allow_empty_file=True)
    confirmed = s.BooleanField(default=False, help_text="Do not stop at the preview.")


class PasteSerializer(CreditSerializer):
    name = text(100, default="")
    text = text(MAX_PASTE)


def _imports(call: Call) -> QuerySet[Import]:
    return call.project.imports.select_related("job").order_by("-pk")


@operation(page_of(ImportSerializer), query=ImportFilter)
def list_imports(call: Call) -> object:
    """Imports, the newest first"""
    imports = _imports(call)
    return call.page(imports.filter(outcome="") if call.query["undecided"] else imports)


@operation(PreviewedImportSerializer)
def get_import(call: Call, import_id: int) -> object:
    """An import with its preview"""
    return get_object_or_404(_imports(call), pk=import_id)


@operation(PreviewedImportSerializer, body=UploadSerializer, status=202, locks=False)
def upload(call: Call) -> object:
    """Upload a file in any of the formats

    A job reads it and stops at a preview, unless it is `confirmed`. The same file adds nothing the
    second time.
    """
    options = dict(call.body)
    file, confirmed, credit = map(options.pop, ("file", "confirmed", "credit"))
    return importer.request_import(
        call.actor, file.name, file.chunks(), options=options, confirmed=confirmed, credit=credit
    )


@operation(PreviewedImportSerializer, body=PasteSerializer, status=202, locks=False)
def paste(call: Call) -> object:
    """Add a text, without a preview"""
    given = filled(PasteForm, call.body).cleaned_data
    name, chunks = given["name"] or "Pasted text", [given["text"].encode()]
    return importer.request_import(
        call.actor, name, chunks, pasted=True, confirmed=True, credit=call.body["credit"]
    )


@operation(PreviewedImportSerializer, body=ReadingOptionsSerializer, status=202)
def change_import(call: Call, import_id: int) -> object:
    """Read the file again, in another way"""
    pending = get_object_or_404(_imports(call), pk=import_id)
    return importer.change_options(call.actor, pending, call.body)


@operation(PreviewedImportSerializer, body=CreditSerializer, status=202)
def confirm_import(call: Call, import_id: int) -> object:
    """Import what the preview shows"""
    pending = get_object_or_404(_imports(call), pk=import_id)
    return importer.confirm_import(call.actor, pending, call.body["credit"])


@operation(None)
def discard_import(call: Call, import_id: int) -> None:
    """Discard an upload that has not been imported"""
    importer.discard_import(call.actor, get_object_or_404(_imports(call), pk=import_id))
