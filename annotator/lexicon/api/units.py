from collections.abc import Sequence
from typing import Any

from django.db.models import Count, F
from rest_framework import serializers as s

from annotator.annotations.api.record_shapes import AnnotationSerializer
from annotator.annotations.api.records import current_records
from annotator.annotations.api.search import ConcordanceSerializer, FromSentence, concordance
from annotator.annotations.models import Instance, Status
from annotator.annotations.services.occurrences import Occurrences
from annotator.annotations.services.reshapings import remove_entry
from annotator.annotations.services.valence import by_valence, realisations, valences
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, identifier, lines, page_of, text
from annotator.lexicon.api.frames import NameSerializer, frame_of
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services import definitions, entries
from annotator.lexicon.services.loader import unit_of, units_called


class UnitSerializer(Output):
    id, frame = s.IntegerField(), s.IntegerField()
    name, frame_name, definition = s.CharField(), s.CharField(), s.CharField()
    patterns = lines(help_text="Further word forms and patterns by which it is found.")
    annotations = s.IntegerField(help_text="Approved ones.")


class SlotSerializer(Output):
    role = s.IntegerField(source="role.id")
    name = s.CharField(source="role.name")
    realisation = s.CharField(help_text="Phrase type and function, or a null type.")


class ValenceSerializer(Output):
    pattern = s.CharField(source="mark", help_text="Narrows the unit’s annotations to these.")
    uses = s.IntegerField()
    slots = SlotSerializer(many=True)


class RealisationSerializer(Output):
    role = s.IntegerField()
    name, realisation = s.CharField(), s.CharField()
    uses = s.IntegerField()


class UnitFilter(Paged):
    frame = identifier(required=False)
    name = text(entries.MAX_NAME, default="", help_text="It needs no suffix such as `.v`.")


class ValenceFilter(Paged):
    pattern = text(8, required=False)
    role = identifier(required=False)
    realisation = text(100, required=False, help_text="Of that role, such as `NP.Ext`.")


class OccurrenceFilter(FromSentence):
    open = s.BooleanField(default=False, help_text="Only those that nobody has labelled.")


class UnitChangeSerializer(Input):
    definition = text(definitions.MAX_DEFINITION)
    patterns = s.ListField(child=text(definitions.MAX_PATTERN), max_length=1000)


def _records(ids: Sequence[int]) -> list[dict[str, Any]]:
    approved = Instance.objects.filter(unit__in=ids, status=Status.APPROVED, document__ready=True)
    counts = dict(approved.values_list("unit").annotate(Count("pk")))
    units = LexicalUnit.objects.filter(pk__in=ids).annotate(frame_name=F("frame__name"))
    return [
        {**row, "patterns": row["patterns"].splitlines(), "annotations": counts.get(row["id"], 0)}
        for row in units.values("id", "name", "frame", "frame_name", "definition", "patterns")
    ]


@operation(page_of(UnitSerializer), query=UnitFilter)
def list_units(call: Call) -> object:
    """The project’s lexical units"""
    name, project = call.query["name"].strip(), call.project
    units = LexicalUnit.objects.filter(frame__project=project)
    chosen = (units_called(project, name) if name else units).filter(**call.lookups(frame="frame"))
    return call.page(chosen.values_list("pk", flat=True), _records)


@operation(UnitSerializer)
def get_unit(call: Call, unit_id: int) -> object:
    """A lexical unit"""
    return _records([unit_of(call.project, unit_id).pk])[0]


@operation(UnitSerializer, body=NameSerializer, status=201)
def add_unit(call: Call, frame_id: int) -> object:
    """Add a lexical unit, such as sell.v, to a frame

    If the frame has it, it is returned as it is.
    """
    unit = entries.add_unit(call.actor, frame_of(call, frame_id), call.body["name"])
    return _records([unit.pk])[0]


@operation(UnitSerializer, body=UnitChangeSerializer)
def change_unit(call: Call, unit_id: int) -> object:
    """Change a unit’s definition or word forms"""
    unit = unit_of(call.project, unit_id)
    patterns = "\n".join(call.body.get("patterns", [unit.patterns]))
    definition = call.body.get("definition", unit.definition)
    definitions.define_unit(call.actor, unit, definition=definition, patterns=patterns)
    return _records([unit.pk])[0]


@operation(None)
def remove_unit(call: Call, unit_id: int) -> None:
    """Remove a unit that no annotation uses"""
    remove_entry(call.actor, unit_of(call.project, unit_id))


@operation(ConcordanceSerializer, query=OccurrenceFilter)
def list_occurrences(call: Call, unit_id: int) -> object:
    """Where a unit occurs, labelled or not"""
    found = Occurrences(call.project, unit_of(call.project, unit_id), only_open=call.query["open"])
    return concordance(call, found.ids, found.in_sentences, is_exact=found.is_exact)


@operation(page_of(ValenceSerializer), query=Paged)
def list_valences(call: Call, unit_id: int) -> object:
    """A unit’s valence patterns, the commonest first"""
    return call.page(valences(call.project, unit_of(call.project, unit_id)))


@operation(page_of(RealisationSerializer), query=Paged)
def list_realisations(call: Call, unit_id: int) -> object:
    """How each role is realised with a unit"""
    unit = unit_of(call.project, unit_id)
    rows = [
        {"role": role["id"], "name": role["name"], "realisation": way, "uses": uses}
        for role, _, ways in realisations(call.project, unit, valences(call.project, unit))
        for way, uses in ways
    ]
    return call.page(rows)


@operation(page_of(AnnotationSerializer), query=ValenceFilter)
def list_unit_annotations(call: Call, unit_id: int) -> object:
    """A unit’s approved annotations, by valence pattern"""
    wanted = call.lookups(pattern="pattern", role="role", realisation="as")
    _, ids = by_valence(call.project, unit_of(call.project, unit_id), wanted)
    return call.page(ids, current_records)
