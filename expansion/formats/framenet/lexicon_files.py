"""Writing the lexicon: frames, lexical units, relations and their indexes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, cycle
from typing import NamedTuple

from lxml import etree

from expansion.formats.framenet.catalog import Catalog
from expansion.formats.framenet.frames import plain_definition
from expansion.formats.markup import Element, add
from expansion.formats.notes import add_note
from expansion.lexicon import Frame, FrameRelation, LexicalUnit

_NAMESPACE = "http://framenet.icsi.berkeley.edu"
DATE = "01/01/2000 00:00:00 UTC Sat"  # required, but the same data must give the same bytes
CREATOR = "Frameloom"
_CREATED = {"cBy": CREATOR, "cDate": DATE}
_UNIT_STATUS = "Created"
_COLOURS = ("B22222", "00008B", "006400", "800080", "8B4513", "008080", "4B0082", "556B2F")
_PARTS_OF_SPEECH = "A ADV ART AVP C CCON IDIO INTJ N NUM PREP PRON SCON V"

_Related = dict[str, dict[str, list[str]]]  # frame -> heading -> related frames


class _Wording(NamedTuple):
    """What a kind of relation calls its two frames, and its heading in the file of each."""

    parent: str = "Parent"
    child: str = "Child"
    in_parent: str = ""
    in_child: str = ""


_WORDINGS = {
    "Inheritance": _Wording("Parent", "Child", "Is Inherited by", "Inherits from"),
    "Using": _Wording("Parent", "Child", "Is Used by", "Uses"),
    "Subframe": _Wording("Complex", "Component", "Has Subframe(s)", "Subframe of"),
    "Precedes": _Wording("Earlier", "Later", "Precedes", "Is Preceded by"),
    "Perspective_on": _Wording(
        "Neutral", "Perspectivized", "Is Perspectivized in", "Perspective on"
    ),
    "Causative_of": _Wording("Causative", "Inchoative/state", "Is Causative of"),
    "Inchoative_of": _Wording("Inchoative", "Stative", "Is Inchoative of"),
    "See_also": _Wording("MainEntry", "ReferringEntry", in_child="See also"),
    "Metaphor": _Wording("Source", "Target"),
    "ReFraming_Mapping": _Wording("Source", "Target"),
}


def new_root(tag: str, **attributes: object) -> Element:
    root = etree.Element(f"{{{_NAMESPACE}}}{tag}", nsmap={None: _NAMESPACE})  # type: ignore[dict-item]
    for key, value in attributes.items():
        root.set(key, str(value))
    return root


def lexicon_files(catalog: Catalog) -> Iterator[tuple[str, Element]]:
    frame_index, unit_index = new_root("frameIndex"), new_root("luIndex")
    add(
        add(unit_index, "legend"), "statusType", name=_UNIT_STATUS, description="Defined in a frame"
    )
    kinds: dict[str, list[FrameRelation]] = defaultdict(list)
    for relation in catalog.relations:
        kinds[relation.kind].append(relation)
    related = _related_frames(relation for group in kinds.values() for relation in group)
    for frame in catalog.frames:
        name, number = catalog.frame_names[frame.name], catalog.frame_ids[frame.name]
        add(frame_index, "frame", ID=number, name=name, mDate=DATE)
        yield f"frame/{name}.xml", _noted(_frame(frame, related, catalog), [frame], catalog)
        for unit in frame.units:
            key = frame.name, unit.name
            add(
                unit_index,
                "lu",
                ID=catalog.unit_ids[key],
                name=catalog.unit_names[unit.name],
                status=_UNIT_STATUS,
                frameName=name,
                frameID=number,
                hasAnnotation="true" if catalog.uses[key] else "false",
                numAnnotInstances=catalog.uses[key],
            )
            root = _noted(_unit(frame, unit, catalog), [frame], catalog)
            yield f"lu/lu{catalog.unit_ids[key]}.xml", root
    yield "frameIndex.xml", frame_index
    yield "luIndex.xml", unit_index
    yield "frRelation.xml", _noted(_relations(kinds, catalog), catalog.frames, catalog)
    yield "semTypes.xml", new_root("semTypes", XMLCreated=DATE)


def _noted(root: Element, frames: list[Frame], catalog: Catalog) -> Element:
    if originals := catalog.originals(frames):
        add_note(root, originals)
    return root


def _related_frames(relations: Iterable[FrameRelation]) -> _Related:
    # The schema demands at least one heading in each frame.
    related: _Related = defaultdict(lambda: {_WORDINGS["Inheritance"].in_child: []})
    for relation in relations:
        wording = _WORDINGS.get(relation.kind, _Wording())
        if wording.in_parent:
            related[relation.parent].setdefault(wording.in_parent, []).append(relation.child)
        if wording.in_child:
            related[relation.child].setdefault(wording.in_child, []).append(relation.parent)
    return related


def _frame(frame: Frame, related: _Related, catalog: Catalog) -> Element:
    def refer(parent: Element, tag: str, roles: Iterable[str]) -> None:
        for role in roles:
            add(parent, tag, ID=catalog.role_ids[frame.name, role], name=catalog.role_names[role])

    root = new_root(
        "frame", ID=catalog.frame_ids[frame.name], name=catalog.frame_names[frame.name], **_CREATED
    )
    add(root, "definition", plain_definition(frame.definition))
    for role, attributes in zip(frame.roles, _role_attributes(frame, catalog), strict=True):
        number = catalog.role_ids[frame.name, role.name]
        element = add(root, "FE", ID=number, coreType=role.core_type, **attributes, **_CREATED)
        add(element, "definition", plain_definition(role.definition))
        refer(element, "requiresFE", role.requires)
        refer(element, "excludesFE", role.excludes)
    for members in frame.core_sets:
        refer(add(root, "FEcoreSet"), "memberFE", members)
    for heading, others in related[frame.name].items():
        group = add(root, "frameRelation", type=heading)
        for other in others:
            add(group, "relatedFrame", catalog.frame_names[other], ID=catalog.frame_ids[other])
    for unit in frame.units:
        key = frame.name, unit.name
        identity = _unit_attributes(frame, unit, catalog)
        element = add(root, "lexUnit", **identity, lemmaID=catalog.unit_ids[key], **_CREATED)
        add(element, "definition", plain_definition(unit.definition))
        add(element, "sentenceCount", annotated=catalog.uses[key], total=catalog.uses[key])
        _add_lexemes(element)
    return root


def _unit(frame: Frame, unit: LexicalUnit, catalog: Catalog) -> Element:
    """Without example sentences: they are all in the full text, and readers would count twice."""
    root = new_root(
        "lexUnit",
        **_unit_attributes(frame, unit, catalog),
        frame=catalog.frame_names[frame.name],
        frameID=catalog.frame_ids[frame.name],
        totalAnnotated=catalog.uses[frame.name, unit.name],
    )
    header = add(add(root, "header"), "frame")
    for role, attributes in zip(frame.roles, _role_attributes(frame, catalog), strict=True):
        add(header, "FE", type=role.core_type, **attributes)
    add(root, "definition", plain_definition(unit.definition))
    _add_lexemes(root)
    return root


def _role_attributes(frame: Frame, catalog: Catalog) -> Iterator[dict[str, str]]:
    for role, colour in zip(frame.roles, cycle(_COLOURS)):
        name = catalog.role_names[role.name]
        yield {"name": name, "abbrev": role.abbreviation, "fgColor": "FFFFFF", "bgColor": colour}


def _unit_attributes(frame: Frame, unit: LexicalUnit, catalog: Catalog) -> dict[str, object]:
    name = catalog.unit_names[unit.name]
    suffix = name.rpartition(".")[2].upper()
    return {
        "ID": catalog.unit_ids[frame.name, unit.name],
        "name": name,
        "POS": suffix if suffix in _PARTS_OF_SPEECH.split() else "IDIO",  # there is no "other"
        "status": _UNIT_STATUS,
    }


def _add_lexemes(unit: Element) -> None:
    name = unit.get("name", "")
    for order, word in enumerate(name.rpartition(".")[0].split() or [name], 1):
        add(unit, "lexeme", name=word, POS=unit.get("POS"), order=order)


def _relations(kinds: dict[str, list[FrameRelation]], catalog: Catalog) -> Element:
    root = new_root("frameRelations", XMLCreated=DATE)
    numbers = count(1)
    for kind, relations in kinds.items():
        wording = _WORDINGS.get(kind, _Wording())
        group = add(
            root,
            "frameRelationType",
            ID=next(numbers),
            name=kind,
            superFrameName=wording.parent,
            subFrameName=wording.child,
        )
        for relation in relations:
            element = add(
                group,
                "frameRelation",
                ID=next(numbers),
                superFrameName=catalog.frame_names[relation.parent],
                subFrameName=catalog.frame_names[relation.child],
                supID=catalog.frame_ids[relation.parent],
                subID=catalog.frame_ids[relation.child],
            )
            for upper, lower in relation.roles:
                add(
                    element,
                    "FERelation",
                    ID=next(numbers),
                    superFEName=catalog.role_names[upper],
                    subFEName=catalog.role_names[lower],
                    supID=catalog.role_ids[relation.parent, upper],
                    subID=catalog.role_ids[relation.child, lower],
                )
    return root
