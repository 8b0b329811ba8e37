from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.generic import TemplateView

from annotator.accounts import views as accounts
from annotator.annotations import views as annotations
from annotator.exchange import views as exchange
from annotator.home import views as home
from annotator.jobs import views as jobs
from annotator.learning import views as learning
from annotator.lexicon import views as lexicon
from annotator.review import quality_views, seed_views, unit_views
from annotator.review import views as review

in_project = [
    path("", home.overview, name="overview"),
    path("jobs/", jobs.status, name="jobs"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel_job"),
    path("jobs/<int:job_id>/dismiss/", jobs.dismiss, name="dismiss_job"),
    path("lexicon/", lexicon.frames, name="lexicon"),
    path("lexicon/add/", exchange.add_frames, name="add_frames"),
    path("lexicon/search/", lexicon.search, name="search_frames"),
    path("lexicon/frames/", lexicon.new_frame, name="new_frame"),
    path("lexicon/frames/<int:frame_id>/", lexicon.frame, name="frame"),
    path("lexicon/frames/<int:frame_id>/roles/", lexicon.new_role, name="new_role"),
    path("lexicon/frames/<int:frame_id>/units/", lexicon.new_unit, name="new_unit"),
    path("lexicon/frames/<int:frame_id>/remove/", lexicon.remove, name="remove_entry"),
    path("texts/", exchange.texts, name="texts"),
    path("texts/parse/", exchange.parse, name="parse"),
    path("export/", exchange.export, name="export"),
    path("label/", annotations.label, name="label"),
    path("sentences/<int:sentence_id>/words/<int:node>/", annotations.word, name="word"),
    path("decisions/", review.decide, name="decide"),
    path("sentences/<int:sentence_id>/words/<int:node>/suggestion/", learning.suggestion),
    path("seeds/", seed_views.seeds, name="seeds"),
    path("expand/", review.expand, name="expand"),
    path("train/", review.train, name="train"),
    path("model/", learning.model, name="model"),
    path("review/", review.queue, {"name": "review"}, name="review"),
    path("review/cards/", review.cards, {"name": "review"}, name="review_cards"),
    path("suggested/", review.queue, {"name": "suggested"}, name="suggested"),
    path("suggested/cards/", review.cards, {"name": "suggested"}, name="suggested_cards"),
    path("recheck/", review.queue, {"name": "recheck"}, name="recheck"),
    path("recheck/cards/", review.cards, {"name": "recheck"}, name="recheck_cards"),
    path("units/", unit_views.units, name="units"),
    path("units/find/", unit_views.find, name="find_units"),
    path("units/<int:unit_id>/", unit_views.decide, name="decide_unit"),
    path("quality/", quality_views.quality, name="quality"),
    path("quality/test-set/", learning.draw_test_set, name="draw_test_set"),
    path("training/", learning.training, name="training"),
    path("skipped/", review.restore_skipped, name="restore_skipped"),
]

urlpatterns = [
    path("", home.start, name="start"),
    path("about/", TemplateView.as_view(template_name="home/about.html"), name="about"),
    path("welcome/<str:token>/", accounts.first_account, name="first_account"),
    path("login/", accounts.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("projects/new/", home.new_project, name="new_project"),
    path("projects/demo/", home.new_demo, name="new_demo"),
    path("projects/<int:project_id>/", include(in_project)),
]
