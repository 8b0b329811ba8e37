"""Proposals and suggestions as the sources of decisions, and decisions on many at once."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from annotator.annotations.models import Origin, Status
from annotator.annotations.services.content import Provenance
from annotator.annotations.services.decisions import Conflict
from annotator.annotations.services.saves import Decision, Source, decide
from annotator.db.locks import project_lock
from annotator.labelers.services.suggestions import suggested
from annotator.lib.errors import Outdated
from annotator.lib.wording import counted
from annotator.projects.models import Event, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.proposals.models import Proposal
from annotator.texts.models import Sentence
from expansion.errors import InputError

MAX_AT_ONCE = 200


@dataclass(frozen=True, kw_only=True)
class ProposalSource(Source):
    proposal: Proposal


def proposal_source(proposal: Proposal) -> ProposalSource:
    run, brought = proposal.run, proposal.imported_provenance
    facts = {"proposed": brought} if brought else {}
    provenance = replace(
        model_provenance(run.model)
        if run.model
        else Provenance(run.origin, imported_provenance=facts),
        seed_id=proposal.seed_id,
        score=proposal.score if proposal.seed_id else proposal.confidence,
        labeler_version=proposal.labeler_version,
    )
    return ProposalSource(
        proposal.content,
        provenance,
        is_prediction=True,
        is_queued=True,
        is_second_try=bool(proposal.answers),
        made=None if run.origin == Origin.IMPORT else run.created,
        proposal=proposal,
    )


def suggestion_source(sentence: Sentence, receipt: str) -> Source:
    return Source(*suggested(sentence, receipt), is_prediction=True)


@under_project_lock
def decide_together(actor: Actor, token: UUID, parts: Sequence[Callable[[], Decision]]) -> Event:
    """Store decisions as one event, but for those that conflict or cannot be read.

    If nothing is stored and something was outdated, the whole is refused.
    """
    actor.require(Rank.ANNOTATOR)
    if len(parts) > MAX_AT_ONCE:
        raise InputError(f"Up to {MAX_AT_ONCE} proposals can be decided at once.")
    if event := Event.objects.filter(token=token).first():
        if (event.project_id, event.kind) != (actor.project.pk, "bulk"):
            raise InputError("That token has been used for something else.")
        return event
    event = actor.record("bulk", "", token=token)
    done: Counter[bool] = Counter()
    outdated = None
    for read in parts:
        try:
            with project_lock(actor.project.pk):
                decision = read()
                if isinstance(decision.source, ProposalSource) and not decision.draft.content.fills:
                    check_has_roles(decision.source.proposal, decision.status)
                done[decide(actor, decision, event).status == Status.APPROVED] += 1
        except (Conflict, InputError) as error:
            event.details.append(str(error))
            outdated = error if isinstance(error, Outdated) else outdated
    if outdated and not done:
        raise outdated
    event.summary = f"Accepted {counted(done[True], 'proposal')} in bulk"
    event.summary += f" and rejected {done[False]}." if done[False] else "."
    if event.details:
        event.summary += f" Left out {len(event.details)}: {event.details[0]}"
    event.save()
    return event


def check_has_roles(proposal: Proposal, status: str) -> None:
    """Refuse to accept a blank proposal as it is."""
    if proposal.is_blank and status == Status.APPROVED:
        raise InputError("A sentence that was picked for you to label has no roles to accept.")


def model_provenance(model: str) -> Provenance:
    """Return the provenance of a proposal from an outside model or a crowd."""
    return Provenance(Origin.LABELER, imported_provenance={"model": model})
