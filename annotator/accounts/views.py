from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotator.accounts.first_account import first_account_token, opens_first_account


class Login(LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(no_accounts=first_account_token() is not None, **kwargs)


@login_not_required
@require_http_methods(["GET", "POST"])
@transaction.atomic  # two requests with the link must not both find no account
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not opens_first_account(token):
        return render(request, "accounts/link_used.html", status=404)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        form.instance.is_superuser = True
        login(request, form.save())
        return redirect("start")
    return render(request, "accounts/first_account.html", {"form": form})
