from django.urls import path

from annotator.api.routes import route
from annotator.teams.api import leases, team
from annotator.teams.views import management, work

project_pages = [
    path("work/", work.my_work, name="my_work"),
    path("work/<int:assignment_id>/", work.work, name="work"),
    path("team/", management.team, name="team"),
    path("team/assign/", management.assign, name="assign"),
    path("team/assignments/<int:assignment_id>/close/", management.close, name="close_assignment"),
    path("team/assignments/<int:assignment_id>/people/", management.reassign, name="reassign"),
    path("team/agreement/", management.agreement, name="agreement"),
    path("team/adjudication/", management.adjudication, name="adjudication"),
]

project_api = [
    route("assignments/", get=team.list_assignments, post=team.hand_out),
    route("assignments/<int:assignment_id>/people/", put=team.set_people),
    route("assignments/<int:assignment_id>/close/", post=team.close_assignment),
    route("assignments/<int:assignment_id>/leases/", post=leases.take_items),
    route("leases/<int:lease_id>/", put=leases.save_version),
    route("leases/<int:lease_id>/end/", post=leases.end_lease),
    route("disputes/", get=leases.list_team_disputes),
    route("disputes/<int:dispute_id>/ruling/", post=leases.rule_on_dispute),
    route("disputes/<int:dispute_id>/reopen/", post=leases.reopen_dispute),
    route("progress/", get=team.list_progress),
    route("agreement/", get=team.get_agreement),
]
