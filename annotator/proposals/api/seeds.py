from collections.abc import Sequence

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.annotations import instance_of
from annotator.annotations.api.record_shapes import AnnotationSerializer, ProposalSerializer
from annotator.annotations.api.records import current_records, proposal_records
from annotator.annotations.models import Revision
from annotator.api.routes import Call, operation
from annotator.api.shapes import Output, Paged, page_of
from annotator.proposals.services.seed_lists import WAITING, neighbours, seed_lists


class SeedSerializer(AnnotationSerializer):
    often_rejected = s.CharField(allow_null=True, help_text="Its record, if it is.")
    misfit = s.CharField(allow_null=True, help_text="How it fits no parse, if so.")


class NeighbourSerializer(Output):
    score = s.FloatField()
    fate = s.CharField(help_text="Waiting, Approved, Corrected, Rejected and so on.")
    proposal = ProposalSerializer(allow_null=True, help_text="While it waits.")
    annotation = AnnotationSerializer(allow_null=True, help_text="Once it is decided.")


class SeedFilter(Paged):
    kind = s.ChoiceField(
        ["all", "flagged", "misfit"], default="all", help_text="Flagged ones are often rejected."
    )


@operation(page_of(SeedSerializer), query=SeedFilter)
def list_seeds(call: Call) -> object:
    """The approved annotations outside the test set, the newest first"""
    lists, flags = seed_lists(call.project)

    def records(shown: Sequence[int]) -> list[object]:
        revisions = Revision.objects.filter(current_of__in=list(map(int, shown)))
        remarks = {
            instance_id: {
                "often_rejected": flags[pk].summary if pk in flags else None,
                "misfit": problem or None,
            }
            for pk, instance_id, problem in revisions.values_list(
                "pk", "instance", "seed_check__problem"
            )
        }
        return [record | remarks[record["id"]] for record in current_records(shown)]

    return call.page(lists[call.query["kind"]].ids()[::-1], records)


@operation(page_of(NeighbourSerializer), query=Paged)
def list_neighbours(call: Call, annotation_id: int) -> object:
    """A seed’s proposals and what became of each, the most alike first"""
    seed = get_object_or_404(Revision, current_of=instance_of(call, annotation_id))

    def records(shown: Sequence[tuple[float, str, int]]) -> list[object]:
        open_ = proposal_records([pk for _, fate, pk in shown if fate == WAITING])
        decided = Revision.objects.filter(pk__in=[pk for _, fate, pk in shown if fate != WAITING])
        instances = dict(decided.values_list("pk", "instance"))
        proposals = {record["id"]: record for record in open_}
        annotations = {record["id"]: record for record in current_records(instances.values())}
        return [
            {
                "score": score,
                "fate": fate,
                "proposal": proposals.get(pk) if fate == WAITING else None,
                "annotation": None if fate == WAITING else annotations[instances[pk]],
            }
            for score, fate, pk in shown
        ]

    return call.page(neighbours(call.project, seed), records)
