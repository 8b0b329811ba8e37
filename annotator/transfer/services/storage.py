"""Write a file's contents in short transactions, and show all of it in the last."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar
from uuid import uuid4

from django.db import IntegrityError

from annotator.annotations.models import Origin, Status, instances_of
from annotator.annotations.services.parses import request_parsing
from annotator.db.batches import many
from annotator.db.locks import project_lock
from annotator.jobs.services.queue import retrain_soon
from annotator.lexicon.services.merge import Merge
from annotator.lib.wording import counted
from annotator.projects.models import Event
from annotator.projects.services.access import Actor, capped
from annotator.proposals.models import Run
from annotator.proposals.services.restarts import last_breaking_change
from annotator.proposals.services.runs import store_run
from annotator.texts.models import Document
from annotator.texts.services.sources import add_credits
from annotator.transfer.models import Import, Stage
from annotator.transfer.services.annotations import AnnotationWriter
from annotator.transfer.services.deletion import erase_unfinished
from annotator.transfer.services.documents import DocumentWriter
from annotator.transfer.services.placement import Placing
from expansion import formats
from expansion.errors import InputError
from expansion.formats import to_be_parsed
from expansion.progress import Progress
from expansion.sentences import Parse, Sentence
from expansion.syntax import Words, needs_parse, parse_texts

Item = TypeVar("Item")

PARSED_AT_ONCE = 100  # enough to start labelling while the rest is parsed
_STORED_AT_ONCE = 250  # with their annotations, while saves wait
_ATTEMPTS = 3


class _Overtaken(Exception):
    """Somebody has changed the lexicon or a sentence that the import relies on."""


def store(
    actor: Actor, coming: Import, placing: Placing, report: formats.Report, progress: Progress
) -> None:
    for _ in range(_ATTEMPTS):
        try:
            return _Storing(actor, coming, placing, report, progress).run()
        except (_Overtaken, IntegrityError):
            actor.project.refresh_from_db()
            placing = Placing(actor.project, placing.spool, placing.name, progress)
    raise InputError(f"{coming.name}: the lexicon kept changing during the import; try again.")


class _Storing:
    def __init__(
        self,
        actor: Actor,
        coming: Import,
        placing: Placing,
        report: formats.Report,
        progress: Progress,
    ) -> None:
        self.actor, self.coming, self.placing = actor, coming, placing
        self.report, self.progress = report, progress
        self.documents = DocumentWriter(coming.source)
        self.count = sum(place.size for place in placing.new())

    def run(self) -> None:
        project = self.actor.project
        erase_unfinished(project)
        upheaval = last_breaking_change(project)
        self.progress("Storing the lexicon", 0, 0)
        additions = Merge(self.actor, self.report.lexicon)
        writer = AnnotationWriter(self.actor, additions.ids)
        try:
            additions.store_hidden(self.progress)
            self._add_new_documents(writer)
            for batch in _in_batches(self.placing.sentences(known=True)):
                self.progress("Comparing with the project", 0, 0)
                writer.keep_for_known(batch)
            run = self._unpublished_run(writer)
            self.progress("Finishing", 0, 0)
            with project_lock(self.actor.project.pk):
                if last_breaking_change(project) != upheaval:
                    raise _Overtaken
                self._finish(writer, additions, run)
        except BaseException:
            erase_unfinished(project)
            raise

    def _add_new_documents(self, writer: AnnotationWriter) -> None:
        done = 0
        for batch in _in_batches(self.placing.sentences(known=False)):
            self.progress("Storing sentences", done, self.count)
            parses = self._urgent_parses([sentence for _, sentence in batch], done)
            with project_lock(self.actor.project.pk):
                writer.add_to_new(batch, self.documents.add(batch, parses))
            done += len(batch)

    def _urgent_parses(self, sentences: list[Sentence], before: int) -> dict[str | Words, Parse]:
        """A proposal is stored by the head of its target, and its card may come at any time."""
        texts = [
            to_be_parsed(sentence)
            for number, sentence in enumerate(sentences, before)
            if needs_parse(sentence)
            and (number < PARSED_AT_ONCE or any(i.status == "proposed" for i in sentence.frames))
        ]
        return dict(zip(texts, parse_texts(texts, self.actor.project.language), strict=True))

    def _unpublished_run(self, writer: AnnotationWriter) -> Run | None:
        ranked = sorted(writer.proposals, key=lambda proposal: -(proposal.confidence or 0))
        return (
            store_run(self.actor.project, Origin.IMPORT, ranked, self.progress) if ranked else None
        )

    def _finish(self, writer: AnnotationWriter, additions: Merge, run: Run | None) -> None:
        actor, coming = self.actor, self.coming
        journal = additions.finish(coming.name)
        event = actor.record("import", "")
        journal += writer.add_to_known(event)
        journal += writer.add_chains(event)
        new = [document.pk for document in self.documents.documents.values()]
        Document.objects.filter(pk__in=many(new)).update(ready=True)
        journal += ([Document._meta.label, pk, None, {}] for pk in new)
        if run:
            actor.project.runs.filter(pk=run.pk).update(live=True)
            journal.append([Run._meta.label, run.pk, None, {}])
        has_added = bool(journal) or event.revisions.exists()
        # A purge must find every file that holds a document's text.
        known = (place.known for place in self.placing.places.values())
        journal += ([Document._meta.label, each.pk, {}, {}] for each in known if each)
        self._describe(event, writer)
        event.journal, event.token = journal, uuid4() if has_added else None
        event.save()
        Import.objects.filter(pk=coming.pk).update(outcome=Stage.DONE, event=event)
        add_credits(coming.source, self.report.credits)
        request_parsing(actor)
        if instances_of(actor.project, Status.APPROVED).exists():
            retrain_soon(actor)

    def _describe(self, event: Event, writer: AnnotationWriter) -> None:
        added = [counted(self.count, "sentence"), counted(writer.approved, "annotation")]
        if writer.proposals:
            added.append(f"{counted(len(writer.proposals), 'machine proposal')} to review")
        if not len(self.placing.spool):
            added = [f"a lexicon of {counted(len(self.report.lexicon.frames), 'frame')}"]
        event.summary = f"Imported {self.coming.name}: {', '.join(added)}."
        event.details = capped([*writer.remarks(), *self.report.defects])


def _in_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, _STORED_AT_ONCE)), [])
