"""The connection: one writer at a time, as with SQLite's immediate transactions.

The app reads, checks and then writes in `atomic` blocks, and takes ids to appear in order. So each
such block, and each write outside one, begins by taking one lock, which it holds to its end.
PostgreSQL hands that lock on in the order of asking, among all processes. Readers never take it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
from django.db import transaction
from django.db.backends.postgresql import base, operations
from psycopg.pq import TransactionStatus

from annotator.database.configuration import LOCK_SECONDS
from annotator.database.postgresql.schema import SchemaEditor
from annotator.database.postgresql.text import escape_text

WRITERS_LOCK = int.from_bytes(b"frameloo")
# A connection keeps its plans for checking foreign keys. One that reads a whole table, made while
# that was small, would make a large import take quadratic time.
_BEGIN = f"""BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off;
    SELECT pg_advisory_xact_lock({WRITERS_LOCK})"""
_WRITES = ("INSERT", "UPDATE", "DELETE")
_SESSION = f"""
    SET lock_timeout = '{LOCK_SECONDS}s';
    SET jit = off;  -- compiling takes longer than any of our queries
    SET random_page_cost = 1.1;  -- what is in use lies in memory, or on an SSD
    SET work_mem = '32MB';  -- with less, a search for a common word must check rows anew
    SELECT set_config('synchronous_commit', 'on', false)  -- an acknowledged save is on the disk
    WHERE current_setting('synchronous_commit') = 'off'"""
_LONGEST_CODE = 32


def _characters(field: dict[str, Any]) -> str:
    """SQLite enforces no length. Short fields hold our own codes, and longer ones people's text."""
    return "varchar" if 0 < (field["max_length"] or 0) <= _LONGEST_CODE else "text"


class Operations(operations.DatabaseOperations):
    compiler_module = "annotator.database.postgresql.compiler"

    def adapt_json_value(self, value: Any, encoder: Any) -> Any:
        return super(operations.DatabaseOperations, self).adapt_json_value(value, encoder)

    def adapt_integerfield_value(self, value: Any, internal_type: Any) -> Any:
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise OverflowError("int too large to store")  # which views take for bad input
        return value

    def integer_field_range(self, internal_type: Any) -> tuple[int, int]:
        return 0 if internal_type.startswith("Positive") else -(2**63), 2**63 - 1


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = Operations
    SchemaEditorClass = SchemaEditor
    data_types: dict[str, Any] = {
        # SQLite has one width of integer.
        name: "bigint" if kind in ("integer", "smallint") else kind
        for name, kind in base.DatabaseWrapper.data_types.items()
    } | {
        "CharField": _characters,
        "JSONField": "text",  # jsonb would sort keys, respell numbers and refuse \u0000
    }
    # Both sides of a comparison must know the same capitals. See schema.py.
    operators = {
        name: sql.replace("UPPER(%s)", 'UPPER(%s COLLATE "C")')
        for name, sql in base.DatabaseWrapper.operators.items()
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._in_turn)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        opened = super().get_new_connection(conn_params)
        encoding = opened.info.parameter_status("server_encoding")
        if encoding != "UTF8" and self.settings_dict["NAME"]:
            opened.close()
            raise psycopg.OperationalError(
                f"its encoding is {encoding}; make it with createdb -E UTF8 -T template0"
            )
        escape_text(opened)
        return opened

    def init_connection_state(self) -> None:
        super().init_connection_state()
        with self.wrap_database_errors:
            self.connection.execute(_SESSION)

    def _start_transaction_under_autocommit(self) -> None:
        """Django calls this for an outermost `atomic`, if a backend has it."""
        with self.wrap_database_errors:
            if self.connection.info.transaction_status == TransactionStatus.INTRANS:
                raise psycopg.ProgrammingError("cannot start a transaction within a snapshot")
            try:
                self.connection.execute(_BEGIN)
            except BaseException:
                self.errors_occurred = True
                with suppress(psycopg.Error):
                    self.connection.rollback()
                raise

    def _in_turn(self, execute: Callable[..., Any], sql: Any, *rest: Any) -> Any:
        if self.in_atomic_block or not str(sql).lstrip().startswith(_WRITES):
            return execute(sql, *rest)
        with transaction.atomic(self.alias):
            return execute(sql, *rest)
