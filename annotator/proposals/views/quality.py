"""The page that says how good the labeler and its confidence are."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from annotator.annotations.services.content import fillings_of
from annotator.annotations.services.editor import annotation_data, revision_data
from annotator.labelers.models import Version, latest_version
from annotator.labelers.services.options import TEST_SIZES
from annotator.lexicon.services.frame_data import outlines
from annotator.projects.services.access import actor_of
from annotator.proposals.services.quality import acceptance, disputes, progress_of_test_set
from annotator.texts.services.tokens import sentence_data
from annotator.web.pages import project_page

VERSIONS_SHOWN = 8
DISPUTES_SHOWN = 10
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 500, 10, 190
_SERIES = {"held_out": "Held out", "test": "Test set"}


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


def learning_curve(versions: Sequence[Version]) -> dict[str, Any] | None:
    """Compute the coordinates of role F1 against the number of the project's own annotations."""
    scores = {
        name: {v.instances: report["f1"] for v in versions if (report := getattr(v, name))}
        for name in _SERIES
    }
    if not any(scores.values()):
        return None
    most = max(1, *(count for points in scores.values() for count in points))

    def x(count: float) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * count / most)

    def y(f1: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * f1 / 100)

    return {
        "levels": [(y(f1), f1) for f1 in range(0, 101, 25)],
        "counts": [(x(count), count) for count in sorted({round(most * n / 4) for n in range(5)})],
        "series": [
            {
                "name": name,
                "title": _SERIES[name],
                "points": [(x(n), y(points[n])) for n in sorted(points)],
            }
            for name, points in scores.items()
            if points
        ],
    }
