from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotator.accounts.models import ResetLink
from annotator.accounts.services import links, passwords
from annotator.accounts.services.limits import TooOften, address_of
from annotator.accounts.services.logins import LoginForm, log_in
from annotator.lib.json_requests import typed_id
from annotator.projects.services.access import user_of
from annotator.web.middleware import address_for_others
from annotator.web.resubmissions import showing_secret
from expansion.errors import InputError

Arguments = ParamSpec("Arguments")


def with_refusal_pages(
    view: Callable[Concatenate[HttpRequest, Arguments], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Make a view answer a dead link or a rate limit with a page that explains it."""

    @wraps(view)
    def wrapper(
        request: HttpRequest, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except links.DeadLink as error:
            return render(request, "accounts/link_used.html", {"reason": error}, status=404)
        except TooOften as error:
            page = render(request, "accounts/wait.html", {"reason": error})
            return _with_retry_after(page, error)

    return wrapper


def _with_retry_after(page: HttpResponse, error: TooOften) -> HttpResponse:
    page.status_code, page["Retry-After"] = 429, error.seconds
    return page


class Login(LoginView):
    template_name = "accounts/login.html"
    form_class = LoginForm
    http_method_names = ["get", "head", "post"]

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            no_accounts=links.first_account_token() is not None, **kwargs
        )

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)
        except TooOften as error:
            form = LoginForm(request, initial={"username": request.POST["username"]})
            page = self.render_to_response(self.get_context_data(form=form, problem=error))
            return _with_retry_after(page, error)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return log_in(self.request, form.get_user(), redirect(self.get_success_url()))


@login_not_required
@require_http_methods(["GET", "POST"])
@transaction.atomic  # two requests with the link must not both find no account
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not links.opens_first_account(token):
        reason = "It creates the first account, once. Log in instead."
        return render(request, "accounts/link_used.html", {"reason": reason}, status=404)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        form.instance.is_superuser = True
        return log_in(request, form.save(), redirect("start"))
    return render(request, "accounts/first_account.html", {"form": form})


@require_http_methods(["GET", "POST"])
@with_refusal_pages
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = SetPasswordForm(user, request.POST or None)
    if form.is_valid():
        old, new = request.POST.get("old_password", ""), form.cleaned_data["new_password1"]
        try:
            passwords.change_password(user, old, new)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            update_session_auth_hash(request, user)
            messages.success(request, "Your password is changed, and your other logins have ended.")
            return redirect("start")
    context = {"form": form, "is_administrator": passwords.is_administrator(user)}
    return render(request, "accounts/account.html", context)


@require_http_methods(["GET", "POST"])
@with_refusal_pages
def accounts(request: HttpRequest) -> HttpResponse:
    """List accounts and make reset links. A redirect would have to keep a link in the session."""
    user, form = user_of(request), request.POST
    context = {"accounts": passwords.accounts_for(user), "hours": passwords.RESET_HOURS}
    if request.method == "POST":
        chosen = context["chosen"] = typed_id(form.get("account", "")) or 0
        try:
            context["made"], path = passwords.grant_reset(user, form.get("password", ""), chosen)
            context["link"] = address_for_others(request, path)
        except InputError as error:
            context["problem"] = error
    page = render(request, "accounts/accounts.html", context)
    return showing_secret(page) if "link" in context else page


@login_not_required
@require_http_methods(["GET", "POST"])
@with_refusal_pages
def reset_password(request: HttpRequest, secret: str) -> HttpResponse:
    """Set a password. A GET does not use the link up, since chat programs fetch pasted links."""
    link = links.link_with_secret(ResetLink.objects.all(), secret, address_of(request))
    form = SetPasswordForm(link.user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form})
    user = passwords.reset_password(link, form.cleaned_data["new_password1"])
    response = log_in(request, user, redirect("start"))
    messages.success(request, "Your password is set. Your other logins and API tokens have ended.")
    return response
