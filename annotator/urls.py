from django.contrib.auth.views import LogoutView
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import TemplateView

from annotator.accounts import views as accounts
from annotator.annotations import views as annotations
from annotator.crowd import urls as crowd
from annotator.custody import views as custody
from annotator.discussion import views as discussion
from annotator.exchange import corpus_views, export_views
from annotator.exchange import views as exchange
from annotator.home import overview
from annotator.home import views as home
from annotator.jobs import views as jobs
from annotator.learning import views as learning
from annotator.lexicography import edit_views, guideline_views, reports
from annotator.lexicography import views as lexicography
from annotator.lexicon import views as lexicon
from annotator.linking import views as linking
from annotator.members import views as members
from annotator.review import bulk_views, quality_views, seed_views, unit_views
from annotator.review import views as review
from annotator.search import views as search
from annotator.team import manager_views
from annotator.team import views as team
from annotator.workbench import editor_views
from annotator.workbench import views as workbench

_FRAME, _UNIT = "lexicon/frames/<int:frame_id>/", "lexicon/units/<int:unit_id>/"
_WORD = "sentences/<int:sentence_id>/words/<int:node>/"

in_project: list[URLPattern | URLResolver] = [
    # Routes are tried in turn, so those of every decision come first.
    path("decisions/", annotations.decide, name="decide"),
    path("review/cards/", review.cards, {"name": "review"}, name="review_cards"),
    path("suggested/cards/", review.cards, {"name": "suggested"}, name="suggested_cards"),
    path("recheck/cards/", review.cards, {"name": "recheck"}, name="recheck_cards"),
    path("links/decisions/", linking.decide),
    path("links/cards/", linking.cards),
    path("links/context/", linking.context),
    path("links/", linking.queue, name="links"),
    path("", overview.overview, name="overview"),
    path("history/", overview.history, name="history"),
    path("history/<int:event_id>/undo/", overview.undo, name="undo_event"),
    path("jobs/", jobs.status, name="jobs"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel_job"),
    path("jobs/<int:job_id>/dismiss/", jobs.dismiss, name="dismiss_job"),
    path("lexicon/", lexicography.frames, name="lexicon"),
    path("lexicon/add/", exchange.add_frames, name="add_frames"),
    path("lexicon/search/", lexicon.search),
    path("lexicon/names/", lexicon.names),
    path("lexicon/flags/", edit_views.flags, name="flags"),
    path("lexicon/frames/", lexicon.new_frame, name="new_frame"),
    path(_FRAME, lexicography.frame, name="frame"),
    path(f"{_FRAME}definition/", edit_views.define, name="define_frame"),
    path(f"{_FRAME}clone/", lexicon.clone, name="clone_frame"),
    path(f"{_FRAME}roles/", lexicon.new_role, name="new_role"),
    path(f"{_FRAME}roles/<int:role_id>/", edit_views.role, name="role"),
    path(f"{_FRAME}units/", lexicon.new_unit, name="new_unit"),
    path(f"{_FRAME}relations/", edit_views.relate, name="relate"),
    path(f"{_FRAME}relations/<int:relation_id>/", edit_views.relation, name="relation"),
    path(f"{_FRAME}reshape/", edit_views.reshape, name="reshape"),
    path(f"{_FRAME}remove/", edit_views.remove, name="remove_entry"),
    path(_UNIT, workbench.unit, name="unit"),
    path(f"{_UNIT}annotated/", reports.annotated, name="annotated"),
    path(f"{_UNIT}valence/", reports.valence, name="valence"),
    path(f"{_UNIT}edit/", edit_views.unit, name="edit_unit"),
    path("texts/", exchange.texts, name="texts"),
    path("texts/parse/", exchange.parse, name="parse"),
    path("texts/<int:document_id>/", workbench.document, name="document"),
    path("texts/<int:document_id>/purge/", custody.purge_document, name="purge_document"),
    path("corpora/", corpus_views.add, name="add_corpus"),
    path("corpora/resume/", corpus_views.resume, name="resume_corpora"),
    path("corpora/<int:corpus_id>/remove/", corpus_views.remove, name="remove_corpus"),
    path("imports/", exchange.decide, name="decide_imports"),
    path("imports/<int:import_id>/", exchange.decide, name="decide_import"),
    path("export/", export_views.export, name="export"),
    path("export/<int:event_id>/manifest/", export_views.manifest, name="manifest"),
    path("archive/", custody.archive, name="archive"),
    path("purge/", custody.purge_project, name="purge_project"),
    path("label/", workbench.label, name="label"),
    path("search/", search.search, name="search"),
    path("search/export/", search.export, name="export_search"),
    path("sentences/suggestions/", editor_views.suggestions),
    path("sentences/<int:sentence_id>/tokens/", editor_views.tokens),
    path(_WORD, editor_views.word),
    path(f"{_WORD}suggestion/", editor_views.suggestion),
    path(f"{_WORD}history/", editor_views.history),
    path("work/", team.my_work, name="my_work"),
    path("work/<int:assignment_id>/", team.work, name="work"),
    path("team/", manager_views.team, name="team"),
    path("team/assign/", manager_views.assign, name="assign"),
    path(
        "team/assignments/<int:assignment_id>/close/", manager_views.close, name="close_assignment"
    ),
    path("team/assignments/<int:assignment_id>/people/", manager_views.reassign, name="reassign"),
    path("team/agreement/", manager_views.agreement, name="agreement"),
    path("team/adjudication/", manager_views.adjudication, name="adjudication"),
    path("members/", members.members, name="members"),
    path("members/<int:user_id>/role/", members.change_role, name="change_role"),
    path("members/<int:user_id>/remove/", members.remove, name="remove_member"),
    path("invitations/<int:invitation_id>/revoke/", members.revoke, name="revoke_invitation"),
    path("guidelines/", guideline_views.guideline, name="guidelines"),
    path("guidelines/text/", guideline_views.project_text),
    path("guidelines/<int:frame_id>/", guideline_views.guideline, name="guidelines"),
    path("comments/", discussion.comments, name="comments"),
    path("comments/threads/", discussion.threads),
    path("comments/new/", discussion.say),
    path("crowds/", include(crowd.for_managers)),
    path("seeds/", seed_views.seeds, name="seeds"),
    path("seeds/<int:instance_id>/", seed_views.seed, name="seed"),
    path("bulk/", bulk_views.bulk, name="bulk"),
    path("expand/", review.expand, name="expand"),
    path("train/", review.train, name="train"),
    path("model/", learning.model, name="model"),
    path("review/", review.queue, {"name": "review"}, name="review"),
    path("suggested/", review.queue, {"name": "suggested"}, name="suggested"),
    path("recheck/", review.queue, {"name": "recheck"}, name="recheck"),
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
    path("account/", accounts.account, name="account"),
    path("accounts/", accounts.accounts, name="accounts"),
    path("reset/<slug:secret>/", accounts.reset_password, name="reset_password"),
    path("invitation/<slug:secret>/", members.join, name="join"),
    path("projects/new/", home.new_project, name="new_project"),
    path("projects/restore/", custody.restore, name="restore_project"),
    path("projects/demo/", home.new_demo, name="new_demo"),
    path("projects/<int:project_id>/", include(in_project)),
    path("crowd/<str:link>/", include(crowd.for_workers)),
    path("api/", include("annotator.api.urls")),
]
