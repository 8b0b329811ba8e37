"""Build one lexicon from all that the files of a release say of it, whichever are missing."""

from dataclasses import dataclass, field, replace
from functools import partial

from expansion.formats.framenet.frames import Names, distinct, read_frame, read_unit_head
from expansion.formats.framenet.relations import (
    read_relations,
    read_semantic_types,
    relations_named_in,
)
from expansion.formats.framenet.vocabulary import DATE, NS
from expansion.formats.framenet.xml_file import File
from expansion.formats.markup import Element, integer, place
from expansion.formats.source import Findings
from expansion.lexicon import (
    Frame,
    FrameRelation,
    LexicalUnit,
    Lexicon,
    RoleDefinition,
    SemanticType,
)
from expansion.sentences import Instance

KINDS = ("frame", "frames", "frameRelations", "semTypes", "frameIndex", "luIndex")

# A release names neither its makers nor its number in XML, but says when it was made.
_CREDITS = {
    "11/07/2016 05:03:26 PST Mon": "FrameNet 1.7, by the Berkeley FrameNet project at the"
    " International Computer Science Institute (CC BY 3.0)"
}


@dataclass
class _Mentioned:
    source_id: int | None
    # By name: the id, and the place of the first mention.
    roles: dict[str, tuple[int | None, str]] = field(default_factory=dict)
    units: dict[str, tuple[int | None, str]] = field(default_factory=dict)


class Mentions:
    """This collects the frames, roles and units that annotation sets name, with their ids."""

    def __init__(self) -> None:
        self.frames: dict[str, _Mentioned] = {}

    def add(self, instance: Instance, element: Element, name: str) -> None:
        if not instance.frame:
            return
        if not (frame := self.frames.get(instance.frame)):
            frame = self.frames[instance.frame] = _Mentioned(integer(element.get("frameID")))
        if instance.lu and instance.lu not in frame.units:
            frame.units[instance.lu] = integer(element.get("luID")), place(name, element)
        if new := [role.name for role in instance.roles if role.name not in frame.roles]:
            ids = {e.get("name"): e.get("feID") for e in element.iterfind("*/*[@feID]")}
            frame.roles |= {role: (integer(ids.get(role)), place(name, element)) for role in new}


class Inventory:
    def __init__(self, name: str, findings: Findings) -> None:
        self.mentions = Mentions()
        self.frames: list[Frame] = []
        self._name = name
        self._findings = findings
        self._skip = partial(findings.skip, name)
        self._units: set[tuple[str | None, str | None]] = set()
        self._heads: list[tuple[str, Frame]] = []
        self._relations: list[FrameRelation] | None = None
        self._named_relations: list[FrameRelation] = []
        self._types: list[SemanticType] = []
        self._changes: dict[int, str] = {}
        self._indexed_units: list[tuple[str, str, str, int | None]] = []
        self._unit_files: set[int | None] = set()

    def add(self, file: File) -> None:
        root, defects, names = file.root, self._findings.defects, Names(file.root)
        if file.kind in ("frame", "frames"):
            for element in [root] if file.kind == "frame" else root.iterchildren(NS + "frame"):
                self.frames.append(frame := read_frame(element, file.name, defects))
                self._units.update([(frame.name, unit.name) for unit in frame.units])
                if self._relations is None:
                    self._named_relations += relations_named_in(element, frame.name)
        elif file.kind == "lexUnit":
            self._unit_files.add(integer(root.get("ID")))
            if (root.get("frame"), root.get("name")) not in self._units:
                self._heads.append((file.name, read_unit_head(root, file.name, defects)))
        elif file.kind == "frameRelations":
            self._relations = [*(self._relations or ()), *read_relations(root)]
            if credit := _CREDITS.get(root.get("XMLCreated", "")):
                self._findings.credits.append(credit)
        elif file.kind == "semTypes":
            self._types += read_semantic_types(root)
        elif file.kind == "frameIndex":
            for entry in root.iterchildren(NS + "frame"):
                if (number := integer(entry.get("ID"))) is not None:
                    self._changes[number] = entry.get("mDate", DATE)
        elif file.kind == "luIndex":
            for entry in root.iterchildren(NS + "lu"):
                owner = names.of("frames", entry.get("frameName"))
                unit = names.of("units", entry.get("name"))
                self._indexed_units.append((file.name, owner, unit, integer(entry.get("ID"))))

    def lexicon(self) -> Lexicon:
        defects = self._findings.defects
        frames = {f.name: self._dated(f) for f in distinct(self.frames, self._name, defects)}
        defined = set(frames)
        missing = self._changes.keys() - {frame.source_id for frame in self.frames}
        self._skip("frames of the index whose files are missing", len(missing))
        # What several files add to a frame is joined at once, as each join goes over all its units.
        added: dict[str, list[tuple[str, Frame]]] = {}
        for where, part in (*self._heads, *self._only_indexed(), *self._only_mentioned()):
            if part.name:
                added.setdefault(part.name, []).append((where, part))
        for name, parts in added.items():
            frames[name] = self._completed(frames.get(name, parts[0][1]), parts, name in defined)
        relations = self._relations
        if relations is None:
            relations = list(dict.fromkeys(self._named_relations))
        types = distinct(self._types, self._name, defects)
        lexicon = Lexicon(tuple(frames.values()), tuple(relations), types).only(frames)
        self._skip("relations to missing frames", len(relations) - len(lexicon.relations))
        return lexicon

    def _dated(self, frame: Frame) -> Frame:
        date = DATE if frame.source_id is None else self._changes.get(frame.source_id, DATE)
        return frame if date == DATE else replace(frame, extras={**frame.extras, "mDate": date})

    def _only_indexed(self) -> list[tuple[str, Frame]]:
        missing = [entry for entry in self._indexed_units if entry[3] not in self._unit_files]
        self._skip("examples of units in the index whose files are missing", len(missing))
        return [
            (where, Frame(frame, units=(LexicalUnit(unit, source_id=number),)))
            for where, frame, unit, number in missing
            if unit
        ]

    def _only_mentioned(self) -> list[tuple[str, Frame]]:
        parts = []
        for name, frame in self.mentions.frames.items():
            bare = Frame(name, source_id=frame.source_id)
            for role, (number, where) in frame.roles.items():
                roles = (RoleDefinition(role, source_id=number),)
                parts.append((where, replace(bare, roles=roles)))
            for unit, (number, where) in frame.units.items():
                if (name, unit) not in self._units:
                    parts.append((where, replace(bare, units=(LexicalUnit(unit, "", number),))))
        return parts

    def _completed(self, frame: Frame, parts: list[tuple[str, Frame]], is_defined: bool) -> Frame:
        roles = {role.name: role for role in frame.roles}
        units = {unit.name: unit for unit in frame.units}
        for where, part in parts:
            new = [r.name for r in part.roles if r.name not in roles]
            new += [u.name for u in part.units if u.name not in units]
            if is_defined and new:
                self._findings.defects.append(
                    f"{where}: the frame {frame.name} lacks {', '.join(new)}; added it"
                )
            for role in part.roles:
                if (known := roles.setdefault(role.name, role)).source_id is None:
                    roles[role.name] = replace(known, source_id=role.source_id)
            for unit in part.units:
                units.setdefault(unit.name, unit)
        return replace(frame, roles=tuple(roles.values()), units=tuple(units.values()))
