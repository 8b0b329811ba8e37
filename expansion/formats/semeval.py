"""Read SemEval-2010 Task 10's columns: a word a line, with overt roles, null roles and coreference.

    sentence  word  form  lemma  tag  tree  tree with heads  local roles  roles in other sentences

A predicate reads `see.01{A0_OVE=(s0_1,s0_2);A1_DNI=()}`, where s0_1 is word 1 of sentence 0.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from expansion.errors import InputError
from expansion.formats.limits import check_length
from expansion.formats.salsa.interpretation import merged
from expansion.formats.source import Findings, Source
from expansion.sentences import (
    NOT_RECOVERABLE,
    Coreferent,
    Instance,
    Mention,
    NullType,
    Role,
    Sentence,
    Spans,
)

_CELL = r"(?:_|[^\s{}]+\{\S*\})"
_ROW = re.compile(
    rf"(\d{{1,9}})\s+(\d{{1,9}})\s+(\S+)\s+(\S+)\s+(\S+)\s+[(*]\S*\s+[(*]\S*\s+({_CELL})\s+({_CELL})"
)
_PREDICATE = re.compile(r"([^{};]+)\{([^{}]*)\}")
_ROLE = re.compile(r"(.+)_(OVE|DNI|INI|CNI)=\(((?:s\d{1,9}_\d{1,9},?)*)\)")
_NULLS: dict[str, NullType] = {"OVE": "DNI", "DNI": "DNI", "INI": "INI", "CNI": "CNI"}
_UNITS = {"V": "v", "N": "n", "J": "a"}
_COREFERENCE = "coreference."


class _Word(NamedTuple):
    form: str
    lemma: str
    tag: str
    cells: tuple[str, str]  # the columns of roles
    line: int


@dataclass
class _Text:
    words: dict[int, _Word] = field(default_factory=dict)
    text: str = ""
    places: dict[int, tuple[int, int]] = field(default_factory=dict)

    def lay_out(self) -> None:
        self.text = " ".join(word.form for word in self.words.values())
        starts = accumulate((len(word.form) + 1 for word in self.words.values()), initial=0)
        pairs = zip(self.words.items(), starts, strict=False)
        self.places = {number: (at, at + len(word.form)) for (number, word), at in pairs}


def looks_like_semeval(text: str) -> bool:
    """Say whether any of the first lines is a row, so that a damaged one gets its own error."""
    return any(_ROW.fullmatch(line.strip()) for line in text.lstrip().splitlines()[:10])


def read_semeval(source: Source, findings: Findings) -> Iterator[Sentence]:
    """Read the file at once, since it is one document and its roles point forwards too."""
    reader = _Reader(source, findings)
    frames = {key: reader.instances(text) for key, text in reader.texts.items()}
    chains = reader.chains()
    findings.skip(source.name, "constituent trees", len(frames))
    for key, text in reader.texts.items():
        name = f"s{key}"
        coreference = tuple(sorted(chains[name], key=lambda each: (each.spans, each.chain)))
        yield Sentence(
            text.text, name, source.document, frames=frames[key], coreference=coreference
        )


def _predicates(word: _Word) -> list[tuple[str, list[str]]]:
    """Return a word's predicates from both columns. Heading two mentions repeats a name."""
    found: dict[tuple[str, int], list[str]] = defaultdict(list)
    for cell in word.cells:
        seen: Counter[str] = Counter()
        for name, listed in _PREDICATE.findall(cell):
            seen[name] += 1
            found[name, seen[name]] += filter(None, listed.split(";"))
    return [(name, items) for (name, _), items in found.items()]


class _Reader:
    def __init__(self, source: Source, findings: Findings) -> None:
        self._name, self._defects = source.name, findings.defects
        self._coreferent: list[list[Mention]] = []
        self.texts: dict[int, _Text] = defaultdict(_Text)
        for line, content in enumerate(source.lines(), 1):
            if row := _ROW.fullmatch(content.strip()):
                words = self.texts[int(row[1])].words
                if int(row[2]) in words:
                    raise InputError(
                        f"{self._name}, line {line}: sentence {row[1]} has word {row[2]} twice"
                    )
                words[int(row[2])] = _Word(row[3], row[4], row[5], (row[6], row[7]), line)
            elif content.strip() and not content.startswith("#"):
                raise InputError(f"{self._name}, line {line}: expected SemEval-2010's nine columns")
        for key, text in self.texts.items():
            text.lay_out()
            check_length(text.text, f"{self._name}, sentence {key}")

    def instances(self, text: _Text) -> tuple[Instance, ...]:
        found = []
        for number, word in text.words.items():
            for name, items in _predicates(word):
                roles = [role for item in items if (role := self._role(item, word.line))]
                if name.startswith(_COREFERENCE):
                    self._coreferent.append([m for _, _, mentions in roles for m in mentions])
                    continue
                unit = f"{word.lemma}.{_UNITS[word.tag[0]]}" if word.tag[0] in _UNITS else None
                filled = tuple(self._filled(*role, text) for role in roles)
                found.append(Instance((text.places[number],), name, unit, filled))
        return tuple(found)

    def _role(self, item: str, line: int) -> tuple[str, str, list[Mention]] | None:
        """Return a role's name, its kind, and its words in each sentence."""
        if not (role := _ROLE.fullmatch(item)):
            self._defects.append(f"{self._name}, line {line}: skipped the role {item[:40]!r}")
            return None
        pieces = defaultdict(list)
        for key, number in (map(int, pair) for pair in re.findall(r"s(\d+)_(\d+)", role[3])):
            if key in self.texts and number in self.texts[key].places:
                pieces[key].append(self.texts[key].places[number])
            else:
                self._defects.append(
                    f"{self._name}, line {line}: skipped a role: no word s{key}_{number}"
                )
                return None
        mentions = [
            Mention(f"s{k}", merged(self.texts[k].text, some)) for k, some in pieces.items()
        ]
        return role[1], role[2], mentions

    def _filled(self, name: str, kind: str, mentions: list[Mention], text: _Text) -> Role:
        if kind == "DNI" and not mentions:
            return Role(name, null="DNI", flags=(NOT_RECOVERABLE,))
        here = [m for m in mentions if self.texts[int(m.sentence[1:])] is text]
        if kind == "OVE" and (here or not mentions):
            spans: Spans = here[0].spans if here else ()
            return Role(name, spans)
        # Words that lie in another sentence alone are an antecedent, whatever they are called.
        null = _NULLS[kind]
        return Role(name, null=null, antecedent=mentions[0] if mentions and null == "DNI" else None)

    def chains(self) -> dict[str, list[Coreferent]]:
        """Return the chains' mentions by sentence. The file ties each mention to one other."""
        from scipy.cluster.hierarchy import DisjointSet

        joined = DisjointSet(mention for mentions in self._coreferent for mention in mentions)
        for first, second in (pair for some in self._coreferent for pair in pairwise(some)):
            joined.merge(first, second)
        found = defaultdict(list)
        chains = (chain for chain in joined.subsets() if len(chain) > 1)
        for number, chain in enumerate(chains, 1):
            for mention in chain:
                found[mention.sentence].append(Coreferent(f"c{number}", mention.spans))
        return found
