"""Add a lexicon to a project's own. Nothing that is there is changed, but gaps are filled."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import uuid4

from django.db.models import BigIntegerField, Model

from annotator.db.batches import batches, many
from annotator.db.locks import project_lock
from annotator.db.rows import give_ids, insert_all
from annotator.lexicon import models
from annotator.lexicon.services.journal import stamp_lexicon
from annotator.lexicon.services.loader import LONG_ID, Ids
from annotator.lib.wording import counted
from annotator.projects.models import Event, Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from expansion.lexicon import Frame, LexicalUnit, Lexicon, RoleDefinition
from expansion.progress import Progress, silent
from expansion.syntax import has_word

Row = TypeVar("Row", models.Frame, models.FrameRole, models.LexicalUnit)
Rows = dict[Any, list[Any]]  # by model, each after those that it points to
Journal = list[list[Any]]  # as in journal.py

ENTRIES: tuple[Any, ...] = (models.Frame, models.FrameRole, models.LexicalUnit)
_DELETED_AT_ONCE = 200


@under_project_lock
def merge_lexicon(actor: Actor, lexicon: Lexicon, origin: str) -> None:
    """Add a few frames in one transaction, as an event that can be undone."""
    merge = Merge(actor, lexicon)
    merge.store_hidden()
    journal = merge.finish(origin)
    if event := merge.event:
        # Later frames may name its semantic types, so those stay.
        event.journal = [entry for entry in journal if entry[0] != models.SemanticType._meta.label]
        event.token = uuid4()
        event.save()


def drop_unfinished_merge(project: Project) -> None:
    """Delete what an unfinished merge left. No annotation may point to it any more."""
    for model in reversed(ENTRIES):
        owner = "project" if model is models.Frame else "frame__project"
        rows = model.with_removed.filter(is_arriving=True, **{owner: project})
        for ids in batches(list(rows.values_list("pk", flat=True)), size=_DELETED_AT_ONCE):
            model.with_removed.filter(pk__in=ids).delete()


class Merge:
    """The rows that a lexicon adds. They have their ids long before anybody may see them."""

    def __init__(self, actor: Actor, lexicon: Lexicon) -> None:
        actor.require(Rank.ANNOTATOR)
        self._actor, self._project, self._lexicon = actor, actor.project, lexicon
        self._stamp = self._stored_stamp()
        self._hidden: Rows = defaultdict(list)
        self._last: Rows = defaultdict(list)  # which would be seen at once
        self._filled: list[tuple[Any, Any]] = []  # an entry as it is, and as it will be
        self.ids = Ids(self._project)
        self.event: Event | None = None  # once it is finished, if it has added an entry
        self._plan_frames()
        self._new_frames = {frame.name for frame in self._hidden[models.Frame]}
        self._plan_roles_and_units()
        self._plan_rules()
        self._plan_relations()
        self._plan_semantic_types()

    def store_hidden(self, progress: Progress = silent) -> None:
        """Store the rows unseen, in short transactions, so that little is left for `finish`."""
        for model, rows in self._hidden.items():
            for batch in batches(rows, progress, "Storing the lexicon"):
                if model in ENTRIES:
                    for row in batch:
                        row.removed = row.is_arriving = True
                with project_lock(self._project.pk):
                    insert_all(batch)

    def finish(self, origin: str) -> Journal:
        """Show the rows, within a transaction. A name taken meanwhile raises `IntegrityError`."""
        for model in ENTRIES:
            if hidden := self._hidden[model]:
                arriving = model.with_removed.filter(pk__in=many(row.pk for row in hidden))
                arriving.update(removed=False, is_arriving=False)
        if self._stamp == self._stored_stamp():
            for rows in self._last.values():
                insert_all(rows)
            journal = [*_additions(self._last), *self._fill_gaps()]
        else:
            rest = Merge(self._actor, self._touching_known_frames())
            rest.store_hidden()
            journal = rest.finish(origin)
        stamp_lexicon(self._project)
        frames, roles, units = (len(self._hidden[model]) for model in ENTRIES)
        if frames or roles or units:
            counts = f"{counted(frames, 'frame')}, {counted(roles, 'role')}"
            counts += f" and {counted(units, 'lexical unit')}"
            self.event = self._actor.record("lexicon", f"Added {counts} from {origin}.")
        return [*_additions(self._hidden), *journal]

    def _stored_stamp(self) -> object:
        return Project.objects.values_list("lexicon_stamp").get(pk=self._project.pk)

    def _touching_known_frames(self) -> Lexicon:
        """Return what must be planned again if somebody has changed the project's own frames."""
        lexicon, new = self._lexicon, self._new_frames
        return replace(
            lexicon,
            frames=tuple(frame for frame in lexicon.frames if frame.name not in new),
            relations=tuple(r for r in lexicon.relations if not {r.parent, r.child} <= new),
        )

    def _fill_gaps(self) -> Iterator[list[Any]]:
        for present, row in self._filled:
            columns = (field.attname for field in row._meta.concrete_fields)
            changed = [name for name in columns if getattr(row, name) != getattr(present, name)]
            before, after = ({n: getattr(each, n) for n in changed} for each in (present, row))
            type(row).objects.filter(pk=row.pk).update(**after)
            yield [row._meta.label, row.pk, before, after]

    def _plan_frames(self) -> None:
        offered = [
            models.Frame(
                project=self._project,
                name=frame.name,
                definition=frame.definition,
                **_origin(frame),
                examples=[
                    [example.text, each.target, {role.name: role.spans for role in each.roles}]
                    for example in frame.examples
                    for each in example.frames
                ],
            )
            for frame in self._lexicon.frames
        ]
        known = self._project.frames.filter(name__in=[frame.name for frame in offered])
        for row in self._plan_entries(models.Frame, "project_id", known, offered):
            self.ids.frames[row.name] = row.pk

    def _plan_roles_and_units(self) -> None:
        frames, ids = self._lexicon.frames, self.ids
        roles = [
            models.FrameRole(
                frame_id=ids.frames[frame.name],
                name=role.name,
                definition=role.definition,
                **_origin(role),
                core_type=role.core_type,
                abbreviation=role.abbreviation,
            )
            for frame in frames
            for role in frame.roles
        ]
        units = [
            models.LexicalUnit(
                frame_id=ids.frames[frame.name],
                definition=unit.definition,
                **_origin(unit),
                patterns="\n".join(unit.patterns),
                **models.unit_naming(unit.name),
            )
            for frame in frames
            for unit in frame.units
            if has_word(unit.name)
        ]
        names = {ids.frames[frame.name]: frame.name for frame in frames}
        plans: tuple[Any, ...] = (
            (models.FrameRole, roles, ids.roles),
            (models.LexicalUnit, units, ids.units),
        )
        for model, offered, by_name in plans:
            known = model.objects.filter(frame__in=names)
            for row in self._plan_entries(model, "frame_id", known, offered):
                by_name[names[row.frame_id], row.name] = row.pk

    def _plan_entries(
        self, model: type[Row], owner: str, known: Iterable[Row], offered: list[Row]
    ) -> Iterable[Row]:
        """Plan the offered entries that are new, and return them with the known ones."""
        rows = {(getattr(row, owner), row.name): row for row in known}
        new = []
        for row in offered:
            present = rows.setdefault((getattr(row, owner), row.name), row)
            if present is row:
                new.append(row)
            elif present.pk and row.definition and not present.definition:
                row.pk = present.pk  # so far it was only a name, as an annotated file shows it
                self._filled.append((present, row))
        self._give_ids(new)
        self._hidden[model] = new
        return rows.values()

    def _add_links(self, links: Iterable[tuple[Model, Iterable[str]]]) -> None:
        """Plan links, each given with its frames. If all of those are hidden, so is the link."""
        rows = []
        for row, frames in links:
            part = self._hidden if self._new_frames.issuperset(frames) else self._last
            part[type(row)].append(row)
            rows.append(row)
        self._give_ids(rows)

    def _plan_rules(self) -> None:
        frames, ids = self._lexicon.frames, self.ids
        stored = models.RoleRule.objects.filter(role__frame__project=self._project)
        known = set(stored.values_list("role", "kind", "other"))
        rules = (
            (models.RoleRule(role_id=role_id, kind=kind, other_id=other_id), [frame.name])
            for frame in frames
            for role in frame.roles
            for kind, others in (("requires", role.requires), ("excludes", role.excludes))
            for other in others
            if (other_id := ids.roles.get((frame.name, other)))
            and (role_id := ids.roles[frame.name, role.name], kind, other_id) not in known
        )
        self._add_links(rules)
        in_sets = models.CoreSetMember.objects.filter(role__frame__project=self._project)
        with_sets = set(in_sets.values_list("role__frame", flat=True))
        members = (
            (models.CoreSetMember(role_id=ids.roles[frame.name, name], number=number), [frame.name])
            for frame in frames
            if ids.frames[frame.name] not in with_sets
            for number, names in enumerate(frame.core_sets)
            for name in names
            if (frame.name, name) in ids.roles
        )
        self._add_links(members)

    def _plan_relations(self) -> None:
        frames, roles = self.ids.frames, self.ids.roles
        stored = models.FrameRelation.objects.filter(parent__project=self._project)
        known = set(stored.values_list("kind", "parent", "child"))
        new = [
            r
            for r in self._lexicon.relations
            if {r.parent, r.child} <= frames.keys()
            and (r.kind, frames[r.parent], frames[r.child]) not in known
        ]
        rows = [
            models.FrameRelation(
                kind=r.kind,
                parent_id=frames[r.parent],
                child_id=frames[r.child],
                extras=dict(r.extras),
            )
            for r in new
        ]
        ends = [(r.parent, r.child) for r in new]
        self._add_links(zip(rows, ends, strict=True))
        pairs = (
            (models.RoleRelation(relation=row, parent_id=parent_id, child_id=child_id), both)
            for relation, row, both in zip(new, rows, ends, strict=True)
            for parent, child in relation.roles
            if (parent_id := roles.get((relation.parent, parent)))
            and (child_id := roles.get((relation.child, child)))
        )
        self._add_links(pairs)

    def _plan_semantic_types(self) -> None:
        known, rows = set(self._project.semantic_types.values_list("name", flat=True)), []
        for kind in self._lexicon.semantic_types:
            if kind.name not in known:
                known.add(kind.name)
                row = models.SemanticType(
                    project=self._project,
                    name=kind.name,
                    definition=kind.definition,
                    abbreviation=kind.abbreviation,
                    parents=kind.parents,
                    source_id="" if kind.source_id is None else str(kind.source_id),
                )
                rows.append(row)
        self._give_ids(rows)
        self._last[models.SemanticType] = rows

    def _give_ids(self, rows: Sequence[Model]) -> None:
        if rows:
            with project_lock(self._project.pk):
                give_ids(rows)


def _additions(added: Rows) -> Iterator[list[Any]]:
    return ([model._meta.label, row.pk, None, {}] for model in added for row in added[model])


def _origin(entry: Frame | RoleDefinition | LexicalUnit) -> dict[str, Any]:
    if abs(entry.source_id or 0) > BigIntegerField.MAX_BIGINT:
        return {"extras": {**entry.extras, LONG_ID: str(entry.source_id)}}
    return {"source_id": entry.source_id, "extras": dict(entry.extras)}
