"""A form that is sent twice, by a double click or a reload, is carried out once.

The second request gets the answer of the first, which the browser may never have seen. A page's
CSRF token is masked anew each time, so with the form's fields it names one submission.
"""

import base64
import hashlib
import json
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import resolve_url
from django.utils.crypto import salted_hmac
from filelock import FileLock

from annotator.web.middleware import View

# Reloading after a redirect sends nothing again. A page that shows a secret stays open for long.
_KEEP_REDIRECT, _KEEP_PAGE = 600, 30 * 24 * 3600  # seconds
_SHOWS_SECRET = "shows_secret"


def showing_secret(page: HttpResponse) -> HttpResponse:
    """Mark the page on which a form's result appears, in place of a redirect."""
    setattr(page, _SHOWS_SECRET, True)
    return page


def deduplicate_forms(get_response: View) -> View:
    """Answer a repeated form as before. It runs first: the session or CSRF cookie may be old."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not _is_form(request):
            return get_response(request)
        submission = _Submission(request)
        with submission.alone():
            if earlier := submission.earlier_answer():
                return earlier
            response = get_response(request)
            if getattr(response, _SHOWS_SECRET, False):
                submission.keep(response, _KEEP_PAGE)
            elif response.status_code == 302 and not _asks_for_login(response):
                submission.keep(response, _KEEP_REDIRECT)
            return response

    return middleware


def _is_form(request: HttpRequest) -> bool:
    is_script = "HX-Request" in request.headers or request.path.startswith("/api/v")
    if request.method != "POST" or is_script:
        return False
    # A program may send the cookie's own value, which is shorter and always the same.
    return bool(len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH)


def _asks_for_login(redirect: HttpResponse) -> bool:
    return redirect["Location"].startswith(resolve_url(settings.LOGIN_URL))


class _Submission:
    """One sending of a form. Its answer may hold a secret, so the form's fields encrypt it."""

    def __init__(self, request: HttpRequest) -> None:
        files = [
            (key, each.name, each.size) for key, some in request.FILES.lists() for each in some
        ]
        sent = json.dumps([request.get_full_path(), [*request.POST.lists()], files])
        key = salted_hmac("submission", sent, algorithm="sha256").digest()
        self._name = hashlib.sha256(key).hexdigest()
        self._cipher = Fernet(base64.urlsafe_b64encode(key))
        self._session = request.COOKIES.get(settings.SESSION_COOKIE_NAME)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Make the second request of a double click wait, whichever web worker has it."""
        path = Path(settings.HOME, "locks", f"form-{self._name}.lock")
        with ExitStack() as stack:
            with suppress(OSError):  # a full disk must not stop a form that would free some of it
                stack.enter_context(FileLock(path))
                stack.callback(_remove, path)
            yield

    def earlier_answer(self) -> HttpResponse | None:
        sealed = caches["forms"].get(self._name, b"")
        try:
            session, response = pickle.loads(self._cipher.decrypt(sealed))
        except InvalidToken:
            return None
        # After a logout, Back and a reload must not bring a secret back.
        return response if response.status_code == 302 or session == self._session else None

    def keep(self, response: HttpResponse, seconds: int) -> None:
        with suppress(OSError):
            sealed = self._cipher.encrypt(pickle.dumps((self._session, response)))
            caches["forms"].set(self._name, sealed, seconds)


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows keeps a file that the twin has open
        path.unlink()
