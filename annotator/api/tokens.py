"""Make, check and revoke tokens."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from rest_framework.authentication import BaseAuthentication, get_authorization_header
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotator.accounts.services.links import digest_of
from annotator.api.models import Token
from annotator.db.locks import NO_PROJECT, project_lock
from expansion.errors import InputError

MAX_NAME, MAX_TOKENS = 100, 50
_NOTED_EVERY = timedelta(minutes=1)  # or every read would wait for the disk


def tokens_of(user: User) -> QuerySet[Token]:
    return Token.objects.filter(user=user).order_by("-pk")


@transaction.atomic
def create_token(user: User, name: str) -> tuple[Token, str]:
    """Create a token and return it with its secret, which nobody can learn afterwards."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"A token needs a name of 1 to {MAX_NAME} printable characters.")
    if tokens_of(user).count() >= MAX_TOKENS:
        raise InputError(f"You have {MAX_TOKENS} tokens already. Revoke one first.")
    secret = f"frameloom_{secrets.token_hex(24)}"
    return Token.objects.create(user=user, name=name, digest=digest_of(secret.encode())), secret


def revoke_token(user: User, token_id: int) -> Token:
    token = get_object_or_404(tokens_of(user), pk=token_id)
    token.delete()
    return token


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        if not (header := get_authorization_header(request)):
            return None
        scheme, _, secret = header.partition(b" ")
        if scheme.lower() != b"bearer":
            raise AuthenticationFailed("Send the token as “Authorization: Bearer <token>”.")
        known = Token.objects.filter(digest=digest_of(secret.strip()), user__is_active=True)
        for token in known.select_related("user"):
            now = timezone.now()
            if token.last_used is None or now - token.last_used > _NOTED_EVERY:
                with project_lock(NO_PROJECT):
                    Token.objects.filter(pk=token.pk).update(last_used=now)
            return token.user, token
        raise AuthenticationFailed("That token is unknown, or has been revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
