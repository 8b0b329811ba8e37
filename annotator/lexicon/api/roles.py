from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.services.reshapings import remove_entry
from annotator.annotations.services.usage import annotations_using
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, identifiers, text
from annotator.lexicon.api.frames import NewEntrySerializer, RoleSerializer, frame_of, role_records
from annotator.lexicon.models import CoreType, FrameRole
from annotator.lexicon.services import definitions, entries
from expansion.errors import InputError


class UsedRoleSerializer(RoleSerializer):
    annotations = s.IntegerField()


class NewRoleSerializer(NewEntrySerializer):
    core_type = s.ChoiceField(CoreType.values, default=CoreType.CORE.value)


class RoleChangeSerializer(Input):
    definition, example = text(definitions.MAX_DEFINITION), text(definitions.MAX_DEFINITION)
    core_type = s.ChoiceField(CoreType.values)
    requires, excludes, core_set = identifiers(), identifiers(), identifiers()


def _role(call: Call, role_id: int) -> FrameRole:
    roles: QuerySet[FrameRole] = FrameRole.objects.select_related("frame")
    return get_object_or_404(roles, pk=role_id, frame__project=call.project, frame__removed=False)


def _record(call: Call, role: FrameRole) -> dict[str, Any]:
    return next(r for r in role_records(call.project, role.frame) if r["id"] == role.pk)


@operation(UsedRoleSerializer)
def get_role(call: Call, role_id: int) -> object:
    """A role, and how many annotations use it"""
    role = _role(call, role_id)
    return _record(call, role) | {"annotations": annotations_using(role).count()}


@operation(RoleSerializer, body=NewRoleSerializer, status=201)
def add_role(call: Call, frame_id: int) -> object:
    """Add a role to a frame

    If the frame has one of that name, it is returned as it is.
    """
    given = call.body | {"definition": call.body["definition"].strip()}
    return _record(call, entries.add_role(call.actor, frame_of(call, frame_id), **given))


@operation(RoleSerializer, body=RoleChangeSerializer)
def change_role(call: Call, role_id: int) -> object:
    """Change a role’s definition, example, type, rules or core set"""
    role = _role(call, role_id)
    wanted, others = _record(call, role) | call.body, role.frame.roles.exclude(pk=role_id).in_bulk()
    ids = {
        "requires": wanted["requires"],
        "excludes": wanted["excludes"],
        "set": wanted["core_set"],
    }
    if not all(pk in others for some in ids.values() for pk in some):
        raise InputError(f"Rules and core sets name other roles of {role.frame.name}.")
    related = {kind: [others[pk] for pk in some] for kind, some in ids.items()}
    texts = {name: wanted[name] for name in ("definition", "example", "core_type")}
    definitions.define_role(call.actor, role, related=related, **texts)
    return _record(call, role)


@operation(None)
def remove_role(call: Call, role_id: int) -> None:
    """Remove a role that no annotation uses"""
    remove_entry(call.actor, _role(call, role_id))
