from collections.abc import Sequence
from itertools import groupby
from types import SimpleNamespace
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from annotator.annotations.api.annotations import BasedSerializer, Timed, instance_of, resave
from annotator.annotations.api.record_shapes import AnnotationSerializer, ProposalSerializer
from annotator.annotations.api.records import current_records, proposal_records
from annotator.annotations.models import Origin, Revision, Status
from annotator.annotations.services.valence import slots_of
from annotator.api.routes import Call, operation
from annotator.api.shapes import Output, Paged, identifier, page_of, text
from annotator.lexicon.api.units import SlotSerializer
from annotator.lexicon.services.frame_data import outlines
from annotator.proposals.models import Proposal
from annotator.proposals.services.job_requests import bring_back_skipped
from annotator.proposals.services.queues import in_groups, narrowing, waiting
from annotator.proposals.services.rechecks import open_rechecks


class ProposalFilter(Paged):
    frame = text(200, required=False, help_text="The whole name.")
    unit = text(200, required=False, help_text="The whole name, with or without its suffix.")
    min_confidence = s.FloatField(min_value=0, max_value=1, required=False)
    max_confidence = s.FloatField(min_value=0, max_value=1, required=False)
    origin = s.ChoiceField([o for o in Origin.values if o != Origin.HAND], required=False)
    model = text(100, required=False, help_text="An outside model’s name.")
    seed = identifier(required=False, help_text="The id of that annotation.")
    document, sentence = identifier(required=False), identifier(required=False)


class QueueFilter(ProposalFilter):
    sort = s.ChoiceField(["confidence", "score"], default="confidence")


class GroupFilter(ProposalFilter):
    by = s.ChoiceField(["seed", "pattern"], default="seed")


class GroupSerializer(Output):
    frame = s.CharField()
    seed = s.IntegerField(allow_null=True, help_text="The id of that annotation.")
    lu = s.CharField(help_text="Of a group by seed that has none.")
    slots = SlotSerializer(many=True, help_text="Of a group by pattern.")
    proposals = s.ListField(child=s.IntegerField(), help_text="Their ids, the surest first.")


class RecheckSerializer(Output):
    annotation = AnnotationSerializer()
    seed = AnnotationSerializer(help_text="The seed that it goes back to, as that is now.")


class RecheckDecisionSerializer(BasedSerializer, Timed):
    keep = s.BooleanField(help_text="Otherwise it is taken out of the corpus.")


class RestoredSerializer(Output):
    restored = s.IntegerField()


def _waiting(call: Call, queue: str) -> QuerySet[Proposal]:
    lookups = narrowing(call.project, call.query) | call.lookups(
        min_confidence="confidence__gte",
        max_confidence="confidence__lte",
        origin="run__origin",
        model="run__model",
        seed="seed__instance",
        document="sentence__document",
        sentence="sentence",
    )
    return waiting(call.project, queue, by_score=call.query.get("sort") == "score").filter(
        **lookups
    )


def _queue(call: Call, queue: str) -> object:
    return call.page(_waiting(call, queue).values_list("pk", flat=True), proposal_records)


@operation(page_of(ProposalSerializer), query=QueueFilter)
def list_review_queue(call: Call) -> object:
    """Proposals that wait for review, in the order of the cards

    A decided word leaves the queue at once, so ask for the first page again after deciding.
    """
    return _queue(call, "review")


@operation(page_of(ProposalSerializer), query=ProposalFilter)
def list_suggested_queue(call: Call) -> object:
    """The targets that would teach the labeler most"""
    return _queue(call, "suggested")


@operation(page_of(GroupSerializer), query=GroupFilter)
def list_groups(call: Call) -> object:
    """The first 5,000 waiting proposals in groups, large and sure ones first"""
    queue = "suggested" if call.query.get("origin") == Origin.LABELER else "review"
    ordered, _, _ = in_groups(_waiting(call, queue), call.query["by"] == "seed")
    groups = [(key, [pk for _, pk in some]) for key, some in groupby(ordered, lambda pair: pair[0])]

    def records(shown: Sequence[tuple[Any, list[int]]]) -> list[object]:
        frames = outlines(call.project, (key[0] for key, _ in shown))
        seeds = Revision.objects.filter(pk__in=[key[1] for key, _ in shown if key[1]])
        instances = dict(seeds.values_list("pk", "instance"))
        return [
            SimpleNamespace(
                frame=frames[frame_id]["name"],
                seed=instances.get(seed_id),
                lu=unit,
                slots=slots_of(pattern or "", frames[frame_id]),
                proposals=ids,
            )
            for (frame_id, seed_id, unit, pattern), ids in shown
            if frame_id in frames
        ]

    return call.page(groups, records)


@operation(page_of(RecheckSerializer), query=Paged)
def list_rechecks(call: Call) -> object:
    """Accepted proposals whose seed has been corrected or withdrawn since"""

    def records(shown: Sequence[tuple[int, int]]) -> list[object]:
        found = {r["id"]: r for r in current_records({pk for pair in shown for pk in pair})}
        return [{"annotation": found[own], "seed": found[seed]} for own, seed in shown]

    rechecks = open_rechecks(call.project).values_list("revision__instance", "caused_by__instance")
    return call.page(rechecks, records)


@operation(AnnotationSerializer, body=RecheckDecisionSerializer)
def decide_recheck(call: Call, annotation_id: int) -> object:
    """Keep an annotation that is offered for a recheck, or take it out"""
    status = Status.APPROVED if call.body["keep"] else Status.WITHDRAWN
    return resave(call, instance_of(call, annotation_id), status)


@operation(RestoredSerializer)
def restore_skipped(call: Call) -> object:
    """Bring back what you skipped"""
    return {"restored": bring_back_skipped(call.actor)}
