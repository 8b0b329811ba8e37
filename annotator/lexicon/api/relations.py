from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q, QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, identifier, page_of, pair, text
from annotator.lexicon.models import FrameRelation, RoleRelation
from annotator.lexicon.services import definitions
from expansion.errors import InputError

_PAIRS = "Each is the ids of a role of the parent and of one of the child."


class RelationSerializer(Output):
    id = s.IntegerField()
    kind, parent_name, child_name = s.CharField(), s.CharField(), s.CharField()
    parent, child = s.IntegerField(), s.IntegerField()  # type: ignore[assignment]
    roles = s.ListField(child=pair(s.IntegerField()), help_text=_PAIRS)


class RelationFilter(Paged):
    frame = identifier(required=False, help_text="As the parent or as the child.")
    kind = text(100, required=False)


class NewRelationSerializer(Input):
    kind = s.ChoiceField(list(definitions.RELATIONS))
    parent, child = identifier(), identifier()  # type: ignore[assignment]


class RolePairsSerializer(Input):
    roles = s.ListField(child=pair(identifier()), max_length=1000, help_text=_PAIRS)


def _relations(call: Call) -> QuerySet[FrameRelation]:
    return FrameRelation.objects.filter(parent__in=call.project.frames.all()).order_by("pk")


def _records(ids: Sequence[int]) -> list[dict[str, Any]]:
    pairs = defaultdict(list)
    paired = RoleRelation.objects.filter(relation__in=ids).order_by("pk")
    for relation_id, *roles in paired.values_list("relation", "parent", "child"):
        pairs[relation_id].append(roles)
    names = {"parent_name": F("parent__name"), "child_name": F("child__name")}
    relations = FrameRelation.objects.filter(pk__in=ids).order_by("pk")
    rows = relations.values("id", "kind", "parent", "child", **names)
    return [{**row, "roles": pairs[row["id"]]} for row in rows]


@operation(page_of(RelationSerializer), query=RelationFilter)
def list_relations(call: Call) -> object:
    """Relations between frames"""
    relations = _relations(call).filter(**call.lookups(kind="kind"))
    if frame := call.query.get("frame"):
        relations = relations.filter(Q(parent=frame) | Q(child=frame))
    return call.page(relations.values_list("pk", flat=True), _records)


@operation(RelationSerializer)
def get_relation(call: Call, relation_id: int) -> object:
    """A relation"""
    return _records([get_object_or_404(_relations(call), pk=relation_id).pk])[0]


@operation(RelationSerializer, body=NewRelationSerializer, status=201)
def add_relation(call: Call) -> object:
    """Relate two frames

    Roles of the same name are paired.
    """
    ends = call.body["parent"], call.body["child"]
    frames = call.project.frames.in_bulk(ends)
    if not all(pk in frames for pk in ends):
        raise InputError("One of those frames is not in this project’s lexicon.")
    definitions.relate(call.actor, call.body["kind"], *(frames[pk] for pk in ends))
    return _records([_relations(call).filter(**call.body)[0].pk])[0]


@operation(RelationSerializer, body=RolePairsSerializer)
def change_relation(call: Call, relation_id: int) -> object:
    """Say which roles of the two frames correspond"""
    relation = get_object_or_404(_relations(call), pk=relation_id)
    if "roles" in call.body:
        above, below = relation.parent.roles.in_bulk(), relation.child.roles.in_bulk()
        pairs = {(parent, child) for parent, child in call.body["roles"]}
        if not all(parent in above and child in below for parent, child in pairs):
            names = f"{relation.parent.name} and one of {relation.child.name}"
            raise InputError(f"A pair is a role of {names}.")
        definitions.pair_roles(call.actor, relation, pairs)
    return _records([relation.pk])[0]


@operation(None)
def remove_relation(call: Call, relation_id: int) -> None:
    """Remove a relation"""
    definitions.unrelate(call.actor, get_object_or_404(_relations(call), pk=relation_id))
