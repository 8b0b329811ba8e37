"""From an item's versions to the corpus. What all agree on goes in; the rest awaits a curator."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from annotator.annotations.models import Hold, Revision, Status, Way, token_of
from annotator.annotations.services import decisions
from annotator.annotations.services.chains import chains_in
from annotator.annotations.services.content import (
    Content,
    Provenance,
    unsaved_fillings,
    unsaved_revision,
)
from annotator.annotations.services.validation import check_content
from annotator.db.locks import project_lock
from annotator.db.sql import fetch, insert
from annotator.lexicon.models import Frame
from annotator.lexicon.services.entries import add_unit
from annotator.lexicon.services.frame_data import unit_ids
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.teams.models import Dispute, Item, LeaseState, Mark, Phase
from annotator.teams.services.guesses import model_behind
from annotator.teams.services.versions import Entities, Versions, finished, versions_of
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import anchor_of
from expansion.errors import InputError
from expansion.sentences import Spans, overlap, shifted, united


def settle(project: Project, item: Item) -> None:
    """Merge what all agree on, and dispute the rest. Too few versions agree on nothing."""
    versions = versions_of([item.pk])[item.pk]
    is_linked = any(any(m.content.links()) for marks in versions.values() for m in marks)
    chains = chains_in([item.document_id])[item.document_id] if is_linked else []
    for target in _targets(item, versions):
        here = versions_at(versions, target)
        if (
            len(finished(versions)) < item.wanted
            or not _is_unanimous(here, Entities(chains))
            or not _merge(project, item, here)
        ):
            Dispute.objects.create(item=item, target=target)
    conclude(project, item)


def conclude(project: Project, item: Item) -> None:
    """Set an item's phase, and release its words unless a dispute is left."""
    is_disputed = fetch("SELECT 1 FROM team_dispute WHERE item_id = %s AND ruled IS NULL", item.pk)
    phase = Phase.DISPUTED if is_disputed else Phase.SETTLED
    Item.objects.filter(pk=item.pk).update(phase=phase, free=0)
    if not is_disputed:
        Hold.objects.filter(item=item).delete()
    if item.sentence and not (is_disputed or item.target):
        leases = item.leases.filter(standing=LeaseState.HANDED_IN, is_complete=True).order_by(
            "until", "pk"
        )
        if len(leases) >= item.wanted:
            first = Actor(leases[0].user, project, Rank.ANNOTATOR)
            decisions.mark_complete(first, item.sentence, True, token=uuid4())


def unsaved_hold(sentence: Sentence, target: Spans | None) -> Hold:
    """Make the hold that reserves an item's target or, without one, its whole sentence."""
    start, end = (
        anchor_of(sentence, shifted(target, 0)) if target else (sentence.start, sentence.end)
    )
    return Hold(sentence=sentence, start=start, end=end)


def versions_at(versions: Versions, target: Spans) -> Versions:
    here = {
        name: [mark for mark in marks if overlap(mark.content.target, target)]
        for name, marks in versions.items()
    }
    return {name: marks for name, marks in here.items() if marks or name in finished(versions)}


def enter(
    actor: Actor,
    item: Item,
    annotations: Sequence[tuple[Content, str, Provenance]],
    versions: Versions,
    occasion: decisions.DecisionContext,
) -> None:
    """Save the outcome on one target. An annotation without a frame says that it is no target."""
    assert item.sentence
    saved, is_ruling = [], occasion.way == Way.RULING
    for number, (content, unit, provenance) in enumerate(annotations):
        if unit and content.frame_id:
            unit_id = unit_ids(actor.project, content.frame_id).get(unit)
            if not unit_id and (frame := Frame.objects.filter(pk=content.frame_id).first()):
                unit_id = add_unit(actor, frame, unit).pk
            content = replace(content, unit_id=unit_id)
        status = Status.APPROVED if content.frame_id else Status.NO_TARGET
        check_content(actor.project, item.sentence, content, status)
        token = token_of(occasion.token, number)
        own = replace(occasion, token=token, is_further_frame=number > 0, ends_hold=True)
        saved.append(
            decisions.save_decision(actor, item.sentence, status, content, provenance, own)
        )
        occasion = replace(occasion, seconds=None, way=None)
    if len(versions) > 1 or is_ruling:
        _keep_originals(saved[0], versions)


def _targets(item: Item, versions: Versions) -> list[Spans]:
    """Return the words of each group of marks that overlap."""
    groups: list[Spans] = []
    for mark in (mark for marks in versions.values() for mark in marks):
        target = mark.content.target + shifted(item.target or (), 0)
        joined = [span for group in groups if overlap(group, target) for span in group]
        groups = [*(g for g in groups if not overlap(g, target)), united([*joined, *target])]
    return sorted(groups)


def _claim(marks: Sequence[Mark], entities: Entities) -> set[object]:
    """Return what a version says of a target. An unmarked word equals one marked as no target."""
    contents = (mark.content for mark in marks if mark.frame_id)
    return {(c.target, c.frame_id, entities.fills(c), repr(sorted(c.labels))) for c in contents}


def _is_unanimous(versions: Versions, entities: Entities) -> bool:
    first, *others = (_claim(marks, entities) for marks in versions.values())
    return all(first == other for other in others)


def _merge(project: Project, item: Item, versions: Versions) -> bool:
    """Enter agreed marks, or return False if they no longer fit the lexicon or the corpus."""
    marks = next(marks for marks in versions.values() if marks)
    facts = {"agreed": list(versions)} if len(versions) > 1 else {}
    annotations = []
    for mark in marks:
        same = [m for some in versions.values() for m in some if m.frame_id == mark.frame_id]
        flags = tuple(dict.fromkeys(flag for m in same for flag in m.flags))
        note = "\n".join(dict.fromkeys(m.note for m in same if m.note))
        provenance = replace(mark.provenance, imported_provenance=facts | model_behind(item, mark))
        annotations.append((replace(mark.content, flags=flags, note=note), mark.unit, provenance))
    # With several versions, the originals count as the decisions that people made.
    is_alone = len(versions) == 1
    occasion = decisions.DecisionContext(
        uuid4(), seconds=marks[0].seconds, way=Way.TEAM if is_alone else None
    )
    author = Actor(marks[0].author, project, Rank.ANNOTATOR)
    try:
        with project_lock(project.pk):
            enter(author, item, annotations, versions, occasion)
    except (decisions.Conflict, InputError):
        project.refresh_from_db(fields=["lexicon_stamp"])
        return False
    return True


def _keep_originals(outcome: Revision, versions: Versions) -> None:
    """Keep the marks in the word's history, as revisions that never were the corpus's version."""
    for mark in (mark for marks in versions.values() for mark in marks):
        if decisions.is_stored(mark.token):
            continue  # the first ruling has been undone
        content = mark.content
        revision = unsaved_revision(
            mark.author_id, outcome.instance, mark.status, content, mark.provenance
        )
        revision.token, revision.seconds, revision.way = mark.token, mark.seconds, Way.TEAM
        insert(revision)
        insert(*unsaved_fillings(revision, content))
