"""Write frames with their roles and units. Imported details are used where they still fit."""

import re
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import NamedTuple

from expansion.formats.framenet import schema
from expansion.formats.framenet.catalog import Catalog, types_of
from expansion.formats.framenet.frames import OWN_EXTRAS, plain_definition
from expansion.formats.framenet.text import attributes, content, file, tag
from expansion.formats.framenet.vocabulary import CREATOR, DATE
from expansion.formats.markup import attributes_text, escaped, escaped_name
from expansion.lexicon import Extras, Frame, LexicalUnit, RoleDefinition

_CREATED = {"cBy": CREATOR, "cDate": DATE}
_COLOURS = ("B22222", "00008B", "006400", "800080", "8B4513", "008080", "4B0082", "556B2F")
_ROLE_MARKUP = re.compile(r'(?<=<fex name=")[^"<>]*')
_PLACED = frozenset(
    (*OWN_EXTRAS, *schema.UNIT, *schema.ROLE, *schema.CHANGE, "name", "incorporatedFE", "type")
)


class UnitXml(NamedTuple):
    """This is the XML that a unit's own file shares with its entry in the frame."""

    status: str
    attributes: str
    content: str


class FrameXml:
    def __init__(self, frame: Frame, headings: Mapping[str, list[str]], catalog: Catalog) -> None:
        """Build a frame's XML. `headings` lists the related frames under each heading."""
        self._frame, self._catalog = frame, catalog
        self.name, self.number = catalog.frame_names[frame.name], catalog.frame_ids[frame.name]
        self.note = catalog.originals([frame])
        self.legend: list[str] = []  # the roles, for the headers of the units' files
        self.units: dict[str, UnitXml] = {}
        self._renamed = {
            old: role.name
            for role in frame.roles
            if isinstance(old := role.extras.get("name"), str) and old != role.name
        }
        parts = [self._definition(frame.definition, frame.extras), self._types(frame.extras)]
        parts += map(self._role, frame.roles, cycle(_COLOURS))
        parts += (tag("FEcoreSet", self._references("memberFE", s)) for s in frame.core_sets)
        for heading, others in headings.items():
            related = (
                tag("relatedFrame", escaped(catalog.frame_names[o]), ID=catalog.frame_ids[o])
                for o in others
            )
            parts.append(tag("frameRelation", "".join(related), type=heading))
        parts += map(self._unit, frame.units)
        created = _CREATED | self._fitting(frame.extras, schema.CREATION)
        self.file = file(
            "frame", self.note, "".join(parts), ID=self.number, name=self.name, **created
        )

    def _fitting(self, extras: Extras, rules: schema.Rules) -> dict[str, str]:
        kept = schema.fitting(extras, rules)
        if unfit := len(extras.keys() - _PLACED) + len(extras.keys() & rules.keys()) - len(kept):
            self._catalog.losses["Left out attributes of the lexicon that the schemas forbid"] += (
                unfit
            )
        return kept

    def _definition(self, definition: str, extras: Extras) -> str:
        markup = extras.get("markup")
        if not isinstance(markup, str) or plain_definition(markup) != definition:
            markup = plain_definition(definition)
        elif self._renamed:
            markup = _ROLE_MARKUP.sub(lambda old: self._renamed.get(old[0], old[0]), markup)
        return f"<definition>{content(markup)}</definition>\n"

    def _types(self, extras: Extras) -> str:
        if "semTypes" not in extras:
            return ""
        ids = self._catalog.type_ids
        return "".join(tag("semType", ID=ids[name], name=name) for name, _ in types_of(extras))

    def _references(self, kind: str, roles: Iterable[str]) -> str:
        ids, names = self._catalog.role_ids, self._catalog.role_names
        return "".join([tag(kind, ID=ids[self._frame.name, r], name=names[r]) for r in roles])

    def _role(self, role: RoleDefinition, colour: str) -> str:
        given = {"fgColor": "FFFFFF", "bgColor": colour, **_CREATED}
        given |= self._fitting(role.extras, schema.ROLE)
        shared = (
            f'name="{escaped_name(self._catalog.role_names[role.name])}"'
            f' abbrev="{escaped_name(role.abbreviation)}"'
            f' fgColor="{given["fgColor"]}" bgColor="{given["bgColor"]}"'
        )
        self.legend.append(f'<FE type="{role.core_type}" {shared}/>\n')
        inner = self._definition(role.definition, role.extras) + self._types(role.extras)
        if role.requires or role.excludes:
            inner += self._references("requiresFE", role.requires)
            inner += self._references("excludesFE", role.excludes)
        return (
            f'<FE ID="{self._catalog.role_ids[self._frame.name, role.name]}"'
            f' coreType="{role.core_type}" {shared}{_creation(given)}>\n{inner}</FE>\n'
        )

    def _unit(self, unit: LexicalUnit) -> str:
        key, extras = (self._frame.name, unit.name), unit.extras
        number, name = self._catalog.unit_ids[key], self._catalog.unit_names[unit.name]
        if extras.get("name") != unit.name:  # these belong to the old name
            extras = {k: v for k, v in extras.items() if k not in ("POS", "lemmaID", "lexemes")}
        lemma, _, suffix = name.rpartition(".")
        # The schema has no "other" part of speech.
        usual = suffix.upper() if suffix.upper() in schema.PARTS_OF_SPEECH else "IDIO"
        given = {"status": "Created", "POS": usual, "lemmaID": number, **_CREATED}
        given |= self._fitting(extras, schema.UNIT)
        shared = (
            f' ID="{number}" name="{escaped(name)}" POS="{given["POS"]}"'
            f' status="{escaped_name(given["status"])}"{self._incorporated(extras)}'
        )
        definition = self._definition(unit.definition, extras)
        rest = _lexemes(extras, lemma.split() or [name], given["POS"]) + self._types(extras)
        self.units[unit.name] = UnitXml(given["status"], shared, definition + rest)
        uses = self._catalog.uses.get(key, 0)
        total = min(uses + (schema.number_in(extras.get("unannotated")) or 0), schema.LARGEST_ID)
        return (
            f'<lexUnit{shared} lemmaID="{given["lemmaID"]}"{_creation(given)}>\n{definition}'
            f'<sentenceCount annotated="{uses}" total="{total}"/>\n{rest}</lexUnit>\n'
        )

    def _incorporated(self, extras: Extras) -> str:
        """Return a unit's incorporatedFE. Its role is found by id first, to survive a rename."""
        if "incorporatedFE" not in extras:
            return ""
        roles = self._frame.roles
        found = [role for role in roles if str(role.source_id) == extras.get("incorporatedID")]
        name = extras["incorporatedFE"]
        found += (role for role in roles if name in (role.name, role.extras.get("name")))
        if not found and isinstance(name, str) and "incorporatedID" not in extras:
            return attributes({"incorporatedFE": name})  # the release lacked the role as well
        if not found:
            self._catalog.losses["Dropped references to roles that a frame lacks"] += 1
            return ""
        return attributes({"incorporatedFE": self._catalog.role_names[found[0].name]})


def _creation(given: Mapping[str, str]) -> str:
    return f' cBy="{escaped_name(given["cBy"])}" cDate="{given["cDate"]}"'


def _lexemes(extras: Extras, words: list[str], part_of_speech: str) -> str:
    given = [schema.fitting(x, schema.LEXEME) for x in schema.listed(extras.get("lexemes"), dict)]
    if not given or not all("name" in lexeme for lexeme in given):
        given = [{"name": word} for word in words]
    return "".join(
        [
            f"<lexeme{attributes_text({'order': str(order), 'POS': part_of_speech} | lexeme)}/>\n"
            for order, lexeme in enumerate(given, 1)
        ]
    )
