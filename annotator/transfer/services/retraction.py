"""Undo an import, or remove a corpus. What people have built on it since stays."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from annotator.annotations.models import (
    Completion,
    CoreferenceChain,
    Filling,
    Instance,
    Origin,
    Revision,
    Status,
    instances_of,
)
from annotator.annotations.services import carried_revisions
from annotator.annotations.services.chains import latest_rows
from annotator.annotations.services.content import content_of
from annotator.annotations.services.decisions import mark_complete
from annotator.annotations.services.usage import ANNOTATED
from annotator.corpora.models import Corpus
from annotator.corpora.services.uploads import request_preparation
from annotator.db.batches import many
from annotator.jobs.services.queue import retrain_soon, start_job
from annotator.lexicon.models import Entry, Frame, FrameRelation, FrameRole, LexicalUnit
from annotator.lexicon.services.guidelines import frame_guidelines
from annotator.lexicon.services.journal import stamp_lexicon
from annotator.lexicon.services.merge import ENTRIES
from annotator.lib.wording import counted, listed
from annotator.projects.models import Event, Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.proposals.models import Proposal, ProposedUnit, Run
from annotator.proposals.services import outcomes
from annotator.proposals.services.upkeep import drop_machine_proposals
from annotator.texts.models import Document, FormerSentence, Sentence, sentences_of
from annotator.texts.services.index import stamp_texts
from annotator.texts.services.sources import purge_file
from annotator.transfer.models import Stage


class Retraction(NamedTuple):
    """A description of what undoing an import takes away and what it leaves."""

    going: list[str]
    staying: list[str]


def retract(actor: Actor, event: Event) -> str:
    """Undo an import, within the transaction of `undo_event`, and say in words what happened."""
    undoing, staying = _take_back(actor, event)
    undoing.summary += "".join(f" Kept {line}." for line in staying)
    undoing.save()
    start_job(actor, "tidy", "Deleting what was undone")
    retrain_soon(actor)
    return undoing.summary


@under_project_lock
def preview_retraction(actor: Actor, event: Event) -> Retraction:
    """Undo an import and roll that back, so that the preview cannot differ from the undo."""
    project = actor.project
    names, sizes = _names(project), _sizes(project)
    _, staying = _take_back(actor, event)
    going = [
        f"{counted(len(gone), noun)}: {listed(gone)}"
        for noun, left in _names(project).items()
        if (gone := sorted(names[noun] - left))
    ]
    going += [counted(sizes[n] - left, n) for n, left in _sizes(project).items() if left < sizes[n]]
    transaction.set_rollback(True)
    return Retraction(going, staying)


def _names(project: Project) -> dict[str, set[str]]:
    return {
        "document": set(project.documents.filter(ready=True).values_list("name", flat=True)),
        "frame": set(project.frames.values_list("name", flat=True)),
    }


def _sizes(project: Project) -> dict[str, int]:
    rows: dict[str, QuerySet[Any]] = {
        "sentence": sentences_of(project),
        "annotation": instances_of(project, *ANNOTATED),
        "imported proposal": Proposal.objects.filter(
            run__project=project, run__origin=Origin.IMPORT
        ),
        "lexical unit": LexicalUnit.objects.filter(frame__project=project),
    }
    return {noun: each.count() for noun, each in rows.items()}


def _take_back(actor: Actor, event: Event) -> tuple[Event, list[str]]:
    """Take an import back, and return the event of the undo with a description of what stays."""
    actor.require(Rank.MANAGER)
    project = actor.project
    undoing = actor.record("import", f"Undid: {event.summary}", is_upheaval=True)
    project.runs.filter(pk__in=_added(event, Run)).delete()
    documents = project.documents.filter(pk__in=many(_added(event, Document)), ready=True)
    ids = set(documents.values_list("pk", flat=True))
    later = list(
        project.events.filter(kind="import", pk__gt=event.pk, is_undone=False).order_by("pk")
    )
    in_use = worked_on(event, ids, later)
    passed_on = _pass_on(ids - in_use, later)
    kept = in_use | passed_on
    hide_documents(project, ids - kept)
    left = _withdraw_annotations(event, undoing, kept)
    _withdraw_completions(actor, event, kept)
    latest_rows().filter(pk__in=many(_added(event, CoreferenceChain))).delete()
    frames = _withdraw_additions(project, event)
    project.imports.filter(event=event).update(outcome=Stage.UNDONE)
    names = list(
        documents.filter(pk__in=many(in_use)).order_by("pk").values_list("name", flat=True)
    )
    staying = [f"the text of {listed(names)}"] * bool(names)
    staying += [counted(n, noun) for n, noun in ((left, "annotation"), (frames, "frame")) if n]
    lines = [f"what people have worked on since: {'; '.join(staying)}"] * bool(staying)
    if passed_on:
        lines.append(f"{counted(len(passed_on), 'document')} that a later import holds too")
    return undoing, lines


def hide_documents(project: Project, ids: Collection[int]) -> None:
    """Hide documents from every page at once. A job deletes them later."""
    project.documents.filter(pk__in=many(ids)).update(ready=False)
    proposals = Proposal.objects.filter(run__project=project)
    proposals.filter(sentence__document__in=many(ids)).delete()
    proposals.filter(seed__instance__document__in=many(ids)).delete()
    stamp_texts(project)


def _added(event: Event, model: type[Model]) -> list[int]:
    label = model._meta.label
    return [pk for its, pk, before, _ in event.journal if its == label and before is None]


def _later_work(event: Event) -> QuerySet[Revision]:
    """Return the revisions since an event, but not those that a change to the lexicon has made."""
    later = Revision.objects.filter(created__gt=event.created)
    return later.exclude(event=event).exclude(event__kind="lexicon")


def _pass_on(ids: set[int], later: Sequence[Event]) -> set[int]:
    """Hand each document that a later file holds too over to that import, and return their ids."""
    passed: set[int] = set()
    for event in later:
        waiting = ids - passed
        ours = [e for e in event.journal if e[0] == Document._meta.label and e[1] in waiting]
        for entry in ours:
            entry[2] = None
            passed.add(entry[1])
        if ours:
            event.token = event.token or uuid4()
            event.save()
    return passed


def worked_on(event: Event, ids: set[int], later: Sequence[Event]) -> set[int]:
    """Return those of the documents that hold people's work from after the event."""
    chosen = many(ids)
    by_people = _later_work(event).exclude(event__kind="import")
    existing = by_people.exclude(instance__status__in=(Status.WITHDRAWN, Status.SKIPPED))
    # That an imported annotation is wrong is a decision too. An undo has no `way`.
    removals = by_people.filter(
        status=Status.WITHDRAWN, origin=Origin.IMPORT, way__isnull=False, current_of__isnull=False
    )
    seeds = existing.filter(seed__instance__document__in=chosen)
    proposed = Proposal.objects.filter(run__model__gt="", sentence__document__in=chosen)
    completed, chained = (
        model._default_manager.filter(document__in=chosen, created__gt=event.created).exclude(
            pk__in=many(pk for each in later for pk in _added(each, model))
        )
        for model in (Completion, CoreferenceChain)
    )
    is_complete = Sentence.objects.filter(
        document=OuterRef("document"), start=OuterRef("start"), complete=True
    )
    elsewhere = (
        apps.get_model(label).objects.filter(**{f"{way}__in": chosen}).values_list(way, flat=True)
        for label, way in settings.WORK_ON_DOCUMENTS.items()
    )
    return ids & {
        *(pk for some in elsewhere for pk in some.distinct()),
        *existing.values_list("instance__document", flat=True).distinct(),
        *removals.values_list("instance__document", flat=True).distinct(),
        *seeds.values_list("seed__instance__document", flat=True).distinct(),
        *proposed.values_list("sentence__document", flat=True).distinct(),
        *completed.filter(Exists(is_complete)).values_list("document", flat=True),
        *chained.values_list("document", flat=True).distinct(),
        *FormerSentence.objects.filter(document__in=chosen).values_list("document", flat=True),
    }


def _withdraw_annotations(event: Event, undoing: Event, kept: set[int]) -> int:
    """Withdraw an import's annotations in kept documents. Count those that people have changed."""
    in_kept = Revision.objects.filter(instance__document__in=many(kept), created__lte=event.created)
    brought = Instance.objects.filter(
        Q(pk__in=in_kept.values("instance")) | Q(pk__in=event.revisions.values("instance")),
        document__ready=True,
    ).exclude(status=Status.WITHDRAWN)
    untouched = brought.exclude(Exists(_later_work(event).filter(instance=OuterRef("pk"))))
    changes = (
        carried_revisions.Carried(instance, current, Status.WITHDRAWN, content_of(current))
        for instance, current in carried_revisions.current_revisions(untouched)
    )
    seeds = Revision.objects.filter(instance__project=event.project).exclude(seed=None)
    seed_ids = set(seeds.values_list("seed__instance", flat=True))
    for revision in carried_revisions.append_revisions(undoing, changes):
        if revision.instance_id in seed_ids:
            outcomes.after_change(revision)  # offers what was accepted from it for a recheck
    return brought.count()


def _withdraw_completions(actor: Actor, event: Event, kept: set[int]) -> None:
    brought = Completion.objects.filter(
        Q(document__in=many(kept), created__lte=event.created)
        | Q(pk__in=many(_added(event, Completion)))
    )
    same_place = {"document": OuterRef("document"), "start": OuterRef("start")}
    renewed = Completion.objects.filter(**same_place, pk__gt=OuterRef("pk"))
    is_ours = Exists(brought.exclude(Exists(renewed)).filter(**same_place))
    for sentence in Sentence.objects.filter(
        is_ours, document__in=brought.values("document"), document__ready=True, complete=True
    ).order_by("pk"):
        mark_complete(actor, sentence, False, token=uuid4())


@under_project_lock
def remove_corpus(actor: Actor, corpus: Corpus) -> str:
    actor.require(Rank.MANAGER)
    source = corpus.source
    drawn = set(source.documents.filter(ready=True).values_list("pk", flat=True))
    labelled = Instance.objects.filter(document__source=source).exclude(status=Status.WITHDRAWN)
    kept = worked_on(corpus.event, drawn, []) | {*labelled.values_list("document", flat=True)}
    kept &= drawn
    hide_documents(actor.project, drawn - kept)
    summary = f"Removed the corpus {corpus.name}."
    if kept:
        summary += f" Kept {counted(len(kept), 'sentence')} that people have worked on."
    actor.record("corpus", summary, is_upheaval=True)
    corpus.delete()
    source.digest = purge_file(source.path)
    source.save(update_fields=["digest"])
    request_preparation(actor)  # which deletes the shards
    start_job(actor, "tidy", "Deleting what was drawn")
    retrain_soon(actor)
    return summary


def _withdraw_additions(project: Project, event: Event) -> int:
    """Withdraw an import's entries. Count its frames that stay, as people use or changed them."""
    added: dict[Any, set[int]] = defaultdict(set)
    for label, pk, before, after in event.journal:
        if (model := apps.get_model(label))._meta.app_label != "lexicon":
            continue
        if before is None:
            added[model].add(pk)
        elif model._base_manager.filter(pk=pk).values(*after).first() == after:
            model._base_manager.filter(pk=pk).update(**before)
    used = _in_use(project, event, added)
    kept: dict[Any, set[int]] = {Frame: added[Frame] & used[Frame]}
    for model in (FrameRole, LexicalUnit):
        in_kept = model.objects.filter(frame__in=many(kept[Frame])).values_list("pk", flat=True)
        kept[model] = added[model] & (used[model] | set(in_kept))
    for model in ENTRIES:
        model.objects.filter(pk__in=many(added[model] - kept[model])).update(removed=True)
    for model in added.keys() - set(ENTRIES):
        if _links_to_entries(model) or not kept[Frame]:  # semantic types are named, not linked
            _withdraw_links(model, added[model], kept)
    touched = FrameRole.with_removed.filter(pk__in=many(added[FrameRole] - kept[FrameRole]))
    drop_machine_proposals({*touched.values_list("frame", flat=True), *added[Frame] - kept[Frame]})
    stamp_lexicon(project)
    return len(kept[Frame])


def _in_use(project: Project, event: Event, added: dict[Any, set[int]]) -> dict[Any, set[int]]:
    used: dict[Any, set[int]] = defaultdict(set)
    instances = instances_of(project, *set(Status.values) - {Status.WITHDRAWN})
    fillings = Filling.objects.filter(revision__current_of__in=instances)
    used[Frame].update(instances.values_list("frame", flat=True).distinct())
    used[LexicalUnit].update(instances.values_list("unit", flat=True).distinct())
    used[FrameRole].update(fillings.order_by().values_list("role", flat=True).distinct())
    imported = Proposal.objects.filter(run__project=project, run__origin=Origin.IMPORT)
    for frame_id, roles in imported.values_list("frame", "roles"):
        used[Frame].add(frame_id)
        used[FrameRole].update(role_id for role_id, *_ in roles)
    used[Frame].update(frame_guidelines(project).values_list("frame", flat=True))
    refused = ProposedUnit.objects.filter(frame__project=project, refused_by__isnull=False)
    used[Frame].update(refused.values_list("frame", flat=True))
    for label in settings.WORK_ON_DOCUMENTS:
        for link in _links_to_entries(model := apps.get_model(label)):
            used[link.related_model].update(
                model.objects.values_list(link.name, flat=True).distinct()
            )
    later = project.events.filter(pk__gt=event.pk, kind="lexicon", is_undone=False)
    for journal in later.values_list("journal", flat=True):
        for label, pk, _, after in journal:
            model = apps.get_model(label)
            used[model].add(pk)
            for link in _links_to_entries(model):
                used[link.related_model].add((after or {}).get(link.attname, 0))
    for model in (FrameRole, LexicalUnit):
        rows = model.objects.filter(frame__project=project).values_list("pk", "frame")
        used[Frame].update(f for pk, f in rows if pk in used[model] or pk not in added[model])
    relations = FrameRelation.objects.filter(parent__project=project)
    for ends in relations.exclude(pk__in=many(added[FrameRelation])).values_list("parent", "child"):
        used[Frame].update(ends)
    return used


def _withdraw_links(model: Any, ids: Iterable[int], kept: dict[Any, set[int]]) -> None:
    """Delete an import's links, but for those of a kept entry that lead to no removed entry."""
    is_broken, is_needed = Q(pk=0), Q(pk=0)
    for link in _links_to_entries(model):
        is_broken |= Q(**{f"{link.name}__removed": True})
        is_needed |= Q(**{f"{link.name}__in": many(kept[link.related_model])})
    model.objects.filter(is_broken | ~is_needed, pk__in=many(ids)).delete()


def _links_to_entries(model: Any) -> list[Any]:
    links = (field for field in model._meta.concrete_fields if field.is_relation)
    return [link for link in links if issubclass(link.related_model, Entry)]
