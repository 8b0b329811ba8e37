from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.annotations import Named, Timed
from annotator.annotations.api.contents import read_draft
from annotator.annotations.api.record_shapes import (
    GivenAnnotationSerializer,
    MarkedSerializer,
    PlaceSerializer,
    spans,
)
from annotator.annotations.api.records import Marked, marked_records, sentence_record
from annotator.annotations.services.content import Draft
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, page_of
from annotator.lib.errors import Outdated
from annotator.projects.models import Rank
from annotator.teams.api.team import assignment_of
from annotator.teams.models import Dispute, Item, Lease, LeaseState
from annotator.teams.services.leases import AT_A_TIME, hand_in, take
from annotator.teams.services.marks import replace_version
from annotator.teams.services.rulings import disputes_of, reopen, rule
from annotator.teams.services.settlement import versions_at
from annotator.teams.services.versions import current_marks, is_finished, versions_of
from expansion.sentences import shifted

MAX_ANNOTATIONS = 100


class LeaseSerializer(Output):
    id, assignment = s.IntegerField(), s.IntegerField()
    standing, until = s.ChoiceField(LeaseState.values), s.DateTimeField()
    sentence = PlaceSerializer(allow_null=True)
    target = spans(allow_null=True)
    is_finished = s.BooleanField()
    annotations = MarkedSerializer(many=True, help_text="Your own.")
    suggestions = MarkedSerializer(many=True)


class LeasesSerializer(Output):
    leases = LeaseSerializer(many=True)


class TakingSerializer(Input):
    count = s.IntegerField(min_value=1, max_value=100, default=AT_A_TIME)


class VersionSerializer(Named, Timed):
    annotations = GivenAnnotationSerializer(many=True, max_length=MAX_ANNOTATIONS)  # type: ignore[call-arg]


class OwnVersionSerializer(VersionSerializer):
    hand_in = s.BooleanField(default=True)


class SideSerializer(Output):
    annotator = s.CharField()
    annotations = MarkedSerializer(many=True)


class TeamDisputeSerializer(Output):
    id, sentence, target = s.IntegerField(), PlaceSerializer(allow_null=True), spans()
    versions = SideSerializer(many=True)
    curator, ruled = s.CharField(allow_null=True), s.DateTimeField(allow_null=True)


class DisputeFilter(Paged):
    ruled = s.BooleanField(default=False)


def _named(groups: Sequence[tuple[Item, Sequence[Any]]]) -> list[list[Any]]:
    """Make records of marks or guesses, with one query of the lexicon for all."""
    marked = [
        [Marked(row, each.content, each.unit or None) for each in some if each.frame_id]
        if (row := item.intact_sentence)
        else []
        for item, some in groups
    ]
    records = iter(marked_records([each for some in marked for each in some]))
    return [[next(records) for _ in some] for some in marked]


def _lease_records(leases: list[Lease]) -> list[dict[str, Any]]:
    marks = current_marks(lease.pk for lease in leases)
    own = _named([(lease.item, marks[lease.pk]) for lease in leases])
    guessed = _named([(each.item, each.item.shown_guesses) for each in leases])
    return [
        {
            "id": lease.pk,
            "assignment": item.assignment_id,
            "standing": lease.standing,
            "until": lease.until,
            "sentence": (row := item.intact_sentence) and sentence_record(row),
            "target": item.target and shifted(item.target, -item.offset),
            "is_finished": is_finished(lease, marks[lease.pk]),
            "annotations": annotations,
            "suggestions": suggestions,
        }
        for lease, annotations, suggestions in zip(leases, own, guessed, strict=True)
        for item in [lease.item]
    ]


def _dispute_records(disputes: list[Dispute]) -> list[dict[str, Any]]:
    versions = versions_of(dispute.item_id for dispute in disputes)
    sides = [versions_at(versions[each.item_id], shifted(each.target, 0)) for each in disputes]
    pairs = list(zip(disputes, sides, strict=True))
    named = iter(_named([(each.item, marks) for each, here in pairs for marks in here.values()]))
    return [
        {
            "id": dispute.pk,
            "sentence": (row := dispute.item.intact_sentence) and sentence_record(row),
            "target": shifted(dispute.target, -dispute.item.offset),
            "versions": [{"annotator": name, "annotations": next(named)} for name in here],
            "curator": dispute.curator and dispute.curator.username,
            "ruled": dispute.ruled,
        }
        for dispute, here in pairs
    ]


def _given(call: Call, item: Item) -> list[Draft]:
    if not (sentence := item.intact_sentence):
        raise Outdated("The sentence has been corrected since.")
    return [read_draft(call.project, sentence, record) for record in call.body["annotations"]]


def _own(call: Call, lease_id: int) -> Lease:
    call.actor.require(Rank.ANNOTATOR)
    leases = Lease.objects.select_related("item__sentence__document", "item__assignment")
    own = {"user": call.user, "item__assignment__project": call.project}
    return get_object_or_404(leases, pk=lease_id, item__document__ready=True, **own)


@operation(LeasesSerializer, body=TakingSerializer)
def take_items(call: Call, assignment_id: int) -> object:
    """Take items of an assignment, until you hold `count`

    Without a `target`, an item is all of its sentence.
    """
    held = take(call.actor, assignment_of(call, assignment_id), call.body["count"])
    return {"leases": _lease_records(list(held.select_related("item__sentence__document")))}


@operation(LeaseSerializer, body=OwnVersionSerializer)
def save_version(call: Call, lease_id: int) -> object:
    """Save your version of an item, whole

    No annotations say that it has no target. If `standing` is then `lapsed`, others have taken the
    item: your version is kept, but does not count.
    """
    lease, body = _own(call, lease_id), call.body
    drafts, seconds = _given(call, lease.item), body.get("seconds", -1)
    replace_version(call.actor, lease, drafts, token=body["token"], seconds=seconds)
    if body["hand_in"]:
        hand_in(call.actor, Lease.objects.filter(pk=lease.pk))
    return _lease_records([_own(call, lease_id)])[0]


@operation(LeaseSerializer)
def end_lease(call: Call, lease_id: int) -> object:
    """Hand an item in if it is finished, or else leave it to others"""
    own = Lease.objects.filter(pk=_own(call, lease_id).pk)
    hand_in(call.actor, own, LeaseState.RETURNED)
    return _lease_records([_own(call, lease_id)])[0]


@operation(page_of(TeamDisputeSerializer), query=DisputeFilter)
def list_team_disputes(call: Call) -> object:
    """Targets whose versions differ, with those versions"""
    call.actor.require(Rank.CURATOR)
    return call.page(
        disputes_of(call.project).filter(ruled__isnull=not call.query["ruled"]), _dispute_records
    )


@operation(TeamDisputeSerializer, body=VersionSerializer)
def rule_on_dispute(call: Call, dispute_id: int) -> object:
    """Say what the corpus gets; without annotations, the word is no target"""
    call.actor.require(Rank.CURATOR)
    dispute, body = get_object_or_404(disputes_of(call.project), pk=dispute_id), call.body
    drafts, seconds = _given(call, dispute.item), body.get("seconds", -1)
    rule(call.actor, dispute, drafts, token=body["token"], seconds=seconds)
    return _dispute_records([dispute])[0]


@operation(TeamDisputeSerializer, body=Named)
def reopen_dispute(call: Call, dispute_id: int) -> object:
    """Take a ruling back"""
    call.actor.require(Rank.CURATOR)
    disputes = disputes_of(call.project)
    reopen(call.actor, get_object_or_404(disputes, pk=dispute_id), token=call.body["token"])
    return _dispute_records([disputes.get(pk=dispute_id)])[0]
