"""Hold what a revision says, and where it came from, as plain values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from annotator.annotations.models import Filling, Instance, Origin, Revision
from annotator.db.dialects import among, packed
from expansion.errors import InputError
from expansion.sentences import NOT_RECOVERABLE, Span, Spans, shifted

Fillings = Iterable[Filling] | None
"""These are a revision's own fillings, if they are at hand."""


@dataclass(frozen=True)
class Fill:
    role_id: int
    spans: Spans = ()
    null_type: str = ""
    antecedent: Spans = ()
    flags: tuple[str, ...] = ()

    @property
    def is_unrecoverable(self) -> bool:
        return NOT_RECOVERABLE in self.flags

    @property
    def is_open(self) -> bool:
        """Say whether this is a DNI that nobody has linked or called unrecoverable yet."""
        return self.null_type == "DNI" and not (self.antecedent or self.is_unrecoverable)

    def linked(self, antecedent: Spans, *, is_unrecoverable: bool = False) -> "Fill":
        if (antecedent, is_unrecoverable) == (self.antecedent, self.is_unrecoverable):
            return self
        if antecedent and is_unrecoverable:
            raise InputError("A role is linked or not recoverable, not both.")
        is_new = antecedent not in ((), self.antecedent)
        if (is_new or is_unrecoverable) and self.null_type != "DNI":
            raise InputError("Only a DNI is linked, or not recoverable.")
        flags = tuple(flag for flag in self.flags if flag != NOT_RECOVERABLE)
        flags += (NOT_RECOVERABLE,) * is_unrecoverable
        return replace(self, antecedent=antecedent, flags=flags)


@dataclass(frozen=True)
class Content:
    """What an annotation says. Its offsets count in the document."""

    target: Spans
    frame_id: int | None = None
    unit_id: int | None = None
    fills: tuple[Fill, ...] = ()
    flags: tuple[str, ...] = ()
    labels: list[Any] = field(default_factory=list)
    note: str = ""
    reasons: list[Any] = field(default_factory=list)

    @property
    def overt(self) -> tuple[object, ...]:
        """Return the target, the frame and the overt roles, which a confidence is about."""
        return self.target, self.frame_id, {(f.role_id, f.spans) for f in self.fills if f.spans}

    def spans(self) -> Iterator[Span]:
        """Yield all spans that must lie in the target's sentence."""
        yield from self.target
        yield from (span for fill in self.fills for span in fill.spans)
        yield from (span for _, _, spans, _ in self.labels for span in spans)

    def links(self) -> list[Spans]:
        return [fill.antecedent for fill in self.fills if fill.antecedent]

    def same_as(self, other: "Content") -> bool:
        return set(self.fills) == set(other.fills) and replace(self, fills=other.fills) == other


@dataclass(frozen=True)
class Draft:
    """An annotation as a page or the API sent it, before `validation.validate` has seen it."""

    content: Content
    unit: str = ""  # a name, which the frame may still lack
    as_of: datetime | None = None  # of the lexicon that it was made with


@dataclass(frozen=True)
class Provenance:
    origin: str = Origin.HAND
    corrected: bool = False
    seed_id: int | None = None
    score: float | None = None
    labeler_version: int | None = None
    imported_provenance: dict[str, Any] = field(default_factory=dict)


def content_of(revision: Revision, fillings: Fillings = None) -> Content:
    fills = tuple(
        Fill(f.role_id, shifted(f.spans, 0), f.null_type, shifted(f.antecedent, 0), tuple(f.flags))
        for f in (revision.fillings.all() if fillings is None else fillings)
    )
    return Content(
        shifted(revision.target, 0),
        revision.frame_id,
        revision.unit_id,
        fills,
        tuple(revision.flags),
        [[layer, name, shifted(spans, 0), rank] for layer, name, spans, rank in revision.labels],
        revision.note,
        revision.reasons,
    )


def fillings_of(revision_ids: Iterable[int | None]) -> defaultdict[int, list[Filling]]:
    """Load fillings by revision, several times as fast as prefetching them would."""
    found = defaultdict(list)
    sql = f"SELECT * FROM annotations_filling WHERE revision_id {among()} ORDER BY id"
    for filling in Filling.objects.raw(sql, [packed(list(revision_ids))]):
        found[filling.revision_id].append(filling)
    return found


def stored_content(target: Any, frame_id: int, roles: Any) -> Content:
    """Read JSON values, where a role is [its id, spans, null type], any antecedent, any flags."""
    return Content(shifted(target, 0), frame_id, fills=tuple(_fill(*row) for row in roles))


def _fill(role_id: int, spans: Any, null: str, antecedent: Any = (), flags: Any = ()) -> Fill:
    return Fill(role_id, shifted(spans, 0), null, shifted(antecedent, 0), tuple(flags))


def stored_roles(content: Content) -> list[list[Any]]:
    """Return the roles as the JSON values that `stored_content` reads."""
    return [
        [fill.role_id, [list(span) for span in fill.spans], fill.null_type]
        + [[list(span) for span in fill.antecedent]] * bool(fill.antecedent or fill.flags)
        + [list(fill.flags)] * bool(fill.flags)
        for fill in content.fills
    ]


def provenance_of(revision: Revision) -> Provenance:
    return Provenance(**{name: getattr(revision, name) for name in Provenance.__annotations__})


def unsaved_revision(
    author_id: int, instance: Instance, status: str, content: Content, provenance: Provenance
) -> Revision:
    columns = {name: value for name, value in vars(content).items() if name != "fills"}
    return Revision(
        instance=instance, author_id=author_id, status=status, **columns, **vars(provenance)
    )


def unsaved_fillings(revision: Revision, content: Content) -> list[Filling]:
    return [Filling(revision_id=revision.pk, **vars(fill)) for fill in content.fills]
