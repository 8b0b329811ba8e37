"""Start, answer, resolve and reopen threads. Each comment has a token, and is stored once."""

from collections import Counter
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from annotator.annotations.models import Instance, Revision
from annotator.comments.models import Act, Comment, Thread
from annotator.lib.wording import typed_text
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from expansion.errors import InputError

MAX_TEXT = 5000


def threads_of(project: Project) -> QuerySet[Thread]:
    # Unlike a join, this keeps the database from going through all of the project's instances.
    here = Instance.objects.filter(pk=OuterRef("instance"), project=project, document__ready=True)
    comments = Prefetch("comments", Comment.objects.select_related("author"))
    return Thread.objects.filter(Exists(here)).prefetch_related(comments).order_by("pk")


def instance_at(project: Project, revision_token: UUID) -> Instance | None:
    """Return the annotation of a revision. Handed-out work has none until it is settled."""
    revision = Revision.objects.filter(token=revision_token).select_related("instance")
    found = revision.filter(instance__project=project, instance__document__ready=True).first()
    return found.instance if found else None


def open_threads(sentence_ids: Iterable[int]) -> Counter[int]:
    """Count the open threads on these sentences' annotations, by the current revision's id."""
    threads = Thread.objects.filter(instance__sentence__in=sentence_ids, is_open=True)
    return Counter(threads.values_list("instance__current", flat=True))


@under_project_lock
def add_comment(
    actor: Actor, place: Instance | Thread, token: UUID, text: str, act: str = ""
) -> Comment:
    """Add a comment to a thread, or start a thread with it on an instance."""
    actor.require(Rank.ANNOTATOR)
    is_new = isinstance(place, Instance)
    if known := Comment.objects.filter(token=token).select_related("thread").first():
        if place.pk != (known.thread.instance_id if is_new else known.thread_id):
            raise InputError("That token belongs to a comment elsewhere.")
        return known
    text = typed_text(text, MAX_TEXT, "A comment")
    if not text and (is_new or not act):
        raise InputError("A comment needs some text.")
    thread = place.threads.create() if isinstance(place, Instance) else place
    thread.refresh_from_db(fields=["is_open"])
    # An answer that crossed with the resolving must not go unseen.
    act = act or ("" if thread.is_open else Act.REOPEN)
    thread.is_open = act != Act.RESOLVE
    thread.save()
    return thread.comments.create(token=token, author=actor.user, text=text, act=act)
