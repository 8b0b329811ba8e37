from django.urls import path

from annotator.api.routes import route
from annotator.jobs.api import jobs
from annotator.jobs.views import panel

project_pages = [
    path("jobs/", panel.status, name="jobs"),
    path("jobs/<int:job_id>/cancel/", panel.cancel, name="cancel_job"),
    path("jobs/<int:job_id>/dismiss/", panel.dismiss, name="dismiss_job"),
]

project_api = [
    route("expand/", post=jobs.expand),
    route("train/", post=jobs.train),
    route("parse/", post=jobs.parse),
    route("proposed-units/find/", post=jobs.find_units),
    route("jobs/", get=jobs.list_jobs),
    route("jobs/<int:job_id>/", get=jobs.get_job),
    route("jobs/<int:job_id>/cancel/", post=jobs.cancel_job),
    route("jobs/<int:job_id>/dismiss/", post=jobs.dismiss_job),
]
