"""Gather the API's addresses. Each feature lists its own operations in its `urls.py`."""

from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView

from annotator.accounts import urls as accounts
from annotator.annotations import urls as annotations
from annotator.api import views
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
from annotator.texts import urls as texts
from annotator.transfer import urls as transfer

in_project = [
    *projects.project_api,
    *jobs.project_api,
    *lexicon.project_api,
    *texts.project_api,
    *annotations.project_api,
    *comments.project_api,
    *labelers.project_api,
    *corpora.project_api,
    *proposals.project_api,
    *teams.project_api,
    *crowds.project_api,
    *transfer.project_api,
    *members.project_api,
]

version_1: list[URLPattern | URLResolver] = [
    path("schema/", views.schema, name="api_schema"),
    *projects.api,
    *accounts.api,
    *lexicon.api,
    *transfer.api,
    *members.api,
    path("projects/<int:project_id>/", include(in_project)),
]

urlpatterns = [
    path("v1/", include(version_1)),
    re_path(r"^v\d", views.unknown),
    path("", RedirectView.as_view(pattern_name="api_docs", http_method_names=["get"])),
    path("docs/", views.docs, name="api_docs"),
    path("tokens/", views.tokens, name="api_tokens"),
    path("tokens/<int:token_id>/revoke/", views.revoke, name="revoke_token"),
]
