"""Log people in, with rate limits that an outsider cannot turn against an account's owner."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import get_random_string

from annotator.accounts.services.limits import Bucket, Limit, address_of, counting_failure

# One address runs out long before the account does, so it cannot shut out the others.
_PAIR = Limit("wrong passwords for an account from an address", 6, 5)
_ACCOUNT = Limit("wrong passwords for an account", 20, 5)
_ADDRESS = Limit("wrong passwords from an address", 40, 5)
_BROWSER = Limit("wrong passwords in a browser that the account has used", 6, 5)
_REMEMBERED = timedelta(days=365)


class LoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors:  # a field is empty, and no password is tried
            return self.cleaned_data
        assert self.request
        with counting_failure(*_buckets(self.request, self.cleaned_data["username"])):
            return super().clean()


def _buckets(request: HttpRequest, name: str) -> list[Bucket]:
    if browser := request.get_signed_cookie(_cookie(), None, salt=name, max_age=_REMEMBERED):
        return [_BROWSER.on(browser)]
    address = address_of(request)
    return [_PAIR.on(name, address), _ACCOUNT.on(name), _ADDRESS.on(address)]


def log_in(request: HttpRequest, user: User, response: HttpResponse) -> HttpResponse:
    """Log the user in, and exempt this browser from other people's wrong guesses."""
    login(request, user)
    response.set_signed_cookie(
        _cookie(),
        get_random_string(24),
        salt=user.username,
        max_age=_REMEMBERED,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _cookie() -> str:
    return f"{settings.SESSION_COOKIE_NAME}_browser"
