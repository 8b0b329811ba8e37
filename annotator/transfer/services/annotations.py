"""Store the annotations of an import. Machine output in a file stays a proposal."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from annotator.annotations.models import (
    Completion,
    CoreferenceChain,
    Instance,
    Origin,
    Revision,
    Status,
)
from annotator.annotations.services.content import (
    Content,
    Fill,
    Provenance,
    stored_roles,
    unsaved_fillings,
    unsaved_revision,
)
from annotator.annotations.services.corpus import sentences_by_id
from annotator.annotations.services.decisions import held_spans, unsaved_completion
from annotator.annotations.services.index import index_fillers, mirror
from annotator.annotations.services.parses import ensure_parsed
from annotator.db.batches import batches, many
from annotator.db.rows import give_ids, insert_all
from annotator.lexicon.services.loader import Ids
from annotator.projects.models import Event
from annotator.projects.services.access import Actor
from annotator.proposals.models import Proposal
from annotator.proposals.services.runs import unsaved_proposal
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import anchor_of
from annotator.transfer.services.placement import Place, identity, taken_spans
from expansion import sentences as plain
from expansion.sentences import overlap, shifted

Batch = Sequence[tuple[Place, plain.Sentence]]
Mark = tuple[plain.Instance, Status | None]  # None for a proposal

Starts = Mapping[str, int]  # each sentence's offset in its document, by its id
_DECIDED = "Annotations left out, since the project has decided on their words"


class AnnotationWriter:
    def __init__(self, actor: Actor, ids: Ids) -> None:
        self.actor, self.ids = actor, ids
        self.proposals: list[Proposal] = []
        self.approved = 0
        self._chains: dict[tuple[int, str], set[plain.Spans]] = defaultdict(set)
        self._role_names = {pk: name for (_, name), pk in ids.roles.items()}
        self._pending: list[tuple[Instance, Revision, Content]] = []
        self._for_known: list[tuple[int, list[Mark], bool, Starts]] = []
        self._remarks: Counter[str] = Counter()

    def remarks(self) -> list[str]:
        return [f"{remark}: {count:,}" for remark, count in self._remarks.items() if count]

    def add_to_new(self, batch: Batch, rows: Sequence[Sentence]) -> None:
        """Store the annotations of newly stored sentences. Call it in a transaction."""
        for (place, sentence), row in zip(batch, rows, strict=True):
            self._note_mentions(row.document_id, sentence, place.starts)
            for instance, status in _marks(sentence):
                if status:
                    self._add_revision(row, instance, status, place.starts)
                else:
                    self._propose(row, instance, place.starts)
        self._write([row for row in rows if row.complete], timezone.now())

    def keep_for_known(self, batch: Batch) -> None:
        """Collect what existing sentences gain, which waits for the last transaction."""
        wanted = {}
        for place, sentence in batch:
            assert place.known
            if (pk := place.known.present.get(identity(sentence))) is None:
                self._remarks["Sentences left out, since their bounds have been corrected"] += 1
                continue
            self._remarks["Sentences that were in the project already"] += 1
            self._note_mentions(place.known.pk, sentence, place.known.starts)
            if sentence.frames or sentence.non_targets or sentence.complete:
                wanted[pk] = sentence, place.known.starts
        taken = taken_spans(list(wanted))
        waiting = Proposal.objects.filter(
            sentence__in=wanted, run__origin=Origin.IMPORT, run__live=True
        )
        known = waiting.values_list("sentence", "frame", "target", "roles")
        proposed = set(map(json.dumps, known))
        for row in sentences_by_id(wanted):
            sentence, starts = wanted[row.pk]
            marks = self._undecided(row, list(_marks(sentence)), taken)
            for instance in (instance for instance, status in marks if not status):
                ensure_parsed([row])
                self._propose(row, instance, starts, proposed)
            human = [mark for mark in marks if mark[1]]
            if human or (sentence.complete and not row.complete):
                self._for_known.append((row.pk, human, sentence.complete, starts))

    def add_to_known(self, event: Event) -> list[list[Any]]:
        """Store what existing sentences gain, where undecided. Return journal entries."""
        completions = []
        for batch in batches(self._for_known):
            ids = [pk for pk, *_ in batch]
            rows, taken, completed = Sentence.objects.in_bulk(ids), taken_spans(ids), []
            documents = {row.document_id for row in rows.values()}
            earlier = Completion.objects.filter(
                document__in=documents, start__in=[row.start for row in rows.values()]
            )
            decided = set(earlier.values_list("document", "start"))
            for pk, marks, is_complete, starts in batch:
                row = rows[pk]
                for instance, status in self._undecided(row, marks, taken):
                    assert status
                    self._add_revision(row, instance, status, starts)
                if is_complete and not row.complete and not held_spans(row):
                    is_taken_back = (row.document_id, row.start) in decided
                    completed += [] if is_taken_back else [row]
                    remark = "Marks of completeness left out, since the project has taken them back"
                    self._remarks[remark] += is_taken_back
            for _, revision, _ in self._pending:
                revision.event = event
            completions += self._write(completed, event.created)
            Sentence.objects.filter(pk__in=[row.pk for row in completed]).update(complete=True)
        return [[Completion._meta.label, each.pk, None, {}] for each in completions]

    def add_chains(self, event: Event) -> list[list[Any]]:
        """Store the chains whose mentions nobody has chained yet, and return journal entries."""
        earlier = CoreferenceChain.objects.filter(document__in=many({d for d, _ in self._chains}))
        decided: dict[int, set[plain.Spans]] = defaultdict(set)
        for document_id, mentions in earlier.values_list("document", "mentions"):
            decided[document_id].update(shifted(spans, 0) for spans in mentions)
        made = {"author_id": event.user_id, "created": event.created}
        rows = [
            CoreferenceChain(**made, document_id=document_id, mentions=sorted(mentions))
            for (document_id, _), mentions in self._chains.items()
            if mentions.isdisjoint(decided[document_id])
        ]
        give_ids(rows)
        insert_all(rows)
        remark = "Chains left out, since the project has decided on their mentions"
        self._remarks[remark] += len(self._chains) - len(rows)
        return [[CoreferenceChain._meta.label, row.pk, None, {}] for row in rows]

    def _note_mentions(self, document_id: int, sentence: plain.Sentence, starts: Starts) -> None:
        for mention in sentence.coreference:
            spans = shifted(mention.spans, starts[sentence.id])
            self._chains[document_id, mention.chain].add(spans)

    def _undecided(
        self, row: Sentence, marks: list[Mark], taken: Mapping[int, list[plain.Span]]
    ) -> list[Mark]:
        decided = shifted(taken.get(row.pk, ()), -row.start)
        free = [mark for mark in marks if not overlap(decided, mark[0].target)]
        self._remarks[_DECIDED] += len(marks) - len(free)
        return free

    def _propose(
        self, row: Sentence, instance: plain.Instance, starts: Starts, known: Collection[str] = ()
    ) -> None:
        new = unsaved_proposal(row, instance, self.ids)
        if any(role.antecedent or role.flags for role in instance.roles):
            new.roles = stored_roles(self._content(instance, row.start, starts))
        if json.dumps([row.pk, new.frame_id, new.target, new.roles]) in known:
            self._remarks["Proposals that were in the queue already"] += 1
            return
        details = instance.labels or instance.flags or instance.note
        of_roles = any(role.candidates for role in instance.roles)
        self._remarks["Proposals whose notes, flags, candidates or layers were left out"] += bool(
            details or of_roles
        )
        new.imported_provenance = dict(instance.provenance)
        new.sentence = Sentence(pk=row.pk)  # its text and parse need not stay in memory
        self.proposals.append(new)

    def _write(self, completed: Sequence[Sentence], time: datetime) -> list[Completion]:
        pending, self._pending = self._pending, []
        instances, revisions = [each[0] for each in pending], [each[1] for each in pending]
        completions = [unsaved_completion(self.actor, row, True) for row in completed]
        for some in (instances, revisions, completions):
            give_ids(some)
        for instance, revision, content in pending:
            mirror(instance, revision, content)
            instance.current_id, revision.instance_id = revision.pk, instance.pk
        for decision in (*revisions, *completions):
            decision.created = time
        fillings = [
            filling for _, r, content in pending for filling in unsaved_fillings(r, content)
        ]
        give_ids(fillings)
        for rows in (instances, revisions, fillings, completions):
            insert_all(rows)
        saved = [(instance, content) for instance, _, content in pending]
        index_fillers(self.actor.project, saved, are_new=True, names=self._role_names)
        return completions

    def _add_revision(
        self, row: Sentence, given: plain.Instance, status: Status, starts: Starts
    ) -> None:
        content = self._content(given, row.start, starts)
        start, end = anchor_of(row, content.target)
        instance = Instance(
            project_id=row.project_id,
            document_id=row.document_id,
            sentence=row,
            start=start,
            end=end,
        )
        provenance = Provenance(Origin.IMPORT, imported_provenance=dict(given.provenance))
        revision = unsaved_revision(self.actor.user.pk, instance, status, content, provenance)
        self._pending.append((instance, revision, content))
        self.approved += status == Status.APPROVED
        self._remarks["Unfinished targets, which are shown but not trained on"] += (
            status == Status.UNFINISHED
        )

    def _content(self, given: plain.Instance, offset: int, starts: Starts) -> Content:
        frame = given.frame or ""
        fills = []
        for role in given.roles:
            if not frame:
                self._remarks["Roles left out, since their targets have no frame"] += 1
                continue
            link = (
                role.antecedent if role.antecedent and role.antecedent.sentence in starts else None
            )
            self._remarks["Links left out, since their sentences were"] += link != role.antecedent
            self._remarks["Lists of predicted antecedents left out"] += bool(role.candidates)
            fills.append(
                Fill(
                    self.ids.roles[frame, role.name],
                    shifted(role.spans, offset),
                    role.null or "",
                    shifted(link.spans, starts[link.sentence]) if link else (),
                    role.flags,
                )
            )
        return Content(
            shifted(given.target, offset),
            self.ids.frames.get(frame),
            self.ids.units.get((frame, given.lu or "")),
            tuple(fills),
            given.flags,
            [
                [mark.layer, mark.name, shifted(mark.spans, offset), mark.rank]
                for mark in given.labels
            ],
            given.note,
        )


def _marks(sentence: plain.Sentence) -> Iterator[Mark]:
    yield from ((instance, _status(instance)) for instance in sentence.frames)
    yield from ((plain.Instance(spans), Status.NO_TARGET) for spans in sentence.non_targets)


def _status(instance: plain.Instance) -> Status | None:
    if not instance.frame or instance.status == "unfinished":
        return Status.UNFINISHED
    return None if instance.status == "proposed" else Status.APPROVED
