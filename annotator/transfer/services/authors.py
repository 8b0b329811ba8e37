"""Who the authors of an archive are in this installation. A user name alone proves nothing."""

import hashlib
from collections.abc import Collection
from itertools import count
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from annotator.accounts.services.passwords import placeholders
from annotator.lib.wording import listed
from expansion.errors import InputError

_ROOM_FOR_A_NAME = 130  # characters of a user name's 150, before the suffix


class Namesakes(Exception):
    """Accounts here have these authors' names, and nobody has said whether they are the same."""

    def __init__(self, names: list[str]) -> None:
        self.names = names


def author_records(users: Collection[User]) -> dict[str, Any]:
    """For an archive's header. A fingerprint finds the very account again, also after a backup."""
    return {
        "users": [(user.pk, user.username) for user in users],
        "fingerprints": [_fingerprint(user) for user in users],
    }


def _fingerprint(user: User) -> str:
    return hashlib.sha256(f"{user.username} {user.date_joined.timestamp()}".encode()).hexdigest()


class Authors:
    """`same_people` names the authors who are their namesakes here. With None, it has to ask."""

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
        """From the archive's ids to ours. It makes the accounts that are lacking."""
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
    """One that is somebody's. Names that differ only in case count as one, as at signing up."""
    accounts = User.objects.exclude(pk__in=placeholders())
    return accounts.filter(username=name).first() or accounts.filter(username__iexact=name).first()
