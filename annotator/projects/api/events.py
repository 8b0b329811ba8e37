from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Output, Paged, lines, page_of, text
from annotator.projects.models import Event, Rank
from annotator.proposals.services import undo
from annotator.transfer.services.retraction import preview_retraction
from expansion.errors import InputError


class EventSerializer(Output):
    id = s.IntegerField()
    kind, summary = s.CharField(), s.CharField()
    user = s.CharField(source="user.username")
    created = s.DateTimeField()
    can_be_undone = s.BooleanField(read_only=True)
    is_undone = s.BooleanField()


class WholeEventSerializer(EventSerializer):
    details = lines(help_text="Such as what an import repaired or a bulk decision left out.")


class OutcomeSerializer(Output):
    summary = s.CharField(help_text="What happened, in words.")


class RetractionSerializer(Output):
    going, staying = lines(), lines()


class EventFilter(Paged):
    kind = text(20, required=False, help_text="Such as import, export, lexicon or bulk.")
    user = text(150, required=False)


def _events(call: Call) -> QuerySet[Event]:
    return call.project.events.select_related("user").defer("journal").order_by("-pk")


@operation(page_of(EventSerializer), query=EventFilter)
def list_events(call: Call) -> object:
    """The project’s history, the newest first"""
    lookups = call.lookups(kind="kind", user="user__username")
    return call.page(_events(call).defer("details").filter(**lookups))


@operation(WholeEventSerializer)
def get_event(call: Call, event_id: int) -> object:
    """An event with its details"""
    return get_object_or_404(_events(call), pk=event_id)


@operation(RetractionSerializer)
def preview_undo(call: Call, event_id: int) -> object:
    """What undoing an import would take away, and what would stay"""
    event = get_object_or_404(call.project.events, pk=event_id)
    call.actor.require(Rank.MANAGER)
    if event.kind != "import" or not event.can_be_undone:
        raise InputError("That event is no import that can be undone.")
    return preview_retraction(call.actor, event)


@operation(OutcomeSerializer)
def undo_event(call: Call, event_id: int) -> object:
    """Undo an import, a change to the lexicon or a bulk decision

    What people have changed since stays as they left it.
    """
    event = get_object_or_404(call.project.events, pk=event_id)
    if event.token is None:
        raise InputError("That event cannot be undone.")
    return {"summary": undo.undo_event(call.actor, event)}
