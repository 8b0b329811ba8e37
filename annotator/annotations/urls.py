from django.urls import path

from annotator.annotations.api import annotations
from annotator.annotations.api import search as search_api
from annotator.annotations.api import sentences as sentences_api
from annotator.annotations.views import editor, search, sentences
from annotator.api.routes import route

project_pages = [
    path("decisions/", editor.decide, name="decide"),
    path("lexicon/units/<int:unit_id>/", sentences.unit, name="unit"),
    path("texts/<int:document_id>/", sentences.document, name="document"),
    path("label/", sentences.label, name="label"),
    path("search/", search.search, name="search"),
    path("search/export/", search.export, name="export_search"),
    path("sentences/suggestions/", editor.suggestions),
    path("sentences/<int:sentence_id>/tokens/", editor.tokens),
    path("sentences/<int:sentence_id>/words/<int:node>/", editor.word),
    path("sentences/<int:sentence_id>/words/<int:node>/suggestion/", editor.suggestion),
    path("sentences/<int:sentence_id>/words/<int:node>/history/", editor.history),
]

project_api = [
    route("sentences/", get=sentences_api.list_sentences),
    route("sentences/<int:sentence_id>/", get=sentences_api.get_sentence),
    route("sentences/<int:sentence_id>/complete/", put=sentences_api.set_complete),
    route("sentences/<int:sentence_id>/corrections/", post=sentences_api.correct_sentence),
    route("annotations/", get=annotations.list_annotations, post=annotations.add_annotation),
    route(
        "annotations/<int:annotation_id>/",
        get=annotations.get_annotation,
        put=annotations.change_annotation,
    ),
    route("annotations/<int:annotation_id>/history/", get=annotations.list_revisions),
    route("annotations/<int:annotation_id>/withdraw/", post=annotations.withdraw_annotation),
    route("annotations/<int:annotation_id>/restore/", post=annotations.restore_annotation),
    route("annotations/<int:annotation_id>/undo/", post=annotations.undo_decision),
    route("search/words/", get=search_api.search_words),
    route("search/counts/", get=search_api.count_annotations),
    route("search/csv/", get=search_api.download_hits),
]
