"""Convert stored annotations to the engine's: names for ids, and offsets in the sentence."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

from annotator.annotations.services.content import Content
from annotator.db.batches import many
from annotator.lexicon.models import Frame, FrameRole
from annotator.texts.services.places import mention_of, mention_sentences
from expansion.sentences import Instance, Label, Mention, NullType, Role, Spans, shifted


class Names(NamedTuple):
    frames: Mapping[int, str]
    roles: Mapping[int, str]


class Stored(NamedTuple):
    """A revision, a proposal or a mark, with the place of its sentence."""

    document_id: int
    offset: int
    content: Content
    unit: str | None
    facts: Mapping[str, Any] = {}  # further fields of the instance, such as its status


def to_instances(stored: Sequence[Stored]) -> list[Instance]:
    """Convert many annotations in a fixed number of queries."""
    names = names_in([each.content for each in stored])
    homes = mention_sentences(
        (each.document_id, link) for each in stored for link in each.content.links()
    )
    return [
        to_instance(content, unit, offset, names, partial(mention_of, homes, document_id), **facts)
        for document_id, offset, content, unit, facts in stored
    ]


def names_in(contents: Sequence[Content]) -> Names:
    """Look up the names of their frames and roles, even of those that have been removed since."""
    frames = Frame.with_removed.filter(pk__in=many({each.frame_id or 0 for each in contents}))
    role_ids = many({fill.role_id for each in contents for fill in each.fills})
    roles = FrameRole.with_removed.filter(pk__in=role_ids)
    return Names(dict(frames.values_list("pk", "name")), dict(roles.values_list("pk", "name")))


def to_instance(
    content: Content,
    unit: str | None,
    offset: int,
    names: Names,
    locate: Callable[[Spans], Mention | None],
    **facts: Any,
) -> Instance:
    """Convert an annotation whose sentence starts at `offset`. `locate` converts an antecedent."""
    roles = [
        Role(
            names.roles[fill.role_id],
            shifted(fill.spans, -offset),
            cast("NullType | None", fill.null_type or None),
            locate(fill.antecedent) if fill.antecedent else None,
            flags=fill.flags,
        )
        for fill in content.fills
    ]
    labels = [
        Label(layer, name, shifted(spans, -offset), rank)
        for layer, name, spans, rank in content.labels
    ]
    return Instance(
        shifted(content.target, -offset),
        names.frames.get(content.frame_id or 0),
        unit,
        tuple(roles),
        flags=content.flags,
        labels=tuple(labels),
        note=content.note,
        **facts,
    )
