"""Parse what imports have left for later: in a job, or at once where somebody needs it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from django.db.models import Q

from annotator.annotations.models import Instance, Status, instances_of
from annotator.annotations.services.index import reindex
from annotator.db.batches import batches, short_transaction
from annotator.db.rows import update_all
from annotator.jobs.services.queue import retrain_soon, start_job
from annotator.jobs.services.time_slices import yield_to_waiting_jobs
from annotator.projects.models import Project
from annotator.projects.services.access import Actor
from annotator.texts.models import Sentence, unparsed
from annotator.texts.services.index import index_sentences
from annotator.texts.services.tokens import anchor_of
from expansion import sentences as plain
from expansion.errors import MissingResource
from expansion.formats import to_be_parsed
from expansion.progress import Progress, silent
from expansion.sentences import Parse, shifted
from expansion.syntax import parse_texts

_SLICE_SIZE = 3000  # sentences at least: enough to be spread over the cores
_STORED_AT_ONCE = 50  # indexing them keeps saves waiting


def request_parsing(actor: Actor) -> None:
    if unparsed(actor.project).exists():
        start_job(actor, "parse", "Parsing the text")


def parse_in_slices(actor: Actor, progress: Progress) -> None:
    """Run the job that parses a project's text, and let other jobs in between its batches."""
    for _ in _parse_slices(actor.project, progress):
        yield_to_waiting_jobs()
    if instances_of(actor.project, Status.APPROVED).exists():
        retrain_soon(actor)


def parse_rest(actor: Actor, progress: Progress) -> None:
    """Parse all that waits, at the start of a job that needs the whole text."""
    for _ in _parse_slices(actor.project, progress):
        pass


def _parse_slices(project: Project, progress: Progress) -> Iterator[None]:
    """Parse all that waits, and yield between batches."""
    waiting = list(unparsed(project).order_by("pk").values_list("pk", flat=True))
    size = len(waiting) // max(1, len(waiting) // _SLICE_SIZE) + 1
    for at in range(0, len(waiting), size):
        if at:
            yield

        def report(stage: str, done: int, _: int, before: int = at) -> None:
            progress(stage, before + done, len(waiting))

        parse_sentences(project, waiting[at : at + size], report)


def parse_sentences(project: Project, ids: Sequence[int], progress: Progress = silent) -> None:
    texts = {
        pk: to_be_parsed(plain.Sentence(text, metadata=metadata))
        for batch in batches(ids)
        for pk, text, metadata in Sentence.objects.filter(
            pk__in=batch, is_parsed=False
        ).values_list("pk", "text", "metadata")
    }
    parses = parse_texts(list(texts.values()), project.language, progress)
    for batch in batches(list(texts), size=_STORED_AT_ONCE):
        parsed = {pk: next(parses) for pk in batch}
        with short_transaction(project.pk):
            _store(project, parsed)


def ensure_parsed(sentences: Iterable[Sentence]) -> None:
    """Give these rows their tokens now, since they are about to be shown."""
    if not (waiting := [row for row in sentences if not row.is_parsed]):
        return
    with suppress(MissingResource):  # the job says how to supply the parser
        parse_sentences(waiting[0].project, [row.pk for row in waiting])
    stored = Sentence.objects.filter(is_parsed=True).in_bulk(row.pk for row in waiting)
    for row in waiting:
        if (same := stored.get(row.pk)) and same.edition == row.edition:
            row.set_parse(same.parse)


def _store(project: Project, parses: dict[int, Parse]) -> None:
    # Asked again, since a page or the job may have got there first.
    waiting = Sentence.objects.filter(pk__in=parses, is_parsed=False).select_related("document")
    rows = waiting.in_bulk()
    for pk, row in rows.items():
        row.set_parse(parses[pk])
    update_all(list(rows.values()), ["tokens", "is_parsed"])
    index_sentences(project, rows.values())
    instances = Instance.objects.filter(sentence__in=rows)
    has_two_spans = Q(current__target__icontains="],")
    in_parts = instances.filter(has_two_spans).select_related("current")
    for instance in in_parts:
        assert instance.current
        target = shifted(instance.current.target, 0)
        instance.start, instance.end = anchor_of(rows[instance.sentence_id], target)
    update_all(list(in_parts), ["start", "end"])
    reindex(project, instances)
