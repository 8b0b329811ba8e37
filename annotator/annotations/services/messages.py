"""Declare the messages of a browser's outbox, which `json_requests.parsed` reads from JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, ClassVar, Literal
from uuid import UUID

from annotator.annotations.models import Origin, Reason, Status
from annotator.lib.json_requests import Omissible, Options
from expansion.sentences import NullType

Pairs = list[Annotated[list[int], Options(min_length=2, max_length=2)]]  # spans of the document
Runs = list[Annotated[list[int], Options(min_length=2, max_length=4)]]  # see tokens.Run


@dataclass(frozen=True)
class EditedRole:
    id: int
    runs: Runs
    null: Literal[NullType, ""]
    link: Omissible[Pairs] = None
    unrecoverable: bool = False


@dataclass(frozen=True)
class EditedAnnotation:
    """An annotation as the editor has it. What is None was not sent, and stays as it was."""

    target: Runs
    frame: int | None
    unit: str = ""
    roles: list[EditedRole] = field(default_factory=list)
    supports: Omissible[dict[str, Runs]] = None
    flags: Omissible[list[str]] = None
    note: Omissible[str] = None


@dataclass(frozen=True, kw_only=True)
class Message:
    key: ClassVar[str]  # the field by which this kind of message is recognised
    token: UUID
    base: UUID | None = None
    assignment: int | None = None  # whose page it was sent from
    seconds: float = -1


@dataclass(frozen=True, kw_only=True)
class SaveMessage(Message):
    key = "annotation"
    sentence: int
    edition: int = 0
    as_of: datetime | None = None  # see `Project.lexicon_as_of`
    status: Status
    annotation: EditedAnnotation
    reason: Annotated[Reason, Options(allow_blank=True)] | None = None
    further: bool = False
    # What it came from. The origin and the model stand in for a proposal that is long gone.
    proposal: int | None = None
    origin: Origin | None = None
    model: str | None = None
    receipt: str | None = None
    restores: UUID | None = None


@dataclass(frozen=True, kw_only=True)
class UndoMessage(Message):
    key = "undo"
    undo: UUID


@dataclass(frozen=True, kw_only=True)
class CompletionMessage(Message):
    key = "complete"
    sentence: int
    edition: int = 0
    complete: bool


@dataclass(frozen=True, kw_only=True)
class BulkMessage(Message):
    key = "decisions"
    decisions: list[SaveMessage]


@dataclass(frozen=True, kw_only=True)
class RulingMessage(Message):
    key = "dispute"
    dispute: int
    annotations: list[EditedAnnotation]
    as_of: datetime | None = None
