"""Tell what the headings of columns mean, in any letter case and spelling."""

import re
from functools import lru_cache

_SPELLINGS = {
    "text": "text texts sentence sentences sent sentencetext utterance satz sätze",
    "id": "id sentenceid sentid sid satzid",
    "document": "document doc documentid docid documentname docname dokument",
    "frame": "frame frames framename",
    "role": "role rolename fe fename frameelement element rolle",
    "roles": "roles fes frameelements elements rollen",
    "Core": "coreroles corerole corefes corefe coreframeelements coreelements kernrollen",
    "Peripheral": "noncore noncoreroles noncorerole noncorefes noncorefe noncoreframeelements"
    " noncoreelements peripheral peripheralroles peripheralfes peripheralframeelements",
    "Extra-Thematic": "extrathematic extrathematicroles extrathematicfes",
    "Core-Unexpressed": "coreunexpressed coreunexpressedroles coreunexpressedfes",
    "core type": "core coretype coreness corestatus iscore fetype roletype kern",
    "unit": "lu luname lexicalunit unit lemma word lexeme lexikalischeeinheit",
    "units": "lus lexicalunits units lemmas words lexemes lexikalischeeinheiten",
    "pos": "pos partofspeech wordclass wortart",
    "forms": "forms form wordforms wordform patterns pattern wortformen",
    "abbreviation": "abbreviation abbrev abbr",
    "definition": "definition definitions def description gloss meaning beschreibung",
    "frame definition": "framedefinition framedef framedescription",
    "role definition": "roledefinition fedefinition fedef frameelementdefinition roledescription"
    " fedescription",
    "unit definition": "unitdefinition ludefinition ludef lexicalunitdefinition ludescription"
    " sense",
    "kind": "type kind",
    "name": "name",
    "target offsets": "targetoffsets",
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
CORE_TYPES = ("Core", "Peripheral", "Extra-Thematic", "Core-Unexpressed")
_OF_FRAMES = {"role", "roles", "unit", "units", "definition", "frame definition", "name"}


def folded(heading: str) -> str:
    return re.sub(r"\(s\)|[\W_]+", lambda m: "s" * (m[0] == "(s)"), heading.casefold())


@lru_cache(maxsize=4096)
def _meaning(heading: str) -> str:
    return _MEANINGS.get(folded(heading), "")


def meaning(heading: str) -> str:
    """Return what a heading means, or "" for an unknown one or a sentence such as "Text."."""
    is_heading = len(heading) < 40 and not re.search(r"[.!,;]", heading)
    return _meaning(heading) if is_heading else ""


def is_lexicon(headings: list[str]) -> bool:
    meanings = set(map(meaning, headings))
    return "frame" in meanings and not meanings.isdisjoint({*_OF_FRAMES, *CORE_TYPES})


def is_known(headings: list[str]) -> bool:
    if not headings or headings[0].strip().isdigit():  # a numbered row is data, whatever it says
        return False
    return is_lexicon(headings) or "text" in map(meaning, headings)
