"""Tables that find rows by their terms: FTS5 in SQLite, and a GIN index in PostgreSQL.

A column holds terms with a space between them. No term has any other ASCII than letters and digits.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import orjson
from django.db import connection

from annotator.db.dialects import insert_rows, is_postgresql
from annotator.db.sql import fetch

# PostgreSQL's index lists each column's terms, within the limits of its type. It only narrows a
# search: the order of words, and what was too long for it, is looked up in the columns.
_LONG = 50  # characters, from which on a term is looked up by its beginning
_MOST_BYTES = 200_000  # of a row; a longer one is listed under `_UNLISTED` alone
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


@dataclass(frozen=True)
class Pattern(Combination):
    """The rows in whose column, with a space on either side, a regular expression is found.

    Its parts are joined by OR. The first finds rows that surely match, and the second all others
    that may, which are read to try it. A NOT cannot leave a pattern out.
    """

    column: str
    expression: re.Pattern[str]


Query = Phrase | Combination


@dataclass(frozen=True)
class WordIndex:
    table: str
    columns: Sequence[str]

    def definition(self, vendor: str) -> list[str]:
        """Return the SQL that makes the table, then the SQL that may wait until it is filled."""
        if vendor != "postgresql":
            options = f"{', '.join(self.columns)}, tokenize=ascii, columnsize=0"
            return [f"CREATE VIRTUAL TABLE {self.table} USING fts5({options})"]
        columns = ", ".join(f'{column} text COLLATE "C"' for column in self.columns)
        index = f"{self.table}_terms"
        return [
            f"CREATE TABLE {self.table} (rowid bigint PRIMARY KEY, {columns})",
            # Every search reads the list of pending entries, and some save has to merge it.
            f"CREATE INDEX {index} ON {self.table} USING gin (({self._listing}))"
            " WITH (gin_pending_list_limit = 256)",
            f"ALTER INDEX {index} ALTER 1 SET STATISTICS 0",  # see scrub.py
        ]

    def create(self, apps: object, schema_editor: Any) -> None:
        """Create the table, as the function of a migration's `RunPython`."""
        for statement in self.definition(schema_editor.connection.vendor):
            schema_editor.execute(statement)

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        """Insert rows, each of which is an id followed by the columns."""
        insert_rows(self.table, ["rowid", *self.columns], rows)

    def find(self, query: Query, ids_for_each: int = 1) -> list[int]:
        """Return the sorted ids of the matching rows, each divided by `ids_for_each`."""
        gathering = "json_agg" if is_postgresql() else "json_group_array"
        finding, values = self._selection(f"rowid / {ids_for_each} AS id", _surely(query))
        # As one string, since a row for each would take most of the time.
        [[found]] = fetch(f"SELECT CAST({gathering}(id) AS text) FROM ({finding}) AS ids", *values)
        ids: list[int] = orjson.loads(found or "[]")
        if more := [rowid // ids_for_each for rowid in self._found_by_scan(query)]:
            return sorted({*ids, *more})
        return sorted(ids)

    def _found_by_scan(self, query: Query) -> Iterator[int]:
        if not (doubts := [pattern.parts[1] for pattern in _patterns(query)]):
            return
        doubtful = Combination("AND", [Combination("OR", doubts), query])
        sql, values = self._selection(f"rowid, {', '.join(self.columns)}", doubtful)
        for rowid, *row in fetch(sql, *values):
            if _holds(query, dict(zip(self.columns, row, strict=True))):
                yield rowid

    def drop_deleted_terms(self) -> None:
        """Remove the terms of deleted rows, which FTS5 keeps even through a VACUUM."""
        if not is_postgresql():
            with connection.cursor() as cursor:
                cursor.execute(f"INSERT INTO {self.table} ({self.table}) VALUES ('optimize')")

    @property
    def _is_listed(self) -> str:
        return f"{' + '.join(f'octet_length({c})' for c in self.columns)} <= {_MOST_BYTES}"

    @property
    def _listing(self) -> str:
        """Spell a row's terms as an expression; a column would triple what a search reads."""
        marked = " || ' ' || ".join(
            f"'{_mark(c)}' || replace({c}, ' ', ' {_mark(c)}')" for c in self.columns
        )
        terms = f"string_to_array({marked}, ' ')::varchar({3 * _LONG})[]::text[]"
        return (
            f"CASE WHEN {self._is_listed} THEN array_to_tsvector({terms})"
            f" ELSE '{_UNLISTED}'::tsvector END"
        )

    def _selection(self, columns: str, query: Query) -> tuple[str, list[str]]:
        select = f"SELECT {columns} FROM {self.table} WHERE"
        if not is_postgresql():
            return f"{select} {self.table} MATCH %s", [_fts(query)]
        listed, terms = f"{select} ({self._listing}) @@ %s::tsquery", _narrowing(query)
        values: list[str] = []
        checked = f"{listed} AND {_exactly(query, values)}"
        if _is_settled_by_terms(query):  # so the many rows of a common word need no check
            return f"{listed} UNION ALL {checked}", [terms, _UNLISTED, *values]
        return checked, [f"{terms} | {_UNLISTED}", *values]


SENTENCES = WordIndex("sentence_index", ("scope", "forms", "lemmas", "units"))
FILLERS = WordIndex("filler_index", ("flags", "role", "forms", "lemmas"))
WORD_INDEXES = (SENTENCES, FILLERS)


def _patterns(query: Query) -> list[Pattern]:
    if isinstance(query, Phrase):
        return []
    if isinstance(query, Pattern):
        return [query]
    return [pattern for part in query.parts for pattern in _patterns(part)]


def _surely(query: Query) -> Query:
    if isinstance(query, Phrase):
        return query
    if isinstance(query, Pattern):
        return query.parts[0]
    return Combination(query.operator, [_surely(part) for part in query.parts])


def _holds(query: Query, row: Mapping[str, str]) -> bool:
    if isinstance(query, Pattern):
        return bool(query.expression.search(f" {row[query.column]} "))
    if isinstance(query, Phrase):
        wanted = f" {' '.join(query.terms)} "
        return bool(query.terms) and any(wanted in f" {row[c]} " for c in query.columns)
    found = (_holds(part, row) for part in query.parts)
    if query.operator == "NOT":
        return next(found) and not any(found)
    return all(found) if query.operator == "AND" else any(found)


def _fts(query: Query) -> str:
    if isinstance(query, Phrase):
        return f'{{{" ".join(query.columns)}}}: "{" ".join(query.terms)}"'
    return f"({f' {query.operator} '.join(map(_fts, query.parts))})"


def _mark(column: str) -> str:
    return f"{column[:2]}:"


def _lexeme(column: str, term: str) -> str:
    return f"'{_mark(column)}{term[:_LONG]}'" + ":*" * (len(term) >= _LONG)


def _narrowing(query: Query) -> str:
    if isinstance(query, Phrase):
        ways = (" & ".join(_lexeme(c, term) for term in query.terms or [""]) for c in query.columns)
        return f"({' | '.join(ways)})"
    if query.operator == "NOT":
        return _narrowing(query.parts[0])
    return f"({_OPERATORS[query.operator].join(map(_narrowing, query.parts))})"


def _is_settled_by_terms(query: Query) -> bool:
    if isinstance(query, Phrase):
        return len(query.terms) == 1 and len(query.terms[0]) < _LONG
    return query.operator != "NOT" and all(map(_is_settled_by_terms, query.parts))


def _exactly(query: Query, values: list[str]) -> str:
    """Return the SQL condition for a query, and append its parameters to `values`."""
    if isinstance(query, Combination):
        joint = " AND NOT " if query.operator == "NOT" else f" {query.operator} "
        return f"({joint.join([_exactly(part, values) for part in query.parts])})"
    if not query.terms:
        return "FALSE"
    values += [f" {' '.join(query.terms)} "] * len(query.columns)
    return "({})".format(" OR ".join(f"strpos(' ' || {c} || ' ', %s) > 0" for c in query.columns))
