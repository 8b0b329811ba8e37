"""Read relations between frames, and semantic types."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from expansion.formats.framenet.frames import Names
from expansion.formats.framenet.vocabulary import NS
from expansion.formats.markup import Element, integer
from expansion.lexicon import FrameRelation, SemanticType


class RelationNames(NamedTuple):
    """A kind of relation has names for its two frames, and a heading in the file of each."""

    parent: str = "Parent"
    child: str = "Child"
    in_parent: str = ""
    in_child: str = ""


RELATION_NAMES = {
    "Inheritance": RelationNames("Parent", "Child", "Is Inherited by", "Inherits from"),
    "Using": RelationNames("Parent", "Child", "Is Used by", "Uses"),
    "Subframe": RelationNames("Complex", "Component", "Has Subframe(s)", "Subframe of"),
    "Precedes": RelationNames("Earlier", "Later", "Precedes", "Is Preceded by"),
    "Perspective_on": RelationNames(
        "Neutral", "Perspectivized", "Is Perspectivized in", "Perspective on"
    ),
    "Causative_of": RelationNames("Causative", "Inchoative/state", "Is Causative of"),
    "Inchoative_of": RelationNames("Inchoative", "Stative", "Is Inchoative of"),
    "See_also": RelationNames("MainEntry", "ReferringEntry", in_child="See also"),
    "Metaphor": RelationNames("Source", "Target"),
    "ReFraming_Mapping": RelationNames("Source", "Target"),
}
_HEADINGS = {
    heading.lower(): (kind, is_parent)
    for kind, named in RELATION_NAMES.items()
    for heading, is_parent in ((named.in_parent, True), (named.in_child, False))
    if heading
}


def read_relations(root: Element) -> Iterator[FrameRelation]:
    names = Names(root)
    role = partial(names.of, "roles")
    for group in root.iterchildren(NS + "frameRelationType"):
        kind = [group.get(key, "") for key in ("name", "ID", "superFrameName", "subFrameName")]
        for relation in group.iterchildren(NS + "frameRelation"):
            pairs = list(relation.iterchildren(NS + "FERelation"))
            roles = [(role(p.get(b"superFEName")), role(p.get(b"subFEName"))) for p in pairs]
            yield FrameRelation(
                kind=kind[0],
                parent=names.of("frames", relation.get("superFrameName")),
                child=names.of("frames", relation.get("subFrameName")),
                roles=tuple(roles),
                extras={
                    "ID": relation.get("ID", ""),
                    "kind": kind,
                    "roles": [pair.get(b"ID", "") for pair in pairs],
                },
            )


def relations_named_in(root: Element, frame: str) -> Iterator[FrameRelation]:
    """Yield the relations that a frame's own file names, which come without role mappings."""
    for group in root.iterchildren(NS + "frameRelation"):
        if len(group) and (heading := _HEADINGS.get(group.get("type", "").lower())):
            kind, is_parent = heading
            for related in group.iterchildren(NS + "relatedFrame"):
                other = (related.text or "").strip()
                parent, child = (frame, other) if is_parent else (other, frame)
                yield FrameRelation(kind, parent, child)


def read_semantic_types(root: Element) -> Iterator[SemanticType]:
    for element in root.iterchildren(NS + "semType"):
        yield SemanticType(
            element.get("name", ""),
            element.findtext(NS + "definition") or "",
            element.get("abbrev", ""),
            tuple(p.get("superTypeName", "") for p in element.iterchildren(NS + "superType")),
            integer(element.get("ID")),
        )
