"""Serve the Members page, and the page behind an invitation link."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.accounts.services import limits
from annotator.accounts.services.logins import log_in
from annotator.accounts.views.accounts import with_refusal_pages
from annotator.members.services import invitations, roles
from annotator.members.services.invitations import MAX_DAYS, MAX_NOTE, MAX_PLACES, USUAL_DAYS
from annotator.members.services.placeholders import placeholders_in
from annotator.projects.models import Rank
from annotator.projects.services.access import actor_of, user_of
from annotator.teams.services.leases import unsubmitted_items
from annotator.web.middleware import address_for_others, is_local
from annotator.web.pages import project_page, refusal_as_message
from annotator.web.resubmissions import showing_secret
from expansion.errors import InputError

# A class may sign up at once, behind one address.
_SIGN_UPS = limits.Limit("attempts to sign up from an address", 100, 5)


class RankForm(forms.Form):
    rank = forms.TypedChoiceField(
        choices=Rank.choices, coerce=lambda value: Rank(int(value)), initial=Rank.ANNOTATOR
    )


class InvitationForm(RankForm):
    places = forms.IntegerField(min_value=1, max_value=MAX_PLACES, initial=1)
    days = forms.IntegerField(min_value=1, max_value=MAX_DAYS, initial=USUAL_DAYS)
    note = forms.CharField(max_length=MAX_NOTE, required=False)
    name = forms.CharField(max_length=150, required=False)


@require_http_methods(["GET", "POST"])
@with_refusal_pages
def members(request: HttpRequest, project_id: int) -> HttpResponse:
    """List members and make invitations. A redirect would have to keep a link in the session."""
    actor, form = actor_of(request, project_id), InvitationForm(request.POST or None)
    unsubmitted = unsubmitted_items(actor.project)
    people = [(each, unsubmitted[each.user_id]) for each in roles.members_of(actor.project)]
    context: dict[str, object] = {"members": people, "form": form}
    if request.method == "POST":
        actor.require(Rank.MANAGER)
    if form.is_valid():
        try:
            context["made"], path = invitations.invite(actor, **form.cleaned_data)
            link = address_for_others(request, path)
            context |= {"link": link, "is_local": is_local(link), "form": InvitationForm()}
        except InputError as error:
            form.add_error(None, str(error))
    if actor.rank >= Rank.MANAGER:
        context["invitations"] = invitations.open_invitations(actor)
        context["placeholders"] = placeholders_in(actor.project)
    page = project_page(request, actor, "members/members.html", ranks=Rank.choices, **context)
    return showing_secret(page) if "link" in context else page


@require_POST
def change_role(request: HttpRequest, project_id: int, user_id: int) -> HttpResponse:
    actor, form = actor_of(request, project_id), RankForm(request.POST)
    with refusal_as_message(request):
        if not form.is_valid():
            raise InputError("Choose one of the four roles.")
        rank = form.cleaned_data["rank"]
        user = roles.set_rank(actor, user_id, rank).user
        messages.success(request, f"{user.username} is {rank.with_article} now.")
    return redirect("members", project_id)


@require_POST
def remove(request: HttpRequest, project_id: int, user_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    try:
        roles.remove_member(actor, user_id)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("members", project_id)
    if user_id == actor.user.pk:
        messages.success(request, f"You have left {actor.project.name}.")
        return redirect("start")
    warning = " If they know one of the open links, revoke it too."
    has_links = invitations.open_invitations(actor).exists()
    messages.success(
        request, f"Removed. What they saved to the corpus or handed in stays.{warning * has_links}"
    )
    return redirect("members", project_id)


@require_POST
def revoke(request: HttpRequest, project_id: int, invitation_id: int) -> HttpResponse:
    invitations.revoke(actor_of(request, project_id), invitation_id)
    return redirect("members", project_id)


@login_not_required
@require_http_methods(["GET", "POST"])
@with_refusal_pages
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Accept an invitation. A GET does not use it up, since chat programs fetch pasted links."""
    address = limits.address_of(request)
    if project_id := invitations.joined_by(request.user.pk, secret):
        return redirect("overview", project_id)
    invitation = invitations.invitation_at(secret, address)
    arrival = redirect("overview", invitation.project_id)
    form: SetPasswordForm[User] | UserCreationForm[User] | None = None
    if invitation.placeholder:
        form = SetPasswordForm(invitation.placeholder, request.POST or None)
    elif not request.user.is_authenticated:
        form = UserCreationForm(request.POST or None)
    elif request.method == "POST":
        invitations.accept(invitation, user_of(request))
        return arrival
    if form and form.is_bound:
        limits.spend(_SIGN_UPS.on(address))
    if form and form.is_valid():
        user = form.save(commit=False)
        try:
            invitations.accept(invitation, user)
            return log_in(request, user, arrival)
        except InputError as error:
            form.add_error(None, str(error))
    context = {
        "invitation": invitation,
        "role": Rank(invitation.rank).with_article,
        "form": form,
        "is_member": invitation.project.memberships.filter(user=request.user.pk).exists(),
    }
    return render(request, "members/join.html", context)
