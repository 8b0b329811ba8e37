"""Store the new documents of an import. They stay hidden until they are `ready`."""

from collections.abc import Sequence

from annotator.db.rows import give_ids, insert_all
from annotator.texts.models import Document, DocumentText, Sentence, Source
from annotator.texts.services.index import index_sentences
from annotator.transfer.services.placement import Place
from expansion import sentences as plain
from expansion.formats import to_be_parsed
from expansion.syntax import Words, needs_parse


class DocumentWriter:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.documents: dict[str, Document] = {}
        self._lines: dict[str, list[str]] = {}

    def add(
        self, batch: Sequence[tuple[Place, plain.Sentence]], parses: dict[str | Words, plain.Parse]
    ) -> list[Sentence]:
        """In a transaction. `parses` has those that cannot wait, by their texts."""
        project = self._source.project
        self._begin({place.name: place for place, _ in batch if place.name not in self.documents})
        rows, finished = [], []
        for place, sentence in batch:
            row = Sentence(
                project_id=project.pk,
                document=self.documents[place.name],
                start=place.starts[sentence.id],
                key=sentence.id,
                complete=sentence.complete,
                parse_supplied=bool(sentence.tokens),
                text=sentence.text,
                tree=sentence.tree,
                metadata=sentence.metadata,
            )
            if not needs_parse(sentence):
                row.set_parse(sentence.tokens)
            elif parses and (parse := parses.get(to_be_parsed(sentence))):
                row.set_parse(parse)
            rows.append(row)
            self._lines[place.name].append(sentence.text)
            if len(self._lines[place.name]) == place.size:
                # A document's text is its sentences, one a line.
                text = "\n".join(self._lines.pop(place.name))
                finished.append(DocumentText(document=row.document, text=text))
        give_ids(rows)
        insert_all(rows)
        insert_all(finished)
        index_sentences(project, rows)
        return rows

    def _begin(self, places: dict[str, Place]) -> None:
        source = self._source
        new = [
            Document(project=source.project, source=source, name=name, sentence_count=place.size)
            for name, place in places.items()
        ]
        give_ids(new)
        insert_all(new)
        self.documents |= {document.name: document for document in new}
        self._lines |= {name: [] for name in places}
