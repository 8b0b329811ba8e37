from types import SimpleNamespace

from django.http import QueryDict
from rest_framework import serializers as s

from annotator.annotations.api.record_shapes import AnnotationSerializer
from annotator.annotations.api.records import current_records
from annotator.annotations.services.reshaping_plans import plan_of, role_mapping
from annotator.annotations.services.reshapings import ADD, DROP, SPARE, Move, Reshaping
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, identifier, identifiers, lines, pair, text
from annotator.lexicon.api.frames import frame_of
from annotator.lexicon.models import Frame, FrameRole
from annotator.lexicon.services.entries import MAX_NAME
from annotator.projects.api.events import EventSerializer
from expansion.errors import InputError

_EXAMPLES = 5


class ReshapingSerializer(Input):
    action = s.ChoiceField(["rename", "merge", "split", "move"])
    name = text(MAX_NAME, required=False, help_text="The new name, or that of the other frame.")
    role, unit = identifier(required=False), identifier(required=False)
    into = identifier(required=False, help_text="The role or unit that stays after a merge.")
    units = identifiers(default=list, help_text="Those that a split or a move concerns.")
    pairs = s.ListField(
        child=pair(identifier()),
        max_length=1000,
        default=list,
        help_text="Each is a role of this frame and its partner in the other frame.",
    )
    add = identifiers(default=list, help_text="Roles to be added to the other frame.")
    drop = identifiers(default=list, help_text="Roles whose fillers are to be dropped.")


class MappedRoleSerializer(Output):
    role, uses = s.IntegerField(), s.IntegerField()
    name = s.CharField()
    fate = s.ChoiceField(["pair", ADD, DROP, SPARE], help_text="A spare role is not in use.")
    partner = s.IntegerField(allow_null=True)


class PlanSerializer(Output):
    title = s.CharField()
    annotations = s.IntegerField(help_text="How many it would touch.")
    consequences = lines()
    roles = MappedRoleSerializer(many=True, help_text="Of a merge of frames, or a move.")
    examples = AnnotationSerializer(many=True)


class ReshapedSerializer(Output):
    event = EventSerializer(allow_null=True, help_text="Null if nothing changed.")
    frame = s.IntegerField(help_text="Where the result is.")


def _plan(call: Call, frame_id: int) -> Reshaping:
    """Read a request as a reshaping, by way of the fields of the page's form."""
    frame, given, form = frame_of(call, frame_id), call.body, QueryDict(mutable=True)
    for name in given.keys() & {"action", "name", "role", "unit", "into"}:
        form[name] = str(given[name])
    form.setlist("units", list(map(str, given["units"])))
    fates = [*given["pairs"], *((pk, fate) for fate in (ADD, DROP) for pk in given[fate])]
    for pk, fate in fates:
        form[f"role-{pk}"] = str(fate)
    roles, units = frame.roles.in_bulk(), frame.units.in_bulk()
    if not ({pk for pk, _ in fates} <= roles.keys() and set(given["units"]) <= units.keys()):
        raise InputError(f"One of those roles or units is not in {frame.name}.")
    if {"role", "unit"} <= given.keys():
        raise InputError("Name a role or a unit, not both.")
    if given["action"] in ("split", "move") and not given["units"]:
        raise InputError("A split or a move needs `units`.")
    if "into" in given and given.keys().isdisjoint(("role", "unit")):
        raise InputError("`into` goes with a role or a unit. The other frame is given by `name`.")
    return plan_of(frame, form)


@operation(PlanSerializer, body=ReshapingSerializer, locks=False)
def preview_reshaping(call: Call, frame_id: int) -> object:
    """What a rename, merge, split or move would do

    It takes the same body as the change itself, and changes nothing.
    """
    plan = _plan(call, frame_id)
    touched = list(plan.annotations().values_list("pk", flat=True))
    roles = []
    if isinstance(plan, Move) and isinstance(plan.destination, Frame):
        for role, uses, *_ in role_mapping(plan):
            to = plan.mapping[role]
            fate, partner = ("pair", to.pk) if isinstance(to, FrameRole) else (to, None)
            roles.append(
                {"role": role.pk, "name": role.name, "uses": uses, "fate": fate, "partner": partner}
            )
    return {
        "title": plan.titles()[0],
        "annotations": len(touched),
        "consequences": plan.consequences(),
        "roles": roles,
        "examples": current_records(touched[:_EXAMPLES]),
    }


@operation(ReshapedSerializer, body=ReshapingSerializer)
def reshape(call: Call, frame_id: int) -> object:
    """Rename, merge, split or move, with all annotations

    | `action` | With | Does |
    | --- | --- | --- |
    | `rename` | `name`; `role` or `unit` | Renames the frame, or that role or unit |
    | `merge` | `name` | Merges the frame into the one of that name |
    | `merge` | `role` or `unit`; `into` | Merges two roles or two units |
    | `split` | `units`, `name` | Moves the units to a new copy of the frame |
    | `split` | `role`, `units`, `name` | Gives those units a new role in place of this one |
    | `move` | `units`, `name` | Moves the units to the frame of that name |

    Roles that `pairs`, `add` and `drop` do not name go where the preview says.
    """
    event, frame = _plan(call, frame_id).apply(call.actor)
    return SimpleNamespace(event=event if event.pk else None, frame=frame.pk)
