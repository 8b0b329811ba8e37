"""Write a file's contents in short transactions, and show all of it in the last."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import uuid4

from django.db import IntegrityError

from annotator.annotations.models import Origin, Status, instances_of
from annotator.annotations.services.parses import request_parsing
from annotator.db.batches import many
from annotator.db.locks import project_lock
from annotator.db.rows import give_ids, insert_all
from annotator.jobs.services.queue import retrain_soon
from annotator.lexicon.services.merge import Merge
from annotator.lib.wording import counted
from annotator.projects.models import Event
from annotator.projects.services.access import Actor, capped
from annotator.proposals.models import Run
from annotator.proposals.services.restarts import last_breaking_change
from annotator.proposals.services.runs import store_run
from annotator.texts.models import Document, DocumentText, Sentence, Source
from annotator.texts.services.index import index_sentences
from annotator.texts.services.sources import add_credits
from annotator.transfer.models import Import, Stage
from annotator.transfer.services.annotations import AnnotationWriter, Batch
from annotator.transfer.services.deletion import erase_unfinished
from annotator.transfer.services.placement import ImportPlan, Place
from expansion import formats
from expansion import sentences as plain
from expansion.errors import InputError
from expansion.formats import to_be_parsed
from expansion.progress import Progress
from expansion.syntax import Words, needs_parse, parse_texts

PARSED_AT_ONCE = 100  # enough to start labelling while the rest is parsed
_STORED_AT_ONCE = 250  # with their annotations, while saves wait
_ATTEMPTS = 3


class _Overtaken(Exception):
    """Somebody has changed the lexicon or a sentence that the import relies on."""


def store(
    actor: Actor, pending: Import, plan: ImportPlan, report: formats.Report, progress: Progress
) -> None:
    """Store an import, and begin again if the lexicon or a sentence changes under it."""
    for _ in range(_ATTEMPTS):
        erase_unfinished(actor.project)
        try:
            return _Storing(actor, pending, plan, report, progress).run()
        except BaseException as error:
            erase_unfinished(actor.project)
            if not isinstance(error, _Overtaken | IntegrityError):
                raise
        actor.project.refresh_from_db()
        plan = ImportPlan(actor.project, plan.spool, plan.name, progress)
    raise InputError(f"{pending.name}: the lexicon kept changing during the import; try again.")


@dataclass
class _Storing:
    """One attempt to store an import."""

    actor: Actor
    pending: Import
    plan: ImportPlan
    report: formats.Report
    progress: Progress

    def run(self) -> None:
        actor, project = self.actor, self.actor.project
        last_change = last_breaking_change(project)
        self.progress("Storing the lexicon", 0, 0)
        additions = Merge(actor, self.report.lexicon)
        documents = DocumentWriter(self.pending.source)
        writer = AnnotationWriter(actor, additions.ids)
        additions.store_hidden(self.progress)
        self._add_new_documents(documents, writer)
        for batch in self._batches(known=True):
            self.progress("Comparing with the project", 0, 0)
            writer.keep_for_known(batch)
        run = self._unpublished_run(writer)
        self.progress("Finishing", 0, 0)
        with project_lock(project.pk):
            if last_breaking_change(project) != last_change:
                raise _Overtaken
            journal, event = additions.finish(self.pending.name), actor.record("import", "")
            journal += writer.add_to_known(event) + writer.add_chains(event) + documents.show()
            if run:
                project.runs.filter(pk=run.pk).update(live=True)
                journal.append([Run._meta.label, run.pk, None, {}])
            event.token = uuid4() if journal or event.revisions.exists() else None
            # A purge must find every file that holds a document's text.
            known = (place.known for place in self.plan.places.values())
            event.journal = journal + [[Document._meta.label, k.pk, {}, {}] for k in known if k]
            self._describe(event, writer)
            event.save()
            Import.objects.filter(pk=self.pending.pk).update(outcome=Stage.DONE, event=event)
            add_credits(self.pending.source, self.report.credits)
            request_parsing(actor)
            if instances_of(project, Status.APPROVED).exists():
                retrain_soon(actor)

    def _batches(self, *, known: bool) -> Iterator[Batch]:
        remaining = self.plan.sentences(known=known)
        return iter(lambda: list(islice(remaining, _STORED_AT_ONCE)), [])

    def _add_new_documents(self, documents: "DocumentWriter", writer: AnnotationWriter) -> None:
        project, done, total = self.actor.project, 0, self.plan.count_new()
        for batch in self._batches(known=False):
            self.progress("Storing sentences", done, total)
            # A proposal is stored by the head of its target, so its parse cannot wait.
            urgent = [
                to_be_parsed(s)
                for number, (_, s) in enumerate(batch, done)
                if needs_parse(s)
                and (number < PARSED_AT_ONCE or any(i.status == "proposed" for i in s.frames))
            ]
            parses = dict(zip(urgent, parse_texts(urgent, project.language), strict=True))
            with project_lock(project.pk):
                writer.add_to_new(batch, documents.add(batch, parses))
            done += len(batch)

    def _unpublished_run(self, writer: AnnotationWriter) -> Run | None:
        project = self.actor.project
        ranked = sorted(writer.proposals, key=lambda proposal: -(proposal.confidence or 0))
        return store_run(project, Origin.IMPORT, ranked, self.progress) if ranked else None

    def _describe(self, event: Event, writer: AnnotationWriter) -> None:
        added = [counted(self.plan.count_new(), "sentence"), counted(writer.approved, "annotation")]
        if writer.proposals:
            added.append(f"{counted(len(writer.proposals), 'machine proposal')} to review")
        if not len(self.plan.spool):
            added = [f"a lexicon of {counted(len(self.report.lexicon.frames), 'frame')}"]
        event.summary = f"Imported {self.pending.name}: {', '.join(added)}."
        event.details = capped([*writer.remarks(), *self.report.defects])


class DocumentWriter:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.documents: dict[str, Document] = {}
        self._lines: dict[str, list[str]] = {}

    def add(self, batch: Batch, parses: dict[str | Words, plain.Parse]) -> list[Sentence]:
        """Store sentences, in a transaction. `parses` has the urgent parses, by their texts."""
        project = self._source.project
        self._begin({place.name: place for place, _ in batch if place.name not in self.documents})
        rows, finished = [], []
        for place, sentence in batch:
            row = Sentence(
                project_id=project.pk,
                document=self.documents[place.name],
                start=place.starts[sentence.id],
                key=sentence.id,
                complete=sentence.complete,
                parse_supplied=bool(sentence.tokens),
                text=sentence.text,
                tree=sentence.tree,
                metadata=sentence.metadata,
            )
            if not needs_parse(sentence):
                row.set_parse(sentence.tokens)
            elif parses and (parse := parses.get(to_be_parsed(sentence))):
                row.set_parse(parse)
            rows.append(row)
            self._lines[place.name].append(sentence.text)
            if len(self._lines[place.name]) == place.size:
                # A document's text is its sentences, one a line.
                text = "\n".join(self._lines.pop(place.name))
                finished.append(DocumentText(document=row.document, text=text))
        give_ids(rows)
        insert_all(rows)
        insert_all(finished)
        index_sentences(project, rows)
        return rows

    def show(self) -> list[list[Any]]:
        """Make the new documents visible, and return their entries for the journal."""
        ids = [document.pk for document in self.documents.values()]
        Document.objects.filter(pk__in=many(ids)).update(ready=True)
        return [[Document._meta.label, pk, None, {}] for pk in ids]

    def _begin(self, places: dict[str, Place]) -> None:
        source = self._source
        new = [
            Document(project=source.project, source=source, name=name, sentence_count=place.size)
            for name, place in places.items()
        ]
        give_ids(new)
        insert_all(new)
        self.documents |= {document.name: document for document in new}
        self._lines |= {name: [] for name in places}
