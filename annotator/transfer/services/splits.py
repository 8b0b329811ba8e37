"""Split an export for training and testing, and keep on one side what belongs together."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

import expansion
from annotator.texts.models import sentences_of
from annotator.transfer.services.selection import Selection

_Pairs = list[tuple[Hashable, Hashable]]


class _Row(NamedTuple):
    text: str
    start: int
    document: str
    key: str
    is_test: bool


def split_selection(
    selection: Selection, shares: Mapping[str, int], *, by_document: bool
) -> dict[str, list[int]]:
    """Return the ids of each part's sentences. The project's own test set goes to `test`."""
    columns = "pk", "text", "start", "document__name", "key", "is_test"
    everything = sentences_of(selection.project).order_by("pk").values_list(*columns)
    seeds = list(selection.proposal_seeds())
    named = {seed for _, seed in seeds}
    wanted = {*selection.ids, *named}
    # A seed or a test sentence that is left out still takes its copies along.
    rows = {
        pk: row
        for pk, *values in everything.iterator()
        for row in [_Row(*values)]
        if pk in wanted or row.is_test or (row.document, row.key) in named
    }
    frames: dict[int, set[str]] = defaultdict(set)
    alike: _Pairs = [*expansion.near_duplicates((pk, row.text) for pk, row in rows.items())]
    for pk, frame, start, end in selection.targets():
        if row := rows.get(pk):
            frames[pk].update([frame] if frame else [])
            around = expansion.context_key(row.text, ((start - row.start, end - row.start),))
            alike.append((pk, ("around", hash(around))))
    wordings = {pk: expansion.duplicate_key(row.text) for pk, row in rows.items()}
    ties = [
        expansion.SplitConstraint(
            "each document stays in one part",
            [(pk, rows[pk].document) for pk in selection.ids if by_document],
            "Split it without keeping documents whole, or annotate more documents",
        ),
        expansion.SplitConstraint(
            "unreviewed proposals stay with their seeds",
            [*seeds, *_named_seeds(named, rows, selection.annotated_ids())],
            "Leave the proposals out, or review them first",
        ),
        expansion.SplitConstraint(
            "copies and near-duplicates stay together", [*wordings.items(), *alike]
        ),
        expansion.SplitConstraint(
            "a sentence stays with those that its roles link to",
            selection.links,
            "Annotate more documents",
        ),
    ]
    members = {pk: expansion.SentenceToSplit(wordings[pk], frames[pk]) for pk in selection.ids}
    assigned = expansion.stratified_split(
        members, ties, shares, [pk for pk, row in rows.items() if row.is_test]
    )
    parts = (part for part, share in shares.items() if share)
    return {part: [pk for pk in selection.ids if assigned[pk] == part] for part in parts}


def _named_seeds(
    names: Container[Hashable], rows: Mapping[int, _Row], annotated: Iterable[int]
) -> Iterator[tuple[int, Hashable]]:
    """Yield the seeds that proposals name. Without a document, any annotated one may be meant."""
    for pk, row in rows.items():
        if (row.document, row.key) in names:
            yield pk, (row.document, row.key)
    for pk in annotated:
        if pk in rows and ("", rows[pk].key) in names:
            yield pk, ("", rows[pk].key)
