"""Tables that find rows by their terms: FTS5 in SQLite, and a GIN index in PostgreSQL.

A column holds terms with a space between them. No term has any other ASCII than letters and digits.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.db import connection

from annotator.database.dialects import insert_rows, is_postgresql

# PostgreSQL's `terms` list each column's terms, within the limits of its type. They only narrow a
# search: the order of words, and what was too long for them, is looked up in the columns.
_LONGEST = 100  # characters of a term
_MOST_BYTES = 500_000  # of a row's terms; one with more has only `_UNLISTED`
_UNLISTED = "unlisted"
_OPERATORS = {"AND": " & ", "OR": " | "}


@dataclass(frozen=True)
class Phrase:
    columns: Sequence[str]
    terms: Sequence[str]


@dataclass(frozen=True)
class Combination:
    operator: Literal["AND", "OR", "NOT"]  # the first without the second
    parts: Sequence["Query"]


Query = Phrase | Combination


@dataclass(frozen=True)
class WordIndex:
    table: str
    columns: Sequence[str]

    def definition(self, vendor: str) -> list[str]:
        """The statement that makes its table, and those that may wait until that is filled."""
        if vendor != "postgresql":
            options = f"{', '.join(self.columns)}, tokenize=ascii, columnsize=0"
            return [f"CREATE VIRTUAL TABLE {self.table} USING fts5({options})"]
        columns = ", ".join(f'{column} text COLLATE "C"' for column in self.columns)
        return [
            f"CREATE TABLE {self.table} (rowid bigint PRIMARY KEY, {columns}, terms tsvector)",
            # Every search reads the list of pending entries, and some save has to merge it.
            f"CREATE INDEX {self.table}_terms ON {self.table} USING gin (terms)"
            " WITH (gin_pending_list_limit = 256)",
        ]

    def create(self, apps: object, schema_editor: Any) -> None:
        """For a migration's `RunPython`."""
        for statement in self.definition(schema_editor.connection.vendor):
            schema_editor.execute(statement)

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        """Each is an id, and then the columns."""
        if is_postgresql():
            listed = ((*row, self._listing(row[1:])) for row in rows)
            insert_rows(self.table, ["rowid", *self.columns, "terms"], listed)
        else:
            insert_rows(self.table, ["rowid", *self.columns], rows)

    def find(self, query: Query, ids_for_each: int = 1) -> list[int]:
        """The ids of the rows that match, divided by `ids_for_each`, in order."""
        if is_postgresql():
            gathering, (condition, values) = "json_agg", _postgresql_condition(query)
        else:
            gathering, condition, values = (
                "json_group_array",
                f"{self.table} MATCH %s",
                [_fts(query)],
            )
        finding = f"SELECT rowid / {ids_for_each} AS id FROM {self.table} WHERE {condition}"
        with connection.cursor() as cursor:
            # As one string, since a row for each would take most of the time.
            cursor.execute(f"SELECT CAST({gathering}(id) AS text) FROM ({finding}) AS ids", values)
            return sorted(json.loads(cursor.fetchone()[0] or "[]"))

    def drop_deleted_terms(self) -> None:
        """FTS5 keeps them through a VACUUM."""
        if not is_postgresql():
            with connection.cursor() as cursor:
                cursor.execute(f"INSERT INTO {self.table} ({self.table}) VALUES ('optimize')")

    def _listing(self, texts: Sequence[str]) -> str:
        listing = " ".join(
            _lexeme(column, term)
            for column, text in zip(self.columns, texts, strict=True)
            for term in set(text.split(" "))
            if term
        )
        return listing if len(listing.encode()) <= _MOST_BYTES else _UNLISTED


SENTENCES = WordIndex("sentence_index", ("scope", "forms", "lemmas", "units"))
FILLERS = WordIndex("filler_index", ("flags", "role", "forms", "lemmas"))
WORD_INDEXES = (SENTENCES, FILLERS)


def _fts(query: Query) -> str:
    if isinstance(query, Phrase):
        return f'{{{" ".join(query.columns)}}}: "{" ".join(query.terms)}"'
    return f"({f' {query.operator} '.join(map(_fts, query.parts))})"


def _postgresql_condition(query: Query) -> tuple[str, list[str]]:
    values = [f"{_narrowing(query)} | {_UNLISTED}"]
    exactly = _exactly(query, values)
    if _is_settled_by_terms(query):
        exactly = f"(length(terms) > 1 OR {exactly})"
    return f"terms @@ %s::tsquery AND {exactly}", values


def _lexeme(column: str, term: str) -> str:
    return f"'{column[:2]}:{term[:_LONGEST]}'"


def _narrowing(query: Query) -> str:
    if isinstance(query, Phrase):
        ways = (" & ".join(_lexeme(c, term) for term in query.terms or [""]) for c in query.columns)
        return f"({' | '.join(ways)})"
    if query.operator == "NOT":
        return _narrowing(query.parts[0])
    return f"({_OPERATORS[query.operator].join(map(_narrowing, query.parts))})"


def _is_settled_by_terms(query: Query) -> bool:
    if isinstance(query, Phrase):
        return len(query.terms) == 1 and len(query.terms[0]) < _LONGEST
    return query.operator != "NOT" and all(map(_is_settled_by_terms, query.parts))


def _exactly(query: Query, values: list[str]) -> str:
    """Appends its parameters to `values`."""
    if isinstance(query, Combination):
        joint = " AND NOT " if query.operator == "NOT" else f" {query.operator} "
        return f"({joint.join([_exactly(part, values) for part in query.parts])})"
    if not query.terms:
        return "FALSE"
    values += [f" {' '.join(query.terms)} "] * len(query.columns)
    return "({})".format(" OR ".join(f"strpos(' ' || {c} || ' ', %s) > 0" for c in query.columns))
