from types import SimpleNamespace

from rest_framework import serializers as s

from annotator.annotations.services.coverage import ENOUGH, Coverage
from annotator.api.routes import Call, operation
from annotator.api.shapes import Output
from annotator.projects.views.figures import Activity, counts_of, next_step

_NEEDS = 20
_STEPS = ("texts", "rechecks", "review", "unit", "label", "expand", "suggested", "export")


class CountsSerializer(Output):
    frames, units = s.IntegerField(), s.IntegerField()
    frames_begun = s.IntegerField(help_text="With an approved annotation.")
    units_begun = s.IntegerField()
    units_done = s.IntegerField(help_text=f"With {ENOUGH} or more.")
    sentences, approved = s.IntegerField(), s.IntegerField()
    review, suggested, rechecks = s.IntegerField(), s.IntegerField(), s.IntegerField()
    links = s.IntegerField(help_text="DNIs that wait for a link.")


class NeedSerializer(Output):
    unit = s.IntegerField(source="unit.pk")
    name = s.CharField(source="unit.name")
    frame = s.IntegerField(source="unit.frame_id")
    seeds, open_uses = s.IntegerField(), s.IntegerField()


class DaySerializer(Output):
    date = s.DateField()
    approved, others = s.IntegerField(), s.IntegerField()


class PaceSerializer(Output):
    way = s.CharField()
    decisions = s.IntegerField()
    seconds = s.FloatField(allow_null=True, help_text="The median.")


class ActivitySerializer(Output):
    decisions = s.IntegerField()
    reviewed = s.IntegerField(help_text="Proposals, at any time, as `quality/` counts them.")
    accepted, unchanged = s.IntegerField(), s.IntegerField()
    seconds = s.FloatField(allow_null=True, help_text="The median.")
    days, paces = DaySerializer(many=True), PaceSerializer(many=True)


class OverviewSerializer(Output):
    next_step = s.ChoiceField(_STEPS)
    counts = CountsSerializer()
    needs = NeedSerializer(many=True, help_text="The units where a seed would help most.")
    activity = ActivitySerializer(help_text="The decisions of the last 28 days.")


@operation(OverviewSerializer)
def get_overview(call: Call) -> object:
    """A project in figures"""
    cover = Coverage(call.project)
    counts = counts_of(cover)
    needs = cover.needs(_NEEDS, counts["frames"])
    step = next_step(call.project, counts, has_needs=bool(needs))
    return SimpleNamespace(
        next_step=step, counts=counts, needs=needs, activity=Activity(call.project)
    )
