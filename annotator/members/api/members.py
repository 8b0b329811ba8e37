from types import SimpleNamespace

from rest_framework import serializers as s

from annotator.accounts.services.limits import address_of
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, page_of, text
from annotator.members.services import invitations, roles
from annotator.members.services.placeholders import placeholders_in
from annotator.projects.api.projects import ProjectSerializer, RankField, projects_of
from annotator.projects.models import Rank
from annotator.web.middleware import address_for_others

_RANKS = {rank.label.lower(): rank for rank in Rank}


class _Ranked(Output):
    rank = RankField(read_only=True, help_text="Viewer, annotator, curator or manager.")


class MemberSerializer(_Ranked):
    id = s.IntegerField(source="user_id", help_text="The user’s.")
    username = s.CharField(source="user.username")


class InvitationSerializer(_Ranked):
    id = s.IntegerField()
    note, maker = s.CharField(), s.CharField()
    places = s.IntegerField(help_text="How many more people it lets in.")
    expires = s.DateTimeField()
    name = s.CharField(source="placeholder", allow_null=True, help_text="That it hands over.")


class MadeInvitationSerializer(InvitationSerializer):
    link = s.CharField(help_text="It is shown this once.")


class UnclaimedNameSerializer(Output):
    name = s.CharField(source="username")


class RankSerializer(Input):
    rank = s.ChoiceField(list(_RANKS))


class NewInvitationSerializer(RankSerializer):
    places = s.IntegerField(min_value=1, max_value=invitations.MAX_PLACES, default=1)
    days = s.IntegerField(
        min_value=1, max_value=invitations.MAX_DAYS, default=invitations.USUAL_DAYS
    )
    note = text(invitations.MAX_NOTE, default="", help_text="Whom it is for; only managers see it.")
    name = text(150, default="", help_text="One of `unclaimed-names/`, to hand to its owner.")


class LinkSerializer(Input):
    link = text(500)


@operation(page_of(MemberSerializer), query=Paged)
def list_members(call: Call) -> object:
    """The project’s members"""
    return call.page(roles.members_of(call.project))


@operation(MemberSerializer, body=RankSerializer, locks=False)
def set_rank(call: Call, user_id: int) -> object:
    """Give a member another role

    The last manager stays one. The links of somebody who stops being a manager stop working.
    """
    return roles.set_rank(call.actor, user_id, _RANKS[call.body["rank"]])


@operation(None, locks=False)
def remove_member(call: Call, user_id: int) -> None:
    """Remove a member or, with your own id, leave"""
    roles.remove_member(call.actor, user_id)


@operation(page_of(InvitationSerializer), query=Paged)
def list_invitations(call: Call) -> object:
    """The links that still let somebody in"""
    return call.page(invitations.open_invitations(call.actor))


@operation(MadeInvitationSerializer, body=NewInvitationSerializer, status=201, limited=True)
def invite(call: Call) -> object:
    """Make an invitation link"""
    rank = _RANKS[call.body.pop("rank")]
    made, path = invitations.invite(call.actor, rank, **call.body)
    link = address_for_others(call.request, path)
    return SimpleNamespace(**vars(made), maker=made.maker, placeholder=made.placeholder, link=link)


@operation(None, locks=False)
def revoke_invitation(call: Call, invitation_id: int) -> None:
    """Revoke an invitation link"""
    invitations.revoke(call.actor, invitation_id)


@operation(page_of(UnclaimedNameSerializer), query=Paged)
def list_unclaimed_names(call: Call) -> object:
    """The names on restored work that nobody can log in with yet"""
    call.actor.require(Rank.MANAGER)
    return call.page(placeholders_in(call.project))


@operation(ProjectSerializer, body=LinkSerializer, limited=True)
def join_project(call: Call) -> object:
    """Join a project by an invitation link"""
    secret = call.body["link"].strip().rstrip("/").rpartition("/")[2]
    invitation = invitations.invitation_at(secret, address_of(call.request))
    invitations.accept(invitation, call.user)
    return projects_of(call).get(pk=invitation.project_id)
