"""Write the files of frames, units, relations and semantic types, with their indexes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from expansion.formats.destination import Files
from expansion.formats.framenet import schema
from expansion.formats.framenet.catalog import Catalog, has_file
from expansion.formats.framenet.file_map import FileBuffer
from expansion.formats.framenet.frame_files import FrameXml
from expansion.formats.framenet.headers import corpora_xml
from expansion.formats.framenet.names import role_name
from expansion.formats.framenet.relations import RELATION_NAMES, RelationNames
from expansion.formats.framenet.text import file, file_start, tag
from expansion.formats.framenet.vocabulary import DATE
from expansion.formats.markup import escaped, escaped_name
from expansion.lexicon import FrameRelation


def lexicon_files(catalog: Catalog, examples: Mapping[tuple[str, str], FileBuffer]) -> Files:
    kinds: dict[str, list[FrameRelation]] = {}
    for relation in catalog.relations:
        kinds.setdefault(relation.kind, []).append(relation)
    related = _related_frames(kinds)
    frame_index, unit_index, statuses = [], [], set()
    for frame in catalog.frames:
        xml = FrameXml(frame, related[frame.name], catalog)
        changed = {"mDate": DATE} | schema.fitting(frame.extras, schema.CHANGE)
        frame_index.append(tag("frame", ID=xml.number, name=xml.name, **changed))
        yield f"frame/{xml.name}.xml", xml.file
        for unit in filter(has_file, frame.units):
            key, status = (frame.name, unit.name), xml.units[unit.name].status
            uses = catalog.uses.get(key, 0)
            statuses.add(status)
            unit_index.append(
                f'<lu ID="{catalog.unit_ids[key]}" name="{escaped(catalog.unit_names[unit.name])}"'
                f' status="{escaped_name(status)}" frameName="{escaped_name(xml.name)}"'
                f' frameID="{xml.number}" hasAnnotation="{"true" if uses else "false"}"'
                f' numAnnotInstances="{uses}"/>\n'
            )
            yield catalog.unit_path(key), _unit_file(xml, unit.name, uses, examples.get(key))
    names = catalog.originals(catalog.frames)
    legend = "".join(tag("statusType", name=name, description=name) for name in sorted(statuses))
    yield "frameIndex.xml", file("frameIndex", {}, "".join(frame_index))
    yield "luIndex.xml", file("luIndex", names, tag("legend", legend) + "".join(unit_index))
    yield "frRelation.xml", _relations_file(kinds, catalog)
    yield "semTypes.xml", _semantic_types_file(catalog)


def _unit_file(
    frame: FrameXml, name: str, uses: int, buffer: FileBuffer | None
) -> bytes | Iterator[bytes]:
    unit = frame.units[name]
    attributes = (
        f'{unit.attributes} frame="{escaped_name(frame.name)}" frameID="{frame.number}"'
        f' totalAnnotated="{uses}"'
    )
    if not buffer:
        start = file_start("lexUnit", frame.note, attributes)
        return f"{start}<header/>\n{unit.content}</lexUnit>\n".encode()
    header = corpora_xml(buffer.sources()) + tag("frame", "\n" + "".join(frame.legend))
    start = file_start("lexUnit", frame.note | buffer.note(), attributes)
    head = f"{start}<header>\n{header}</header>\n{unit.content}"
    return buffer.contents(head, "</lexUnit>\n")


def _related_frames(kinds: dict[str, list[FrameRelation]]) -> dict[str, dict[str, list[str]]]:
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


def _relations_file(kinds: dict[str, list[FrameRelation]], catalog: Catalog) -> bytes:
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


def _semantic_types_file(catalog: Catalog) -> bytes:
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
