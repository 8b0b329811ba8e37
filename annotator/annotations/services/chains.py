"""Join mentions of one entity into a chain, and take them out again.

A chain is its latest row. One that has ended, or gone into another, has no mentions.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, takewhile
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from annotator.annotations.models import CoreferenceChain, token_of
from annotator.db.batches import many
from annotator.jobs.services.queue import retrain_soon
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.texts.models import Sentence
from annotator.texts.services.places import check_mentions
from expansion.errors import InputError
from expansion.sentences import Coreferent, Mention, Spans, shifted

Chain = tuple[Spans, ...]  # its mentions, in the order of the document
_Change = tuple[CoreferenceChain | None, Iterable[Spans]]  # a row, and what it becomes


def latest_rows() -> QuerySet[CoreferenceChain]:
    later = CoreferenceChain.objects.filter(previous=OuterRef("pk"))
    return CoreferenceChain.objects.filter(~Exists(later))


def chains_in(document_ids: Iterable[int]) -> defaultdict[int, list[Chain]]:
    """Return each document's chains, in the order of their first mentions."""
    rows = latest_rows().filter(document__in=many(set(document_ids)))
    found = defaultdict(list)
    for document_id, mentions in rows.values_list("document", "mentions"):
        if mentions:
            found[document_id].append(_chain(mentions))
    for chains in found.values():
        chains.sort()
    return found


def in_document(spans: Spans) -> Mention:
    """Make a mention for the engine that treats the whole document as one sentence."""
    return Mention("", spans)


class Coreference:
    """Some documents' chains as their sentences carry them. A chain's name is its number."""

    def __init__(self, document_ids: Iterable[int]) -> None:
        self.mentions = {
            document_id: sorted(
                (spans, str(number)) for number, chain in enumerate(chains, 1) for spans in chain
            )
            for document_id, chains in chains_in(document_ids).items()
        }

    def within(self, document_id: int, start: int, end: int) -> tuple[Coreferent, ...]:
        mentions = self.mentions.get(document_id, [])
        first, last = (bisect_left(mentions, at, key=lambda m: m[0][0][0]) for at in (start, end))
        return tuple(
            Coreferent(name, shifted(spans, -start)) for spans, name in mentions[first:last]
        )

    def of(self, sentence: Sentence) -> tuple[Coreferent, ...]:
        return self.within(sentence.document_id, sentence.start, sentence.end)


@under_project_lock
def join_mentions(actor: Actor, document_id: int, mentions: Sequence[Spans], token: UUID) -> None:
    """Join the mentions, and the chains that they are in, into one chain."""
    if _is_known(actor, document_id, token):
        return
    if len(set(mentions)) < 2:
        raise InputError("A chain needs two different mentions.")
    check_mentions(document_id, mentions)
    rows = _rows_with(document_id, mentions)
    joined = {*mentions, *(spans for row in rows for spans in _chain(row.mentions))}
    changes: list[_Change] = [(rows[0] if rows else None, joined)]
    _append(actor, document_id, changes + [(row, ()) for row in rows[1:]], token)


@under_project_lock
def detach_mention(actor: Actor, document_id: int, mention: Spans, token: UUID) -> None:
    """Take a mention out of its chain, which ends if only one is left."""
    if _is_known(actor, document_id, token):
        return
    if not (rows := _rows_with(document_id, [mention])):
        raise InputError("Those words are in no chain, or no longer.")
    rests = [set(_chain(row.mentions)) - {mention} for row in rows]
    changes = [(row, rest if len(rest) > 1 else ()) for row, rest in zip(rows, rests, strict=True)]
    _append(actor, document_id, changes, token)


@under_project_lock
def undo_chaining(actor: Actor, document_id: int, undone: UUID, token: UUID) -> None:
    """Append what held before that change, unless its chains differ by now."""
    if _is_known(actor, document_id, token):
        return
    rows = CoreferenceChain.objects.filter(document=document_id).select_related("previous")
    found = (rows.filter(token=token_of(undone, number)).first() for number in count())
    made = list(filter(None, takewhile(bool, found)))
    if not made:
        raise InputError("That change to a chain was not stored.")
    changes = []
    for row in made:
        latest = row
        while later := rows.filter(previous=latest).first():
            latest = later
        if latest.mentions != row.mentions:
            raise InputError("The chain has been changed since.")
        changes.append((latest, _chain(row.previous.mentions if row.previous else ())))
    restored = [spans for _, chain in changes for spans in chain]
    check_mentions(document_id, restored)
    freed = set(restored) - {spans for row in made for spans in _chain(row.mentions)}
    if _rows_with(document_id, freed):
        raise InputError("The mention has been joined to another chain since.")
    _append(actor, document_id, changes, token)


def _chain(mentions: Iterable[Iterable[Iterable[int]]]) -> Chain:
    return tuple([shifted(spans, 0) for spans in mentions])


def _is_known(actor: Actor, document_id: int, token: UUID) -> bool:
    actor.require(Rank.ANNOTATOR)
    known = CoreferenceChain.objects.filter(token=token_of(token, 0)).first()
    if known and known.document_id != document_id:
        raise InputError("That token has been used for something else.")
    return known is not None


def _rows_with(document_id: int, mentions: Iterable[Spans]) -> list[CoreferenceChain]:
    wanted, rows = set(mentions), latest_rows().filter(document=document_id).order_by("pk")
    return [row for row in rows if not wanted.isdisjoint(_chain(row.mentions))]


def _append(actor: Actor, document_id: int, changes: Sequence[_Change], token: UUID) -> None:
    for number, (previous, mentions) in enumerate(changes):
        CoreferenceChain.objects.create(
            token=token_of(token, number),
            author=actor.user,
            document_id=document_id,
            previous=previous,
            mentions=sorted(mentions),
        )
    retrain_soon(actor)
