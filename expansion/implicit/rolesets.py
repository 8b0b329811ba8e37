"""What PropBank and NomBank say of a role: how often it is spoken, and what fills it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from expansion import resources
from expansion.errors import MissingResource
from expansion.formats.destination import write_file
from expansion.implicit import words
from expansion.implicit.preferences import ANY, backed_off, guess_from_name, role_key
from expansion.implicit.words import Nouns, Shares
from expansion.progress import Progress, silent
from expansion.sentences import Sentence

_DIGEST = "rolesets-1.json"
_ROLESET = re.compile(r".+\.\d\d")
_REALISED = re.compile(r"-ARG(\d)")
_TRACE = re.compile(r".*->|\[?\*\S*|^0 ")
_PREPOSITIONS = frozenset(
    "about against as at by for from in into of on onto over through to toward with".split()  # noqa: SIM905
)
_DETERMINERS = frozenset({"the", "a", "an", "its", "his", "her", "their", "it", "them"})
_ENDS_OF_HEADS = _PREPOSITIONS | {",", "that", "who", "which", "and", "'s", "--"}


class Roleset(NamedTuple):
    """The roles of a predicate in PropBank or NomBank, each by its `role_key`."""

    kinds: dict[str, Shares]  # by the examples
    described: dict[str, Shares]  # by the role's description and its thematic role
    patterns: dict[str, int]  # how often each set of roles is spoken, its members joined by spaces

    def rate(self, role: str) -> float:
        spoken = sum(n for pattern, n in self.patterns.items() if role in pattern.split())
        return (spoken + 0.3) / (sum(self.patterns.values()) + 1)


def is_roleset(frame: str) -> bool:
    return bool(_ROLESET.fullmatch(frame))


def roleset_of(frame: str, language: str, *, is_verb: bool) -> Roleset | None:
    """Look up a set, once `fetch_rolesets` has run. Later releases name nouns' sets by verbs."""
    path = resources.cache_folder() / _DIGEST
    if language != "en" or not is_roleset(frame) or not path.is_file():
        return None
    banks = _read_digest(path)[:: 1 if is_verb else -1]
    names = frame, f"{frame.rpartition('.')[0]}.01"
    found = next((bank[name] for name in names for bank in banks if name in bank), None)
    return found and Roleset(*found)


@cache
def _read_digest(path: Path) -> Any:
    return json.loads(path.read_bytes())


def fetch_rolesets(progress: Progress = silent) -> None:
    if (path := resources.cache_folder() / _DIGEST).is_file():
        return
    banks = resources.PROPBANK, resources.NOMBANK
    verbs, nouns = (resources.fetch(bank, progress) for bank in banks)
    progress("Reading PropBank and NomBank", 0, 0)
    write_file(path, [json.dumps(digest(verbs, nouns, words.nouns_of("en"))).encode()])


class _Entry(NamedTuple):
    bank: int  # 0 for verbs, 1 for nouns
    names: list[str]  # its own, and that of the verb's set that it comes from
    roles: dict[str, list[str]]  # with what each shares with others, the most general first
    called: dict[str, list[str]]  # by its thematic role and its description
    fillers: list[tuple[str, Shares]]


def digest(propbank: Path, nombank: Path, nouns: Nouns) -> list[dict[str, Roleset]]:
    """Summarise both banks. A set has few examples, so roles that are described alike share."""
    entries = [*_entries(propbank, 0, nouns), *_entries(nombank, 1, nouns)]
    seen: dict[str, list[Shares]] = defaultdict(list)
    for entry in entries:
        for role, kinds in entry.fillers:
            for key in entry.roles.get(role, ()):
                seen[key].append(kinds)
    totals = {key: [*map(sum, zip(*some, strict=True))] for key, some in seen.items()}
    patterns = _patterns(propbank, nombank)
    banks: list[dict[str, Roleset]] = [{}, {}]
    for bank, names, roles, called, _ in entries:
        expected = {}
        for role, keys in roles.items():
            found = backed_off(guess_from_name(role, nouns), [totals.get(key) for key in keys])
            expected[role] = tuple(round(share, 3) for share in found)
        described = {role: _described([role, *some], nouns) for role, some in called.items()}
        roleset = Roleset(expected, described, dict(patterns[bank][names[0]]))
        for name in names:  # of a verb's nouns, the commonest stands for all
            rival = banks[bank].get(name)
            if not rival or sum(rival.patterns.values()) < sum(roleset.patterns.values()):
                banks[bank][name] = roleset
    return banks


def _entries(folder: Path, bank: int, nouns: Nouns) -> Iterator[_Entry]:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    for path in sorted(folder.glob("frames/*.xml")):
        for roleset in etree.fromstring(path.read_bytes(), parser).iter("roleset"):
            name, source = roleset.get("id", ""), roleset.get("source", "")
            names = [name, source.removeprefix("verb-")] if source.startswith("verb-") else [name]
            roles, called = {}, {}
            for role in roleset.iter("role"):
                if (number := role.get("n", "")).isdecimal():
                    key, described = f"arg{number}", role.get("descr", "").lower()
                    theta = next((each.get("vntheta", "") for each in role.iter("vnrole")), "")
                    first = re.split(r"[,(/]", described)[0].strip()
                    roles[key] = [f"{key} {theta}", f"about {first}", f"{names[-1]} {key}"]
                    called[key] = _names(theta, described)
            fillers = [
                (role_key(f"arg{arg.get('n')}"), kinds)
                for arg in roleset.iter("arg")
                if (kinds := _kinds_of(arg.text or "", nouns))
            ]
            yield _Entry(bank, names, roles, called, fillers)


def _names(theta: str, description: str) -> list[str]:
    """List the names that a description gives a role, such as "hearer" or "start point, source"."""
    names = [theta.rstrip("12").lower()]
    for part in re.split(r"[,(/;]| or ", description):
        found = re.findall(r"[a-z]+(?:-[a-z]+)*", part)
        names.append(found[-1] if found[-1:] == ["point"] else "".join(found[:1]))
    return list(dict.fromkeys(filter(None, names)))


def _described(names: list[str], nouns: Nouns) -> Shares:
    guesses = [g for name in names if (g := guess_from_name(name, nouns)) != ANY] or [ANY]
    return tuple(round(share, 3) for share in words.mean_of(guesses))


def _kinds_of(text: str, nouns: Nouns) -> Shares | None:
    """Guess a filler's kind from its first words, since the examples come without a parse."""
    found = _TRACE.sub("", " ".join(text.split())).split()
    if len(found) > 1 and found[0] in _PREPOSITIONS and found.pop(0) == "to":
        has_object = found[0].islower() and not _DETERMINERS.isdisjoint(found[1:2])
        if has_object or found[0] in ("be", "have", "do", "get", "make", "take", "buy", "sell"):
            return words.CLAUSE
    if not found or (found[0].lower() in ("it", "its") and len(found) == 1):  # mostly a company
        return None
    entry = words.pronoun(found[0], "en")
    if len(found) == 1 and entry:
        return entry.kinds
    is_subject = found[0].lower() in ("i", "we", "you", "he", "she", "it", "they", "there")
    if len(found) > 2 and (is_subject or found[0] in ("that", "whether", "if", "how", "``")):
        return words.CLAUSE
    end = next((n for n, word in enumerate(found) if n and word in _ENDS_OF_HEADS), len(found))
    head = found[end - 1].strip(".,")
    if any(map(str.isdigit, head)) or head in ("%", "million", "billion"):
        return words.shares(measure=1)
    known = nouns.kinds(head.lower()) or nouns.kinds(head.lower().removesuffix("s"))
    return words.PERSON if head[:1].isupper() and not (known and known[1] > 0.8) else known


def _patterns(propbank: Path, nombank: Path) -> list[dict[str, Counter[str]]]:
    found: list[dict[str, Counter[str]]] = [defaultdict(Counter), defaultdict(Counter)]
    files = propbank / resources.PROPBANK.landmark, nombank / resources.NOMBANK.landmark
    for bank, path in enumerate(files):
        with path.open(encoding="latin-1") as lines:
            for line in lines:
                if len(cells := line.split(maxsplit=5)) == 6:
                    name = f"{cells[3]}.{cells[4]}" if bank else cells[4]
                    spoken = sorted({f"arg{number}" for number in _REALISED.findall(cells[5])})
                    found[bank][name][" ".join(spoken)] += 1
    return found


def fetch_knowledge(sentences: Iterable[Sentence], language: str, progress: Progress) -> None:
    if language == "en":
        resources.fetch(resources.WORDNET, progress)
        if any(is_roleset(i.frame or "") for sentence in sentences for i in sentence.frames):
            fetch_rolesets(progress)


def try_to_fetch(sentences: Iterable[Sentence], language: str, progress: Progress) -> None:
    """Fetch what the linker can use, unless we are offline: it must be trained even then."""
    with suppress(MissingResource):
        fetch_knowledge(sentences, language, progress)
