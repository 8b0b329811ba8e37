"""Read and write the head, which declares the frames, flags and features that the body uses."""

from lxml import etree

from expansion.formats.markup import Element, add, kind, storable
from expansion.formats.notes import add_note, note_of
from expansion.formats.salsa.graph_writer import Declarations
from expansion.formats.source import Findings
from expansion.lexicon import Frame, Lexicon, RoleDefinition

_FRAMES_NAMESPACE = "http://www.clt-st.de/framenet/frame-database"


def read_head(head: Element, name: str, findings: Findings) -> None:
    frames = {}
    for frame in head.iterfind("{*}frames/{*}frame"):
        if (key := frame.get("name")) and not note_of(frame).get("placeholder"):
            roles = {
                role: RoleDefinition(role, "Peripheral" if e.get("optional") == "true" else "Core")
                for e in frame.iterchildren("{*}element")
                if (role := e.get("name"))
            }
            frames[key] = Frame(key, roles=tuple(roles.values()))
            findings.skip(name, "further attributes of declared frames", len(frame.attrib) > 1)
    findings.add_lexicon(Lexicon(tuple(frames.values())))
    for author in head.iterfind("{*}meta/{*}author"):
        findings.credits += filter(None, [" ".join((author.text or "").split())])
    described = [e for e in head.iterfind("{*}meta/*") if kind(e) not in ("format", "author")]
    findings.skip(name, "the head's description and editing history", len(described))
    explained = (value for value in head.iter("{*}value") if (value.text or "").strip())
    findings.skip(name, "the head's explanations of tags and labels", sum(1 for _ in explained))


def head_text(lexicon: Lexicon, placeholder: Frame | None, used: Declarations) -> str:
    """Return the <head> as text. `placeholder` is the frame of the targets that have none."""
    head = etree.Element("head")
    add(add(head, "meta"), "format", "SALSA/TIGER XML")
    _declare_frames(head, lexicon, placeholder)
    flags = add(head, "flags")
    for owner, name in sorted(used.flags):
        add(flags, "flag", **{"for": owner, "name": name})
    annotation = add(head, "annotation")
    in_terminals, in_phrases = used.of_terminals, used.of_phrases
    for name in sorted(in_terminals | in_phrases):
        domain = "T" if name not in in_phrases else "FREC" if name in in_terminals else "NT"
        add(annotation, "feature", name=name, domain=domain)
    for tag, names in (("edgelabel", used.edges), ("secedgelabel", used.secondary)):
        labels = add(annotation, tag)
        for name in sorted(set(map(storable, names))):
            add(labels, "value", name=name)
    return etree.tostring(head, encoding="unicode", pretty_print=True)


def lexicon_losses(lexicon: Lexicon, used_units: set[tuple[str, str]]) -> list[str]:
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


def _declare_frames(head: Element, lexicon: Lexicon, placeholder: Frame | None) -> None:
    is_optional: dict[str, dict[str, bool]] = {}
    for frame in filter(None, (*lexicon.frames, placeholder)):
        roles = is_optional.setdefault(storable(frame.name), {})
        for role in frame.roles:
            roles.setdefault(storable(role.name), not role.core_type.startswith("Core"))
    in_lexicon = {storable(frame.name) for frame in lexicon.frames}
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
