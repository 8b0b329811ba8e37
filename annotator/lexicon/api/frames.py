from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.services.coverage import Coverage, listed_frames
from annotator.annotations.services.reshapings import remove_entry
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, page_of, text
from annotator.db.fulltext import name_key
from annotator.lexicon.models import CoreType, Frame
from annotator.lexicon.services import berkeley, definitions, entries
from annotator.lexicon.services.frame_data import frame_data
from annotator.projects.models import Project


class RoleSerializer(Output):
    id, frame = s.IntegerField(), s.IntegerField()
    name, definition, abbreviation = s.CharField(), s.CharField(), s.CharField()
    core_type = s.ChoiceField(CoreType.values)
    example = s.CharField(help_text="With the role’s words in brackets.")
    requires = s.ListField(child=s.IntegerField())
    excludes = s.ListField(child=s.IntegerField())
    core_set = s.ListField(child=s.IntegerField(), help_text="The others in its core sets.")


class FrameSerializer(Output):
    id = s.IntegerField()
    name, definition = s.CharField(), s.CharField()
    annotations = s.IntegerField(help_text="Approved ones.")
    units = s.IntegerField()
    units_begun = s.IntegerField(help_text="Its units that have an annotation.")


class WholeFrameSerializer(FrameSerializer):
    roles = RoleSerializer(many=True)


class FrameNameSerializer(Output):
    name = s.CharField()


class NameFilter(Paged):
    q = text(entries.MAX_NAME, default="", help_text="A part of the name.")


class FrameFilter(Paged):
    q = text(entries.MAX_NAME, default="", help_text="A part of a name, or a word that evokes it.")
    order = s.ChoiceField(["most", "fewest"], required=False, help_text="By annotations.")


class NameSerializer(Input):
    name = text(entries.MAX_NAME)


class NewEntrySerializer(NameSerializer):
    definition = text(definitions.MAX_DEFINITION, default="")


class DefinitionSerializer(Input):
    definition = text(definitions.MAX_DEFINITION)


class AdoptionSerializer(NameSerializer):
    new_name = text(entries.MAX_NAME, default="", help_text="For a clone without units.")


class ProtoFrameSerializer(Input):
    unit = text(entries.MAX_NAME)


def frame_of(call: Call, frame_id: int) -> Frame:
    return get_object_or_404(call.project.frames, pk=frame_id)


def role_records(project: Project, frame: Frame) -> list[dict[str, Any]]:
    """Return a frame's roles as the API shows them, the core roles first."""
    data, roles = frame_data(project, frame.pk), frame.roles.in_bulk()
    texts = ("id", "name", "definition", "abbreviation", "core_type", "example")
    return [
        {name: getattr(roles[pk], name) for name in texts}
        | {
            kind: [other for role, its, other in data["rules"] if (role, its) == (pk, kind)]
            for kind in ("requires", "excludes")
        }
        | {
            "core_set": sorted({o for some in data["coreSets"] if pk in some for o in some} - {pk}),
            "frame": frame.pk,
        }
        for role in data["roles"]
        if (pk := role["id"]) in roles
    ]


def _records(cover: Coverage, ids: Sequence[int]) -> list[dict[str, Any]]:
    rows = Frame.objects.filter(pk__in=ids).values("id", "name", "definition")
    found = {row["id"]: row for row in rows}
    return [
        {**found[pk], "annotations": annotations, "units": units, "units_begun": begun}
        for pk, (annotations, begun, units) in zip(ids, cover.progress(ids), strict=True)
        if pk in found
    ]


def _whole(call: Call, frame: Frame) -> object:
    [record] = _records(Coverage(call.project), [frame.pk])
    return record | {"roles": role_records(call.project, frame)}


@operation(page_of(FrameSerializer), query=FrameFilter)
def list_frames(call: Call) -> object:
    """The project’s frames"""
    cover = Coverage(call.project)
    ids = listed_frames(cover, call.query["q"].strip(), call.query.get("order"))
    return call.page(ids, lambda shown: _records(cover, shown))


@operation(WholeFrameSerializer)
def get_frame(call: Call, frame_id: int) -> object:
    """A frame with its roles"""
    return _whole(call, frame_of(call, frame_id))


@operation(WholeFrameSerializer, body=NewEntrySerializer, status=201)
def add_frame(call: Call) -> object:
    """Add a frame

    If the project has one of that name, it is returned as it is.
    """
    definition = call.body["definition"].strip()
    return _whole(call, entries.add_frame(call.actor, call.body["name"], definition))


@operation(WholeFrameSerializer, body=AdoptionSerializer, status=201, locks=False)
def adopt_frame(call: Call) -> object:
    """Add one of FrameNet’s frames, at once"""
    name, new_name = call.body["name"], call.body["new_name"].strip()
    return _whole(call, berkeley.adopt_frame(call.actor, name, new_name))


@operation(WholeFrameSerializer, body=ProtoFrameSerializer, status=201)
def add_proto_frame(call: Call) -> object:
    """Add a proto-frame for one word’s sense"""
    return _whole(call, entries.add_proto_frame(call.actor, call.body["unit"]))


@operation(WholeFrameSerializer, body=NameSerializer, status=201)
def clone_frame(call: Call, frame_id: int) -> object:
    """Copy a frame with its roles, without units and relations"""
    frame = frame_of(call, frame_id)
    return _whole(call, entries.clone_frame(call.actor, frame, call.body["name"]))


@operation(WholeFrameSerializer, body=DefinitionSerializer)
def change_frame(call: Call, frame_id: int) -> object:
    """Change a frame’s definition"""
    frame = frame_of(call, frame_id)
    definitions.define_frame(call.actor, frame, call.body.get("definition", frame.definition))
    return _whole(call, frame)


@operation(None)
def remove_frame(call: Call, frame_id: int) -> None:
    """Remove a frame that no annotation uses"""
    remove_entry(call.actor, frame_of(call, frame_id))


@operation(page_of(FrameNameSerializer), query=NameFilter)
def list_framenet_frames(call: Call) -> object:
    """The frames of FrameNet 1.7, which any project can adopt"""
    wanted = name_key(call.query["q"])
    return call.page([{"name": n} for n in berkeley.framenet_frames() if wanted in name_key(n)])
