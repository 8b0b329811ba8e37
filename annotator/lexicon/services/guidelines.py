"""Keep what curators tell annotators: one text for the project, and one for each frame."""

from django.db.models import Max, QuerySet

from annotator.lexicon.models import Frame, Guideline
from annotator.lexicon.services.journal import Journal, stamp_lexicon
from annotator.lib.errors import Outdated
from annotator.lib.wording import typed_text
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock

MAX_TEXT = 50_000


def _in_force(project: Project) -> QuerySet[Guideline]:
    """Return the guidelines in force. Those from a merge go when the merge is undone."""
    return Guideline.objects.filter(project=project, event__is_undone=False)


def versions_of(project: Project, frame: Frame | None) -> QuerySet[Guideline]:
    """Return the versions of a frame's guidelines or of the project's own, the latest first."""
    versions = _in_force(project).filter(frame=frame).select_related("event__user")
    return versions.defer("event__journal").order_by("-pk")


def frame_guidelines(project: Project) -> QuerySet[Guideline]:
    """Return the latest version for each frame that has some text."""
    latest = _in_force(project).values("frame").annotate(latest=Max("pk")).values("latest")
    return Guideline.objects.filter(pk__in=latest, frame__removed=False).exclude(text="")


def guideline_text(project: Project, frame: Frame | None) -> str:
    return versions_of(project, frame).values_list("text", flat=True).first() or ""


@under_project_lock
def write_guideline(actor: Actor, frame: Frame | None, text: str, base: int | None) -> None:
    """Store a new version. `base` is the id of the one that the writer saw, if there was one."""
    actor.require(Rank.CURATOR)
    project, text = actor.project, typed_text(text, MAX_TEXT, "A guideline")
    latest = versions_of(project, frame).first()
    if text == (latest.text if latest else ""):
        return
    if latest and latest.pk != base:
        raise Outdated(f"{latest.event.user.username} has changed these guidelines meanwhile.")
    name = frame.name if frame else "the project"
    event = actor.record("guideline", f"Edited the guidelines for {name}.")
    Guideline.objects.create(project=project, frame=frame, text=text, event=event)
    if frame:
        stamp_lexicon(project)  # the editor gets it with the frame


def carry_guideline(journal: Journal, source: Frame, destination: Frame) -> None:
    """Copy a frame's guidelines to its clone, or below those of the frame that it merges into."""
    project = journal.actor.project
    carried, present = guideline_text(project, source), guideline_text(project, destination)
    if carried and carried != present:
        text = f"{present}\n\nFrom {source.name}:\n{carried}" if present else carried
        Guideline.objects.create(project=project, frame=destination, text=text, event=journal.event)
