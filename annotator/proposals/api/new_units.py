from collections.abc import Sequence
from itertools import islice

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.record_shapes import MarkedSerializer
from annotator.annotations.api.records import Marked, marked_records
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, lines, page_of
from annotator.projects.api.events import OutcomeSerializer
from annotator.proposals.models import ProposedUnit
from annotator.proposals.services.proposed_units import decide_unit, examples_of, proposed_units


class ProposedUnitSerializer(Output):
    id, frame = s.IntegerField(), s.IntegerField()
    name, frame_name = s.CharField(), s.CharField()
    probability = s.FloatField()
    occurrences = s.IntegerField()
    reasons = lines()
    examples = MarkedSerializer(many=True, help_text="As the labeler would annotate them.")


class ProposedUnitFilter(Paged):
    rejected = s.BooleanField(default=False)


class UnitDecisionSerializer(Input):
    decision = s.ChoiceField(["add", "reject", "restore"])


@operation(page_of(ProposedUnitSerializer), query=ProposedUnitFilter)
def list_proposed_units(call: Call) -> object:
    """Words that may belong into the lexicon, the likeliest first"""

    def records(shown: Sequence[ProposedUnit]) -> list[object]:
        found = list(zip(shown, examples_of(call.project, shown), strict=True))
        marked = [Marked(*example, unit.name) for unit, some in found for example in some]
        examples = iter(marked_records(marked))
        return [
            {n: getattr(unit, n) for n in ("id", "name", "probability", "occurrences", "reasons")}
            | {"frame": unit.frame_id, "frame_name": unit.frame.name}
            | {"examples": list(islice(examples, len(some)))}
            for unit, some in found
        ]

    return call.page(proposed_units(call.project, refused=call.query["rejected"]), records)


@operation(OutcomeSerializer, body=UnitDecisionSerializer)
def decide_proposed_unit(call: Call, proposed_id: int) -> object:
    """Add a proposed unit to its frame, reject it for good, or bring it back"""
    unit = get_object_or_404(ProposedUnit, frame__in=call.project.frames.all(), pk=proposed_id)
    return {"summary": decide_unit(call.actor, unit, call.body["decision"])}
