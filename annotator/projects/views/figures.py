"""A project in figures, and the one step to take next."""

from django.db.models import Sum

from annotator.annotations.models import open_roles
from annotator.annotations.services.coverage import ENOUGH, Coverage
from annotator.projects.models import Project
from annotator.proposals.services.queues import waiting
from annotator.proposals.services.rechecks import open_rechecks


def counts_of(cover: Coverage) -> dict[str, int]:
    project = cover.project
    documents = project.documents.filter(ready=True)
    return {
        "frames": project.frames.count(),
        "frames_begun": len(cover.by_frame),
        "units": len(cover.units()),
        "units_begun": len(cover.by_unit),
        "units_done": sum(count >= ENOUGH for count in cover.by_unit.values()),
        "sentences": documents.aggregate(total=Sum("sentence_count"))["total"] or 0,
        "approved": cover.by_frame.total(),
        "review": waiting(project, "review").count(),
        "suggested": waiting(project, "suggested").count(),
        "rechecks": open_rechecks(project).count(),
        "links": open_roles(project).count(),
    }


def next_step(project: Project, counts: dict[str, int], *, has_needs: bool) -> str:
    if not counts["sentences"]:
        return "texts"
    if queue := next((name for name in ("rechecks", "review") if counts[name]), None):
        return queue
    if not counts["approved"]:
        return "unit" if has_needs else "label"
    if not project.runs.filter(origin="projection").exists():
        return "expand"
    return "suggested" if counts["suggested"] else "unit" if has_needs else "export"
