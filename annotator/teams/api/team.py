from dataclasses import asdict
from types import SimpleNamespace
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, filled, identifier, lines, page_of, text
from annotator.projects.models import Rank
from annotator.teams.models import Assignment, Kind
from annotator.teams.services import figures
from annotator.teams.services.assignments import MAX_COPIES, MAX_ITEMS, assign, close, reassign
from annotator.teams.services.leases import end_expired
from annotator.teams.views.forms import MAX_NAMES, AssignmentForm, PeopleForm


def _share(help_text: str) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=100, required=False, help_text=help_text)


def _people(**options: Any) -> s.ListField:
    about = "Without any, everybody."
    return s.ListField(child=text(150), max_length=1000, help_text=about, **options)


class PeopleSerializer(Input):
    people = _people()


class NewAssignmentSerializer(Input):
    kind = s.ChoiceField(Kind.values)
    names = s.ListField(
        child=text(500),
        max_length=MAX_NAMES,
        required=False,
        help_text="Of units, frames or documents.",
    )
    people = _people(required=False)
    title = text(100, required=False)
    copies = s.IntegerField(
        min_value=1, max_value=MAX_COPIES, required=False, help_text="People an item; 1."
    )
    twice = _share("The percentage that at least two people see; 20.")
    unaided = _share("The percentage without suggestions; 0.")
    lease_minutes = s.IntegerField(
        min_value=1, max_value=7 * 24 * 60, required=False, help_text="30."
    )
    at_most = s.IntegerField(min_value=1, max_value=MAX_ITEMS, required=False)


class AssignmentSerializer(Output):
    id, title, kind = s.IntegerField(), s.CharField(), s.ChoiceField(Kind.values)
    people, is_closed = lines(), s.BooleanField()
    copies, twice, unaided = s.IntegerField(), s.IntegerField(), s.IntegerField()
    lease_minutes = s.IntegerField()
    counts = s.DictField(child=s.IntegerField(), help_text="Its items, and those in each phase.")


class PersonSerializer(Output):
    name, rank = s.CharField(), s.CharField()
    annotations, handed_in = s.IntegerField(), s.IntegerField()
    held, rulings = s.IntegerField(), s.IntegerField()
    seconds = s.FloatField(allow_null=True, help_text="For an item, the median.")
    last_handed_in = s.DateTimeField(allow_null=True)


class AgreementFilter(Input):
    assignment = identifier(required=False)


class ArmSerializer(Output):
    is_aided = s.BooleanField(help_text="The machine’s guess was shown.")
    versions, like_the_guess = s.IntegerField(), s.IntegerField()
    compared, unanimous = s.IntegerField(), s.IntegerField()
    seconds = s.FloatField(allow_null=True)


class AgreementSerializer(Output):
    agreement = s.DictField(help_text="As `frameloom agreement` prints it.")
    suggestions = ArmSerializer(many=True)


def assignment_of(call: Call, assignment_id: int) -> Assignment:
    return get_object_or_404(call.project.assignments, pk=assignment_id)


def _records(assignments: list[Assignment]) -> list[Any]:
    phases = figures.phases_of(assignments)
    return [
        SimpleNamespace(
            **vars(each),
            people=[one.user.username for one in each.assignees.all()],
            counts=phases[each.pk],
        )
        for each in assignments
    ]


@operation(page_of(AssignmentSerializer), query=Paged)
def list_assignments(call: Call) -> object:
    """Assignments and how far they have got"""
    end_expired(call.project)
    return call.page(
        call.project.assignments.prefetch_related("assignees__user").order_by("pk"), _records
    )


@operation(AssignmentSerializer, body=NewAssignmentSerializer, status=202)
def hand_out(call: Call) -> object:
    """Hand out lexical units, documents or a queue

    A job of the kind `assign` finds the items.
    """
    call.actor.require(Rank.MANAGER)
    form = filled(lambda data: AssignmentForm(call.project, data), call.body)
    return _records([assign(call.actor, form.plan())])[0]


@operation(AssignmentSerializer, body=PeopleSerializer)
def set_people(call: Call, assignment_id: int) -> object:
    """Give an assignment to other people"""
    call.actor.require(Rank.MANAGER)
    form = filled(lambda data: PeopleForm(call.project, data), call.body)
    reassign(call.actor, assignment_of(call, assignment_id), form.cleaned_data["people"])
    return _records([assignment_of(call, assignment_id)])[0]


@operation(AssignmentSerializer)
def close_assignment(call: Call, assignment_id: int) -> object:
    """Close an assignment, and free the items that nobody has done

    Labels that were not handed in go to adjudication.
    """
    close(call.actor, assignment_of(call, assignment_id))
    return _records([assignment_of(call, assignment_id)])[0]


@operation(page_of(PersonSerializer), query=Paged)
def list_progress(call: Call) -> object:
    """Each person’s progress; below a curator, only one’s own"""
    return call.page(figures.people_of(call.actor))


@operation(AgreementSerializer, query=AgreementFilter)
def get_agreement(call: Call) -> object:
    """Agreement by pair, frame and role, and what suggestions do"""
    chosen = assignment_of(call, pk) if (pk := call.query.get("assignment")) else None
    agreement = asdict(figures.agreement_of(call.actor, chosen))
    return SimpleNamespace(agreement=agreement, suggestions=figures.arms_of(call.actor, chosen))
