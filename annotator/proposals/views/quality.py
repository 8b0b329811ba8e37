"""The page that says how good the labeler and its confidence are."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from annotator.annotations.services.content import fillings_of
from annotator.annotations.services.editor import annotation_data, revision_data
from annotator.labelers.models import latest_version
from annotator.labelers.services.options import TEST_SIZES
from annotator.labelers.views.curve import learning_curve
from annotator.lexicon.services.frame_data import outlines
from annotator.projects.services.access import actor_of
from annotator.proposals.services.quality import acceptance, disputes, progress_of_test_set
from annotator.texts.services.tokens import sentence_data
from annotator.web.pages import project_page

VERSIONS_SHOWN = 8
DISPUTES_SHOWN = 10


@require_GET
def quality(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    version = latest_version(project)
    versions = list(project.versions.order_by("number").defer("disputes", "state"))
    test_size, test_done = progress_of_test_set(project)
    disputed = disputes(project, version)[:DISPUTES_SHOWN]
    fillings = fillings_of(revision.pk for revision, _ in disputed)
    lines: list[dict[str, Any]] = [
        {"sentence": sentence_data(row), "annotation": annotation}
        for revision, preferred in disputed
        for row in [revision.instance.sentence]
        for annotation in (
            revision_data(row, revision, fillings[revision.pk]),
            annotation_data(row, preferred, ""),
        )
    ]
    frames = outlines(project, (line["annotation"]["frame"] for line in lines))
    # The test set is the fairer witness, once it is large enough to be one.
    by_test = bool(version and version.test and version.test["instances"] >= 50)
    return project_page(
        request,
        actor,
        "proposals/quality.html",
        version=version,
        versions=versions[::-1][: None if "all" in request.GET else VERSIONS_SHOWN],
        version_count=len(versions),
        curve=learning_curve(versions),
        report=version and (version.test if by_test else version.held_out),
        by_test=by_test,
        bands=acceptance(project),
        test_size=test_size,
        test_done=test_done,
        test_sizes=TEST_SIZES,
        disputes=[
            {"revision": revision, "frame": frames[preferred.frame_id or 0]["name"]}
            for revision, preferred in disputed
        ],
        data={"frames": frames, "lines": lines},
    )
