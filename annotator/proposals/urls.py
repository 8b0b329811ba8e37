from django.urls import path

from annotator.api.routes import route
from annotator.proposals.api import links as links_api
from annotator.proposals.api import new_units, proposals
from annotator.proposals.api import queues as queues_api
from annotator.proposals.api import seeds as seeds_api
from annotator.proposals.views import bulk, links, quality, queues, seeds, units

project_pages = [
    path("review/cards/", queues.cards, {"name": "review"}, name="review_cards"),
    path("suggested/cards/", queues.cards, {"name": "suggested"}, name="suggested_cards"),
    path("recheck/cards/", queues.cards, {"name": "recheck"}, name="recheck_cards"),
    path("links/decisions/", links.decide),
    path("links/cards/", links.cards),
    path("links/context/", links.context),
    path("links/", links.queue, name="links"),
    path("seeds/", seeds.seeds, name="seeds"),
    path("seeds/<int:instance_id>/", seeds.seed, name="seed"),
    path("bulk/", bulk.bulk, name="bulk"),
    path("expand/", queues.expand, name="expand"),
    path("train/", queues.train, name="train"),
    path("review/", queues.queue, {"name": "review"}, name="review"),
    path("suggested/", queues.queue, {"name": "suggested"}, name="suggested"),
    path("recheck/", queues.queue, {"name": "recheck"}, name="recheck"),
    path("units/", units.units, name="units"),
    path("units/find/", units.find, name="find_units"),
    path("units/<int:unit_id>/", units.decide, name="decide_unit"),
    path("quality/", quality.quality, name="quality"),
    path("skipped/", queues.restore_skipped, name="restore_skipped"),
]

project_api = [
    route(
        "documents/<int:document_id>/chains/",
        get=links_api.list_chains,
        post=links_api.join_mentions,
    ),
    route("documents/<int:document_id>/chains/detach/", post=links_api.detach_mention),
    route("documents/<int:document_id>/chains/undo/", post=links_api.undo_chaining),
    route("sentences/<int:sentence_id>/candidates/", post=links_api.rank_antecedents),
    route("annotations/<int:annotation_id>/link/", post=links_api.link_role),
    route("queues/review/", get=queues_api.list_review_queue),
    route("queues/suggested/", get=queues_api.list_suggested_queue),
    route("queues/links/", get=links_api.list_open_roles),
    route("queues/groups/", get=queues_api.list_groups),
    route("queues/recheck/", get=queues_api.list_rechecks),
    route("queues/recheck/<int:annotation_id>/", post=queues_api.decide_recheck),
    route("queues/restore-skipped/", post=queues_api.restore_skipped),
    route("proposals/", post=proposals.post_proposals),
    route("proposals/withdraw/", post=proposals.withdraw_proposals),
    route("proposals/decisions/", post=proposals.decide_in_bulk),
    route("proposals/<int:proposal_id>/", get=proposals.get_proposal),
    route("proposals/<int:proposal_id>/decision/", post=proposals.decide_proposal),
    route("seeds/", get=seeds_api.list_seeds),
    route("seeds/<int:annotation_id>/neighbours/", get=seeds_api.list_neighbours),
    route("proposed-units/", get=new_units.list_proposed_units),
    route("proposed-units/<int:proposed_id>/decision/", post=new_units.decide_proposed_unit),
]
