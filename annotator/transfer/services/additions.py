"""Withdraw what an import has added to the lexicon, when it is undone."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db.models import Q

from annotator.annotations.models import Filling, Origin, Status, instances_of
from annotator.db.batches import many
from annotator.lexicon.models import Entry, Frame, FrameRelation, FrameRole, LexicalUnit
from annotator.lexicon.services.guidelines import frame_guidelines
from annotator.lexicon.services.journal import stamp_lexicon
from annotator.lexicon.services.merge import ENTRIES
from annotator.projects.models import Event, Project
from annotator.proposals.models import Proposal, ProposedUnit
from annotator.proposals.services.upkeep import drop_machine_proposals


def withdraw_additions(project: Project, event: Event) -> int:
    """Withdraw an import's entries. Count its frames that stay, since people use or changed them."""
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
