from django.urls import path

from annotator.api.routes import route
from annotator.corpora.api import corpora
from annotator.corpora.views import uploads

project_pages = [
    path("corpora/", uploads.add, name="add_corpus"),
    path("corpora/resume/", uploads.resume, name="resume_corpora"),
    path("corpora/<int:corpus_id>/remove/", uploads.remove, name="remove_corpus"),
]

project_api = [
    route("corpora/", get=corpora.list_corpora, post=corpora.add_corpus),
    route("corpora/resume/", post=corpora.resume_corpora),
    route("corpora/<int:corpus_id>/", delete=corpora.delete_corpus),
]
