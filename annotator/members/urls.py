from django.urls import path

from annotator.api.routes import route
from annotator.members.api import members as members_api
from annotator.members.views import members

pages = [
    path("invitation/<slug:secret>/", members.join, name="join"),
]

project_pages = [
    path("members/", members.members, name="members"),
    path("members/<int:user_id>/role/", members.change_role, name="change_role"),
    path("members/<int:user_id>/remove/", members.remove, name="remove_member"),
    path("invitations/<int:invitation_id>/revoke/", members.revoke, name="revoke_invitation"),
]

api = [
    route("projects/join/", post=members_api.join_project),
]

project_api = [
    route("members/", get=members_api.list_members),
    route("members/<int:user_id>/", put=members_api.set_rank, delete=members_api.remove_member),
    route("invitations/", get=members_api.list_invitations, post=members_api.invite),
    route("invitations/<int:invitation_id>/", delete=members_api.revoke_invitation),
    route("unclaimed-names/", get=members_api.list_unclaimed_names),
]
