"""What each person's version of an item says."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple

from annotator.annotations.chains import chains_in, in_document
from annotator.annotations.forwarding import Forwarder
from annotator.annotations.models import Status
from annotator.batches import many
from annotator.lexicon.models import Frame, FrameRole
from annotator.prepared import prepared
from annotator.team.links import plain_chains
from annotator.team.models import Item, Lease, Mark, Standing
from expansion import sentences as plain
from expansion.evaluation.fillers import with_coreferents
from expansion.sentences import shifted

Versions = dict[str, list[Mark]]  # by the annotators' names

_standing = prepared(
    lambda leases: (
        Mark.objects.filter(lease__in=leases, following=None)
        .exclude(status=Status.WITHDRAWN)
        .order_by("pk")
    )
)
_handed_in = prepared(
    lambda items: (
        Lease.objects.filter(item__in=items, standing=Standing.HANDED_IN)
        .order_by("until", "pk")
        .values_list("pk", "item", "user__username", "is_complete", "item__target")
    )
)


class Unfinished(list[Mark]):
    """A version of a sentence that was cut short, and so says nothing of its unmarked words."""


def standing_marks(lease_ids: Iterable[int]) -> defaultdict[int, list[Mark]]:
    """For each lease, those that have been neither replaced nor removed."""
    found, forwarder = defaultdict(list), Forwarder()
    for mark in _standing(leases=list(lease_ids)):
        found[mark.lease_id].append(forwarded(mark, forwarder))
    return found


def forwarded(mark: Mark, forwarder: Forwarder) -> Mark:
    """In the terms of today's lexicon. The stored row stays as it is."""
    content, mark.unit = forwarder.forward(before := mark.content, mark.unit, mark.created)
    if content is not before:
        mark.frame_id, mark.labels = content.frame_id, content.labels
        mark.roles = [astuple(fill) for fill in content.fills]
    return mark


def is_finished(lease: Lease, marks: Sequence[Mark]) -> bool:
    return bool(marks) if lease.item.target else lease.is_complete


def versions_of(item_ids: Iterable[int]) -> defaultdict[int, Versions]:
    """Those that have been handed in, the earliest first."""
    rows = _handed_in(items=list(item_ids))
    marks, found = standing_marks(pk for pk, *_ in rows), defaultdict[int, Versions](dict)
    for pk, item_id, name, is_complete, target in rows:
        found[item_id][name] = marks[pk] if target or is_complete else Unfinished(marks[pk])
    return found


def finished(versions: Versions) -> Versions:
    return {name: marks for name, marks in versions.items() if not isinstance(marks, Unfinished)}


class Naming:
    """Versions as the engine's plain data."""

    def __init__(self, all_versions: Iterable[Versions], items: Iterable[Item]) -> None:
        chains = chains_in(item.document_id for item in items)
        self._chains = {pk: plain_chains(some) for pk, some in chains.items()}
        ids = {
            m.frame_id or 0 for versions in all_versions for some in versions.values() for m in some
        }
        self._frames = dict(Frame.with_removed.filter(pk__in=many(ids)).values_list("pk", "name"))
        roles = FrameRole.with_removed.filter(frame__in=many(ids))
        self._roles = dict(roles.values_list("pk", "name"))

    def judged(self, item: Item, versions: Versions) -> Mapping[str, list[plain.Instance]]:
        chains = self._chains.get(item.document_id, [])
        return {
            name: [
                with_coreferents(self._instance(mark, -item.offset), chains)
                for mark in marks
                if mark.frame_id
            ]
            for name, marks in versions.items()
        }

    def _instance(self, mark: Mark, back: int) -> plain.Instance:
        roles = tuple(
            plain.Role(
                self._roles[role_id],
                shifted(spans, back),
                null or None,
                in_document(shifted(link, 0)) if link else None,
            )
            for role_id, spans, null, link, _ in mark.roles
        )
        frame = self._frames[mark.frame_id or 0]
        return plain.Instance(shifted(mark.target, back), frame, mark.unit or None, roles)
