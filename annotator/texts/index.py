"""The index of parsed sentences by word form, lemma and one-word unit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from uuid import uuid4

from django.db import connection

from annotator import fulltext
from annotator.batches import batches
from annotator.database.dialects import unique_text
from annotator.database.word_index import SENTENCES, Query
from annotator.projects.models import Project
from annotator.texts.models import Sentence, arriving_documents
from expansion.syntax.lemmas import lemmas
from expansion.syntax.patterns import first_tokens, read_pattern
from expansion.syntax.units import plain_units, unit_key


def index_sentences(project: Project, sentences: Iterable[Sentence]) -> None:
    """Those of them that are parsed. None may be in the index already."""
    rows: list[tuple[int | str, ...]] = []
    counts, language = Counter[str](), project.language
    for sentence in sentences:
        if sentence.is_parsed:
            graph = sentence.graph
            nodes, units = range(len(graph)), plain_units(graph, language)
            counts.update(units)
            scope = f"p{project.pk} s{sentence.document.source_id}"
            listed = [lemma for node in nodes for lemma in lemmas(graph, node, language)[0]]
            columns = map(fulltext.terms, (map(graph.word, nodes), listed, units))
            rows.append((sentence.pk, scope, *columns))
    SENTENCES.add(rows)
    _count_units(project, counts)


def forget_sentences(project: Project, ids: Sequence[int]) -> None:
    counts: Counter[str] = Counter()
    with connection.cursor() as cursor:
        for batch in batches(ids):
            chosen = f"FROM sentence_index WHERE rowid IN ({', '.join(['%s'] * len(batch))})"
            cursor.execute(f"SELECT units {chosen}", batch)
            counts.subtract(
                key for (units,) in cursor.fetchall() for key in fulltext.words_in(units)
            )
            cursor.execute(f"DELETE {chosen}", batch)
    _count_units(project, counts)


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
    return fulltext.typed_phrase("forms", typed)


def by_lemma(typed: str) -> Query:
    """With a suffix such as ".v", only in that part of speech."""
    key = unit_key(typed)
    if key.is_plain:
        return fulltext.phrase("units", [str(key)])
    whole = fulltext.phrase("lemmas", [typed])
    return fulltext.any_of(
        [whole, fulltext.all_of(fulltext.phrase("lemmas", [w]) for w in key.words)]
    )


def by_any_spelling(words: Iterable[str]) -> Query:
    return fulltext.any_of(fulltext.phrase("forms lemmas", [word]) for word in words)


def by_unit(name: str, patterns: Iterable[str] = ()) -> Query:
    """Exact for a one-word unit without patterns. Otherwise the words may stand anywhere."""
    key = unit_key(name)
    ways = [
        by_lemma(name) if key.is_plain else fulltext.all_of(by_any_spelling([w]) for w in key.words)
    ]
    for pattern in map(read_pattern, patterns):
        steps = ([token for word in step for token in first_tokens(word)] for step in pattern)
        ways.append(fulltext.all_of(by_any_spelling(step) for step in steps if step))
    return fulltext.any_of(ways)


def find_sentences(project: Project, query: Query) -> list[int]:
    """Their ids, in order."""
    query = fulltext.all_of([fulltext.phrase("scope", [f"p{project.pk}"]), query])
    for source_id in arriving_documents(project).values_list("source", flat=True).distinct():
        query = fulltext.without(query, fulltext.phrase("scope", [f"s{source_id}"]))
    return SENTENCES.find(query)


def sentences_with_any(project: Project, words: Iterable[str]) -> set[int]:
    # A few at a time, since either index tries each word on each sentence that it finds.
    groups = batches(sorted(words), size=50)
    found = (find_sentences(project, by_any_spelling(some)) for some in groups)
    return set().union(*found)
