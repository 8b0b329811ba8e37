"""Sentences and their annotations. Offsets count code points of the sentence, end exclusive."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Span = tuple[int, int]
Spans = tuple[Span, ...]
NullType = Literal["DNI", "INI", "CNI", "INC", "unknown"]
Status = Literal["approved", "proposed", "unfinished"]

NOT_RECOVERABLE = "not recoverable"
"""The flag of a DNI whose referent, somebody decided, the text does not mention."""


class Token(NamedTuple):
    start: int
    end: int
    lemma: str
    pos: str  # a Universal Dependencies part of speech
    head: int  # 0-based; a root points to itself
    dep: str
    tag: str = ""  # the language's own, finer part of speech


Parse = tuple[Token, ...]


@dataclass(frozen=True, slots=True)
class Mention:
    """A mention is some words in any sentence of the same document, named by the sentence's id."""

    sentence: str
    spans: Spans


@dataclass(frozen=True, slots=True)
class Role:
    """A filled role has spans, a missing one a null type; a role may also have neither."""

    name: str
    spans: Spans = ()
    null: NullType | None = None
    antecedent: Mention | None = None
    candidates: tuple[Mention, ...] = ()
    flags: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()  # every right antecedent, where a corpus lists them


@dataclass(frozen=True, slots=True)
class Coreferent:
    """A mention of an entity. Those with one `chain` in a document mention the same entity."""

    chain: str
    spans: Spans


@dataclass(frozen=True, slots=True)
class Label:
    """A mark on a further layer: support verb, copula, phrase type, roles of a higher rank."""

    layer: str
    name: str
    spans: Spans = ()
    rank: int = 1


@dataclass(frozen=True, slots=True)
class Instance:
    """One frame on one target. Underspecification is several instances with the same target."""

    target: Spans
    frame: str | None = None
    lu: str | None = None
    roles: tuple[Role, ...] = ()
    status: Status = "approved"  # "proposed" is machine output that nobody has checked
    confidence: float | None = None
    flags: tuple[str, ...] = ()
    labels: tuple[Label, ...] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict)  # JSON values
    note: str = ""
    refused_frames: tuple[str, ...] = ()  # for the labeler: a person has ruled these out

    @property
    def overt_roles(self) -> tuple[Role, ...]:
        return tuple(role for role in self.roles if role.spans)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    id: str = ""
    document: str = ""
    tokens: Parse = ()
    frames: tuple[Instance, ...] = ()
    complete: bool = False  # somebody decided that no further word is a target
    non_targets: tuple[Spans, ...] = ()  # words decided to evoke none of the project's frames
    tree: Mapping[str, Any] | None = None  # an imported constituent tree, as JSON values
    metadata: Mapping[str, Any] = field(default_factory=dict)  # JSON values
    coreference: tuple[Coreferent, ...] = ()

    def words(self, spans: Spans) -> str:
        return " ".join(self.text[start:end] for start, end in spans)


def only_targets(sentence: Sentence, *, with_frames: bool = False) -> Sentence:
    """Strip a sentence for a test to its targets and units, and their frames if wanted."""
    marked = (Instance(i.target, i.frame if with_frames else None, i.lu) for i in sentence.frames)
    return replace(sentence, frames=tuple(marked))


def overlap(first: Iterable[Span], second: Spans) -> bool:
    return any(a < d and c < b for a, b in first for c, d in second)


def characters(*targets: Iterable[Span]) -> set[int]:
    """Return the offsets in the spans, with which many spans are compared at once."""
    return {at for spans in targets for start, end in spans for at in range(start, end)}


def shifted(spans: Iterable[Iterable[int]], by: int) -> Spans:
    return tuple([(start + by, end + by) for start, end in spans])


def united(spans: Iterable[Span]) -> Spans:
    """Return the spans in order, with those that overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return tuple(result)
