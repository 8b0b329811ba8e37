from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.accounts.api import account
from annotator.accounts.views import accounts
from annotator.api.routes import route

pages = [
    path("logout/", LogoutView.as_view(), name="logout"),
    path("welcome/<str:token>/", accounts.first_account, name="first_account"),
    path("login/", accounts.Login.as_view(), name="login"),
    path("account/", accounts.account, name="account"),
    path("accounts/", accounts.accounts, name="accounts"),
    path("reset/<slug:secret>/", accounts.reset_password, name="reset_password"),
]

api = [
    route("user/", get=account.get_user),
    route("user/password/", post=account.change_password),
    route("accounts/", get=account.list_accounts),
    route("accounts/reset-links/", post=account.make_reset_link),
    route("tokens/", get=account.list_tokens, post=account.create_token),
    route("tokens/<int:token_id>/", delete=account.revoke_token),
]
