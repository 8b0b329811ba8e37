from django.urls import path

from annotator.api.routes import route
from annotator.labelers.api import labeler, suggestions
from annotator.labelers.views import training

project_pages = [
    path("model/", training.model, name="model"),
    path("quality/test-set/", training.draw_test_set, name="draw_test_set"),
    path("training/", training.training, name="training"),
]

project_api = [
    route("sentences/<int:sentence_id>/suggestions/", get=suggestions.suggest_for_sentence),
    route("sentences/<int:sentence_id>/words/<int:word>/", get=suggestions.suggest_for_word),
    route("quality/", get=labeler.get_quality),
    route("quality/versions/", get=labeler.list_versions),
    route("quality/disputes/", get=labeler.list_disputes),
    route("test-set/", post=labeler.draw_test_set),
    route("training/", get=labeler.get_regimen, patch=labeler.change_regimen),
    route("model/", get=labeler.download_model),
]
