from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, lines, text
from annotator.jobs.api.jobs import JobSerializer
from annotator.projects.api.projects import ProjectSerializer, projects_of
from annotator.texts.api.documents import documents_of
from annotator.transfer.services import purge
from annotator.transfer.services.restore import restore_archive
from annotator.transfer.views.archives import archive_download


class PurgeSerializer(Input):
    confirm = s.ChoiceField(["purge"], help_text="There is no undo.")


class PurgePreviewSerializer(Output):
    annotations = s.IntegerField()
    corpus = s.CharField(allow_null=True, help_text="It holds the text, and is removed.")
    uploads = lines(help_text="They hold the text, and are deleted.")
    failed_uploads = lines(help_text="They could not be imported, and are deleted.")
    unchecked_uploads = lines(help_text="Other corpora, and uploads not yet imported. They stay.")
    titles = lines(help_text="Of the assignments and campaigns that get a number instead.")
    copies = lines(help_text="Frameloom’s own backups. They lose the same, and keep the rest.")


class ArchiveSerializer(Input):
    file = s.FileField(allow_empty_file=True)
    same_people = s.ListField(
        child=text(150),
        max_length=1000,
        default=list,
        help_text="Authors in the archive who are the accounts of the same name here."
        " Any other whose name is taken becomes NAME.restored.",
    )


@operation("application/zip", locks=False)
def download_archive(call: Call) -> object:
    """Download the project with its whole history"""
    return archive_download(call.actor)


@operation(ProjectSerializer, body=ArchiveSerializer, status=201, locks=False)
def restore_project(call: Call) -> object:
    """Make a new project from an archive, with you as its only member"""
    upload = call.body["file"]
    project = restore_archive(call.user, upload.file, upload.name, call.body["same_people"])
    return projects_of(call).get(pk=project.pk)


@operation(PurgePreviewSerializer)
def preview_purge(call: Call, document_id: int) -> object:
    """What purging a document would delete beside it"""
    return purge.preview_purge(call.actor, get_object_or_404(documents_of(call), pk=document_id))


@operation(JobSerializer, body=PurgeSerializer, status=202, locks=False)
def purge_document(call: Call, document_id: int) -> object:
    """Delete a document for good, from history, models and Frameloom’s own backups too

    It is purged when the job is done. Asking again gives the same job.
    """
    return purge.purge_of(call.actor, document_id) or purge.purge_document(
        call.actor, get_object_or_404(documents_of(call), pk=document_id)
    )


@operation(JobSerializer, body=PurgeSerializer, status=202, locks=False)
def purge_project(call: Call) -> object:
    """Delete the project for good, from Frameloom’s own backups too

    When the job is done, it and the project answer 404.
    """
    return purge.purge_project(call.actor)
