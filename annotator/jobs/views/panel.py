from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET, require_POST

from annotator.jobs.services import queue
from annotator.projects.services.access import actor_of
from annotator.web.pages import project_page


@require_GET
def status(request: HttpRequest, project_id: int) -> HttpResponse:
    return project_page(request, actor_of(request, project_id), "jobs/panel.html")


@require_POST
def cancel(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    queue.cancel_job(actor, job_id)
    return project_page(request, actor, "jobs/panel.html")


@require_POST
def dismiss(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    queue.dismiss_job(actor, job_id)
    return project_page(request, actor, "jobs/panel.html")
