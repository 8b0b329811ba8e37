"""Keep proposals in step with corrections of the text and reshapings of the lexicon."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from django.db.models import QuerySet

from annotator.annotations.models import Origin
from annotator.annotations.services.content import stored_roles
from annotator.annotations.services.forwardings import Route
from annotator.annotations.services.hooks import PendingWork
from annotator.annotations.services.valence import pattern_of
from annotator.lexicon.models import Frame, LexicalUnit
from annotator.lexicon.services.journal import Journal
from annotator.lib.wording import counted
from annotator.proposals.models import Proposal, ProposedUnit, SeedCheck
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import holds, is_cut
from expansion.sentences import Spans


def _imported_proposals(frame_id: int) -> QuerySet[Proposal]:
    """Return the frame's imported proposals, which, unlike the engine's, cannot be made again."""
    return Proposal.objects.filter(frame=frame_id, run__origin=Origin.IMPORT)


def drop_machine_proposals(frame_ids: Iterable[int]) -> None:
    """Delete the engine's proposals for these frames, which the next training makes anew."""
    ids = list(frame_ids)
    Proposal.objects.filter(frame__in=ids).exclude(run__origin=Origin.IMPORT).delete()
    ProposedUnit.objects.filter(frame__in=ids, refused_by=None).delete()


def pending_proposals(frame: Frame) -> Iterator[PendingWork]:
    rows = _imported_proposals(frame.pk).values_list("roles", "unit")
    return (PendingWork({role[0] for role in roles}, unit) for roles, unit in rows)


def follow_reshaping(
    journal: Journal, frame: Frame, route: Route, units: Collection[LexicalUnit] | None
) -> None:
    imported = _imported_proposals(frame.pk)
    if units:
        imported = imported.filter(unit__in=[unit.name for unit in units])
    names = {old.name: new.name for old, new in route.units.items()}
    for proposal in imported.select_related("sentence").order_by("pk"):
        moved = route.moved(proposal.content)
        journal.change(
            proposal,
            frame_id=route.frame.pk,
            unit=names.get(proposal.unit, proposal.unit),
            roles=stored_roles(moved),
            pattern=pattern_of(proposal.sentence, moved),
        )
    drop_machine_proposals([frame.pk])


def follow_correction(old: Sequence[Sentence], new: Sequence[Sentence]) -> str:
    for row in new:
        Proposal.objects.filter(sentence__in=old, start__gte=row.start).update(sentence=row)
    SeedCheck.objects.filter(revision__instance__sentence__in=new).delete()
    trimmed = _trim_proposals(Proposal.objects.filter(sentence__in=new))
    trimmed += _unlink_proposals(old[0], new) if len(new) > len(old) else 0
    return f" {counted(trimmed, 'imported proposal')} lost what lay beyond it." * bool(trimmed)


def _trim_proposals(proposals: QuerySet[Proposal]) -> int:
    """Delete the engine's, which came from the old parse, and trim the others. Count those."""
    proposals.exclude(run__origin=Origin.IMPORT).delete()
    trimmed = 0
    for proposal in proposals.select_related("sentence"):
        row = proposal.sentence

        trimmed += not holds(row, proposal.content.spans())
        proposal.target, proposal.end = clipped(row, proposal.target), min(proposal.end, row.end)
        roles = [(role, clipped(row, spans), *rest) for role, spans, *rest in proposal.roles]
        proposal.roles = [role for role in roles if role[1] or role[2]]
        proposal.pattern = pattern_of(row, proposal.content)
        proposal.save()
    return trimmed


def clipped(sentence: Sentence, spans: Iterable[Sequence[int]]) -> Spans:
    """Return the parts of the spans that lie within the sentence."""
    cut = ((max(start, sentence.start), min(end, sentence.end)) for start, end in spans)
    return tuple((start, end) for start, end in cut if start < end)


def _unlink_proposals(sentence: Sentence, halves: Sequence[Sentence]) -> int:
    """Unlink the document's proposals whose antecedent would lie in both halves. Count them."""
    missing = Proposal.objects.filter(
        sentence__document=sentence.document_id, roles__icontains="DNI"
    )
    count = 0
    for pk, roles in missing.values_list("pk", "roles"):
        kept = [r[:3] if r[3:] and is_cut(r[3], sentence, halves) else r for r in roles]
        if kept != roles:
            count += Proposal.objects.filter(pk=pk).update(roles=kept)
    return count
