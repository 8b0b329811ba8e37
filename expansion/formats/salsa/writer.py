"""Write SALSA/TIGER XML."""

import re
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, chain, groupby, takewhile
from pathlib import Path
from typing import IO

from expansion.formats.destination import write_file
from expansion.formats.files import BLOCK, reporting_failures
from expansion.formats.markup import DECLARATION, escaped, storable
from expansion.formats.notes import NoteWriter, note_text
from expansion.formats.salsa.anchors import Anchors, Nodes
from expansion.formats.salsa.details import links_of, stored_roles
from expansion.formats.salsa.graph_writer import Declarations
from expansion.formats.salsa.head import head_text, lexicon_losses
from expansion.formats.salsa.semantics import NO_FRAME, Links, SentenceWriter
from expansion.formats.salsa.vocabulary import DETAILS
from expansion.lexicon import Frame, Lexicon, RoleDefinition, Usage
from expansion.sentences import Mention, Sentence

_XML_ID = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_END_OF_PART = b"</subcorpus>\n"


def write_corpus(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    prescan = _Prescan()
    # The head comes first but declares what the body uses, so the body waits in a scratch file.
    with reporting_failures(str(path)), tempfile.TemporaryFile(buffering=BLOCK) as body:
        # One pass is enough unless there are links: they may split words that are written already.
        scanned = prescan.noting(sentences)
        used, notes = _write_body(
            body, takewhile(lambda _: not prescan.linked, scanned), prescan, {}
        )
        if prescan.linked:
            deque(scanned, maxlen=0)
            used, notes = _write_body(body, sentences, prescan, prescan.links(sentences))
        name = storable(prescan.runs[0]) if len(prescan.runs) == 1 else ""
        if name:  # a single document needs no subcorpus
            body.truncate(body.tell() - len(_END_OF_PART))
        body.seek(len(_part(name)) if name else 0)
        shown = prescan.usage.lexicon()
        start = (
            f'{DECLARATION}<corpus corpusname="{escaped(name or "corpus")}" target="">'
            f"{note_text({'document': name} if name else {})}\n"
            f"{head_text(lexicon.joined(shown), prescan.placeholder(), used)}<body>\n"
        )
        blocks = iter(partial(body.read, BLOCK), b"")
        write_file(path, chain([start.encode()], blocks, [b"</body>\n</corpus>\n"]))
    units = {(frame.name, unit.name) for frame in shown.frames for unit in frame.units}
    return lexicon_losses(lexicon, units) + notes.report()


def _write_body(
    body: IO[bytes], sentences: Iterable[Sentence], prescan: "_Prescan", links: Links
) -> tuple[Declarations, NoteWriter]:
    used, notes = Declarations(), NoteWriter(DETAILS)
    writer = SentenceWriter(links, used, notes)
    body.seek(0)
    body.truncate()
    for document, run in groupby(enumerate(sentences), key=lambda pair: pair[1].document):
        body.write(_part(implied := storable(document)))
        for number, sentence in run:
            key = prescan.xml_ids[number]
            anchors = prescan.anchors(sentence, key, used)
            body.write(writer.element(sentence, key, implied, anchors).encode())
        body.write(_END_OF_PART)
    return used, notes


def _part(name: str) -> bytes:
    return f'<subcorpus name="{escaped(name)}">\n'.encode()


class _Prescan:
    """This collects what concerns more than one sentence: ids, documents and links."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.xml_ids: list[str] = []
        self.runs: list[str] = []  # the documents, once for each run of their sentences
        self.linked: dict[tuple[str, str], set[Mention]] = defaultdict(set)  # by document and id
        self._taken: set[str] = set()
        self._stems: set[str] = set()
        self._frameless: dict[str, None] | None = None  # the roles of targets without a frame

    def noting(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in self.usage.noting(sentences):
            self._add(sentence)
            yield sentence

    def anchors(self, sentence: Sentence, xml_id: str, used: Declarations) -> Anchors:
        links = self.linked.get((sentence.document, sentence.id), ())
        return Anchors(sentence, xml_id, [span for link in links for span in link.spans], used)

    def links(self, sentences: Iterable[Sentence]) -> Links:
        found: dict[tuple[str, Mention], Nodes] = {}
        for sentence, key in zip(sentences, self.xml_ids, strict=True):
            if links := self.linked.get((sentence.document, sentence.id)):
                anchors = self.anchors(sentence, key, Declarations())
                found |= {(sentence.document, link): anchors.nodes(link.spans) for link in links}
        return found

    def placeholder(self) -> Frame | None:
        if self._frameless is None:
            return None
        return Frame(NO_FRAME, roles=tuple(map(RoleDefinition, self._frameless)))

    def _add(self, sentence: Sentence) -> None:
        self.xml_ids.append(self._new_id(sentence.id))
        if self.runs[-1:] != [sentence.document]:
            self.runs.append(sentence.document)
        for instance in sentence.frames:
            if not instance.frame:
                names = dict.fromkeys(role.name for role in instance.roles)
                self._frameless = (self._frameless or {}) | names
            if any(role.antecedent for role in instance.roles):
                for role, stored in zip(instance.roles, stored_roles(instance), strict=True):
                    for link in links_of(role, stored):
                        self.linked[sentence.document, link.sentence].add(link)

    def _new_id(self, given: str) -> str:
        """Return a unique id. None begins with another and "_", as the ids of its nodes do."""
        number = len(self.xml_ids) + 1
        key = next(filter(_XML_ID.fullmatch, (given, f"s{given}", f"s{number}")))
        attempt = 0
        while key in self._stems or not self._taken.isdisjoint(_beginnings(key)):
            attempt += 1
            key = f"s{number}-{attempt}"
        self._taken.add(key)
        self._stems.update(_beginnings(key))
        return key


def _beginnings(key: str) -> Iterable[str]:
    return accumulate(key.split("_"), "{}_{}".format) if "_" in key else (key,)
