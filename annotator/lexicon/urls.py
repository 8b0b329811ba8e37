from django.urls import path

from annotator.api.routes import route
from annotator.lexicon.api import frames as frames_api
from annotator.lexicon.api import relations, reshapings, roles, units
from annotator.lexicon.views import edits, entries, frames, guidelines, reports

project_pages = [
    path("lexicon/", frames.frames, name="lexicon"),
    path("lexicon/search/", entries.search),
    path("lexicon/names/", entries.names),
    path("lexicon/flags/", edits.flags, name="flags"),
    path("lexicon/frames/", entries.new_frame, name="new_frame"),
    path("lexicon/frames/<int:frame_id>/", frames.frame, name="frame"),
    path("lexicon/frames/<int:frame_id>/definition/", edits.define, name="define_frame"),
    path("lexicon/frames/<int:frame_id>/clone/", entries.clone, name="clone_frame"),
    path("lexicon/frames/<int:frame_id>/roles/", entries.new_role, name="new_role"),
    path("lexicon/frames/<int:frame_id>/roles/<int:role_id>/", edits.role, name="role"),
    path("lexicon/frames/<int:frame_id>/units/", entries.new_unit, name="new_unit"),
    path("lexicon/frames/<int:frame_id>/relations/", edits.relate, name="relate"),
    path(
        "lexicon/frames/<int:frame_id>/relations/<int:relation_id>/",
        edits.relation,
        name="relation",
    ),
    path("lexicon/frames/<int:frame_id>/reshape/", edits.reshape, name="reshape"),
    path("lexicon/frames/<int:frame_id>/remove/", edits.remove, name="remove_entry"),
    path("lexicon/units/<int:unit_id>/annotated/", reports.annotated, name="annotated"),
    path("lexicon/units/<int:unit_id>/valence/", reports.valence, name="valence"),
    path("lexicon/units/<int:unit_id>/edit/", edits.unit, name="edit_unit"),
    path("guidelines/", guidelines.guideline, name="guidelines"),
    path("guidelines/text/", guidelines.project_text),
    path("guidelines/<int:frame_id>/", guidelines.guideline, name="guidelines"),
]

api = [
    route("framenet/frames/", get=frames_api.list_framenet_frames),
]

project_api = [
    route("frames/", get=frames_api.list_frames, post=frames_api.add_frame),
    route("frames/adopt/", post=frames_api.adopt_frame),
    route("frames/proto/", post=frames_api.add_proto_frame),
    route(
        "frames/<int:frame_id>/",
        get=frames_api.get_frame,
        patch=frames_api.change_frame,
        delete=frames_api.remove_frame,
    ),
    route("frames/<int:frame_id>/clone/", post=frames_api.clone_frame),
    route("frames/<int:frame_id>/roles/", post=roles.add_role),
    route(
        "roles/<int:role_id>/",
        get=roles.get_role,
        patch=roles.change_role,
        delete=roles.remove_role,
    ),
    route("units/", get=units.list_units),
    route("frames/<int:frame_id>/units/", post=units.add_unit),
    route(
        "units/<int:unit_id>/",
        get=units.get_unit,
        patch=units.change_unit,
        delete=units.remove_unit,
    ),
    route("units/<int:unit_id>/occurrences/", get=units.list_occurrences),
    route("units/<int:unit_id>/annotations/", get=units.list_unit_annotations),
    route("units/<int:unit_id>/valences/", get=units.list_valences),
    route("units/<int:unit_id>/realisations/", get=units.list_realisations),
    route("relations/", get=relations.list_relations, post=relations.add_relation),
    route(
        "relations/<int:relation_id>/",
        get=relations.get_relation,
        patch=relations.change_relation,
        delete=relations.remove_relation,
    ),
    route("frames/<int:frame_id>/reshape/preview/", post=reshapings.preview_reshaping),
    route("frames/<int:frame_id>/reshape/", post=reshapings.reshape),
]
