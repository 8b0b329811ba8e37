"""`frameloom backup`, `frameloom restore`, and the backup that comes before a migration."""

import sqlite3
from argparse import Namespace
from datetime import date

import django
from filelock import FileLock, Timeout

from annotator import installation
from annotator.commands.terminal import progress_bar, remark
from annotator.custody import backups
from annotator.jobs.posts import without_workers
from expansion.errors import InputError

_WORKER_EXIT = 5  # seconds that a worker may outlive its server


def backup(options: Namespace) -> None:
    home = installation.home()
    if options.file.is_dir() or options.file.resolve().is_relative_to(home):
        raise InputError(f"{options.file}: give the name of a file outside the data folder.")
    with progress_bar() as progress:
        backups.back_up(home, options.file, progress)
    print(
        f"Backed up {home} to {options.file}. It holds password hashes and keys: keep it private."
    )


def restore(options: Namespace) -> None:
    home = installation.home()
    try:
        with FileLock(home / "server.lock", 0), without_workers(home, _WORKER_EXIT):
            aside = backups.restore(options.file, home, _migrations(), replace=options.replace)
    except Timeout:
        raise InputError(
            f"Frameloom is serving the data in {home}, and saves would be lost. Stop it first, or"
            " set FRAMELOOM_HOME to another folder."
        ) from None
    print(f"Restored {options.file} into {home}.")
    if aside:
        print(f"The data that was there is now in {aside}.")


def prepare_to_migrate() -> None:
    """Refuses a database that this version must not touch, and backs up one that will change."""
    home, known = installation.home(), _migrations()
    try:
        applied = backups.applied_migrations(home / backups.DATABASE)
    except sqlite3.Error as error:
        raise InputError(f"{home / backups.DATABASE}: cannot be read: {error}.") from None
    if applied - known:
        raise InputError(
            f"a later version of Frameloom has upgraded the data in {home}. Install that version,"
            " or restore a backup from before it."
        )
    if not applied or applied == known:
        return
    # By its schema: starts that fail again and again neither fill the disk with backups, nor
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


def _migrations() -> set[tuple[str, str]]:
    installation.use_settings()
    django.setup()
    from django.db.migrations.loader import MigrationLoader

    return set(MigrationLoader(None).disk_migrations)
