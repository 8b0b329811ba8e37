from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.labelers.models import latest_version, model_path, training_options_of
from annotator.labelers.services import options
from annotator.labelers.services.examples import source_projects_of
from annotator.projects.models import Project
from annotator.projects.services.access import actor_of
from annotator.web.pages import project_page, refusal_as_message
from expansion import settings_file, settings_of
from expansion.errors import InputError


@require_http_methods(["GET", "POST"])
def training(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    if request.method == "POST":
        options.set_training_options(
            actor,
            uses_framenet="framenet" in request.POST,
            source_ids=request.POST.getlist("lender"),
            tries_proposals="proposals" in request.POST,
        )
        messages.success(request, "Saved. The labeler will retrain in a moment.")
        return redirect("training", project_id)
    config = training_options_of(project)
    try:
        language, problem = settings_of(project.language), ""
    except InputError as error:
        language, problem = None, str(error)
    return project_page(
        request,
        actor,
        "labelers/training.html",
        config=config,
        possible=options.possible_source_projects(project),
        source_projects=source_projects_of(config),
        version=latest_version(project),
        language=language,
        problem=problem,
        settings_file=settings_file(),
    )


@require_POST
def draw_test_set(request: HttpRequest, project_id: int) -> HttpResponse:
    sizes = {str(size): size for size in options.TEST_SIZES}
    size = sizes.get(request.POST.get("size", ""), 100)
    with refusal_as_message(request):
        options.draw_test_set(actor_of(request, project_id), size)
    return redirect("quality", project_id)


@require_GET
def model(request: HttpRequest, project_id: int) -> FileResponse:
    return model_download(actor_of(request, project_id).project)


def model_download(project: Project) -> FileResponse:
    if not (path := model_path(project)).exists():
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True, filename="labeler.model")
