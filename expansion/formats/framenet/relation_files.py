"""Write the relations between frames, and the semantic types."""

from collections import defaultdict
from collections.abc import Iterable

from expansion.formats.framenet import schema
from expansion.formats.framenet.catalog import Catalog
from expansion.formats.framenet.names import role_name
from expansion.formats.framenet.relations import RELATION_NAMES, RelationNames
from expansion.formats.framenet.text import file, tag
from expansion.formats.framenet.vocabulary import DATE
from expansion.formats.markup import escaped, escaped_name
from expansion.lexicon import FrameRelation


def by_kind(relations: Iterable[FrameRelation]) -> dict[str, list[FrameRelation]]:
    kinds: dict[str, list[FrameRelation]] = {}
    for relation in relations:
        kinds.setdefault(relation.kind, []).append(relation)
    return kinds


def related_frames(kinds: dict[str, list[FrameRelation]]) -> dict[str, dict[str, list[str]]]:
    """Return related frames by frame and heading. The schema demands a heading in each frame."""
    related: dict[str, dict[str, list[str]]]
    related = defaultdict(lambda: {RELATION_NAMES["Inheritance"].in_child: []})
    for kind, relations in kinds.items():
        named = RELATION_NAMES.get(kind, RelationNames())
        for relation in relations:
            if named.in_parent:
                related[relation.parent].setdefault(named.in_parent, []).append(relation.child)
            if named.in_child:
                related[relation.child].setdefault(named.in_child, []).append(relation.parent)
    return related


def relations_file(kinds: dict[str, list[FrameRelation]], catalog: Catalog) -> bytes:
    ordered = [relation for relations in kinds.values() for relation in relations]
    types = {kind: _type(kind, relations) for kind, relations in kinds.items()}
    type_ids = catalog.numbered("kinds of relation", {k: found[0] for k, found in types.items()})
    requested = dict(enumerate(relation.extras.get("ID") for relation in ordered))
    relation_ids = iter(catalog.numbered("relations", requested).values())
    requested = dict(enumerate(wanted for relation in ordered for wanted in _pair_ids(relation)))
    pair_ids = iter(catalog.numbered("relations of roles", requested).values())

    def relation_xml(relation: FrameRelation) -> str:
        parent, child = relation.parent, relation.child
        names, ids = catalog.role_names, catalog.role_ids
        pairs = (
            f'<FERelation ID="{next(pair_ids)}" superFEName="{escaped_name(names[upper])}"'
            f' subFEName="{escaped_name(names[lower])}"'
            f' supID="{ids[parent, upper]}" subID="{ids[child, lower]}"/>\n'
            for upper, lower in relation.roles
        )
        return tag(
            "frameRelation",
            "\n" + "".join(pairs),
            ID=next(relation_ids),
            superFrameName=catalog.frame_names[parent],
            subFrameName=catalog.frame_names[child],
            supID=catalog.frame_ids[parent],
            subID=catalog.frame_ids[child],
        )

    groups = (
        tag(
            "frameRelationType",
            "\n" + "".join(map(relation_xml, relations)),
            ID=type_ids[kind],
            name=kind,
            superFrameName=types[kind][1],
            subFrameName=types[kind][2],
        )
        for kind, relations in kinds.items()
    )
    note = catalog.originals(catalog.frames)
    return file("frameRelations", note, "".join(groups), XMLCreated=DATE)


def semantic_types_file(catalog: Catalog) -> bytes:
    ids, entries = catalog.type_ids, []
    for kind in catalog.types:
        content = f"\n<definition>{escaped(kind.definition)}</definition>\n"
        content += "".join(tag("superType", supID=ids[p], superTypeName=p) for p in kind.parents)
        entries.append(
            tag("semType", content, ID=ids[kind.name], name=kind.name, abbrev=kind.abbreviation)
        )
    return file("semTypes", {}, "".join(entries), XMLCreated=DATE)


def _type(kind: str, relations: list[FrameRelation]) -> list[str]:
    """Return the id of a kind of relation, and what it calls its two frames."""
    for relation in relations:
        given = schema.listed(relation.extras.get("kind"), str)
        if len(given) == 4 and given[0] == kind and all(role_name(n) == n for n in given[2:]):
            return given[1:]
    return ["", *RELATION_NAMES.get(kind, RelationNames())[:2]]


def _pair_ids(relation: FrameRelation) -> list[str]:
    given = schema.listed(relation.extras.get("roles"), str)
    return given if len(given) == len(relation.roles) else [""] * len(relation.roles)
