import tempfile

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.annotations.models import SHOWN, instances_of
from annotator.custody import purging
from annotator.custody.archiving import write_archive
from annotator.custody.authors import Namesakes
from annotator.custody.copies import copies
from annotator.custody.restoring import restore_archive
from annotator.jobs.pages import project_page
from annotator.projects.access import Actor, actor_of, user_of
from annotator.projects.models import Rank
from expansion.errors import InputError
from expansion.formats import download_name

get_or_post = require_http_methods(["GET", "POST"])


@require_POST
def archive(request: HttpRequest, project_id: int) -> HttpResponseBase:
    try:
        return archive_download(actor_of(request, project_id))
    except InputError as error:
        messages.error(request, str(error))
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
        return render(request, "custody/namesakes.html", {"names": question.names, "file": name})
    except InputError as error:
        messages.error(request, str(error))
        return redirect("start")
    return redirect("overview", project.pk)


@get_or_post
def purge_document(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    if purging.purge_of(actor, document_id):  # a second click, or the way back to this page
        return redirect("texts", project_id)
    document = get_object_or_404(actor.project.documents, pk=document_id, ready=True)
    preview, status = purging.preview_purge(actor, document), 200
    if _is_confirmed(request, actor):
        shown = request.POST.get("uploads")
        if shown is None or set(map(str, preview.source_ids)) <= set(shown.split()):
            purging.purge_document(actor, document, preview)
            return redirect("texts", project_id)
        messages.error(request, "Nothing was deleted: more uploads would go than this page said.")
        status = 409
    page = project_page(request, actor, "custody/purge.html", document=document, **vars(preview))
    page.status_code = status
    return page


@get_or_post
def purge_project(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    if _is_confirmed(request, actor):
        purging.purge_project(actor)
        messages.success(
            request, "The project is being purged, and leaves this list when that is done."
        )
        return redirect("start")
    count = instances_of(actor.project, *SHOWN).count()
    return project_page(request, actor, "custody/purge.html", annotations=count, copies=[*copies()])


def _is_confirmed(request: HttpRequest, actor: Actor) -> bool:
    actor.require(Rank.MANAGER)
    if request.method == "POST" and request.POST.get("word", "").strip().lower() != "purge":
        messages.error(request, "Nothing was deleted. Type “purge” to confirm.")
        return False
    return request.method == "POST"
