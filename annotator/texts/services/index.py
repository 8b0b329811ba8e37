"""Index sentences by their text and, once they are parsed, by lemma and one-word unit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from uuid import uuid4

from django.db import connection

from annotator.db import fulltext
from annotator.db.batches import batches
from annotator.db.dialects import unique_text
from annotator.db.word_index import SENTENCES, Phrase, Query
from annotator.projects.models import Project
from annotator.texts.models import Sentence, unready_documents
from annotator.texts.services.segments import SearchText, terms_of, token_edges
from expansion.syntax import first_tokens, lemmas, plain_units, read_pattern, unit_key


def index_sentences(project: Project, sentences: Iterable[Sentence]) -> None:
    """Replace what the index has of these sentences."""
    rows: dict[int, tuple[str, ...]] = {}
    counts, language = Counter[str](), project.language
    for sentence in sentences:
        graph = sentence.graph
        units = plain_units(graph, language)
        counts.update(units)
        scope = f"p{project.pk} s{sentence.document.source_id}" + " parsed" * sentence.is_parsed
        forms = " ".join(terms_of(sentence.text, token_edges(sentence.parse)))
        listed = (lemma for node in range(len(graph)) for lemma in lemmas(graph, node, language)[0])
        rows[sentence.pk] = scope, forms, fulltext.terms(listed), fulltext.terms(units)
    counts.subtract(_remove(list(rows)))
    SENTENCES.add((pk, *columns) for pk, columns in rows.items())
    _count_units(project, counts)


def forget_sentences(project: Project, ids: Sequence[int]) -> None:
    counts: Counter[str] = Counter()
    counts.subtract(_remove(ids))
    _count_units(project, counts)


def _remove(ids: Sequence[int]) -> list[str]:
    """Delete sentences from the index, and return the units that they had, with repeats."""
    units: list[str] = []
    with connection.cursor() as cursor:
        for batch in batches(ids):
            chosen = f"FROM sentence_index WHERE rowid IN ({', '.join(['%s'] * len(batch))})"
            cursor.execute(f"SELECT units {chosen}", batch)
            units += [key for (stored,) in cursor.fetchall() for key in fulltext.words_in(stored)]
            cursor.execute(f"DELETE {chosen}", batch)
    return units


def stamp_texts(project: Project) -> None:
    project.text_stamp = uuid4()
    project.save(update_fields=["text_stamp"])


def _count_units(project: Project, counts: Counter[str]) -> None:
    stamp_texts(project)
    by_key = Counter[str]()
    for key, count in counts.items():
        by_key[fulltext.folded(key)] += count
    with connection.cursor() as cursor:
        for some in batches(list(by_key.items())):
            cursor.execute(
                "INSERT INTO texts_unitcount (project_id, key, sentences) "
                f"VALUES {', '.join(['(%s, %s, %s)'] * len(some))} "
                f"ON CONFLICT (project_id, {unique_text('key')}) "
                "DO UPDATE SET sentences = texts_unitcount.sentences + excluded.sentences",
                [value for pair in some for value in (project.pk, *pair)],
            )


def by_form(typed: str) -> Query:
    return SearchText(typed).query("forms")


def by_lemma(typed: str) -> Query:
    """Make a query for a lemma. A suffix such as ".v" limits it to that part of speech."""
    key = unit_key(typed)
    if key.is_plain:
        return fulltext.phrase("units", [str(key)])
    whole = fulltext.phrase("lemmas", [typed])
    return fulltext.any_of(
        [whole, fulltext.all_of(fulltext.phrase("lemmas", [w]) for w in key.words)]
    )


def by_any_spelling(words: Iterable[str]) -> Query:
    """Make a query for any of these words, as a token or as a lemma."""
    return fulltext.any_of(
        way
        for word in words
        for way in (Phrase(["forms"], terms_of(word)), fulltext.phrase("lemmas", [word]))
    )


def by_unit(name: str, patterns: Iterable[str] = ()) -> Query:
    """Make a query for a unit. It is exact for one word without patterns, and else too wide."""
    key = unit_key(name)
    if key.is_plain:
        ways = [by_lemma(name)]
    elif len(key.words) == 1:
        ways = [by_form(key.words[0]), fulltext.phrase("lemmas", key.words)]
    else:
        ways = [fulltext.all_of(by_any_spelling([word]) for word in key.words)]
    for pattern in map(read_pattern, patterns):
        steps = ([token for word in step for token in first_tokens(word)] for step in pattern)
        ways.append(fulltext.all_of(by_any_spelling(step) for step in steps if step))
    return fulltext.any_of(ways)


def find_sentences(project: Project, query: Query, *, only_parsed: bool = False) -> list[int]:
    """Return the sorted ids of the project's sentences that match a query."""
    scopes = [f"p{project.pk}"] + ["parsed"] * only_parsed
    query = fulltext.all_of([*(fulltext.phrase("scope", [scope]) for scope in scopes), query])
    arriving = unready_documents(project).order_by("source_id")
    for source_id in arriving.values_list("source", flat=True).distinct():
        query = fulltext.without(query, fulltext.phrase("scope", [f"s{source_id}"]))
    return SENTENCES.find(query)


def sentences_with_any(project: Project, words: Iterable[str]) -> set[int]:
    """Return the parsed sentences that may have one of the words, as a token or as a lemma."""
    # A few at a time, since either index tries each word on each sentence that it finds.
    groups = batches(sorted(words), size=50)
    found = (find_sentences(project, by_any_spelling(some), only_parsed=True) for some in groups)
    return set().union(*found)
