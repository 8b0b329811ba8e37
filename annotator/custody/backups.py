"""The whole installation as one zip: database, uploads, labelers and the key that signs logins."""

import json
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Collection
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from expansion.errors import InputError
from expansion.progress import Progress

HEADER = "frameloom-backup.json"
FORMAT = 1
DATABASE = "frameloom.sqlite3"
_DATA = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", "secret-key", "sources", "models")
_MEMBER = re.compile(rf"{re.escape(DATABASE)}|secret-key|sources/\d+/[\w-]+|models/\d+\.model")


def back_up(home: Path, path: Path, progress: Progress) -> None:
    """People may go on working meanwhile: it holds every save that came before its start."""
    if not (home / DATABASE).exists() or not (home / DATABASE).stat().st_size:
        raise InputError(f"{home}: there is no installation here; FRAMELOOM_HOME names its folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".frameloom-") as scratch:
        copy, packed = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        progress("Copying the database", 0, 0)
        try:
            with closing(sqlite3.connect(home / DATABASE, 30)) as database:
                database.execute("VACUUM INTO ?", [str(copy)])
        except sqlite3.Error as error:
            raise InputError(f"{home / DATABASE}: cannot be copied: {error}.") from None
        # After the database, so that every upload that it knows of is there.
        files = (file.relative_to(home).as_posix() for file in home.rglob("*") if file.is_file())
        names = sorted(name for name in files if name != DATABASE and _MEMBER.fullmatch(name))
        packed.touch(mode=0o600)
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            made = datetime.now(UTC).isoformat(timespec="seconds")
            header = {"format": FORMAT, "frameloom": version("frameloom"), "made": made}
            archive.writestr(HEADER, json.dumps(header))
            progress("Packing", 0, len(names) + 1)
            archive.write(copy, DATABASE)
            for done, name in enumerate(names, 1):
                progress("Packing", done, len(names) + 1)
                with suppress(FileNotFoundError):  # purged or discarded meanwhile
                    archive.write(home / name, name)
        with packed.open("rb+") as file:
            os.fsync(file.fileno())
        packed.replace(path)


def restore(
    path: Path, home: Path, migrations: Collection[tuple[str, str]], *, replace: bool
) -> Path | None:
    """Only while nothing uses `home`. Returns where the data that it held has gone, if it had any.

    `migrations` are those that this version knows.
    """
    has_data = (home / DATABASE).exists() and _has_accounts(home / DATABASE)
    if has_data and not replace:
        raise InputError(
            f"{home} holds an installation. Set FRAMELOOM_HOME to another folder, or give"
            " --replace, which moves the present data aside."
        )
    with tempfile.TemporaryDirectory(dir=home, prefix=".restoring-") as scratch:
        _unpack(path, Path(scratch), migrations)
        stamp = datetime.now(UTC).strftime("%Y%m%d-%H%M%S")
        aside = Path(tempfile.mkdtemp(dir=home, prefix=f"replaced-{stamp}-"))
        for name in _DATA:
            if (home / name).exists():
                (home / name).rename(aside / name)
        for name in reversed(_DATA):  # the database last: without it, this is no installation
            if Path(scratch, name).exists():
                Path(scratch, name).rename(home / name)
    if has_data:
        return aside
    shutil.rmtree(aside)
    return None


def applied_migrations(database: Path) -> set[tuple[str, str]]:
    """Through a connection of its own, which has nothing cached and creates no file."""
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=rw", uri=True)) as opened:
        tables = opened.execute("SELECT name FROM sqlite_master").fetchall()
        if ("django_migrations",) not in tables:
            return set()
        # That app was there up to version 0.2.0, and is no sign of a later one.
        query = "SELECT app, name FROM django_migrations WHERE app != 'django_tasks_database'"
        return set(opened.execute(query))


def _has_accounts(database: Path) -> bool:
    """A file that cannot be read may hold anything."""
    try:
        with closing(sqlite3.connect(database)) as opened:
            has_tables = opened.execute("SELECT 1 FROM sqlite_master").fetchone()
            return bool(has_tables and opened.execute("SELECT 1 FROM auth_user").fetchone())
    except sqlite3.Error:
        return True


def _unpack(path: Path, folder: Path, migrations: Collection[tuple[str, str]]) -> None:
    too_new = InputError(f"{path}: a later version of Frameloom made this backup; upgrade first.")
    try:
        with zipfile.ZipFile(path) as archive:
            if HEADER not in archive.namelist():
                raise InputError(
                    f"{path}: this is no backup. A project’s archive is restored on the start page."
                )
            if json.loads(archive.read(HEADER))["format"] > FORMAT:
                raise too_new
            members = [entry for entry in archive.infolist() if _MEMBER.fullmatch(entry.filename)]
            if sum(entry.file_size for entry in members) > shutil.disk_usage(folder).free:
                raise InputError(f"{path}: the disk has no room to unpack it.")
            archive.extractall(folder, members)
        for file in folder.rglob("*"):
            file.chmod(0o700 if file.is_dir() else 0o600)
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise ValueError
        if not (applied := applied_migrations(folder / DATABASE)):
            raise ValueError
        if applied - {*migrations}:
            raise too_new
    except (
        zipfile.BadZipFile,
        zlib.error,
        sqlite3.Error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{path}: this is no backup, or a damaged one.") from error
