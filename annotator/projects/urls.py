from django.urls import path
from django.views.generic import TemplateView

from annotator.api.routes import route
from annotator.projects.api import events, projects
from annotator.projects.api import overview as overview_api
from annotator.projects.views import overview, start

pages = [
    path("about/", TemplateView.as_view(template_name="projects/about.html"), name="about"),
    path("", start.start, name="start"),
    path("projects/new/", start.new_project, name="new_project"),
    path("projects/demo/", start.new_demo, name="new_demo"),
]

project_pages = [
    path("", overview.overview, name="overview"),
    path("history/", overview.history, name="history"),
    path("history/<int:event_id>/undo/", overview.undo, name="undo_event"),
]

api = [
    route("projects/", get=projects.list_projects, post=projects.create_project),
    route("projects/demo/", post=projects.create_demo),
]

project_api = [
    route("", get=projects.get_project),
    route("flags/", put=projects.set_flags),
    route("lexicon/", post=projects.add_framenet_frames),
    route("overview/", get=overview_api.get_overview),
    route("events/", get=events.list_events),
    route("events/<int:event_id>/", get=events.get_event),
    route("events/<int:event_id>/undo/", get=events.preview_undo, post=events.undo_event),
]
