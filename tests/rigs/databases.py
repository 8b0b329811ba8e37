"""A database for each throwaway installation, if FRAMELOOM_TEST_POSTGRESQL names a server.

DATABASE_URL may be somebody's real installation, so tests and benchmarks never heed it.
"""

import atexit
import hashlib
import os
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

SERVER = "FRAMELOOM_TEST_POSTGRESQL"  # any database's address there, for a user who may create more


def server_url() -> str:
    return os.environ.get(SERVER, "")


def environment_for(home: Path) -> dict[str, str]:
    """For a process that is to use the installation in `home`."""
    url = _database_for(home) if server_url() else ""
    return os.environ | {"FRAMELOOM_HOME": str(home), "DATABASE_URL": url}


def execute(home: Path, sql: str) -> list[tuple[Any, ...]]:
    """One statement on the installation's database, behind the app's back."""
    if server_url():
        return execute_at(_database_for(home), sql)
    with closing(sqlite3.connect(home / "frameloom.sqlite3", 30)) as database, database:
        return database.execute(sql).fetchall()


def execute_at(url: str, sql: str) -> list[tuple[Any, ...]]:
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


def new_database(name: str, options: str = "") -> str:
    """Its address. It lasts as long as this process."""
    execute_at(server_url(), f"CREATE DATABASE {name} {options}")
    atexit.register(execute_at, server_url(), f"DROP DATABASE {name} WITH (FORCE)")
    server = urlsplit(server_url())
    return f"{server.scheme}://{server.netloc}/{name}?{server.query}"


@cache
def _database_for(home: Path) -> str:
    return new_database(f"frameloom_test_{hashlib.sha256(bytes(home)).hexdigest()[:16]}")
