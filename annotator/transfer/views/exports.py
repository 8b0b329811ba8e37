from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_http_methods

from annotator.annotations.models import Status
from annotator.annotations.services.counts import annotation_table
from annotator.labelers.models import model_path
from annotator.projects.services.access import Actor, actor_of
from annotator.proposals.services.queues import waiting
from annotator.transfer.models import Export
from annotator.transfer.services.exporter import Order, export_corpus
from annotator.transfer.views.forms import ExportForm, annotators_of
from annotator.web.pages import project_page, refusal_as_message
from expansion.formats import MANIFEST, WRITABLE, manifest_bytes


@require_http_methods(["GET", "POST"])
def export(request: HttpRequest, project_id: int) -> HttpResponseBase:
    actor = actor_of(request, project_id)
    project = actor.project
    form = ExportForm(project, request.POST or None)
    if form.is_valid():
        with refusal_as_message(request):
            return download(actor, form.order())
    counts = annotation_table(project, Status.APPROVED, Status.UNFINISHED).named_counts("status")
    exports = (
        project.events.filter(kind="export").select_related("export").defer("export__manifest")
    )
    return project_page(
        request,
        actor,
        "transfer/export.html",
        form=form,
        formats=WRITABLE.values(),
        approved=counts["approved"],
        unfinished=counts["unfinished"],
        proposed=waiting(project, "review").count(),
        annotators=annotators_of(project),
        has_model=model_path(project).exists(),
        events=exports.order_by("-pk")[:5],
    )


@require_GET
def manifest(request: HttpRequest, project_id: int, event_id: int) -> HttpResponse:
    project = actor_of(request, project_id).project
    stored = get_object_or_404(Export, pk=event_id, event__project=project)
    headers = {"Content-Disposition": f'attachment; filename="{MANIFEST}"'}
    return HttpResponse(manifest_bytes(stored.manifest), "application/json", headers=headers)


def download(actor: Actor, order: Order) -> FileResponse:
    file, name = export_corpus(actor, order)
    return FileResponse(file, as_attachment=True, filename=name)
