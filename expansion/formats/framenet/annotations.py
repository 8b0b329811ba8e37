"""Read the annotated sentences of full-text and lexical unit files."""

from collections.abc import Iterator
from dataclasses import replace

from expansion.formats.files import stem
from expansion.formats.framenet import schema, xml_file
from expansion.formats.framenet.headers import origins_in
from expansion.formats.framenet.inventory import Mentions
from expansion.formats.framenet.layers import details_of, instance_of
from expansion.formats.framenet.sets import SetReader, VariantSpelling
from expansion.formats.framenet.tag_sets import is_construction, text_checksum
from expansion.formats.framenet.vocabulary import (
    CREATOR,
    DATE,
    KEY,
    NS,
    STATUS_NAMES,
    status_of,
    unit_document,
)
from expansion.formats.limits import MAX_SENTENCE_LENGTH, check_length
from expansion.formats.markup import Element, place
from expansion.formats.notes import NoteReader, note_of
from expansion.formats.records import Record, as_record
from expansion.sentences import Instance, Sentence, Spans

_TEXT, _SET = NS + "text", NS + "annotationSet"


class AnnotationReader:
    """This reads one file. Without `mentions` to fill, it skips details, which is quicker."""

    def __init__(self, file: xml_file.File, defects: list[str], mentions: Mentions | None) -> None:
        root, note = file.root, note_of(file.root)
        self._file = file
        self._defects = defects
        self._mentions = mentions
        self._notes = NoteReader(file.name, defects)
        self.is_export = isinstance(note.get("document"), str)
        self._sets = SetReader(file.name, defects, is_exact=self.is_export)
        self._is_plain_export = self.is_export and not note.get("details")
        self._listings = as_record(note.get("listed"))
        self._unit = self._frame = None
        self.document = stem(file.name)
        if file.kind == "lexUnit":
            self._unit, self._frame = root.get("name") or None, root.get("frame") or None
            self.document = unit_document(self._frame, self._unit)
        if self.is_export:
            self.document = note["document"] or self.document
        origins = [o for header in root.iterchildren(NS + "header") for o in origins_in(header)]
        origins = [origin for origin in origins if origin.corpus != CREATOR]
        self._origins = {origin.document_id: origin for origin in origins}
        self._usual_origin = origins[0] if origins and file.kind != "lexUnit" else None

    def sentences(self) -> Iterator[tuple[Element, Sentence]]:
        for element in self._file.sentences():
            known = len(self._defects)
            try:
                self._sets.is_strict = True
                sentence = self._sentence(element)
            except VariantSpelling:
                del self._defects[known:]
                xml_file.respell(element)
                self._sets.is_strict = False
                sentence = self._sentence(element)
            yield element, sentence

    def _sentence(self, element: Element) -> Sentence:
        attributes = self._attributes(element)
        text, sets = self._parts(element)
        of_frames, others = [], []
        for annotation in sets:
            own, layers = self._attributes(annotation), self._sets.layers(annotation)
            if not is_construction(own) and (
                own.get("frameName") or any(name in ("Target", "FE") for name, _, _ in layers)
            ):
                of_frames.append((annotation, own, layers))
            elif self._mentions and layers and own.get("cDate") != DATE:
                others.append(own | {"layers": self._sets.packed(layers)})
        key = attributes.pop("externalID" if self._is_plain_export else "ID", "")
        details = self._details(element, attributes, text, others)
        metadata = {KEY: details} if details else {}
        if self.is_export:
            bare = Sentence(text, key, self.document, metadata=metadata)
            bare = self._notes.sentence(element, bare)
            return replace(bare, frames=tuple(self._instances(of_frames, len(bare.text))))
        instances = self._without_repeats(list(self._instances(of_frames, len(text))), element)
        return Sentence(text, key, self.document, frames=instances, metadata=metadata)

    def _attributes(self, element: Element) -> dict[str, str]:
        attributes = xml_file.attributes_of(element)
        if self._sets.is_strict and not xml_file.KNOWN_ATTRIBUTES.issuperset(attributes):
            raise VariantSpelling
        return attributes

    def _parts(self, sentence: Element) -> tuple[str, list[Element]]:
        text, sets = None, []
        for part in sentence:
            if (tag := part.tag) == _SET:
                sets.append(part)
            elif tag == _TEXT and text is None:
                text = xml_file.text_of(part)
            elif isinstance(tag, str):
                self._sets.miss(part, f"dropped the element <{tag.rpartition('}')[2]}>")
        if text and len(text) > MAX_SENTENCE_LENGTH:
            check_length(text, place(self._file.name, sentence))
        return text or "", sets

    def _details(self, element: Element, details: Record, text: str, sets: list[Record]) -> Record:
        if self._is_plain_export or not self._mentions:
            return {}
        if origin := self._origins.get(details.get("docID", ""), self._usual_origin):
            details["source"] = list(origin)
        if self._file.kind == "lexUnit":
            parent = element.getparent()
            is_inside = parent is not None and parent.tag.lower().endswith("subcorpus")
            details["subCorpus"] = parent.get("name", "") if is_inside else ""  # type: ignore[union-attr]
        if sets:
            details["sets"], details["crc"] = sets, text_checksum(text)
        return details

    def _instances(
        self,
        sets: list[tuple[Element, dict[str, str], list[tuple[str, int, Element]]]],
        length: int,
    ) -> Iterator[Instance]:
        for element, attributes, elements in sets:
            layers, damaged = self._sets.marks(elements, length)
            if ("FE", 1) in damaged and status_of(attributes.get("status", "")) == "approved":
                # With a role gone, a labeler would learn that those words fill none.
                attributes["status"] = STATUS_NAMES["unfinished"]
            details = details_of(attributes, layers) if self._mentions else {}
            if listed := schema.listed(self._listings.get(attributes.get("ID", "")), str):
                details["listed"] = listed
            frame = attributes.get("frameName") or self._frame
            unit = attributes.get("luName") or self._unit
            instance = instance_of(frame, unit, attributes.get("status", ""), layers, details)
            if self.is_export:
                instance = self._notes.instance(element, instance, length)
            if not instance.target or any(layer == "Target" for layer, _ in damaged):
                self._sets.defect(element, "dropped an annotation set without a sound target")
                continue
            if self._mentions and not self.is_export:
                self._mentions.add(instance, element, self._file.name)
            yield instance

    def _without_repeats(
        self, instances: list[Instance], sentence: Element
    ) -> tuple[Instance, ...]:
        """Keep the fuller one where a target has the same frame twice, which is a slip."""
        if len(instances) < 2:
            return tuple(instances)
        kept: dict[tuple[Spans, str | None], Instance] = {}
        for instance in instances:
            key = instance.target, instance.frame
            if key in kept:
                self._sets.defect(
                    sentence,
                    f"{instance.frame} is annotated twice on the target at {instance.target[0][0]};"
                    " kept the fuller annotation",
                )
            kept[key] = max(kept.get(key, instance), instance, key=_fullness)
        return tuple(kept.values())


def _fullness(instance: Instance) -> tuple[bool, int]:
    return instance.status == "approved", len(instance.roles)
