from django.urls import path

from annotator.api.routes import route
from annotator.transfer.api import archives as archives_api
from annotator.transfer.api import exports as exports_api
from annotator.transfer.api import imports as imports_api
from annotator.transfer.views import archives, exports, imports

pages = [
    path("projects/restore/", archives.restore, name="restore_project"),
]

project_pages = [
    path("lexicon/add/", imports.add_frames, name="add_frames"),
    path("texts/", imports.texts, name="texts"),
    path("texts/parse/", imports.parse, name="parse"),
    path("texts/<int:document_id>/purge/", archives.purge_document, name="purge_document"),
    path("imports/", imports.decide, name="decide_imports"),
    path("imports/<int:import_id>/", imports.decide, name="decide_import"),
    path("export/", exports.export, name="export"),
    path("export/<int:event_id>/manifest/", exports.manifest, name="manifest"),
    path("archive/", archives.archive, name="archive"),
    path("purge/", archives.purge_project, name="purge_project"),
]

api = [
    route("projects/restore/", post=archives_api.restore_project),
]

project_api = [
    route("imports/", get=imports_api.list_imports, post=imports_api.upload),
    route("imports/text/", post=imports_api.paste),
    route(
        "imports/<int:import_id>/",
        get=imports_api.get_import,
        patch=imports_api.change_import,
        delete=imports_api.discard_import,
    ),
    route("imports/<int:import_id>/confirm/", post=imports_api.confirm_import),
    route("export/", post=exports_api.export),
    route("search/export/", post=exports_api.export_hits),
    route("events/<int:event_id>/manifest/", get=exports_api.get_manifest),
    route("archive/", post=archives_api.download_archive),
    route(
        "documents/<int:document_id>/purge/",
        get=archives_api.preview_purge,
        post=archives_api.purge_document,
    ),
    route("purge/", post=archives_api.purge_project),
]
