"""Limit how often something may be tried. A refused try does not count, so no wait ever grows."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network
from math import ceil
from typing import NamedTuple

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.accounts.models import Attempt
from annotator.lib.wording import counted


class TooOften(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        wait = counted(seconds, "second") if seconds < 90 else counted(ceil(seconds / 60), "minute")
        super().__init__(f"There have been too many attempts. Try again in {wait}.")


class Limit(NamedTuple):
    what: str
    attempts: int
    minutes: int

    def on(self, *who: object) -> "Bucket":
        # Hashed, since people type their password into the field for the name.
        return Bucket(self, salted_hmac(self.what, repr(who), algorithm="sha256").hexdigest())


class Bucket(NamedTuple):
    """The attempts that count against one limit, for one address, account or browser."""

    limit: Limit
    key: str


def address_of(request: HttpRequest) -> str:
    """Return the client's address. Only the server reads a header for it, and only our proxy's."""
    address = str(request.META.get("REMOTE_ADDR", ""))
    with suppress(ValueError):
        long = IPv6Address(address)
        # Whoever has one IPv6 address has the whole network of 64 bits to choose from.
        return str(long.ipv4_mapped or IPv6Network((int(long), 64), strict=False))
    return address


def check(*buckets: Bucket) -> None:
    now, waits = timezone.now(), []
    for limit, key in buckets:
        counting = Attempt.objects.filter(key=key, expires__gt=now).order_by("-expires")
        waits += [each.expires - now for each in counting[limit.attempts - 1 : limit.attempts]]
    if waits:
        raise TooOften(ceil(max(waits).total_seconds()))


def spend(*buckets: Bucket) -> list[Attempt]:
    check(*buckets)  # also before the lock, so that a flood keeps no save waiting
    with transaction.atomic():
        check(*buckets)
        now = timezone.now()
        Attempt.objects.filter(expires__lte=now).delete()
        return Attempt.objects.bulk_create(
            Attempt(key=key, expires=now + timedelta(minutes=limit.minutes))
            for limit, key in buckets
        )


@contextmanager
def counting_failure(*buckets: Bucket) -> Iterator[None]:
    """Count an attempt at once, so that guesses cannot race, and forgive it if nothing is raised.

    Use it outside any transaction, which the failure would roll back.
    """
    attempts = spend(*buckets)
    yield
    Attempt.objects.filter(pk__in=[attempt.pk for attempt in attempts]).delete()
