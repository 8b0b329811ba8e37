"""Load sentences with their neighbours, frames and chains, as the linker takes them."""

import re
from collections.abc import Collection
from dataclasses import replace

from annotator.annotations.models import Revision, Status
from annotator.annotations.services.chains import Coreference
from annotator.annotations.services.corpus import plain_instances, plain_sentence
from annotator.db.batches import many
from annotator.texts.models import Sentence
from expansion import sentences as plain

# As FrameNet's examples of a unit are named, and a second import of them: "sell.v (Selling) (2)".
_EXAMPLES = re.compile(r".+\.[a-z]+ \([^\W\d][^\s()]*\)( \(\d+\))?")


def is_running_text(document_name: str) -> bool:
    """Say whether a document's sentences belong together, as a unit's examples do not."""
    return not _EXAMPLES.fullmatch(document_name)


def in_discourse(
    row: Sentence, frames: tuple[plain.Instance, ...], coreference: Coreference
) -> plain.Sentence:
    document, mentions = str(row.document_id), coreference.of(row)
    return replace(plain_sentence(row), document=document, frames=frames, coreference=mentions)


def approved_sentences_by_id(rows: Collection[Sentence]) -> dict[int, plain.Sentence]:
    """Return the sentences by their ids, with approved annotations and nobody's blind marks."""
    ids = many(row.pk for row in rows)
    approved = Revision.objects.filter(current_of__sentence__in=ids, status=Status.APPROVED)
    frames, coreference = plain_instances(approved), Coreference(row.document_id for row in rows)
    return {
        row.pk: in_discourse(row, tuple(i for _, i in frames.get(row.pk, ())), coreference)
        for row in rows
    }
