from types import SimpleNamespace

from django.contrib.auth import update_session_auth_hash
from rest_framework import serializers as s

from annotator.accounts.services import passwords
from annotator.api import tokens
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, identifier, page_of, text
from annotator.web.middleware import address_for_others

_MAX_PASSWORD = 4096


class UserSerializer(Output):
    id = s.IntegerField()
    username = s.CharField()


class TokenSerializer(Output):
    id = s.IntegerField()
    name = s.CharField()
    created = s.DateTimeField()
    last_used = s.DateTimeField(allow_null=True, help_text="To the minute.")


class NewTokenSerializer(TokenSerializer):
    secret = s.CharField(help_text="It is shown this once.")


class TokenNameSerializer(Input):
    name = text(tokens.MAX_NAME)


class AccountSerializer(UserSerializer):
    is_active = s.BooleanField(help_text="False for a name on restored work that nobody has yet.")
    last_login = s.DateTimeField(allow_null=True)


class ConfirmationSerializer(Input):
    password = text(_MAX_PASSWORD, help_text="Your present one.")


class PasswordChangeSerializer(ConfirmationSerializer):
    new_password = text(_MAX_PASSWORD)


class ResetSerializer(ConfirmationSerializer):
    account = identifier()


class ResetLinkSerializer(Output):
    link = s.CharField(help_text="It is shown this once.")
    expires = s.DateTimeField()


@operation(UserSerializer)
def get_user(call: Call) -> object:
    """Whom the token or the session belongs to"""
    return call.user


@operation(None, body=PasswordChangeSerializer, limited=True)
def change_password(call: Call) -> None:
    """Change your password

    Your other sessions end. Your tokens stay.
    """
    passwords.change_password(call.user, call.body["password"], call.body["new_password"])
    if call.request.auth is None:
        update_session_auth_hash(call.request, call.user)


@operation(page_of(AccountSerializer), query=Paged)
def list_accounts(call: Call) -> object:
    """All accounts, for the installation’s administrator"""
    return call.page(passwords.accounts_for(call.user))


@operation(ResetLinkSerializer, body=ResetSerializer, status=201, limited=True)
def make_reset_link(call: Call) -> object:
    """Make a link that sets an account’s password, as the installation’s administrator"""
    link, path = passwords.grant_reset(call.user, call.body["password"], call.body["account"])
    return {"link": address_for_others(call.request, path), "expires": link.expires}


@operation(page_of(TokenSerializer), query=Paged)
def list_tokens(call: Call) -> object:
    """Your tokens"""
    return call.page(tokens.tokens_of(call.user))


@operation(NewTokenSerializer, body=TokenNameSerializer, status=201)
def create_token(call: Call) -> object:
    """Make a token

    It can do all that you can, in every project of yours, until it is revoked.
    """
    token, secret = tokens.create_token(call.user, call.body["name"])
    return SimpleNamespace(**vars(token), secret=secret)


@operation(None)
def revoke_token(call: Call, token_id: int) -> None:
    """Revoke a token, at once"""
    tokens.revoke_token(call.user, token_id)
