"""Say what one missing role refers to, and leave the rest of its annotation as it is now."""

from dataclasses import replace
from uuid import UUID

from django.db import transaction

from annotator.annotations.models import Instance, Revision, Status, Way
from annotator.annotations.services.content import Content, Draft, Fill, content_of, provenance_of
from annotator.annotations.services.decisions import Conflict
from annotator.annotations.services.saves import Decision, Source, decide
from annotator.lib.errors import Outdated
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from expansion.errors import InputError
from expansion.sentences import Spans


@transaction.atomic(savepoint=False)
def set_link(
    actor: Actor,
    base: Revision,
    role_id: int,
    antecedent: Spans,
    *,
    is_unrecoverable: bool,
    token: UUID,
    seconds: float = -1,
) -> Revision:
    """Link a role, call it unrecoverable, or reopen it. Other roles' changes do not conflict."""
    actor.require(Rank.ANNOTATOR)
    instances = Instance.objects.filter(document__ready=True).select_related("current", "sentence")
    if not (instance := instances.filter(pk=base.instance_id).first()) or not instance.current:
        raise Outdated("That annotation is not in this project, or no longer.")
    seen, now = content_of(base), content_of(instance.current)
    if base.status != Status.APPROVED or not (old := _missing(seen, role_id)):
        raise InputError("Only a DNI of an approved annotation can be linked.")
    if instance.status != Status.APPROVED or (now.target, _missing(now, role_id)) != (
        seen.target,
        old,
    ):
        raise Conflict(instance)
    new = old.linked(antecedent, is_unrecoverable=is_unrecoverable)
    content = replace(now, fills=tuple(new if fill == old else fill for fill in now.fills))
    decision = Decision(
        token,
        Status.APPROVED,
        instance.sentence,
        Draft(content),
        Source(now, provenance_of(instance.current)),
        base=instance.current,
        seconds=seconds,
        way=Way.LINK,
    )
    return decide(actor, decision)


def _missing(content: Content, role_id: int) -> Fill | None:
    return next((f for f in content.fills if (f.role_id, f.null_type) == (role_id, "DNI")), None)
