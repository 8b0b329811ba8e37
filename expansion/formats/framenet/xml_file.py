"""Parse one file of a release, and give it the spelling of release 1.7."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import chain

from expansion.formats.framenet.variants import is_regular, respell
from expansion.formats.framenet.vocabulary import NS
from expansion.formats.markup import Element, kind, parse_xml, stream

OF_SENTENCES = ("lexUnit", "fullTextAnnotation")
CHUNK = 1 << 20  # bytes, whose tree takes ten times as much


class File:
    """This is one parsed file. For a long file of sentences, `root` is only the beginning."""

    def __init__(self, chunks: Iterable[bytes], name: str) -> None:
        self.name = name
        self._rest: Iterator[Element] | None = None
        rest = iter(chunks)
        first, second = next(rest, b""), next(rest, b"")
        self.root = self._begin(chain((first, second), rest)) if second else parse_xml(first, name)
        subcorpora = self.root.iterchildren(NS + "subCorpus")
        if not (is_regular(self.root) and all(map(is_regular, subcorpora))):
            respell(self.root)
        self.kind = kind(self.root)

    @classmethod
    def of(cls, data: bytes, name: str) -> "File":
        return cls((data[start : start + CHUNK] for start in range(0, len(data), CHUNK)), name)

    def sentences(self) -> Iterator[Element]:
        root, previous = self.root, None
        for element in self._rest or ():
            if previous is not None and (parent := previous.getparent()) is not None:
                previous.clear()
                parent.remove(previous)
            if element.getparent() is None:
                respell(root := element)  # the sentences that are left have another spelling
            else:
                yield (previous := element)
        yield from list(root.iter(NS + "sentence"))

    def outlines(self) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each sentence's id and text, and the ids of its annotation sets."""
        for sentence in self.sentences():
            if sentence.find(NS + "text") is None or sentence.get("ID") is None:
                respell(sentence)
            sets = [one.get("ID", "") for one in sentence.iterchildren(NS + "annotationSet")]
            yield sentence.get("ID", ""), text_of(sentence.find(NS + "text")), sets

    def _begin(self, chunks: Iterable[bytes]) -> Element:
        elements = stream(chunks, self.name, "sentence")
        first = next(elements)
        root = first.getroottree().getroot()
        if root is not first and kind(root).lower() in map(str.lower, OF_SENTENCES):
            self._rest = chain([first], elements)
            return deepcopy(root)
        return [first, *elements][-1]


def text_of(element: Element | None) -> str:
    """Return an element's text, without the markup that some files have in it."""
    if element is None:
        return ""
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""
