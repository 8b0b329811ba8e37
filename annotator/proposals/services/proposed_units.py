"""The queue of proposed lexical units."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet

from annotator.annotations.services.content import Content, stored_content
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.entries import add_unit
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.proposals.models import ProposedUnit
from annotator.texts.models import Sentence, sentences_of
from annotator.texts.services.tokens import holds
from expansion.errors import InputError


def proposed_units(project: Project, *, refused: bool = False) -> QuerySet[ProposedUnit]:
    is_listed = LexicalUnit.objects.filter(frame=OuterRef("frame"), name=OuterRef("name"))
    proposed = ProposedUnit.objects.filter(~Exists(is_listed), frame__in=project.frames.all())
    chosen = proposed.filter(refused_by__isnull=not refused).select_related("frame")
    return chosen.order_by("name" if refused else "-probability", "pk")


def examples_of(
    project: Project, units: Sequence[ProposedUnit]
) -> list[list[tuple[Sentence, Content]]]:
    """Return each unit's examples, without those that a corrected sentence no longer holds."""
    sentences = sentences_of(project).select_related("document")
    rows = sentences.in_bulk([pk for unit in units for pk, *_ in unit.examples])
    return [
        [
            (rows[pk], content)
            for pk, *stored in unit.examples
            if pk in rows and holds(rows[pk], (content := stored_content(*stored)).spans())
        ]
        for unit in units
    ]


@under_project_lock
def decide_unit(actor: Actor, unit: ProposedUnit, decision: str) -> str:
    """Add, reject or restore a proposed unit, and say in words what happened."""
    actor.require(Rank.ANNOTATOR)
    if decision == "add":
        add_unit(actor, unit.frame, unit.name)
        return f"Added {unit.name} to {unit.frame.name}. The next expansion proposes its uses."
    if decision not in ("reject", "restore"):
        raise InputError("A proposed unit can be added, rejected or restored.")
    unit.refused_by = actor.user if decision == "reject" else None
    unit.save()
    summary = (
        f"{'Rejected' if unit.refused_by else 'Brought back'} {unit.name} for {unit.frame.name}."
    )
    actor.record("unit decision", summary)
    return summary
