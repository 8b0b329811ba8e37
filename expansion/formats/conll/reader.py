"""Read any file with a word a line."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import chain, repeat
from operator import itemgetter
from typing import IO

from expansion.errors import InputError
from expansion.formats.conll import comments
from expansion.formats.conll.arguments import instance_of, take_predicates
from expansion.formats.conll.attributes import Attributes, marks_record, record_of, take_attributes
from expansion.formats.conll.blocks import (
    CONLLU,
    EMPTY,
    BadLine,
    Block,
    Layout,
    is_filled,
    layout_of,
    read_blocks,
)
from expansion.formats.conll.comments import MADE_UP, NOTE, Placed, read_note
from expansion.formats.conll.details import KEY, details_of
from expansion.formats.conll.table import NAMES, Table, blank_columns
from expansion.formats.files import reporting_failures
from expansion.formats.limits import check_length
from expansion.formats.records import Record
from expansion.formats.source import Findings, Source
from expansion.formats.validation import Invalid, objects, optional, to_instance
from expansion.sentences import Instance, Parse, Sentence, Token
from expansion.syntax.graph import Graph

_PREDICTED = {
    "LEMMA": "PLEMMA",
    "XPOS": "PPOS",
    "FEATS": "PFEAT",
    "HEAD": "PHEAD",
    "DEPREL": "PDEPREL",
}
_PREDICTIONS = "predicted-"  # how open-sesame names its output, which nothing else marks
_ONLY_HEADS = "for want of a parse, roles are only their head words in some sentences"
_UNSHARED = "words of contractions that are too short to share are kept for export only"


def read_conll(source: Source, findings: Findings) -> Iterator[Sentence]:
    with reporting_failures(source.name):
        found = _Reader(source, findings).sentences()
        yield from _without_repeats(found, partial(findings.skip, source.name))


class _Reader:
    def __init__(self, source: Source, findings: Findings) -> None:
        self._source, self._findings = source, findings
        self._skip = partial(findings.skip, source.name)
        self._document, self._place = source.document, source.name
        self._dialects: set[str] = set()
        self._numbered: dict[str, int] = {}
        self._remarks: Counter[str] = Counter()

    def sentences(self) -> Iterator[Sentence]:
        name = self._source.name
        try:
            for block in read_blocks(self._source.lines()):
                self._place = f"{name}, line {block.line}"
                if block.words:
                    self._skip("lines of text above the first sentence", len(block.titles))
                    yield self._sentence(block)
                elif block.others or block.titles:
                    raise Invalid("no line begins with the number of a word")
                else:
                    self._skip("comments after the last sentence", len(block.comments))
        except BadLine as error:
            raise InputError(f"{name}, line {error.line}: {error}") from error
        except Invalid as error:
            raise InputError(f"{self._place}: {error}") from error
        self._findings.defects += (f"{name}: {what} ({n:,})" for what, n in self._remarks.items())

    def _sentence(self, block: Block) -> Sentence:
        layout, is_first = layout_of(block), not self._dialects
        if layout.dialect not in self._dialects:
            self._dialects.add(layout.dialect)
            self._findings.formats.append(layout.dialect)
        predicates = take_predicates(layout, self._complain)
        layout.named["PFEAT"], in_features = take_attributes(layout.named.get("PFEAT", ()))
        marks = dict(in_features)
        table = self._table(block, layout)
        table.columns["MISC"], placed = take_attributes(table.columns["MISC"])
        values, outline = comments.read_comments(block.comments)
        note, sentence = self._note(values.get(NOTE), table, placed)
        text, tokens = self._words(sentence, values.get(comments.TEXT), table)
        if len(block.words) > 1 and not (is_filled(layout.named["FORM"]) or sentence.tokens):
            self._remarks["some sentences have no words in their FORM column"] += 1

        frames = self._frames(placed, note, table, text)
        is_headed = any(a.is_head for p in predicates for a in p.arguments or ())
        graph = Graph(text, tokens) if tokens and is_headed else None
        if is_headed and not tokens:
            self._remarks[_ONLY_HEADS] += 1
        for predicate in predicates:
            instance = instance_of(predicate, table, graph)
            frames.append(self._marked(instance, marks.get(predicate.words[0]), layout, text))

        is_made_up = not tokens and MADE_UP in block.comments
        # For other dialects, an export is to fill in the universal tags.
        given = {*layout.named, "MISC"} if layout.dialect == "conll" else {"FEATS"}
        details = {} if is_made_up or sentence.tokens else details_of(table, text, tokens, given)
        if not (tokens or is_made_up):
            self._remarks["some sentences have no full parse; ours is made from their words"] += 1
        if comments.DOCUMENT in values:
            self._document = sentence.document or values[comments.DOCUMENT] or self._document
        elif is_first and comments.ID in values:
            details["unnamed"] = True
        if not comments.is_usual(outline):
            details["comments"] = outline
        return replace(
            sentence,
            text=text,
            tokens=tokens,
            non_targets=sentence.non_targets if text == sentence.text else (),
            id=sentence.id or values.get(comments.ID) or self._number(layout, text),
            document=self._document,
            frames=tuple(frames),
            metadata={**sentence.metadata, KEY: details} if details else sentence.metadata,
        )

    def _table(self, block: Block, layout: Layout) -> Table:
        named = layout.named
        for gold, predicted in _PREDICTED.items():
            cells = named.pop(predicted, ())
            if gold in named and is_filled(named[gold]) and "-1" not in named[gold][:1]:
                if layout.dialect != "sesame" and is_filled(cells) and cells != named[gold]:
                    self._skip(f"sentences' {predicted} column, which differs from the gold one")
            elif cells:
                named[gold] = cells
        for name in named.keys() - {*CONLLU, "SENTENCE"}:
            self._skip(f"sentences' {name} column", is_filled(named[name]))
        self._skip("sentences' columns of unknown meaning", any(map(is_filled, layout.rest)))
        columns = blank_columns(len(block.words))
        columns.update({name: named[name] for name in NAMES if name in named})
        rows = (dict(zip(layout.names, row, strict=False)) for row in block.others)
        others = [[cells.get(name) or EMPTY for name in CONLLU] for cells in rows]
        return Table(columns, others=others)

    def _note(self, value: str | None, table: Table, placed: Placed) -> tuple[Record, Sentence]:
        if value is not None:
            try:
                return read_note(value, table, placed)
            except Invalid as error:
                self._complain(f"ignored a note: {error}")
        return {}, Sentence("")

    def _words(self, noted: Sentence, stated: str | None, table: Table) -> tuple[str, Parse]:
        if noted.tokens:
            table.spans = [token[:2] for token in noted.tokens]
            return noted.text, noted.tokens
        if (text := noted.text or stated) and (missing := table.align(text)) is not None:
            self._complain(f"the text lacks {missing[:50]!r}; rebuilt it from the words")
            text = None
        if not text:
            check_length(text := table.spelled(), self._place)
            if table.align(text) is not None:
                raise Invalid("a word is blank")
        check_length(text, self._place)
        table.mark_spacing()
        tokens = table.tokens()
        if tokens and len(tokens) < len(table):
            self._remarks[_UNSHARED] += 1
        return text, tokens

    def _frames(self, placed: Placed, note: Record, table: Table, text: str) -> list[Instance]:
        extras = objects(note, "frames")
        frames: list[tuple[int, Instance]] = []
        for (word, attributes), extra in zip(placed, chain(extras, repeat({})), strict=False):
            try:
                instance = to_instance(record_of(word, attributes, table) | extra, len(text))
                frames.append((optional(extra, "position", len(frames)), instance))
            except Invalid as error:
                self._complain(f"dropped the frame on word {word + 1}: {error}")
        return [instance for _, instance in sorted(frames, key=itemgetter(0))]

    def _marked(
        self, instance: Instance, marks: Attributes | None, layout: Layout, text: str
    ) -> Instance:
        if marks:
            marked = to_instance({"target": [[0, len(text)]]} | marks_record(marks), len(text))
            instance = replace(instance, lu=marked.lu or instance.lu)
            if marks.keys() != {"Unit"}:
                return replace(instance, status=marked.status, confidence=marked.confidence)
        if layout.dialect == "sesame" and self._source.document.startswith(_PREDICTIONS):
            self._remarks["annotations are proposals, as the file is named like a prediction"] += 1
            return replace(instance, status="proposed")
        return instance

    def _number(self, layout: Layout, text: str) -> str:
        """Return open-sesame's sentence number as an id, unless another sentence has it too."""
        number = layout.named.get("SENTENCE", [EMPTY])[0]
        is_own = number != EMPTY and self._numbered.setdefault(number, hash(text)) == hash(text)
        return number if is_own else ""

    def _complain(self, what: str) -> None:
        self._findings.defects.append(f"{self._place}: {what}")


def _without_repeats(
    sentences: Iterable[Sentence], count: Callable[[str], None]
) -> Iterator[Sentence]:
    """Join a sentence's copies, one for each frame. From the first frame on, all wait in a file."""
    rest = iter(sentences)
    for sentence in rest:
        if sentence.frames:
            with tempfile.TemporaryFile() as file:
                for places in _groups(chain([sentence], rest), file):
                    yield _joined(places, file, count)
            return
        yield sentence


def _groups(sentences: Iterable[Sentence], file: IO[bytes]) -> list[list[int]]:
    groups: list[list[int]] = []
    latest: dict[bytes, list[int]] = {}
    taken: set[bytes] = set()  # frames, each with the place of its sentence
    for sentence in sentences:
        key = _digest(sentence.document, sentence.id, sentence.text)
        group = latest.get(key) if sentence.frames else None
        # Without ids, only a single frame that is new tells a copy from a sentence that recurs.
        if group and not sentence.id:
            (first, *more) = sentence.frames
            if more or _digest(group[0], first.target, first.frame) in taken:
                group = None
        if group:
            group.append(file.tell())
            pickle.dump(sentence.frames, file)
        else:
            groups.append(group := [file.tell()])
            # Plain tuples are pickled several times as fast as named ones.
            pickle.dump((replace(sentence, tokens=()), list(map(tuple, sentence.tokens))), file)
            if sentence.frames:
                latest[key] = group
        if not sentence.id:
            taken.update(_digest(group[0], i.target, i.frame) for i in sentence.frames)
    return groups


def _joined(places: list[int], file: IO[bytes], count: Callable[[str], None]) -> Sentence:
    file.seek(places[0])
    first: tuple[Sentence, list[tuple[object, ...]]] = pickle.load(file)
    sentence, tokens = first
    frames: list[Instance] = list(sentence.frames)
    seen = set(map(repr, frames)) if places[1:] else set()
    for place in places[1:]:
        file.seek(place)
        for instance in pickle.load(file):
            if (shown := repr(instance)) in seen:
                count("annotations that a copy of their sentence repeats")
            else:
                seen.add(shown)
                frames.append(instance)
    return replace(sentence, tokens=tuple(map(Token._make, tokens)), frames=tuple(frames))


def _digest(*parts: object) -> bytes:
    return blake2b(repr(parts).encode(), digest_size=16).digest()
