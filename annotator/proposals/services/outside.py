"""Proposals that a model outside Frameloom, or a crowd, puts into the review queue.

Each model has one run, with the origin of imported proposals: neither can be made again here.
"""

from collections import Counter
from collections.abc import Sequence

from annotator.annotations.models import Origin
from annotator.annotations.services.content import Content, stored_roles
from annotator.annotations.services.valence import pattern_of
from annotator.annotations.services.validation import check_content
from annotator.db.batches import many
from annotator.lexicon.services.entries import MAX_NAME, checked_name
from annotator.lib.wording import counted
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.proposals.models import CROWD, Proposal, Run
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import anchor_of
from expansion.errors import InputError

MAX_POSTED = 1000
_RANKS = 1_000_000


def checked_proposal(
    project: Project, sentence: Sentence, content: Content, unit: str, confidence: float
) -> Proposal:
    check_content(project, sentence, content)
    if content.flags or content.labels or content.note:
        raise InputError("A proposal has no flags, further labels or note.")
    if any(fill.antecedent or fill.flags for fill in content.fills):
        raise InputError("A proposal’s roles have no flags or antecedents.")
    unit = unit and checked_name(unit, "lexical unit")
    return ranked_proposal(sentence, content, unit, confidence)


def ranked_proposal(sentence: Sentence, content: Content, unit: str, confidence: float) -> Proposal:
    start, end = anchor_of(sentence, content.target)
    return Proposal(
        sentence=sentence,
        start=start,
        end=end,
        rank=round(_RANKS * (1 - confidence)),  # so that the surest of all posts comes first
        confidence=confidence,
        target=[list(span) for span in content.target],
        frame_id=content.frame_id or 0,
        unit=unit,
        roles=stored_roles(content),
        pattern=pattern_of(sentence, content),
    )


def outside_run(project: Project, model: str) -> Run:
    facts = {"origin": Origin.IMPORT, "number": 0, "live": True}
    return Run.objects.get_or_create(facts, project=project, model=model)[0]


@under_project_lock
def post_proposals(
    actor: Actor, model: str, new: Sequence[Proposal]
) -> tuple[list[int], Counter[str]]:
    """Store a model's proposals, one for each word and frame. Return their ids and the changes."""
    actor.require(Rank.ANNOTATOR)
    model = _model_name(model)
    if model.casefold().startswith(CROWD.strip()):
        raise InputError(f"Names that begin with “{CROWD.strip()}” are kept for campaigns.")
    run = outside_run(actor.project, model)
    if len({_place(proposal) for proposal in new}) < len(new):
        raise InputError("Two of the proposals are for the same word and frame.")
    nearby = Proposal.objects.filter(sentence__in=many(p.sentence_id for p in new))
    known = {_place(proposal): proposal for proposal in nearby if proposal.run_id == run.pk}
    outcome = Counter({"added": 0, "replaced": 0, "unchanged": 0})
    existing, replaced = [], []
    for proposal in new:
        proposal.run, old = run, known.get(_place(proposal))
        is_same = old is not None and _claim(old) == _claim(proposal)
        outcome["unchanged" if is_same else "replaced" if old else "added"] += 1
        existing.append(old if old and is_same else proposal)
        replaced += [old.pk] if old and not is_same else []
    # A new row, since a card that is open shows the old one, and is judged against its id.
    Proposal.objects.filter(pk__in=many(replaced)).delete()
    if stored := Proposal.objects.bulk_create(p for p in existing if p.pk is None):
        actor.record("proposals", f"Posted {counted(len(stored), 'proposal')} of {model}.")
    return [proposal.pk for proposal in existing], outcome


@under_project_lock
def withdraw_proposals(actor: Actor, model: str) -> int:
    """Delete a model's proposals and return their number. People's decisions on them stay."""
    actor.require(Rank.CURATOR)
    model = _model_name(model)
    runs = actor.project.runs.filter(model=model)
    if count := Proposal.objects.filter(run__in=runs).count():
        actor.record("proposals", f"Withdrew {counted(count, 'proposal')} of {model}.")
    runs.delete()
    return count


def _model_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"A model needs a name of 1 to {MAX_NAME} printable characters.")
    return name


def _place(proposal: Proposal) -> tuple[int, ...]:
    return proposal.sentence_id, proposal.start, proposal.frame_id


def _claim(proposal: Proposal) -> tuple[object, ...]:
    return proposal.target, proposal.unit, proposal.roles, proposal.confidence
