"""Run `frameloom backup` and `frameloom restore`, and back up before a migration."""

from argparse import Namespace
from datetime import date
from pathlib import Path

import django
from filelock import FileLock, Timeout

from annotator import installation
from annotator.commands.terminal import progress_bar, remark
from annotator.db.configuration import database_url
from annotator.jobs.services.worker_locks import without_workers
from annotator.transfer.services import backups, postgresql
from expansion.errors import InputError

_WORKER_EXIT = 5  # seconds that a worker may outlive its server


def backup(options: Namespace) -> None:
    home = installation.home()
    if options.file.is_dir() or options.file.resolve().is_relative_to(home):
        raise InputError(f"{options.file}: give the name of a file outside the data folder.")
    if database_url():  # which is copied table by table, so this version must know them all
        known = _migrations()
        if not _applied(home, known):
            raise InputError(f"{postgresql.name()} holds no installation.")
    with progress_bar() as progress:
        backups.back_up(home, options.file, progress)
    print(
        f"Backed up {_whole(home)} to {options.file}. "
        "It holds password hashes and keys: keep it private."
    )


def restore(options: Namespace) -> None:
    home = installation.home()
    known = _migrations()
    try:
        with (
            FileLock(home / "server.lock", 0),
            without_workers(home, _WORKER_EXIT),
            postgresql.naming_failures(),
            progress_bar() as progress,
        ):
            aside = backups.restore(options.file, home, known, progress, replace=options.replace)
    except Timeout:
        raise InputError(
            f"Frameloom is serving the data in {home}, and saves would be lost. Stop it first, or"
            " set FRAMELOOM_HOME to another folder."
        ) from None
    print(f"Restored {options.file} into {_whole(home)}.")
    if aside:
        print(f"The data that was there is now in {' and '.join(aside)}.")


def prepare_to_migrate() -> None:
    """Refuse a database that this version must not touch, and back up one that will change."""
    home, known = installation.home(), _migrations()
    applied = _applied(home, known)
    if not applied and backups.holds_data(home):
        raise InputError(
            f"{backups.database_name(home)} is empty, but {home} holds the data of an installation."
            " Check DATABASE_URL. To change databases, back up with the old setting and restore"
            " with the new; to begin anew, set FRAMELOOM_HOME to another folder."
        )
    if not applied or applied == known:
        return
    # Named by its schema, so that starts that keep failing neither fill the disk with backups, nor
    # replace the one from before the first migration with one of a half-upgraded database.
    path = home / "backups" / f"before-upgrade-{date.today()}-schema-{len(applied)}.zip"
    remark("Backing up before the database is upgraded.")
    try:
        with progress_bar() as progress:
            backups.back_up(home, path, progress)
    except (InputError, OSError) as error:
        cause = str(getattr(error, "strerror", None) or error).removesuffix(".")
        raise InputError(
            f"nothing was upgraded, since the backup {path} could not be written: {cause}."
        ) from None
    remark(f"The data from before the upgrade is in {path}.")


def _applied(home: Path, known: set[tuple[str, str]]) -> set[tuple[str, str]]:
    applied = backups.applied_migrations(home)
    if applied - known:
        raise InputError(
            f"a later version of Frameloom has upgraded the data in {_whole(home)}. Install that"
            " version, or restore a backup from before it."
        )
    return applied


def _whole(home: Path) -> str:
    return f"{home} and {postgresql.name()}" if database_url() else str(home)


def _migrations() -> set[tuple[str, str]]:
    installation.use_settings()
    django.setup()
    from django.db.migrations.loader import MigrationLoader

    return set(MigrationLoader(None).disk_migrations)
