"""The queue of accepted proposals whose seed has been corrected or withdrawn since."""

from typing import Any

from django.db.models import QuerySet

from annotator.annotations.models import Status, is_current
from annotator.annotations.services.editor import line_data
from annotator.lexicon.services.frame_data import frames_data
from annotator.projects.models import Project
from annotator.proposals.models import Recheck
from annotator.proposals.services.queues import place


def open_rechecks(project: Project) -> QuerySet[Recheck]:
    return Recheck.objects.filter(is_current("revision", project)).order_by("pk")


def recheck_cards(project: Project, count: int, without: set[str]) -> dict[str, Any]:
    """Return the next rechecks in the shape that the other queues' cards have."""
    columns = "pk", "revision__instance__sentence", "revision__instance__start"
    places = {
        pk: place(sentence, start)
        for pk, sentence, start in open_rechecks(project).values_list(*columns)
    }
    waiting = [pk for pk, its_place in places.items() if its_place not in without]
    shown = Recheck.objects.filter(pk__in=waiting[:count]).order_by("pk")
    shown = shown.select_related("revision__instance__sentence__document", "caused_by__instance")
    cards = [_card(recheck, places[recheck.pk]) for recheck in shown]
    frames = (part["annotation"]["frame"] for card in cards for part in (card, card["seed"]))
    more = None if count == 1 and cards else len(waiting) - len(cards)
    return {"cards": cards, "frames": frames_data(project, frames), "more": more}


def _card(recheck: Recheck, its_place: str) -> dict[str, Any]:
    sentence, cause = recheck.revision.instance.sentence, recheck.caused_by.instance
    seed = cause.current or recheck.caused_by
    change = "corrected" if seed.status == Status.APPROVED else "withdrawn"
    return {
        "place": its_place,
        "origin": "recheck",
        "base": str(recheck.revision.token),
        "confidence": None,
        "reason": f"This goes back to a seed that has been {change} since",
        "document": sentence.document.name,
        **line_data(recheck.revision),
        "seed": line_data(seed) | {"id": cause.pk},
    }
