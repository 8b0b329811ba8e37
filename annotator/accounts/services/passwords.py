"""Change one's own password, and make links that reset somebody else's.

Managing a project gives no say over its members' accounts: anybody can make a project and invite
people, and would so get into their other projects.
"""

from datetime import timedelta

from django.apps import apps
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import ResetLink
from annotator.accounts.services.limits import Limit, counting_failure
from annotator.accounts.services.links import DeadLink, new_secret, unexpired
from annotator.db.fields import ByCodePoint
from expansion.errors import InputError

RESET_HOURS = 24
_CONFIRMATIONS = Limit("wrong passwords of somebody who is logged in", 6, 5)


def placeholders() -> QuerySet[User]:
    """Return the accounts for names on restored work, which nobody has logged in with here."""
    return User.objects.filter(is_active=False, password__startswith=UNUSABLE_PASSWORD_PREFIX)


def is_administrator(user: User) -> bool:
    """Say whether this is the first superuser, since `createsuperuser` also adds colleagues."""
    superusers = User.objects.filter(is_superuser=True, is_active=True)
    return user.is_superuser and user == superusers.order_by("pk").first()


def accounts_for(administrator: User) -> QuerySet[User]:
    if not is_administrator(administrator):
        raise PermissionDenied("Only this installation’s administrator may do that.")
    return resettable_accounts()


def resettable_accounts() -> QuerySet[User]:
    return (User.objects.filter(is_active=True) | placeholders()).order_by(ByCodePoint("username"))


def change_password(user: User, old: str, new: str) -> None:
    """Change a password, and so end the user's sessions, which hold a hash of it."""
    _confirm(user, old)
    _set_password(user, new)
    with transaction.atomic():
        user.save(update_fields=["password"])
        ResetLink.objects.filter(user=user).delete()


def grant_reset(administrator: User, password: str, user_id: int) -> tuple[ResetLink, str]:
    """Make a reset link. It takes a password, so that a stolen session opens no other account."""
    user = accounts_for(administrator).filter(pk=user_id).first()
    _confirm(administrator, password)
    if user is None:
        raise InputError("There is no such account.")
    return make_reset_link(user, administrator.pk)


def make_reset_link(user: User, maker_id: int | None = None) -> tuple[ResetLink, str]:
    """Replace the user's reset link, and return it with its path. The password holds until then."""
    secret, digest = new_secret(maker_id)
    facts = {"digest": digest, "expires": timezone.now() + timedelta(hours=RESET_HOURS)}
    link, _ = ResetLink.objects.update_or_create(facts, user=user)
    return link, reverse("reset_password", args=[secret])


def reset_password(link: ResetLink, new: str) -> User:
    """Set a new password, and end all sessions and tokens from the time of the old one."""
    user = link.user
    _set_password(user, new)
    with transaction.atomic():
        if not unexpired(ResetLink.objects.filter(digest=link.digest)).delete()[0]:
            raise DeadLink
        user.is_active = True
        user.save(update_fields=["password", "is_active"])
        apps.get_model("api.Token").objects.filter(user=user).delete()
    return user


def _confirm(user: User, password: str) -> None:
    with counting_failure(_CONFIRMATIONS.on(user.pk)):
        if not user.check_password(password):
            raise InputError("That is not your present password.")


def _set_password(user: User, password: str) -> None:
    """Validate and hash a password. Hashing is slow on purpose, so do it before taking a lock."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.set_password(password)
