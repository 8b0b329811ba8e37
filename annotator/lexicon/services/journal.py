"""Write down changes to the lexicon, so that they can be undone.

An entry is [model, id, the changed fields before, the same fields after]. A row that is added has
nothing before, and one that is deleted nothing after.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import UUID, uuid4

from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import Model, QuerySet

from annotator.db.batches import many
from annotator.db.locks import project_lock
from annotator.jobs.services.queue import retrain_soon
from annotator.lexicon.models import Entry
from annotator.projects.models import Event, Project, Rank
from annotator.projects.services.access import Actor
from expansion.errors import InputError

Row = TypeVar("Row", bound=Model)

IN_THE_WAY = "A later change to the lexicon is in the way. Undo that one first."


class Journal:
    def __init__(self, actor: Actor, event: Event) -> None:
        self.actor, self.event = actor, event

    def add(self, row: Row) -> Row:
        row.save()
        self._write(row, None, _fields(row))
        return row

    def change(self, row: Model, **values: Any) -> None:
        after = {name: value for name, value in values.items() if getattr(row, name) != value}
        self.event.is_upheaval |= not after.keys().isdisjoint(("name", "removed"))
        if after:
            self._write(row, {name: getattr(row, name) for name in after}, after)
            for name, value in after.items():
                setattr(row, name, value)
            row.save(update_fields=after)

    def delete(self, rows: Iterable[Model]) -> None:
        for row in rows:
            self._write(row, _fields(row), None)
            row.delete()

    def _write(self, row: Model, before: object, after: object) -> None:
        self.event.journal.append([row._meta.label, row.pk, before, after])


@contextmanager
def changing(
    actor: Actor, summary: str, rank: Rank = Rank.CURATOR, token: UUID | None = None
) -> Iterator[Journal]:
    """Record the changes made within as one event in the project's history, if there are any."""
    actor.require(rank)
    with project_lock(actor.project.pk):
        event = actor.record("lexicon", summary, token=token or uuid4())
        yield Journal(actor, event)
        if not event.journal and not event.revisions.exists():
            event.delete()
            return
        event.save()
        stamp_lexicon(actor.project)
        retrain_soon(actor)


def stamp_lexicon(project: Project) -> None:
    """Drop what is cached of the lexicon, so that later reads see it as it is now."""
    project.lexicon_stamp = uuid4()
    project.save(update_fields=["lexicon_stamp"])


def reshapings_of(project: Project) -> QuerySet[Event]:
    """Return the lexicon's changes and undos after which a name may be gone."""
    return project.events.filter(kind="lexicon", is_upheaval=True)


def former_names(project: Project, model: type[Entry], /, **owner: object) -> set[str]:
    """Return the names that entries had before a rename, a move, a removal, or the undo of one."""
    label, names = model._meta.label, defaultdict[int, set[str]](set)
    for journal in reshapings_of(project).values_list("journal", flat=True):
        for _, pk, *states in (entry for entry in journal if entry[0] == label):
            names[pk].update(state["name"] for state in states if "name" in (state or ()))
    rows = model.with_removed.filter(pk__in=many(names), **owner).values_list("pk", "name")
    return {name for pk, latest in rows for name in (latest, *names[pk])}


def revert(event: Event) -> list[Entry]:
    """Undo an event's journal. Return the entries that it had added, now marked as removed."""
    withdrawn: list[Entry] = []
    try:
        with transaction.atomic():
            for label, pk, before, after in reversed(event.journal):
                withdrawn += _revert(apps.get_model(label), pk, before, after)
    except IntegrityError:
        raise InputError(IN_THE_WAY) from None
    stamp_lexicon(event.project)
    return withdrawn


def _revert(model: Any, pk: int, before: Any, after: Any) -> list[Entry]:
    rows = model._base_manager.filter(pk=pk)
    row = rows.first()
    if after is None:
        _check_links(model.objects.create(pk=pk, **before))
    elif row is None:
        pass  # a proposal that has been replaced, or a link that somebody has deleted
    elif before is not None:
        if any(getattr(row, name) != value for name, value in after.items()):
            raise InputError(IN_THE_WAY)
        rows.update(**before)
        if "removed" not in before and getattr(row, "removed", False):
            raise InputError(IN_THE_WAY)
        _check_links(rows.get())
    elif not isinstance(row, Entry):
        row.delete()
    elif row.removed:
        raise InputError(IN_THE_WAY)
    else:
        rows.update(removed=True)
        return [rows.get()]
    return []


def _check_links(row: Model) -> None:
    """Refuse to restore a row that points to something which has gone since."""
    for field in row._meta.concrete_fields:
        if field.is_relation and getattr(getattr(row, field.name, None), "removed", False):
            raise InputError(IN_THE_WAY)
        if field.is_relation and not field.null and not hasattr(row, field.name):
            raise InputError(IN_THE_WAY)


def _fields(row: Model) -> dict[str, Any]:
    if isinstance(row, Entry):
        return {}  # those are never deleted
    columns = (field.attname for field in row._meta.concrete_fields if not field.primary_key)
    return {name: getattr(row, name) for name in columns}
