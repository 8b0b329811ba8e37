"""A project with its whole history as one zip, and who its authors are in this installation."""

import hashlib
import zipfile
from collections.abc import Collection
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from typing import IO, Any

from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from annotator.accounts.services.passwords import placeholders
from annotator.db.batches import batches, many
from annotator.db.dialects import snapshot
from annotator.lib.wording import listed
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.texts.models import unready_documents
from annotator.transfer.services.tables import ARCHIVED
from expansion.errors import InputError
from expansion.formats import compact

HEADER = "frameloom-project.json"
FORMAT = 1
# The others name the project in this installation and its caches.
PROJECT_FIELDS_LEFT_OUT = ("id", "key", "lexicon_stamp", "text_stamp", "is_indexed")
_ROOM_FOR_A_NAME = 130  # characters of a user name's 150, before the suffix


def write_archive(actor: Actor, file: IO[bytes]) -> None:
    """Write the project's archive as it was at the start, while people go on working."""
    actor.require(Rank.MANAGER)
    project = actor.project
    with snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if unready_documents(project).exists():
            raise InputError(
                "Documents are being added or deleted. Try again when that job is done."
            )
        user_ids: set[int] = set()
        tables = {label: _write_table(archive, project, label, user_ids) for label in ARCHIVED}
        for source in project.sources.order_by("pk"):
            with suppress(FileNotFoundError):  # a purge has deleted it
                archive.write(source.path, f"sources/{source.digest}")
        facts = Project.objects.values().get(pk=project.pk)
        header = {
            "format": FORMAT,
            "frameloom": version("frameloom"),
            "project": {k: v for k, v in facts.items() if k not in PROJECT_FIELDS_LEFT_OUT},
            **author_records(list(User.objects.filter(pk__in=user_ids).order_by("pk"))),
            "tables": tables,
        }
        archive.writestr(HEADER, compact(header, default=str) + b"\n")
    actor.record("archive", "Downloaded the project’s archive.")


def _write_table(
    archive: zipfile.ZipFile, project: Project, label: str, user_ids: set[int]
) -> list[str]:
    """Write a project's rows of one table, and return the names of its columns."""
    model = apps.get_model(label)
    rows = model._base_manager.filter(**{ARCHIVED[label]: project}).order_by("pk")
    fields = sorted(model._meta.concrete_fields, key=lambda field: not field.primary_key)
    columns = [field.attname for field in fields]
    people = [at for at, field in enumerate(fields) if field.related_model is User]
    with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
        for ids in batches(list(rows.values_list("pk", flat=True))):
            some = model._base_manager.filter(pk__in=many(ids)).order_by("pk")
            batch = list(some.values_list(*columns))
            member.write(b"".join([compact(row, default=str) + b"\n" for row in batch]))
            user_ids.update(row[at] for row in batch for at in people)
    return columns


class Namesakes(Exception):
    """Accounts here have these authors' names, and nobody has said whether they are the same."""

    def __init__(self, names: list[str]) -> None:
        self.names = names


def author_records(users: Collection[User]) -> dict[str, Any]:
    """Describe the authors for a header, with fingerprints that find their very accounts again."""
    return {
        "users": [(user.pk, user.username) for user in users],
        "fingerprints": [_fingerprint(user) for user in users],
    }


def _fingerprint(user: User) -> str:
    return hashlib.sha256(f"{user.username} {user.date_joined.timestamp()}".encode()).hexdigest()


class Authors:
    """An archive's authors. `same_people` are their namesakes here; None raises `Namesakes`."""

    def __init__(self, header: Any, same_people: Collection[str] | None) -> None:
        self._names: dict[int, str] = dict(header["users"])
        self._known: dict[str, User] = {}
        self._namesakes: dict[str, User] = {}
        for name in self._names.values():
            User._meta.get_field("username").clean(name, None)
            if account := _account_called(name):
                is_same = _fingerprint(account) in header.get("fingerprints", ())
                (self._known if is_same else self._namesakes)[name] = account
        if same_people is None and self._namesakes:
            raise Namesakes(sorted(self._namesakes))
        if unknown := sorted({*(same_people or ())} - {*self._namesakes, *self._known}):
            raise InputError(
                f"{listed(unknown)}: that is not both an author in the archive and an account here."
            )
        self._same_people = same_people or ()
        self.notes: list[str] = []

    def accounts(self) -> dict[int, int]:
        """Map the archive's user ids to ours, and create the accounts that are lacking."""
        return {pk: self._account(name).pk for pk, name in self._names.items()}

    def _account(self, name: str) -> User:
        if name in self._known:
            return self._known[name]
        if name in self._same_people:
            self.notes.append(f"The work of {name} is credited to the account of that name here.")
            return self._namesakes[name]
        if name in self._namesakes:
            stem = f"{name[:_ROOM_FOR_A_NAME]}.restored"
            others = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
            free = next(
                n for n in others if n not in self._names.values() and not _account_called(n)
            )
            self.notes.append(f"The work of {name} is under {free}, since that name is taken here.")
            name = free
        # Somebody who is not known here keeps a name on their work, and cannot log in.
        facts = {"is_active": False, "password": make_password(None)}
        return User.objects.get_or_create(facts, username=name)[0]


def _account_called(name: str) -> User | None:
    """Find a real person's account. Names that differ only in case count as one, as at sign-up."""
    accounts = User.objects.exclude(pk__in=placeholders())
    return accounts.filter(username=name).first() or accounts.filter(username__iexact=name).first()
