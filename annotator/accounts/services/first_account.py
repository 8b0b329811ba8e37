"""Make and check the link that creates the first account. It ends once any account exists."""

from django.contrib.auth.models import User
from django.utils.crypto import constant_time_compare, salted_hmac


def first_account_token() -> str | None:
    if User.objects.exists():
        return None
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def opens_first_account(token: str) -> bool:
    valid = first_account_token()
    return valid is not None and constant_time_compare(token, valid)
