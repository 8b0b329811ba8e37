"""Writing the head, which declares the frames, flags and features that the body uses."""

from collections.abc import Iterable

from lxml import etree

from expansion.formats.markup import Element, add, storable
from expansion.formats.notes import add_note
from expansion.lexicon import Lexicon

_FRAMES_NAMESPACE = "http://www.clt-st.de/framenet/frame-database"


def fill_head(head: Element, body: Element, lexicon: Lexicon) -> None:
    add(add(head, "meta"), "format", "SALSA/TIGER XML")
    _declare_frames(head, body, lexicon)
    flags = add(head, "flags")
    for owner in ("frame", "fe"):
        for name in _values(body.iterfind(f".//{owner}/flag"), "name"):
            add(flags, "flag", **{"for": owner, "name": name})
    annotation = add(head, "annotation")
    in_terminals, in_phrases = (
        {str(key) for node in body.iter(tag) for key in node.attrib} - {"id"} for tag in ("t", "nt")
    )
    for name in sorted(in_terminals | in_phrases):
        domain = "T" if name not in in_phrases else "FREC" if name in in_terminals else "NT"
        add(annotation, "feature", name=name, domain=domain)
    for tag in ("edge", "secedge"):
        labels = add(annotation, f"{tag}label")
        for name in _values(body.iter(tag), "label"):
            add(labels, "value", name=name)


def lexicon_losses(lexicon: Lexicon, used_units: set[tuple[str | None, str | None]]) -> list[str]:
    frames = lexicon.frames
    roles = [role for frame in frames for role in frame.roles]
    units = [(frame.name, unit) for frame in frames for unit in frame.units]
    counts = {
        "definitions": sum(bool(frame.definition) for frame in frames)
        + sum(bool(role.definition) for role in roles)
        + sum(bool(unit.definition) for _, unit in units),
        "lexical units without annotations": sum((f, u.name) not in used_units for f, u in units),
        "frame relations": len(lexicon.relations),
        "core sets": sum(len(frame.core_sets) for frame in frames),
        "abbreviations of roles": sum(bool(role.abbreviation) for role in roles),
        "roles' requirements and exclusions": sum(len(r.requires + r.excludes) for r in roles),
        "core types finer than required or optional": sum(
            role.core_type not in ("Core", "Peripheral") for role in roles
        ),
    }
    return [f"Left out of the lexicon: {what} ({n:,})" for what, n in counts.items() if n]


def _declare_frames(head: Element, body: Element, lexicon: Lexicon) -> None:
    is_optional: dict[str, dict[str, bool]] = {}
    for frame in lexicon.frames:
        roles = is_optional.setdefault(storable(frame.name), {})
        for role in frame.roles:
            roles.setdefault(storable(role.name), not role.core_type.startswith("Core"))
    in_lexicon = set(is_optional)
    for used in body.iter("frame"):  # adds the stand-in for targets without a frame
        roles = is_optional.setdefault(used.get("name", ""), {})
        for filled in used.iterchildren("fe"):
            roles.setdefault(filled.get("name", ""), False)
    frames = etree.SubElement(
        head,
        f"{{{_FRAMES_NAMESPACE}}}frames",
        nsmap={None: _FRAMES_NAMESPACE},  # type: ignore[dict-item]
    )
    for name, roles in is_optional.items():
        element = add(frames, "frame", name=name)
        if name not in in_lexicon:
            add_note(element, {"placeholder": True})
        for role_name, optional in roles.items():
            add(element, "element", name=role_name, optional=str(optional).lower())


def _values(elements: Iterable[Element], attribute: str) -> list[str]:
    return sorted({element.get(attribute, "") for element in elements})
