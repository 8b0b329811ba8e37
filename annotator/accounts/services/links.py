"""Make and check the secret links of invitations, password resets and the first account."""

import hashlib
import secrets
from typing import TypeVar

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from annotator.accounts.models import Link
from annotator.accounts.services import limits
from expansion.errors import InputError

Kind = TypeVar("Kind", bound=Link)

_WRONG_LINKS = limits.Limit("wrong links from an address", 20, 1)
_NEW_LINKS = limits.Limit("links made by an account", 60, 5)


class DeadLink(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This link has expired, has been used or revoked, or was not copied whole."
            " Ask for a new one."
        )


def digest_of(secret: bytes) -> str:
    """Hash a secret. A slow hash would add nothing to its 192 random bits."""
    return hashlib.sha256(secret).hexdigest()


def new_secret(maker_id: int | None) -> tuple[str, str]:
    """Return a secret and its digest. The command line has no maker, and no rate limit."""
    if maker_id is not None:
        limits.spend(_NEW_LINKS.on(maker_id))
    secret = secrets.token_hex(24)
    return secret, digest_of(secret.encode())


def unexpired(links: QuerySet[Kind]) -> QuerySet[Kind]:
    return links.filter(expires__gt=timezone.now())


def link_with_secret(links: QuerySet[Kind], secret: str, address: str) -> Kind:
    bucket = _WRONG_LINKS.on(address)
    limits.check(bucket)
    if link := unexpired(links).filter(digest=digest_of(secret.encode())).first():
        return link
    limits.spend(bucket)
    raise DeadLink


def first_account_token() -> str | None:
    """Return the token of the link that creates the first account, until an account exists."""
    if User.objects.exists():
        return None
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def opens_first_account(token: str) -> bool:
    valid = first_account_token()
    return valid is not None and constant_time_compare(token, valid)
