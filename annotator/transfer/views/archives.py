import tempfile

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.annotations.models import SHOWN, instances_of
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, actor_of, user_of
from annotator.transfer.services import purge
from annotator.transfer.services.archives import Namesakes, write_archive
from annotator.transfer.services.backup_purge import copies
from annotator.transfer.services.restore import restore_archive
from annotator.web.pages import project_page, refusal_as_message
from expansion.errors import InputError
from expansion.formats import download_name

get_or_post = require_http_methods(["GET", "POST"])


@require_POST
def archive(request: HttpRequest, project_id: int) -> HttpResponseBase:
    with refusal_as_message(request):
        return archive_download(actor_of(request, project_id))
    return redirect("export", project_id)


def archive_download(actor: Actor) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_archive(actor, file)
    file.seek(0)
    name = download_name(actor.project.name, ".frameloom.zip")
    return FileResponse(file, as_attachment=True, filename=name)


@require_POST
def restore(request: HttpRequest) -> HttpResponse:
    try:
        if not (upload := request.FILES.get("archive")) or not upload.file:
            raise InputError("Choose the archive first.")
        name = upload.name or "the archive"
        same_people = request.POST.getlist("same_people") if "asked" in request.POST else None
        project = restore_archive(user_of(request), upload.file, name, same_people)
    except Namesakes as question:
        return render(request, "transfer/namesakes.html", {"names": question.names, "file": name})
    except InputError as error:
        messages.error(request, str(error))
        return redirect("start")
    return redirect("overview", project.pk)


@get_or_post
def purge_document(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    if purge.purge_of(actor, document_id):  # a second click, or the way back to this page
        return redirect("texts", project_id)
    document = get_object_or_404(actor.project.documents, pk=document_id, ready=True)
    preview, status = purge.preview_purge(actor, document), 200
    if _is_confirmed(request, actor):
        shown = request.POST.get("uploads")
        if shown is None or set(map(str, preview.source_ids)) <= set(shown.split()):
            purge.purge_document(actor, document, preview)
            return redirect("texts", project_id)
        messages.error(request, "Nothing was deleted: more uploads would go than this page said.")
        status = 409
    page = project_page(request, actor, "transfer/purge.html", document=document, **vars(preview))
    page.status_code = status
    return page


@get_or_post
def purge_project(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    if _is_confirmed(request, actor):
        purge.purge_project(actor)
        messages.success(
            request, "The project is being purged, and leaves this list when that is done."
        )
        return redirect("start")
    count = instances_of(actor.project, *SHOWN).count()
    return project_page(
        request, actor, "transfer/purge.html", annotations=count, copies=[*copies()]
    )


def _is_confirmed(request: HttpRequest, actor: Actor) -> bool:
    actor.require(Rank.MANAGER)
    if request.method == "POST" and request.POST.get("word", "").strip().lower() != "purge":
        messages.error(request, "Nothing was deleted. Type “purge” to confirm.")
        return False
    return request.method == "POST"
