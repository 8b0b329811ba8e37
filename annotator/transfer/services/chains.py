"""The coreference chains of an import."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from annotator.annotations.models import CoreferenceChain
from annotator.db.batches import many
from annotator.db.rows import give_ids, insert_all
from annotator.projects.models import Event
from expansion import sentences as plain
from expansion.sentences import Spans, shifted


class ChainWriter:
    def __init__(self) -> None:
        self.left_out = 0
        self._chains: dict[tuple[int, str], set[Spans]] = defaultdict(set)

    def note(self, document_id: int, sentence: plain.Sentence, starts: Mapping[str, int]) -> None:
        for mention in sentence.coreference:
            self._chains[document_id, mention.chain].add(
                shifted(mention.spans, starts[sentence.id])
            )

    def write(self, event: Event) -> list[list[Any]]:
        """What the project has joined or taken apart stands. Returns entries for the journal."""
        decided = _ever_chained(document_id for document_id, _ in self._chains)
        rows = [
            CoreferenceChain(
                author_id=event.user_id,
                created=event.created,
                document_id=document_id,
                mentions=sorted(mentions),
            )
            for (document_id, _), mentions in self._chains.items()
            if mentions.isdisjoint(decided[document_id])
        ]
        self.left_out = len(self._chains) - len(rows)
        give_ids(rows)
        insert_all(rows)
        return [[CoreferenceChain._meta.label, row.pk, None, {}] for row in rows]


def _ever_chained(document_ids: Iterable[int]) -> defaultdict[int, set[Spans]]:
    rows = CoreferenceChain.objects.filter(document__in=many(set(document_ids)))
    found: defaultdict[int, set[Spans]] = defaultdict(set)
    for document_id, mentions in rows.values_list("document", "mentions"):
        found[document_id].update(shifted(spans, 0) for spans in mentions)
    return found
