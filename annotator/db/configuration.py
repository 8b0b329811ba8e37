"""Choose the database: PostgreSQL if DATABASE_URL names one, else SQLite."""

import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from annotator import installation
from expansion.errors import InputError

SQLITE_FILE = "frameloom.sqlite3"
LOCK_SECONDS = 30  # how long a writer waits for its turn

_FORM = "postgresql://USER:PASSWORD@HOST:PORT/NAME"


def database_url() -> str:
    return os.environ.get("DATABASE_URL", "").strip()


def database_settings() -> dict[str, Any]:
    if url := database_url():
        return postgresql_settings(url)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": installation.private_file(SQLITE_FILE),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A save that was acknowledged survives a power cut, and writers wait their turn.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",
            "timeout": LOCK_SECONDS,
        },
    }


def postgresql_settings(url: str) -> dict[str, Any]:
    """Read a database URL. No error quotes it, since any part of it may be the password."""
    if not url.startswith(("postgres://", "postgresql://")):
        raise InputError(f"DATABASE_URL must be {_FORM}, or unset for SQLite.")
    if not (find_spec("psycopg") and find_spec("dj_database_url")):
        raise InputError(
            "DATABASE_URL is set, but PostgreSQL’s driver is not installed. Install Frameloom with"
            " its extra [postgresql], or run: pip install 'psycopg[binary]' dj-database-url"
        )
    import dj_database_url

    malformed = InputError(
        f"DATABASE_URL is not of the form {_FORM}. In a user name or password, write characters"
        " such as / ? # @ [ ] as %2F %3F %23 %40 %5B %5D."
    )
    try:
        found = dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True)
        parts = urlsplit(url)
    except ValueError:
        raise malformed from None
    # An @ after the host means that a part of the password was taken for the host.
    if not 0 < len(found["NAME"].encode()) < 64 or "@" in parts.path + parts.query + parts.fragment:
        raise malformed
    options = {"connect_timeout": 10, **found.get("OPTIONS", {}), "application_name": "frameloom"}
    return {**found, "OPTIONS": options}
