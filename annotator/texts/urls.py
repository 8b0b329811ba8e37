from annotator.api.routes import route
from annotator.texts.api import documents

project_api = [
    route("documents/", get=documents.list_documents),
    route("documents/<int:document_id>/", get=documents.get_document),
]
