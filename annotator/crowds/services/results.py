"""From an item's judgments to its canonical answers, and from those to a proposal."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from statistics import fmean

from annotator.annotations.services.content import Content, Fill
from annotator.annotations.services.forwardings import Forwarder
from annotator.crowds.models import Answer, Campaign, Item, LeaseState, Question, Stage
from annotator.crowds.services.tasks import questions_of
from annotator.db.batches import many
from annotator.lexicon.services.frame_data import outlines, role_names
from annotator.proposals.models import CROWD, Proposal
from annotator.proposals.services.outside import outside_run, ranked_proposal
from annotator.proposals.services.upkeep import clipped
from annotator.texts.models import Sentence
from annotator.texts.services.editions import sentence_at
from expansion.crowd import EVIDENCE, Canonical, Filler, canonical, with_lead
from expansion.sentences import Span, shifted


@dataclass
class Judgment:
    token: str
    worker_id: int
    answered: datetime
    seconds: float
    counts: bool  # it is among the item's first, and neither late nor an excluded worker's
    fillers: dict[int, Filler] = field(default_factory=dict)  # by role, in the item's text


def judgments_of(campaign: Campaign, items: Sequence[Item]) -> dict[int, list[Judgment]]:
    """Return each item's judgments, the oldest first."""
    offsets = {item.pk: item.offset for item in items}
    found: dict[int, list[Judgment]] = defaultdict(list)
    room = dict.fromkeys(offsets, campaign.judgments)
    answers = Answer.objects.filter(lease__item__in=many(offsets)).order_by("lease__answered", "pk")
    for row in answers.values_list(
        *("lease__item", "lease__token", "lease__worker", "lease__worker__is_excluded"),
        *("lease__standing", "lease__handed", "lease__answered", "role", "start", "end"),
    ):
        pk, token, worker_id, is_excluded, state, handed, answered, role_id, start, end = row
        if not found[pk] or found[pk][-1].worker_id != worker_id:
            counts = state == LeaseState.ANSWERED and not is_excluded and room[pk] > 0
            room[pk] -= counts
            seconds = (answered - handed).total_seconds()
            found[pk].append(Judgment(str(token), worker_id, answered, seconds, counts))
        filler = None if start is None else (start - offsets[pk], end - offsets[pk])
        found[pk][-1].fillers[role_id] = filler
    return found


def result_of(item: Item, question: Question, counted: Sequence[Judgment]) -> Canonical:
    answers = [judgment.fillers[question.role_id] for judgment in counted]
    filler, support = canonical(item.text, answers, shifted(item.target, -item.offset)[0])
    if filler and filler[0] >= item.own_sentence[0]:
        filler = with_lead(item.text, filler, question.lead, item.own_sentence)
    return Canonical(filler, support)


def publish(campaign: Campaign, items: Sequence[Item]) -> None:
    """Bring the items' proposals up to date. What people have made of earlier ones stays."""
    judgments, forwarder = judgments_of(campaign, items), Forwarder()
    enough = EVIDENCE if campaign.stage == Stage.CLOSED else campaign.judgments
    for item in (item for item in items if not item.is_gold):
        counted = [judgment for judgment in judgments[item.pk] if judgment.counts]
        old, new = item.proposal, None
        if len(counted) >= enough:
            new = _proposal(campaign, item, counted, forwarder)
        if _claim(old) == _claim(new):
            continue
        if old:  # a new row, since a card that is open is judged against the id that it shows
            old.delete()
        if new:
            new.run = outside_run(campaign.project, CROWD + campaign.title)
            new.save()
            Item.objects.filter(pk=item.pk).update(proposal=new)


def _proposal(
    campaign: Campaign, item: Item, counted: Sequence[Judgment], forwarder: Forwarder
) -> Proposal | None:
    if not item.document.ready:
        return None
    sentence = sentence_at(item.document_id, item.target[0][0])
    results = [(question, result_of(item, question, counted)) for question in questions_of(item)]
    found = [(question, result.filler, result.support) for question, result in results]
    fills = tuple(
        _fill(sentence, question.role_id, shifted([filler], item.offset)[0])
        for question, filler, _ in found
        if filler
    )
    # The sentence may have been split since the workers saw it.
    asked = Content(clipped(sentence, item.target), item.frame_id, fills=fills)
    content, unit = forwarder.forward(asked, item.unit, campaign.created)
    # A closed campaign does not keep its frames and roles from being removed.
    if not (frame := outlines(campaign.project, [content.frame_id]).get(content.frame_id or 0)):
        return None
    kept = tuple(fill for fill in content.fills if fill.role_id in role_names(frame))
    # That workers agree on finding nothing does not speak for the frame.
    agreement = fmean(support / len(counted) for *_, support in found) if kept else 0.0
    proposal = ranked_proposal(sentence, replace(content, fills=kept), unit, agreement)
    votes = ", ".join(f"{question.name} {support}" for question, filler, support in found if filler)
    workers = f"Of {len(counted)} workers"
    proposal.reason = (
        f"{workers}, for {votes}" if votes else f"{workers}, no two marked the same words"
    )
    return proposal


def _fill(sentence: Sentence, role_id: int, span: Span) -> Fill:
    if inside := clipped(sentence, [span]):
        return Fill(role_id, inside)
    other = sentence_at(sentence.document_id, span[0])
    return Fill(role_id, null_type="DNI", antecedent=clipped(other, [span]))


def _claim(proposal: Proposal | None) -> object:
    return proposal and (proposal.content, proposal.confidence, proposal.reason)
