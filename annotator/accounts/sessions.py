"""Django's sessions and users, read in plain SQL: every request needs both."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from annotator.db.locks import NO_PROJECT, project_lock

_SESSION = "SELECT * FROM django_session WHERE session_key = %s"
_USER = "SELECT * FROM auth_user WHERE id = %s AND is_active"


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for session in Session.objects.raw(_SESSION, [self.session_key]):
            if session.expire_date > timezone.now():
                return self.decode(session.session_data)
        return super().load()

    def save(self, must_create: bool = False) -> None:
        with project_lock(NO_PROJECT):  # or a page's message would wait for all projects
            super().save(must_create)


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(User.objects.raw(_USER, [user_id])), None)
