"""Write one CAS. Its parts wait in a scratch file, since documents may come interleaved."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from expansion.formats.destination import Scratch
from expansion.formats.markup import (
    DECLARATION,
    all_escaped,
    attributes_text,
    escaped,
    has_replacements,
    loose_words,
    storable,
)
from expansion.formats.markup import escaped_name as name
from expansion.formats.notes import CHECKSUM, NoteWriter, instance_checksum, sentence_checksum
from expansion.formats.records import Record
from expansion.formats.xmi import vocabulary as words
from expansion.formats.xmi.interpretation import Argument, to_instance
from expansion.formats.xmi.type_system import NAMESPACES
from expansion.sentences import Instance, Mention, Parse, Role, Sentence, Span, Spans

_ROOT = attributes_text({f"xmlns:{prefix}": address for prefix, address in NAMESPACES.items()})
LinkedTexts = Mapping[tuple[str, str], str]
"""These are the texts of the sentences that antecedents lie in, by document and id."""


class Document:
    """This is one CAS. Its Sofa has the id 1, and all from 2 on but the links is indexed."""

    def __init__(self, title: str, scratch: Scratch, notes: NoteWriter) -> None:
        self._title, self._scratch, self._notes = storable(title), scratch, notes
        self._name = words.document_name(self._title)
        self._stored: list[list[list[int]]] = [[], [], []]  # where XML, text and members lie
        self._places: dict[tuple[str, str], tuple[int, words.Offsets | None]] = {}
        self._remote: list[tuple[int, tuple[str, str], Span]] = []  # arguments in other sentences
        self._members: list[str] = []  # of the sentence at hand
        self._next_id = 3
        self._length = -1  # in UTF-16 units; a line break stands before each later sentence

    def add(self, sentence: Sentence, linked: LinkedTexts) -> None:
        text, base = storable(sentence.text), self._length + 1
        offsets = words.Offsets(text)
        self._places[sentence.document, sentence.id] = base, None if offsets.are_alike else offsets
        at: Sequence[int] = range(base, base + len(text) + 1)
        if not offsets.are_alike:
            at = [base + offsets.to_units(point) for point in range(len(text) + 1)]
        self._length = at[-1]
        start, end = words.trimmed(text, 0, len(text))
        key, parse, xml = "", sentence.tokens, []
        if start < end:
            key = storable(sentence.id)
            xml.append(self._annotation("seg:Sentence", at[start], at[end], f' id="{name(key)}"'))
        if parse and (parse[0].start < start or end < parse[-1].end):
            parse = ()
        # INCEpTION makes no tokens of its own for a document that has any.
        loose = loose_words(text, parse)
        if parse and loose:
            parse, loose = (), loose_words(text, ())
        xml += [self._annotation("seg:Token", at[first], at[last]) for first, last in loose]
        if parse:
            elements, is_exact = self._parse(parse, at)
            xml.append(elements)
            parse = parse if is_exact else ()  # so that the note holds it
        note = self._notes.sentence(sentence, Sentence(text, key, self._name, parse))
        if not note and (start, end) != (0, len(text)):
            note = {CHECKSUM: sentence_checksum(Sentence(text))}
        if note:
            xml.append(self._note(words.SENTENCE_NOTE, at[0], at[-1], note))
        frames = [trimmed_instance(i, text, sentence.document, linked) for i in sentence.frames]
        shared = Counter([i.target[0] for i in frames]) if frames[1:] else {}
        for exact, instance in zip(sentence.frames, frames, strict=True):
            is_shared = shared.get(instance.target[0], 1) > 1
            xml += self._predicate(instance, exact, sentence, at, is_shared)
        line, members = ("&#10;" if base else "") + escaped(text), " ".join(["", *self._members])
        for part, ranges in zip(("".join(xml), line, members), self._stored, strict=True):
            self._scratch.add(part, ranges)
        self._members.clear()

    def chunks(self) -> Iterator[bytes]:
        """Yield the XML, once every document is complete, as this seeks in the scratch file."""
        title = escaped(self._title)
        yield (
            f'{DECLARATION}<xmi:XMI{_ROOT} xmi:version="2.0">\n<cas:NULL xmi:id="0"/>\n'
            f'<meta:DocumentMetaData xmi:id="2" sofa="1" begin="0" end="{max(self._length, 0)}"'
            f' language="x-unspecified" documentTitle="{title}" documentId="{title}"/>\n'
        ).encode()
        yield from self._scratch.read(self._stored[0])
        for key, sentence, span in self._remote:
            base, offsets = self._places[sentence]
            begin, end = (base + (offsets.to_units(point) if offsets else point) for point in span)
            yield f'<sem:SemArg xmi:id="{key}" sofa="1" begin="{begin}" end="{end}"/>\n'.encode()
        yield b'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="'
        yield from self._scratch.read(self._stored[1])
        yield b'"/>\n<cas:View sofa="1" members="2'
        yield from self._scratch.read(self._stored[2])
        yield b'"/>\n</xmi:XMI>\n'

    def _new_id(self, *, is_member: bool = True) -> int:
        if is_member:
            self._members.append(str(self._next_id))
        self._next_id += 1
        return self._next_id - 1

    def _annotation(self, tag: str, begin: int, end: int, features: str = "") -> str:
        return (
            f'<{tag} xmi:id="{self._new_id()}" sofa="1" begin="{begin}" end="{end}"{features}/>\n'
        )

    def _note(self, key: str, begin: int, end: int, note: Record) -> str:
        # In single quotes, JSON stays short and readable.
        value = json.dumps(note).replace("&", "&amp;").replace("<", "&lt;").replace("'", "&apos;")
        features = f" key=\"{key}\" value='{value}'"
        return self._annotation("meta:MetaDataStringField", begin, end, features)

    def _parse(self, parse: Parse, at: Sequence[int]) -> tuple[str, bool]:
        """Return a parse as XML, and whether a reader will see just this parse."""
        first, count = self._next_id, len(parse)
        self._next_id += 4 * count
        ids = list(map(str, range(first, self._next_id)))
        self._members += ids
        starts, ends, lemmas, parts_of_speech, heads, labels, tags = zip(*parse, strict=True)
        places = [
            f'" sofa="1" begin="{at[start]}" end="{at[end]}"'
            for start, end in zip(starts, ends, strict=True)
        ]
        rows = zip(
            *[ids[n : n + count] for n in range(0, 4 * count, count)],
            *(places, all_escaped(lemmas), map(_tags, parts_of_speech, tags)),
            *(heads, all_escaped(labels)),
            strict=True,
        )
        xml = "".join(
            [
                f'<seg:Token xmi:id="{own}{where} lemma="{of_lemma}" pos="{of_pos}"/>\n'
                f'<seg:Lemma xmi:id="{of_lemma}{where} value="{lemma}"/>\n'
                f'<pos:POS xmi:id="{of_pos}{where}{pos}/>\n'
                f'<dep:Dependency xmi:id="{of_arc}{where} Governor="{ids[head]}" Dependent="{own}"'
                f' DependencyType="{label}" flavor="basic"/>\n'
                for own, of_lemma, of_pos, of_arc, where, lemma, pos, head, label in rows
            ]
        )
        return xml, not has_replacements(xml) and "" not in lemmas + parts_of_speech + labels

    def _predicate(
        self,
        instance: Instance,
        exact: Instance,
        sentence: Sentence,
        at: Sequence[int],
        is_shared: bool,
    ) -> list[str]:
        start, end = instance.target[0]
        arguments = _arguments(instance, sentence.id)
        xml, links = [], []
        for role, span, other in arguments:
            goal = self._next_id
            if span and other is not None:
                self._remote.append((self._new_id(), (sentence.document, other), span))
            else:
                first, last = span or (start, start)
                xml.append(self._annotation("sem:SemArg", at[first], at[last]))
            links.append(key := self._new_id(is_member=False))
            xml.append(f'<sem:SemArgLink xmi:id="{key}" role="{name(role)}" target="{goal}"/>\n')
        mark = words.STATUS_MARKS.get(instance.status, "")
        category = storable(instance.frame) + mark if instance.frame else mark.lstrip()
        features = f' category="{name(category)}"' if category else ""
        features += f' arguments="{" ".join(map(str, links))}"'
        xml.append(self._annotation("sem:SemPred", at[start], at[end], features))
        seen, _ = to_instance(category, (start, end), arguments, sentence.id)
        # Notes find their predicates by place and order, so where several share one, each has one.
        note = self._notes.instance(exact, seen)
        if note or is_shared:
            note = (note or {CHECKSUM: instance_checksum(seen)}) | {words.NOTED_FRAME: seen.frame}
            xml.append(self._note(words.FRAME_NOTE, at[start], at[end], note))
        return xml


@lru_cache(maxsize=1000)
def _tags(pos: str, tag: str) -> str:
    return attributes_text({"PosValue": tag, "coarseValue": pos} if tag else {"coarseValue": pos})


def _arguments(instance: Instance, sentence: str) -> list[Argument]:
    arguments = [Argument(words.TARGET_PART, span) for span in instance.target[1:]]
    for role in instance.roles:
        label, link = storable(role.name), role.antecedent
        if role.null and not role.spans:
            label += words.NULL_MARKS[role.null]
        found = [Argument(label, span) for span in role.spans]
        if link and link.sentence != sentence:
            found += [Argument(label, span, link.sentence) for span in link.spans]
        elif link and role.null == "DNI" and not found:
            found = [Argument(label, span) for span in link.spans]
        arguments += found or [Argument(label)]
    return arguments


def linked_texts(sentences: Iterable[Sentence]) -> LinkedTexts:
    """Gather the texts of linked sentences beforehand, since a link may point ahead."""
    wanted = {
        (sentence.document, role.antecedent.sentence)
        for sentence in sentences
        for instance in sentence.frames
        for role in instance.roles
        if role.antecedent
    }
    if not wanted:
        return {}
    return {(s.document, s.id): storable(s.text) for s in sentences if (s.document, s.id) in wanted}


def trimmed_instance(instance: Instance, text: str, document: str, linked: LinkedTexts) -> Instance:
    spans = [*instance.target, *(span for role in instance.roles for span in role.spans)]
    is_tight = all(text[start:end] == text[start:end].strip() for start, end in spans)
    if is_tight and not any(role.antecedent for role in instance.roles):  # as most are
        return instance

    def trimmed_role(role: Role) -> Role:
        if link := role.antecedent:
            spans = _trimmed_spans(linked[document, link.sentence], link.spans)
            link = Mention(link.sentence, spans) if spans else None
        return Role(role.name, _trimmed_spans(text, role.spans), role.null, link)

    # A predicate without width would be lost, so a target of nothing but white space stays.
    target = _trimmed_spans(text, instance.target) or instance.target
    return replace(instance, target=target, roles=tuple(map(trimmed_role, instance.roles)))


def _trimmed_spans(text: str, spans: Spans) -> Spans:
    return tuple((a, b) for a, b in (words.trimmed(text, *span) for span in spans) if a < b)
