"""From an archive's ids to those of this installation, in columns and inside JSON values."""

import secrets
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils.dateparse import parse_datetime

from annotator.database.dialects import reserve_ids
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.review.drawing import Node
from annotator.team.guessing import Guess

Convert = Callable[[Any], Any]


class Renumbering:
    """An id that the archive does not list raises LookupError, so no row can point elsewhere."""

    def __init__(
        self, project: Project, users: Mapping[int, int], ids: Mapping[str, Iterable[int]]
    ) -> None:
        self._project, self._users = project, users
        # The same archive may be restored twice, or beside its original, and tokens are unique.
        self._salt = secrets.randbits(128)
        self._ids: dict[str, tuple[array[int], Sequence[int]]] = {}
        with transaction.atomic():
            for label, some in ids.items():
                old = array("q", sorted(set(some)))
                self._ids[label] = old, reserve_ids(apps.get_model(label)._meta.db_table, len(old))

    def converter(self, field: Any) -> Convert | None:
        """None for a column that stays as it is. None of them is called for a null."""
        if special := getattr(self, f"_{field.model._meta.model_name}_{field.name}", None):
            return special  # type: ignore[no-any-return]
        if field.related_model is Project:
            return lambda _: self._project.pk
        if field.related_model is User:
            return self._users.__getitem__
        if field.related_model is Job:
            return lambda _: None
        if field.is_relation or field.primary_key:
            return partial(self.new, (field.related_model or field.model)._meta.label)
        if isinstance(field, models.UUIDField):
            return lambda token: UUID(int=UUID(token).int ^ self._salt)
        return parse_datetime if isinstance(field, models.DateTimeField) else None

    def new(self, label: str, pk: int) -> int:
        old, new = self._ids[label]
        if old[at := bisect_left(old, pk)] != pk:
            raise LookupError(f"{label} {pk}")
        return new[at]

    def _frame(self, pk: int | None) -> int | None:
        return pk and self.new("lexicon.Frame", pk)

    def _with_roles(self, lists: list[list[Any]]) -> list[list[Any]]:
        return [[self.new("lexicon.FrameRole", role_id), *rest] for role_id, *rest in lists]

    def _emptied(self, value: Any) -> Any:
        return type(value)()

    # The columns that need more than their type says, each named after its model and itself.
    _proposal_roles = _proposal_projected = _mark_roles = _with_roles
    _instance_pattern = _proposal_pattern = _emptied  # the index is made anew
    _version_state = _version_disputes = _emptied  # and so is the labeler

    def _formersentence_number(self, pk: int) -> int:
        return self.new("texts.Sentence", pk)

    def _revision_reasons(self, reasons: list[list[Any]]) -> list[list[Any]]:
        return [[reason, self._frame(frame), edition] for reason, frame, edition in reasons]

    def _proposal_alignment(self, alignment: dict[str, Any]) -> dict[str, Any]:
        at = Node._fields.index("role")
        for node in (*alignment["seed"], *alignment["new"]):
            node[at] = node[at] and self.new("lexicon.FrameRole", node[at])
        return alignment

    def _proposedunit_examples(self, examples: list[list[Any]]) -> list[list[Any]]:
        return [
            [self.new("texts.Sentence", pk), target, self._frame(frame), self._with_roles(roles)]
            for pk, target, frame, roles in examples
        ]

    def _item_guesses(self, guesses: list[list[Any]]) -> list[Guess]:
        return [
            guess._replace(
                frame_id=self.new("lexicon.Frame", guess.frame_id),
                roles=self._with_roles(guess.roles),
                seed_id=guess.seed_id and self.new("annotations.Revision", guess.seed_id),
            )
            for guess in map(Guess._make, guesses)
        ]

    def _event_journal(self, journal: list[list[Any]]) -> list[list[Any]]:
        return [
            [label, self.new(label, pk), self._fields(label, before), self._fields(label, after)]
            for label, pk, before, after in journal
        ]

    def _fields(self, label: str, values: dict[str, Any] | None) -> dict[str, Any] | None:
        if not values:
            return values
        fields = {field.attname: field for field in apps.get_model(label)._meta.concrete_fields}
        converters = {name: self.converter(fields[name]) for name in values}
        return {
            name: value if value is None or not (convert := converters[name]) else convert(value)
            for name, value in values.items()
        }


def mentioned_ids(label: str, row: Mapping[str, Any]) -> Iterator[tuple[str, int]]:
    """History speaks of rows that have since been deleted, and those need new ids too."""
    if label == "texts.FormerSentence":
        yield "texts.Sentence", row["number"]
    elif label == "review.ProposedUnit":
        yield from (("texts.Sentence", example[0]) for example in row["examples"])
    elif label == "team.Item":
        seeds = (guess.seed_id for guess in map(Guess._make, row["guesses"]))
        yield from (("annotations.Revision", pk) for pk in seeds if pk)
    elif label == "projects.Event":
        for its_label, pk, *states in row["journal"]:
            yield its_label, pk
            for values in filter(None, states):
                for field in apps.get_model(its_label)._meta.concrete_fields:
                    if field.is_relation and values.get(field.attname):
                        yield field.related_model._meta.label, values[field.attname]


MENTIONING = ("texts.FormerSentence", "review.ProposedUnit", "team.Item", "projects.Event")
