"""Reading the annotated sentences of full-text and lexical unit files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from sys import intern

from expansion.formats.files import stem
from expansion.formats.limits import check_length
from expansion.formats.markup import Element, integer, kind, place
from expansion.formats.notes import NoteReader, note_of
from expansion.sentences import Instance, Label, NullType, Role, Sentence, Span, Spans, Status

# AUTO_APP and AUTO_EDITED are sets that an annotator approved or edited, so they count as
# approved. FrameNet has no status for unchecked output; PROPOSED is ours.
STATUS_NAMES: dict[Status, str] = {
    "approved": "MANUAL",
    "proposed": "PROPOSED",
    "unfinished": "UNANN",
}
NULL_TYPES: dict[str, NullType] = {"DNI": "DNI", "INI": "INI", "CNI": "CNI", "INC": "INC"}
_STATUSES = {name: status for status, name in STATUS_NAMES.items()}


class AnnotationReader:
    """Reads one file. What is dropped by design is counted in `skipped`, not listed one by one."""

    def __init__(self, root: Element, name: str, defects: list[str], skipped: Counter[str]) -> None:
        self._root = root
        self._name = name
        self._defects = defects
        self._skipped = skipped
        self._notes = NoteReader(name, defects)
        exported_as = note_of(root).get("document")
        self.is_export = isinstance(exported_as, str)
        self._unit = self._frame = None
        self._document = str(exported_as or stem(name))
        if kind(root) == "lexUnit":
            self._unit, self._frame = root.get("name"), root.get("frame")
            self._document = f"{self._unit} ({self._frame})"

    def sentences(self) -> Iterator[tuple[int, Sentence]]:
        """Each sentence with its number, which in our own exports runs across the documents."""
        for element in self._root.iter("{*}sentence"):
            sentence = self._notes.sentence(element, self.bare_sentence(element))
            instances = list(self._instances(element, len(sentence.text)))
            if len(instances) > 1 and not self.is_export:
                instances = self._without_repeats(instances, element)
            yield integer(element.get("ID")) or 0, replace(sentence, frames=tuple(instances))

    def bare_sentence(self, element: Element) -> Sentence:
        text = element.findtext("{*}text") or ""
        check_length(text, place(self._name, element))
        key = element.get("externalID" if self.is_export else "ID", "")
        return Sentence(text, key, self._document)

    def instance(self, element: Element, length: int) -> Instance:
        """What the annotation set itself says. Its target is empty if it has no sound one."""
        status = _STATUSES.get(element.get("status", ""), "approved")
        target: list[Span | None] = []
        roles: dict[tuple[str, NullType | None], list[Span]] = {}
        labels = []
        for layer in element.iterchildren("{*}layer"):
            layer_name = intern(layer.get("name") or "Other")
            rank = integer(layer.get("rank")) or 1
            for label in layer.iterchildren("{*}label"):
                name = intern(label.get("name", ""))
                spans = self._spans(label, length)
                if layer_name == "Target":
                    target += [None] if spans is None else spans
                elif not name:
                    self._defect(label, "dropped a label without a name")
                elif layer_name != "FE" or rank != 1:
                    if spans is not None:
                        labels.append(Label(layer_name, name, spans, rank))
                    if label.get("itype"):
                        self._defect(label, f"dropped the null type of {name} at rank {rank}")
                elif spans is None:
                    # With a role gone, the set would teach that those words fill none.
                    status = "unfinished" if status == "approved" else status
                else:
                    roles.setdefault((name, self._null_type(label)), []).extend(spans)
        return Instance(
            target=() if None in target else _ordered([span for span in target if span]),
            frame=element.get("frameName") or self._frame,
            lu=element.get("luName") or self._unit,
            roles=tuple(Role(name, _ordered(spans), null) for (name, null), spans in roles.items()),
            status=status,
            labels=tuple(labels),
        )

    def _instances(self, sentence: Element, length: int) -> Iterator[Instance]:
        for element in sentence.iterchildren("{*}annotationSet"):
            layers = {layer.get("name") for layer in element.iterchildren("{*}layer")}
            if element.get("cxnName") or element.get("cxnID"):
                self._skipped["annotations of constructions"] += 1
            elif element.get("frameName") or layers & {"Target", "FE"}:
                instance = self._notes.instance(element, self.instance(element, length), length)
                if instance.target:
                    yield instance
                else:
                    self._defect(element, "dropped an annotation set without a sound target")
            elif not self.is_export and element.find("*/{*}label") is not None:
                self._skipped["sets of part-of-speech and named-entity tags"] += 1

    def _without_repeats(self, instances: list[Instance], sentence: Element) -> list[Instance]:
        """Several frames may share a target, but the same frame twice is a slip."""
        kept: dict[tuple[Spans, str | None], Instance] = {}
        for instance in instances:
            key = instance.target, instance.frame
            if key in kept:
                self._defect(
                    sentence,
                    f"{instance.frame} is annotated twice on the target at {instance.target[0][0]};"
                    " kept the fuller annotation",
                )
            kept[key] = max(kept.get(key, instance), instance, key=_fullness)
        return list(kept.values())

    def _spans(self, label: Element, length: int) -> Spans | None:
        """None if the label has offsets that make no sense."""
        first, last = label.get("start"), label.get("end")
        if first is None and last is None:
            return ()
        start, end = integer(first), integer(last)
        if start is not None and end is not None and 0 <= start <= end < length:
            return ((start, end + 1),)
        self._defect(
            label,
            f"dropped the label {label.get('name')}, as its offsets {first} to {last}"
            f" do not fit a text of {length} characters",
        )
        return None

    def _null_type(self, label: Element) -> NullType | None:
        if (name := label.get("itype")) and name not in NULL_TYPES:
            self._defect(label, f"dropped the unknown null type {name}")
        return NULL_TYPES.get(name or "")

    def _defect(self, element: Element, what: str) -> None:
        self._defects.append(f"{place(self._name, element)}: {what}")


def _ordered(spans: list[Span]) -> Spans:
    return tuple(sorted(set(spans)))


def _fullness(instance: Instance) -> tuple[bool, int]:
    return instance.status == "approved", len(instance.roles)
