from django.urls import URLPattern, include, path

from annotator.api.routes import route
from annotator.crowds.api import crowd_results, crowds
from annotator.crowds.views import campaigns, workers

_CAMPAIGN = "<int:campaign_id>/"

_for_managers = [
    path("", campaigns.crowds, name="crowds"),
    path("new/", campaigns.new_campaign, name="new_campaign"),
    path(_CAMPAIGN, campaigns.campaign, name="campaign"),
    path(f"{_CAMPAIGN}act/", campaigns.act, name="act_on_campaign"),
    path(f"{_CAMPAIGN}templates/<int:frame_id>/", campaigns.template, name="crowd_template"),
    path(f"{_CAMPAIGN}preview/", campaigns.preview, name="crowd_preview"),
    path(f"{_CAMPAIGN}workers/", campaigns.workers, name="crowd_workers"),
    path(f"{_CAMPAIGN}workers/csv/", campaigns.workers_csv, name="crowd_workers_csv"),
    path(f"{_CAMPAIGN}report/", campaigns.report, name="crowd_report"),
    path(f"{_CAMPAIGN}judgments/csv/", campaigns.judgments_csv, name="crowd_judgments_csv"),
]

_for_workers: list[URLPattern] = [
    path("", workers.task, name="crowd_task"),
    path("join/", workers.join, name="crowd_join"),
    path("work/", workers.work, name="crowd_work"),
]

project_api = [
    route("campaigns/", get=crowds.list_campaigns, post=crowds.create_campaign),
    route(
        "campaigns/<int:campaign_id>/",
        get=crowds.get_campaign,
        patch=crowds.change_campaign,
        delete=crowds.delete_campaign,
    ),
    route("campaigns/<int:campaign_id>/templates/", get=crowds.list_templates),
    route("campaigns/<int:campaign_id>/templates/<int:frame_id>/", put=crowds.set_template),
    route("campaigns/<int:campaign_id>/preview/", get=crowds.preview_campaign),
    route("campaigns/<int:campaign_id>/open/", post=crowds.open_campaign),
    route("campaigns/<int:campaign_id>/close/", post=crowds.close_campaign),
    route("campaigns/<int:campaign_id>/link/", post=crowds.replace_campaign_link),
    route("campaigns/<int:campaign_id>/report/", get=crowd_results.get_campaign_report),
    route("campaigns/<int:campaign_id>/workers/", get=crowd_results.list_workers),
    route("campaigns/<int:campaign_id>/workers/csv/", get=crowd_results.download_workers),
    route("campaigns/<int:campaign_id>/workers/<int:worker_id>/", put=crowd_results.exclude_worker),
    route("campaigns/<int:campaign_id>/judgments/", get=crowd_results.list_judgments),
    route("campaigns/<int:campaign_id>/judgments/csv/", get=crowd_results.download_judgments),
]

pages = [path("crowd/<str:link>/", include(_for_workers))]

project_pages = [path("crowds/", include(_for_managers))]
