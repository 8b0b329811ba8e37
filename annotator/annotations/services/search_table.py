"""Write all that a search finds as lines of a CSV file."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from django.http import StreamingHttpResponse

from annotator.annotations.models import Revision
from annotator.annotations.services.content import content_of
from annotator.annotations.services.corpus import sentences_in_order
from annotator.annotations.services.history import filler_of, outcome_of
from annotator.annotations.services.search import Search
from annotator.db.batches import batches
from annotator.texts.models import Sentence
from annotator.texts.services.places import SentencesByPlace, mention_sentences
from expansion.formats import as_text
from expansion.sentences import Spans, shifted

_CONTEXT = ("document", "sentence", "start", "end", "before", "match", "after")
_ANNOTATION = ("frame", "unit", "roles", "status", "origin", "annotator", "flags", "note")


def csv_download(search: Search) -> StreamingHttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="search.csv"'}
    return StreamingHttpResponse(_csv_lines(search), "text/csv; charset=utf-8", headers=headers)


def _csv_lines(search: Search) -> Iterator[str]:
    yield "\ufeff"  # or spreadsheets take it for Windows-1252
    if search.is_for_words:
        yield _lines([_CONTEXT])
        for batch in batches(search.sentence_ids()):
            sentences = list(sentences_in_order(batch))
            found = zip(sentences, search.hits_in(sentences), strict=True)
            yield _lines(_context(row, spans) for row, hits in found for spans in hits)
        return
    yield _lines([_CONTEXT + _ANNOTATION])
    revisions = Revision.objects.select_related("frame", "unit", "author")
    revisions = revisions.select_related("instance__sentence__document")
    for batch in batches(search.instances().ids().tolist()):
        loaded = revisions.prefetch_related("fillings__role").filter(current_of__in=batch)
        rows = list(loaded.order_by("instance_id"))
        homes = mention_sentences(
            (row.instance.document_id, f.antecedent) for row in rows for f in row.fillings.all()
        )
        yield _lines(_annotation(row, homes) for row in rows)


def around(text: str, spans: Spans) -> tuple[str, str, str]:
    """Cut a sentence into what is before a hit, the hit, and what is after it."""
    start, end = spans[0][0], spans[-1][1]
    return text[:start], text[start:end], text[end:]


def _context(sentence: Sentence, spans: Spans) -> tuple[object, ...]:
    place = sentence.document.name, sentence.key, spans[0][0], spans[-1][1]
    return *place, *around(sentence.text, spans)


def _annotation(revision: Revision, homes: SentencesByPlace) -> tuple[object, ...]:
    sentence = revision.instance.sentence
    fills = zip(revision.fillings.all(), content_of(revision).fills, strict=True)
    roles = (f"{row.role.name}: {filler_of(sentence, fill, homes)}" for row, fill in fills)
    return (
        *_context(sentence, shifted(revision.target, -sentence.start)),
        revision.frame.name if revision.frame else "",
        revision.unit.name if revision.unit else "",
        " | ".join(roles),
        outcome_of(revision),
        revision.origin,
        revision.author.username,
        ", ".join(revision.flags),
        revision.note,
    )


def _lines(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    cells = ([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(buffer).writerows(cells)
    return buffer.getvalue()
