"""What each person's version of an item says, and when two of them say the same."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace

from annotator.annotations.models import Status
from annotator.annotations.services.chains import Chain, chains_in, in_document
from annotator.annotations.services.content import Content
from annotator.annotations.services.conversion import names_in, to_instance
from annotator.annotations.services.forwardings import Forwarder
from annotator.db.dialects import among, packed
from annotator.db.sql import fetch
from annotator.teams.models import Item, Lease, LeaseState, Mark
from expansion import sentences as plain
from expansion.evaluation import with_coreferents
from expansion.implicit import same_link
from expansion.sentences import Mention, Spans

Versions = dict[str, list[Mark]]  # by the annotators' names


class Unfinished(list[Mark]):
    """A version of a sentence that was cut short, and so says nothing of its unmarked words."""


def current_marks(lease_ids: Iterable[int]) -> defaultdict[int, list[Mark]]:
    """Return each lease's marks that have been neither replaced nor removed."""
    found, forwarder = defaultdict(list), Forwarder()
    for mark in Mark.objects.raw(
        f"SELECT * FROM team_mark m WHERE lease_id {among()} AND status <> %s"
        " AND NOT EXISTS (SELECT 1 FROM team_mark WHERE previous_id = m.id) ORDER BY id",
        [packed(list(lease_ids)), Status.WITHDRAWN.value],
    ):
        found[mark.lease_id].append(forwarded(mark, forwarder))
    return found


def forwarded(mark: Mark, forwarder: Forwarder) -> Mark:
    """Put a mark into the terms of today's lexicon. The stored row stays as it is."""
    content, mark.unit = forwarder.forward(before := mark.content, mark.unit, mark.created)
    if content is not before:
        mark.frame_id, mark.labels = content.frame_id, content.labels
        mark.roles = [astuple(fill) for fill in content.fills]
    return mark


def is_finished(lease: Lease, marks: Sequence[Mark]) -> bool:
    return bool(marks) if lease.item.target else lease.is_complete


def versions_of(item_ids: Iterable[int]) -> defaultdict[int, Versions]:
    """Return each item's versions that have been handed in, the earliest first."""
    rows = fetch(
        "SELECT l.id, l.item_id, u.username, l.is_complete OR i.target IS NOT NULL"
        " FROM team_lease l JOIN team_item i ON i.id = l.item_id"
        f" JOIN auth_user u ON u.id = l.user_id WHERE l.item_id {among()} AND l.standing = %s"
        " ORDER BY l.until, l.id",
        packed(list(item_ids)),
        LeaseState.HANDED_IN.value,
    )
    marks, found = current_marks(pk for pk, *_ in rows), defaultdict[int, Versions](dict)
    for pk, item_id, name, is_whole in rows:
        found[item_id][name] = marks[pk] if is_whole else Unfinished(marks[pk])
    return found


def finished(versions: Versions) -> Versions:
    return {name: marks for name, marks in versions.items() if not isinstance(marks, Unfinished)}


class VersionConverter:
    """A converter of versions to the engine's instances, for measuring agreement."""

    def __init__(self, all_versions: Iterable[Versions], items: Iterable[Item]) -> None:
        chains = chains_in(item.document_id for item in items)
        self._chains = {pk: plain_chains(some) for pk, some in chains.items()}
        marks = (m for versions in all_versions for some in versions.values() for m in some)
        self._names = names_in([mark.content for mark in marks])

    def judged(self, item: Item, versions: Versions) -> Mapping[str, list[plain.Instance]]:
        chains = self._chains.get(item.document_id, [])
        return {
            name: [with_coreferents(self._instance(m, item), chains) for m in marks if m.frame_id]
            for name, marks in versions.items()
        }

    def _instance(self, mark: Mark, item: Item) -> plain.Instance:
        return to_instance(mark.content, mark.unit or None, item.offset, self._names, in_document)


def plain_chains(chains: Iterable[Chain]) -> list[list[Mention]]:
    return [[*map(in_document, chain)] for chain in chains]


class Entities:
    """A document's antecedents by entity. The first of several that corefer stands for them all."""

    def __init__(self, chains: Sequence[Chain]) -> None:
        self._chains = plain_chains(chains)
        self._first: list[Spans] = []

    def of(self, antecedent: Spans) -> Spans:
        for other in self._first if antecedent else ():
            if same_link(in_document(other), in_document(antecedent), self._chains):
                return other
        self._first += [antecedent] * bool(antecedent)
        return antecedent

    def fills(self, content: Content) -> frozenset[object]:
        return frozenset(replace(f, antecedent=self.of(f.antecedent)) for f in content.fills)
