"""Undo an event in one step: a change to the lexicon, a bulk decision or an import."""

from collections.abc import Sequence

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils.module_loading import import_string

from annotator.annotations.models import Instance, Status
from annotator.annotations.services import carried_revisions
from annotator.annotations.services.index import reindex
from annotator.annotations.services.usage import is_in_use
from annotator.annotations.services.validation import check_content
from annotator.jobs.services.queue import retrain_soon
from annotator.lexicon.models import Entry, Frame, FrameRole, LexicalUnit
from annotator.lexicon.services.journal import IN_THE_WAY, revert, stamp_lexicon
from annotator.lib.wording import counted, listed
from annotator.projects.models import Event, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.proposals.services import outcomes
from annotator.proposals.services.upkeep import drop_machine_proposals
from expansion.errors import InputError


@under_project_lock
def undo_event(actor: Actor, event: Event) -> str:
    """Undo an event but for what people have changed since, and say in words what happened."""
    actor.require(Rank.ANNOTATOR if event.user_id == actor.user.pk else Rank.CURATOR)
    if not actor.project.events.filter(pk=event.pk, is_undone=False).update(is_undone=True):
        return "That has been undone already."
    event.project = actor.project
    if step := settings.UNDO_STEPS.get(event.kind):
        return str(import_string(step)(actor, event))
    added = revert(event) if event.journal else []
    back, changed = carried_revisions.changes_to_undo(event)
    _check(actor, back)
    undoing = actor.record(event.kind, f"Undid: {event.summary}", is_upheaval=bool(event.journal))
    restored, kept = carried_revisions.append_revisions(undoing, back), []
    if event.kind == "bulk":
        for revision in restored:
            assert revision.previous
            outcomes.after_undo(revision.previous, revision)
    else:
        outcomes.follow_carried(restored)
        kept = _keep_what_is_used(added)
        if kept and not (back or changed or event.is_upheaval):
            raise InputError(f"{kept[0].name} stays: annotations or other entries use it.")
        _after_lexicon_change(actor, event, added)
    if changed:
        undoing.summary += (
            f" Left {counted(changed, 'annotation')} on which people have worked since."
        )
    if needed := [_described(entry) for entry in kept if not isinstance(entry, FrameRole)]:
        undoing.summary += f" Kept {listed(needed)}, which work from since then uses."
    undoing.save()
    retrain_soon(actor)
    return undoing.summary


def _described(entry: Entry) -> str:
    return f"{entry.name} in {entry.frame.name}" if isinstance(entry, LexicalUnit) else entry.name


def _check(actor: Actor, back: Sequence[carried_revisions.Carried]) -> None:
    for instance, _, status, content in back:
        if status == Status.APPROVED:
            try:
                check_content(actor.project, instance.sentence, content)
            except InputError as error:
                raise InputError(f"An annotation cannot be put back as it was. {error}") from None


def _keep_what_is_used(withdrawn: Sequence[Entry]) -> list[Entry]:
    """Restore the withdrawn entries that are in use. A frame keeps all that it came with."""
    used = [entry for entry in withdrawn if is_in_use(entry)]
    frames = {entry.pk for entry in used if isinstance(entry, Frame)}
    kept = [e for e in withdrawn if e in used or getattr(e, "frame_id", None) in frames]
    try:
        with transaction.atomic():
            for entry in kept:
                entry.removed = False
                entry.save(update_fields=["removed"])
    except IntegrityError:
        raise InputError(IN_THE_WAY) from None
    return kept


def _after_lexicon_change(actor: Actor, event: Event, withdrawn: Sequence[Entry]) -> None:
    stamp_lexicon(actor.project)
    gone = [entry for entry in withdrawn if entry.removed]
    drop_machine_proposals({getattr(entry, "frame_id", entry.pk) for entry in gone})
    label = FrameRole._meta.label
    renamed = [
        pk for its, pk, before, _ in event.journal if its == label and "name" in (before or ())
    ]
    reindex(actor.project, Instance.objects.filter(current__fillings__role__in=renamed).distinct())
