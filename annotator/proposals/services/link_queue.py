"""The queue of open DNIs, and the job that puts first what the linker would learn most from."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import F, QuerySet

from annotator.annotations.models import OpenRole, Revision, open_roles
from annotator.annotations.services.content import content_of, fillings_of
from annotator.annotations.services.discourse import is_running_text
from annotator.db.batches import batches, many
from annotator.db.locks import project_lock
from annotator.jobs.services.queue import order_links_soon
from annotator.labelers.models import latest_version
from annotator.lexicon.services.frame_data import outlines
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.proposals.services.antecedents import AntecedentQuery, find_antecedents
from annotator.proposals.services.restarts import restarted_on_change
from annotator.texts.models import texts_under_test
from expansion.progress import Progress

# Each job ranks the head of the queue again, and those that have waited longest for it.
_HEAD, _PER_JOB, _AT_ONCE = 200, 1000, 50
_UNINFORMATIVE = -1.0


class Entry(NamedTuple):
    row: OpenRole
    revision: Revision
    query: AntecedentQuery


def in_order(project: Project) -> QuerySet[OpenRole]:
    return open_roles(project).order_by("-worth", "pk")


def entries_of(project: Project, ids: Sequence[int]) -> list[Entry]:
    """Return the entries in the order of the ids, but for those that have just been decided."""
    rows = OpenRole.objects.filter(pk__in=many(ids))
    rows = rows.select_related("instance__current__unit", "instance__sentence__document")
    found = {row.pk: row for row in rows.defer("instance__sentence__tree")}
    fillings = fillings_of(row.instance.current_id for row in found.values())
    frames = outlines(project, (row.instance.frame_id for row in found.values()))
    under_test, entries = texts_under_test(project), []
    for row in (found[pk] for pk in ids if pk in found):
        revision, sentence = row.instance.current, row.instance.sentence
        if revision and revision.frame_id in frames:
            content = content_of(revision, fillings[revision.pk])
            unit = revision.unit.name if revision.unit else ""
            is_aided = sentence.text not in under_test
            query = AntecedentQuery(sentence, content, unit, row.role_id, is_aided)
            entries.append(Entry(row, revision, query))
    return entries


@restarted_on_change
def order_links(actor: Actor, progress: Progress) -> None:
    """Rank a part of the queue at a time, so that no other job waits long for a large project."""
    actor.require(Rank.ANNOTATOR)
    project, version = actor.project, latest_version(actor.project)
    number = version.number if version else 0
    # Parsing ends with a training, and that with this job.
    ready = in_order(project).filter(instance__sentence__is_parsed=True)
    oldest = ready.order_by(F("ranked_by").asc(nulls_first=True), "pk")
    ids = [*ready.values_list("pk", flat=True)[:_HEAD]]
    ids += oldest.exclude(pk__in=many(ids)).values_list("pk", flat=True)[:_PER_JOB]
    worths = dict.fromkeys(ids, _UNINFORMATIVE)
    ids.sort()  # neighbours share their sentences
    for batch in batches(ids, progress, "Ranking antecedents", size=_AT_ONCE):
        aided = (entry for entry in entries_of(project, batch) if entry.query.is_aided)
        entries = [e for e in aided if is_running_text(e.query.sentence.document.name)]
        results = find_antecedents(project, [entry.query for entry in entries])
        worths |= {e.row.pk: a.informativeness for e, a in zip(entries, results, strict=True)}
    for batch in batches(ids):
        with project_lock(actor.project.pk):
            for pk in batch:
                OpenRole.objects.filter(pk=pk).update(worth=worths[pk], ranked_by=number)
    if ready.filter(ranked_by=None).exists():
        order_links_soon(actor)
