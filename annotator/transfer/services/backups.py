"""The whole installation as one zip: database, uploads, labelers and the key that signs logins.

Its database is a file of SQLite's, wherever it came from, so any backup restores into either kind.
"""

import json
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from annotator.db.configuration import LOCK_SECONDS, database_url
from annotator.db.configuration import SQLITE_FILE as DATABASE
from annotator.transfer.services import postgresql
from annotator.transfer.services.database_copy import APPLIED, Migrations, copy_to_file
from expansion.errors import InputError
from expansion.progress import Progress

HEADER = "frameloom-backup.json"
FORMAT = 1
RESTORING = ".restoring-"  # begins the name of the folder into which a backup is unpacked
_DATA = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", "secret-key", "sources", "models")
_MEMBER = re.compile(rf"{re.escape(DATABASE)}|secret-key|sources/\d+/[\w-]+|models/\d+\.model")


class Unreadable(InputError):
    """The data is damaged, or a later version has made it."""


def back_up(home: Path, path: Path, progress: Progress) -> None:
    """Write a backup of every save that came before its start, while people go on working."""
    if not (database_url() or has_file(home)):
        raise InputError(
            f"{home}: there is no installation here; FRAMELOOM_HOME names its folder, and"
            " DATABASE_URL its database if that is PostgreSQL."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".frameloom-") as scratch:
        progress("Copying the database", 0, 0)
        _copy_database(home, Path(scratch, DATABASE), progress)
        made = datetime.now(UTC).isoformat(timespec="seconds")
        header = {"format": FORMAT, "frameloom": version("frameloom"), "made": made}
        # After the database, so that every upload that it knows of is there.
        pack(home, Path(scratch, DATABASE), json.dumps(header).encode(), path, progress)


def pack(home: Path, database: Path, header: bytes, path: Path, progress: Progress) -> None:
    """Pack a backup's zip beside `database`, which must lie on the same disk as `path`."""
    files = (file.relative_to(home).as_posix() for file in home.rglob("*") if file.is_file())
    names = sorted(name for name in files if name != DATABASE and _MEMBER.fullmatch(name))
    (packed := database.with_name("backup.zip")).touch(mode=0o600)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, header)
        progress("Packing", 0, len(names) + 1)
        archive.write(database, DATABASE)
        for done, name in enumerate(names, 1):
            progress("Packing", done, len(names) + 1)
            with suppress(FileNotFoundError):  # purged or discarded meanwhile
                archive.write(home / name, name)
    with packed.open("rb+") as file:
        os.fsync(file.fileno())
    packed.replace(path)


def header_of(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        return archive.read(HEADER)


def _copy_database(home: Path, copy: Path, progress: Progress) -> None:
    try:
        if database_url():
            with postgresql.naming_failures():
                copy_to_file(copy, progress)
        else:
            with closing(sqlite3.connect(home / DATABASE, LOCK_SECONDS)) as database:
                database.execute("VACUUM INTO ?", [str(copy)])
    except sqlite3.Error as error:
        raise InputError(f"{database_name(home)}: cannot be copied: {error}.") from None


def restore(
    path: Path, home: Path, migrations: Migrations, progress: Progress, *, replace: bool
) -> list[str]:
    """Restore a backup into `home`, which nothing may be using. Return where old data has gone.

    `migrations` are those that this version knows.
    """
    has_files, has_tables = holds_data(home), bool(database_url()) and postgresql.has_data()
    if (has_files or has_tables) and not replace:
        place, setting = (str(home), "FRAMELOOM_HOME to another folder")
        if has_tables:
            place, setting = postgresql.name(), "DATABASE_URL to an empty database"
        raise InputError(
            f"{place} holds data. Set {setting}, or give --replace, which moves that data aside."
        )
    stamp = datetime.now(UTC).strftime("%Y%m%d_%H%M%S")
    schema = f"replaced_{stamp}" if has_tables else None
    with tempfile.TemporaryDirectory(dir=home, prefix=RESTORING) as scratch:
        applied = unpack(path, Path(scratch), migrations)
        loading: AbstractContextManager[None] = nullcontext()
        if database_url():
            postgresql.refuse_if_in_use()
            file = Path(scratch, DATABASE).rename(Path(scratch, "to-be-loaded"))
            loading = postgresql.replacing(file, applied, schema, progress)
        with loading:
            aside = Path(tempfile.mkdtemp(dir=home, prefix=f"replaced-{stamp}-"))
            _swap(home, Path(scratch), aside)
    if not (has_files or has_tables):
        shutil.rmtree(aside)
        return []
    return [str(aside), *([f"the schema {schema} of {postgresql.name()}"] if schema else [])]


def _swap(home: Path, new: Path, aside: Path) -> None:
    for name in _DATA:
        if (home / name).exists():
            (home / name).rename(aside / name)
    for name in reversed(_DATA):  # the database last: without it, this is no installation
        if (new / name).exists():
            (new / name).rename(home / name)


def database_name(home: Path) -> str:
    return postgresql.name() if database_url() else str(home / DATABASE)


def applied_migrations(home: Path) -> set[tuple[str, str]]:
    if database_url():
        return postgresql.applied_migrations()
    try:
        return _migrations_in(home / DATABASE) if has_file(home) else set()
    except sqlite3.Error as error:
        raise InputError(f"{home / DATABASE}: cannot be read: {error}.") from None


def holds_data(home: Path) -> bool:
    """Say whether the folder itself holds uploads, or accounts in SQLite."""
    return any(home.glob("sources/*/*")) or (has_file(home) and _has_accounts(home / DATABASE))


def has_file(home: Path) -> bool:
    return (home / DATABASE).exists() and bool((home / DATABASE).stat().st_size)


def _migrations_in(database: Path) -> set[tuple[str, str]]:
    """Read a file's migrations through a new connection, which has no cache and creates no file."""
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=rw", uri=True)) as opened:
        tables = opened.execute("SELECT name FROM sqlite_master").fetchall()
        if ("django_migrations",) not in tables:
            return set()
        return set(opened.execute(APPLIED))


def _has_accounts(database: Path) -> bool:
    """Say whether a file has accounts. One that cannot be read may hold anything, so it counts."""
    try:
        with closing(sqlite3.connect(database)) as opened:
            has_tables = opened.execute("SELECT 1 FROM sqlite_master").fetchone()
            return bool(has_tables and opened.execute("SELECT 1 FROM auth_user").fetchone())
    except sqlite3.Error:
        return True


def unpack(path: Path, folder: Path, migrations: Migrations) -> Migrations:
    """Unpack a backup into a folder, and return the migrations that its database has had."""
    try:
        with zipfile.ZipFile(path) as archive:
            if HEADER not in archive.namelist():
                raise Unreadable(
                    f"{path}: this is no backup. A project’s archive is restored on the start page."
                )
            if json.loads(archive.read(HEADER))["format"] > FORMAT:
                raise _too_new(path)
            members = [entry for entry in archive.infolist() if _MEMBER.fullmatch(entry.filename)]
            if sum(entry.file_size for entry in members) > shutil.disk_usage(folder).free:
                raise InputError(f"{path}: the disk has no room to unpack it.")
            archive.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise _damaged(path) from error
    for file in folder.rglob("*"):
        file.chmod(0o700 if file.is_dir() else 0o600)
    return checked_migrations(folder / DATABASE, migrations, path)


def checked_migrations(database: Path, known: Migrations, name: Path) -> Migrations:
    """Check an SQLite file and return the migrations that it has had. Errors speak of `name`."""
    try:
        if not (applied := _migrations_in(database)):
            raise _damaged(name)
        with closing(sqlite3.connect(database)) as opened:
            if opened.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise _damaged(name)
    except (sqlite3.Error, UnicodeError) as error:
        raise _damaged(name) from error
    if applied - {*known}:
        raise _too_new(name)
    return applied


def _too_new(path: Path) -> Unreadable:
    return Unreadable(f"{path}: a later version of Frameloom made this backup; upgrade first.")


def _damaged(path: Path) -> Unreadable:
    return Unreadable(f"{path}: this is no backup, or a damaged one.")
