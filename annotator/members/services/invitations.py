"""Make, revoke and accept invitation links."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.services import links
from annotator.db.locks import installation_lock
from annotator.members.models import Invitation
from annotator.members.services.placeholders import placeholder_to_hand_over
from annotator.members.services.roles import as_manager, drop_inaccessible_labelers
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from expansion.errors import InputError

USUAL_DAYS, MAX_DAYS, MAX_PLACES, MAX_NOTE = 7, 90, 500, 100


def _with_places() -> QuerySet[Invitation]:
    return Invitation.objects.filter(places__gt=0).select_related("project", "maker", "placeholder")


def open_invitations(actor: Actor) -> QuerySet[Invitation]:
    actor.require(Rank.MANAGER)
    return links.unexpired(_with_places()).filter(project=actor.project).order_by("-pk")


def invitation_at(secret: str, address: str) -> Invitation:
    return links.link_with_secret(_with_places(), secret, address)


def joined_by(user_id: int | None, secret: str) -> int | None:
    """Return the project of a used-up link, for a member who comes back to it."""
    used = Invitation.objects.filter(digest=links.digest_of(secret.encode()), places=0)
    own = used.filter(project__memberships__user=user_id or 0)
    return own.values_list("project", flat=True).first()


def invite(
    actor: Actor,
    rank: Rank,
    *,
    places: int = 1,
    days: int = USUAL_DAYS,
    note: str = "",
    name: str = "",
) -> tuple[Invitation, str]:
    """Return a new invitation and its secret path. `name` is a placeholder to hand over."""
    actor.require(Rank.MANAGER)
    if not (1 <= places <= MAX_PLACES and 1 <= days <= MAX_DAYS):
        raise InputError(f"A link is for 1 to {MAX_PLACES} people, and 1 to {MAX_DAYS} days.")
    if name and places > 1:
        raise InputError("A link that hands over a name is for one person.")
    placeholder = placeholder_to_hand_over(actor.user, actor.project, name) if name else None
    secret, digest = links.new_secret(actor.user.pk)
    with installation_lock():
        as_manager(actor)
        invitation = actor.project.invitations.create(
            digest=digest,
            expires=timezone.now() + timedelta(days=days),
            maker=actor.user,
            rank=rank,
            note=" ".join(note.split()),
            places=places,
            placeholder=placeholder,
        )
        who = name or ("one person" if places == 1 else f"{places} people")
        actor.record("members", f"Made a link for {who} to join as {rank.with_article}.")
    return invitation, reverse("join", args=[secret])


@installation_lock()
def revoke(actor: Actor, invitation_id: int) -> None:
    actor.require(Rank.MANAGER)
    invitation = get_object_or_404(actor.project.invitations, pk=invitation_id)
    invitation.delete()
    actor.record("members", f"Revoked a link to join as {Rank(invitation.rank).with_article}.")


@installation_lock()
def accept(invitation: Invitation, user: User) -> None:
    """Add the user to the project, and save them if they are new or take over a placeholder.

    Somebody who is a member already keeps their role, and uses up no place.
    """
    project, placeholder = invitation.project, invitation.placeholder
    if user.pk and project.memberships.filter(user=user).exists() and not placeholder:
        return
    still_open = links.unexpired(_with_places()).filter(pk=invitation.pk)
    if not still_open.update(places=F("places") - 1):
        raise links.DeadLink
    if placeholder:
        # Another archive may have brought the name since, or its owner may have taken it.
        if user != placeholder_to_hand_over(invitation.maker, project, placeholder.username):
            raise InputError(f"This link is for {placeholder.username}. Open it in a browser.")
        user.is_active = True
        user.save(update_fields=["password", "is_active"])
    elif user.pk is None:
        if User.objects.filter(username__iexact=user.username).exists():
            raise InputError("Somebody has just taken that username.")
        user.save()
    rank = Rank(invitation.rank)
    project.memberships.create(user=user, rank=rank)
    drop_inaccessible_labelers(user)
    summary = f"{user.username} joined as {rank.with_article}, by a link of {invitation.maker}."
    Actor(user, project, rank).record("members", summary)
