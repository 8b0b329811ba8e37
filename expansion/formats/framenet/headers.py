"""Read and write the corpora and documents that a file's header names as its sources."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from expansion.formats.framenet import schema
from expansion.formats.framenet.text import tag
from expansion.formats.framenet.vocabulary import CREATOR, NS
from expansion.formats.markup import Element


class Origin(NamedTuple):
    corpus_id: str
    corpus: str
    corpus_description: str
    document_id: str
    document: str
    document_description: str

    @property
    def file_name(self) -> str:
        return f"{self.corpus}__{self.document}"


def origins_in(parent: Element) -> list[Origin]:
    """Return the sources in a header or index. Release 1.5 names documents by description."""
    return [
        Origin(*_identity(corpus), *_identity(document))
        for corpus in parent.iterchildren(NS + "corpus")
        for document in corpus.iterchildren(NS + "document")
    ]


def origin_of(details: Mapping[str, Any]) -> Origin | None:
    """Return the source that a sentence's details name, if any. Its ids may break the schema."""
    values = schema.listed(details.get("source"), str)
    if len(values) != len(Origin._fields) or not schema.is_text("".join(values)):
        return None
    origin = Origin(*values)
    return None if origin.corpus == CREATOR else origin


def corpora_xml(origins: Iterable[Origin]) -> str:
    corpora: dict[tuple[str, ...], list[str]] = {}
    for origin in origins:
        number, name, description = origin[3:]
        document = tag("document", ID=number, name=name, description=description)
        corpora.setdefault(origin[:3], []).append(document)
    return "".join(
        tag("corpus", "\n" + "".join(documents), ID=number, name=name, description=description)
        for (number, name, description), documents in corpora.items()
    )


def _identity(element: Element) -> tuple[str, str, str]:
    description = element.get("description", "")
    return element.get("ID", ""), element.get("name", description), description
