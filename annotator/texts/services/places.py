"""Load the sentences at and around many places of documents, in a fixed number of queries."""

import json
from collections.abc import Iterable, Mapping, Sequence

from annotator.db.batches import many
from annotator.db.dialects import is_postgresql
from annotator.db.sql import fetch
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import holds
from expansion.errors import InputError
from expansion.sentences import Mention, Spans, shifted

Place = tuple[int, int]  # a document's id, and an offset in it
SentencesByPlace = Mapping[Place, Sentence]  # the sentence that holds each place

# Once for the sentences up to a place, and once for those after it.
_NEAREST = """(SELECT {gathering} FROM (SELECT id FROM texts_sentence
    WHERE document_id = {document} AND start {side} {offset}
    ORDER BY start {order} LIMIT %s) AS ids)"""
_SQLITE = {
    "gathering": "json_group_array(id)",
    "document": "json_extract(place.value, '$[0]')",
    "offset": "json_extract(place.value, '$[1]')",
    "places": "json_each(%s) AS place",
}
_POSTGRESQL = {
    "gathering": "coalesce(json_agg(id)::text, '[]')",
    "document": "(place.value ->> 0)::bigint",
    "offset": "greatest(-1, least((place.value ->> 1)::numeric, 1e18))::bigint",
    "places": "jsonb_array_elements(%s) WITH ORDINALITY AS place (value, key)",
}


def _around() -> str:
    words = _POSTGRESQL if is_postgresql() else _SQLITE
    earlier = _NEAREST.format(side="<=", order="DESC", **words)
    later = _NEAREST.format(side=">", order="ASC", **words)
    return f"SELECT {earlier}, {later} FROM {words['places']} ORDER BY place.key"


def windows_around(
    places: Sequence[Place], before: int, after: int, *, leaving_out: Sequence[str] = ()
) -> list[list[Sentence]]:
    """Return each place's sentence with its neighbours, in order. The windows share rows."""
    if not places:
        return []
    ids_around = fetch(_around(), before + 1, after, json.dumps(places))
    found = [json.loads(earlier) + json.loads(later) for earlier, later in ids_around]
    wanted = Sentence.objects.filter(pk__in=many({pk for ids in found for pk in ids}))
    rows = {row.pk: row for row in wanted.defer("tree", *leaving_out)}
    return [
        sorted((rows[pk] for pk in ids if pk in rows), key=lambda row: row.start) for ids in found
    ]


def mention_sentences(mentions: Iterable[tuple[int, Sequence[Sequence[int]]]]) -> SentencesByPlace:
    """Find the sentence in which each mention, a document's id with spans or none, begins."""
    places = list({(document_id, spans[0][0]) for document_id, spans in mentions if spans})
    windows = windows_around(places, 0, 0, leaving_out=("tokens", "metadata"))
    return {place: window[0] for place, window in zip(places, windows, strict=True) if window}


def mention_of(
    homes: SentencesByPlace, document_id: int, spans: Sequence[Sequence[int]]
) -> Mention | None:
    """Convert spans of a document to a mention as files have it, in its sentence's offsets."""
    home = homes.get((document_id, spans[0][0])) if spans else None
    return Mention(home.key, shifted(spans, -home.start)) if home else None


def check_mentions(document_id: int, mentions: Sequence[Spans]) -> None:
    homes = mention_sentences((document_id, spans) for spans in mentions)
    for spans in mentions:
        home = homes.get((document_id, spans[0][0])) if spans else None
        if not (home and holds(home, spans) and all(start < end for start, end in spans)):
            raise InputError("The words of a link or a chain must lie in one sentence of the text.")
