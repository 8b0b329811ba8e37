"""The pages' addresses. Each feature lists its own in its `urls.py`."""

from django.urls import URLPattern, URLResolver, include, path

from annotator.accounts import urls as accounts
from annotator.annotations import urls as annotations
from annotator.comments import urls as comments
from annotator.corpora import urls as corpora
from annotator.crowds import urls as crowds
from annotator.jobs import urls as jobs
from annotator.labelers import urls as labelers
from annotator.lexicon import urls as lexicon
from annotator.members import urls as members
from annotator.projects import urls as projects
from annotator.proposals import urls as proposals
from annotator.teams import urls as teams
from annotator.transfer import urls as transfer

# Routes are tried in turn, so the features that every decision needs come first.
in_project: list[URLPattern | URLResolver] = [
    *annotations.project_pages,
    *proposals.project_pages,
    *projects.project_pages,
    *jobs.project_pages,
    *lexicon.project_pages,
    *comments.project_pages,
    *labelers.project_pages,
    *corpora.project_pages,
    *teams.project_pages,
    *crowds.project_pages,
    *transfer.project_pages,
    *members.project_pages,
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("projects/<int:project_id>/", include(in_project)),
    *projects.pages,
    *accounts.pages,
    *crowds.pages,
    *transfer.pages,
    *members.pages,
    path("api/", include("annotator.api.urls")),
]
