"""A curator's ruling on a target whose versions differ."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from annotator.annotations.models import Origin, Revision, Status, Way, token_of
from annotator.annotations.services.content import Content, Draft, Provenance
from annotator.annotations.services.decisions import DecisionContext, is_stored, mark_complete
from annotator.annotations.services.saves import is_corrected, time_taken, undo_revision
from annotator.lib.errors import Outdated
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.teams.models import Dispute, Item, Phase
from annotator.teams.services.guesses import model_behind
from annotator.teams.services.marks import validated_on
from annotator.teams.services.settlement import conclude, enter, unsaved_hold, versions_at
from annotator.teams.services.versions import versions_of
from expansion.errors import InputError
from expansion.sentences import overlap, shifted


def disputes_of(project: Project) -> QuerySet[Dispute]:
    disputes = Dispute.objects.filter(item__assignment__project=project, item__document__ready=True)
    return disputes.select_related("item__sentence__document", "curator").order_by("pk")


@under_project_lock
def rule(
    actor: Actor, dispute: Dispute, drafts: Sequence[Draft], *, token: UUID, seconds: float = -1
) -> None:
    """Enter a curator's ruling into the corpus. Without drafts, the word is no target."""
    actor.require(Rank.CURATOR)
    dispute.refresh_from_db(fields=["token", "curator", "ruled"])
    if is_stored(token_of(token, 0)):
        return  # sent twice
    if dispute.curator:
        raise Outdated(f"{dispute.curator.username} has ruled on this word already.")
    item, target = dispute.item, shifted(dispute.target, 0)
    if not all(each.content.frame_id and overlap(each.content.target, target) for each in drafts):
        raise InputError("A ruling needs a frame, and a target among the disputed words.")
    annotations = [validated_on(actor, item, Status.APPROVED, draft) for draft in drafts]
    versions = versions_at(versions_of([item.pk])[item.pk], target)
    # Its lineage keeps it on its seed's side of a split.
    aided = (mark for marks in versions.values() for mark in marks if mark.origin != Origin.HAND)
    first = next(aided, None)
    origin = first.provenance if first else Provenance()
    facts = (model_behind(item, first) if first else {}) | {"adjudicated": list(versions)}
    provenance = replace(origin, corrected=False, imported_provenance=facts)
    outcome = []
    for content, unit in annotations or [(Content(target), "")]:
        guessed = (guess.content for guess in item.all_guesses)
        is_changed = origin.origin != Origin.HAND and all(is_corrected(g, content) for g in guessed)
        outcome.append((content, unit, replace(provenance, corrected=is_changed)))
    enter(
        actor,
        item,
        outcome,
        versions,
        DecisionContext(token, seconds=time_taken(seconds), way=Way.RULING),
    )
    dispute.token, dispute.curator, dispute.ruled = token, actor.user, timezone.now()
    dispute.save()
    conclude(actor.project, item)


@under_project_lock
def reopen(actor: Actor, dispute: Dispute, *, token: UUID) -> None:
    """Take a ruling back, unless somebody has changed its annotations since."""
    actor.require(Rank.CURATOR)
    item, sentence = dispute.item, dispute.item.intact_sentence
    if not dispute.token:
        return
    if sentence is None:
        raise Outdated(
            "The sentence has been corrected since. Change the annotation in the editor."
        )
    made = (Revision.objects.filter(token=token_of(dispute.token, n)).first() for n in count())
    if not (revisions := list(takewhile(bool, made))):
        raise InputError("This ruling came with an archive. Change the annotation in the editor.")
    for number, revision in enumerate(filter(None, revisions)):
        undo_revision(actor, revision, token=token_of(token, number), base=revision)
    Dispute.objects.filter(pk=dispute.pk).update(token=None, curator=None, ruled=None)
    if item.phase == Phase.SETTLED:
        if not item.target:
            mark_complete(actor, sentence, False, token=token)
        hold = unsaved_hold(sentence, item.target)
        hold.save()
        Item.objects.filter(pk=item.pk).update(phase=Phase.DISPUTED, hold=hold)
