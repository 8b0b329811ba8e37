"""Write the <sem> of a sentence, with notes on all that a reader would not see in it."""

from collections.abc import Mapping
from dataclasses import replace

from expansion.formats.markup import attributes_text, escaped, storable
from expansion.formats.markup import escaped_name as name
from expansion.formats.notes import NoteWriter, note_text
from expansion.formats.records import Record, as_record
from expansion.formats.salsa import details
from expansion.formats.salsa.anchors import Anchors, Nodes
from expansion.formats.salsa.details import ParsedFrame, as_list, attributes, present
from expansion.formats.salsa.graph_writer import Declarations
from expansion.formats.salsa.interpretation import take, to_role, unusual_splits
from expansion.formats.salsa.vocabulary import DETAILS, NULL_FLAGS, STATUS_FLAGS, UNDERSPECIFIED
from expansion.sentences import Instance, Mention, Role, Sentence

Links = Mapping[tuple[str, Mention], Nodes]
"""This maps a document and a link to the nodes that the link points to."""

NO_FRAME = "No_frame"
_IN_BLOCK = ' usp="yes"'


class SentenceWriter:
    def __init__(self, links: Links, used: Declarations, notes: NoteWriter) -> None:
        self._links, self._used, self._notes = links, used, notes

    def element(self, sentence: Sentence, xml_id: str, document: str, anchors: Anchors) -> str:
        """Return a sentence's <s>. `document` is the name that the element's place implies."""
        frames, blocks, seen = self._frames(sentence, xml_id, anchors)
        stored = as_record(sentence.metadata.get(DETAILS))
        flags = [storable(f) for f in as_list(sentence.metadata.get("flags")) if isinstance(f, str)]
        marks, about_flags = _flags("global", flags, stored)
        own = attributes("s", stored.get("attributes")) if stored else {}
        splits = unusual_splits(anchors.text, anchors.splits, seen)
        about = present(attributes=own, flags=about_flags, splits=splits)
        metadata = present(flags=flags, **{DETAILS: about})
        visible = Sentence(
            anchors.text, xml_id, document, anchors.tokens, (), False, (), anchors.tree, metadata
        )
        note = note_text(self._notes.sentence(sentence, visible))
        return (
            f'<s id="{xml_id}"{attributes_text(own)}>{note}\n{anchors.graph}<matches/>\n<sem>\n'
            f"<globals>{marks}</globals>\n{anchors.split_words()}<frames>\n{frames}</frames>\n"
            f"<usp>{blocks}</usp>\n<wordtags/>\n</sem>\n</s>\n"
        )

    def _frames(
        self, sentence: Sentence, xml_id: str, anchors: Anchors
    ) -> tuple[str, str, list[Instance]]:
        """Return the frames, the underspecification blocks, and what a reader will see."""
        originals = sentence.frames
        keys = [anchors.unused(f"{xml_id}_f{number + 1}") for number in range(len(originals))]
        written = [
            self._frame(*pair, sentence, anchors) for pair in zip(originals, keys, strict=True)
        ]
        marked = [frame for _, frame in written]
        of_frames: list[list[int]] = []
        if len(originals) > 1:
            stored = enumerate(map(details.stored_details, originals))
            of_frames = details.fitted_blocks(details.usual_frame_blocks(marked), stored, 2)
        if of_roles := details.usual_role_blocks(marked):
            about = [details.stored_roles(instance) for instance in originals]
            members = [((f, n), about[f][n]) for block in of_roles for f, n in block]
            of_roles = details.fitted_blocks(of_roles, [m for m in members if _is_placed(m[1])], 1)
        if of_roles or len(originals) > 1:
            details.note_blocks(marked, of_frames, of_roles)
        in_blocks = set().union(*of_frames)
        xml = []
        for number, (content, frame) in enumerate(written):
            seen = frame.instance
            if found := details.provenance(frame):
                seen = replace(seen, provenance=found)
            note = note_text(self._notes.instance(originals[number], seen))
            more = attributes_text(frame.details.get("attributes", {}))
            xml.append(
                f'<frame name="{name(seen.frame)}" id="{keys[number]}"{more}'
                f"{_IN_BLOCK * (number in in_blocks)}>{note}\n{content}</frame>\n"
            )
        blocks = _blocks("uspframes", [[keys[n] for n in block] for block in of_frames])
        roles = [[anchors.unused(f"{keys[f]}_e{n + 1}") for f, n in block] for block in of_roles]
        return "".join(xml), blocks + _blocks("uspfes", roles), [m.instance for m in marked]

    def _frame(
        self, instance: Instance, key: str, sentence: Sentence, anchors: Anchors
    ) -> tuple[str, ParsedFrame]:
        stored = details.stored_details(instance)
        unit = storable(instance.lu or "")
        lemma, _, suffix = unit.rpartition(".")
        if not (lemma and suffix):
            lemma, suffix = unit, ""
        of_target = attributes("target", stored.get("target")) if stored else {}
        named = f' lemma="{name(lemma)}" pos="{name(suffix)}"' if lemma else ""
        nodes, target = anchors.nodes(instance.target)
        xml = [f"<target{named}{attributes_text(of_target)}>{_references(nodes)}</target>\n"]
        roles, role_details = [], []
        for number, about in enumerate(details.stored_roles(instance)):
            role_key = anchors.unused(f"{key}_e{number + 1}")
            element, role, about = self._role(
                instance.roles[number], role_key, about, sentence, anchors
            )
            xml.append(element)
            roles.append(role)
            role_details.append(about)
        flags = self._flag_names("frame", STATUS_FLAGS.get(instance.status), instance.flags)
        marks, about_flags = _flags("flag", flags, stored)
        status = take(flags, STATUS_FLAGS) or "approved"
        frame = storable(instance.frame or NO_FRAME)
        seen = Instance(target, frame, unit or None, tuple(roles), status, None, tuple(flags))
        about = stored and present(
            attributes=attributes("frame", stored.get("attributes")),
            target=of_target,
            flags=about_flags,
        )
        return "".join(xml) + marks, ParsedFrame(seen, about, role_details)

    def _role(
        self, role: Role, key: str, stored: Record, sentence: Sentence, anchors: Anchors
    ) -> tuple[str, Role, Record]:
        nodes, spans = anchors.nodes(role.spans)
        if not (role.null or role.flags or role.antecedent or stored):  # as most are
            xml = f'<fe name="{name(role.name)}" id="{key}">{_references(nodes)}</fe>\n'
            is_plain = role.name.isprintable() and not (role.candidates or role.mentions)
            is_exact = spans == role.spans and is_plain
            return xml, role if is_exact else Role(storable(role.name), spans), {}
        links: list[Mention] = []
        for link in details.links_of(role, stored) if role.antecedent else ():
            remote, covered = self._links.get((sentence.document, link), ([], ()))
            if link.sentence != sentence.id:
                links += [Mention(link.sentence, covered)] * bool(remote)
                nodes = nodes + remote
            # Within the sentence, only the DNI flag tells an antecedent from a filler.
            elif role.null == "DNI" and not nodes:
                nodes, spans = remote, covered
        in_block = role.flags[-1:] == (UNDERSPECIFIED,)
        null = NULL_FLAGS[role.null] if role.null and not role.spans else None
        flags = self._flag_names("fe", null, role.flags[:-1] if in_block else role.flags)
        marks, about_flags = _flags("flag", flags, stored)
        seen, about = to_role(storable(role.name), spans, links, flags, in_block, sentence.id)
        more = _IN_BLOCK * in_block
        if stored:
            about |= present(
                attributes=attributes("fe", stored.get("attributes")), flags=about_flags
            )
            more += attributes_text(about.get("attributes", {}))
        xml = f'<fe name="{name(role.name)}" id="{key}"{more}>{_references(nodes)}{marks}</fe>\n'
        return xml, seen, about

    def _flag_names(self, owner: str, first: str | None, others: tuple[str, ...]) -> list[str]:
        if not (first or others):
            return []
        names = [storable(flag) for flag in (first, *others) if flag]
        self._used.flags.update([(owner, flag) for flag in names])
        return names


def _is_placed(stored: Record) -> bool:
    """Say whether a role's details put it into a block, which its flag requires."""
    return int in map(type, as_list(stored.get("blocks")))


def _references(nodes: list[str]) -> str:
    return "".join([f'<fenode idref="{node}"/>' for node in nodes])


def _flags(tag: str, names: list[str], stored: Record) -> tuple[str, list[Record]]:
    """Return the flags' elements, and the details that these hold."""
    if not names:
        return "", []
    key, fitted = details.NAMING[tag], details.fitted_flags(tag, names, stored)
    xml = []
    for flag, about in zip(names, fitted, strict=True):
        start = f'<{tag} {key}="{name(flag)}"{attributes_text(about.get("attributes", {}))}'
        xml.append(f"{start}>{escaped(about['text'])}</{tag}>" if "text" in about else f"{start}/>")
    return "".join(xml), list(filter(None, fitted))


def _blocks(tag: str, blocks: list[list[str]]) -> str:
    items = ["".join([f'<uspitem idref="{key}"/>' for key in block]) for block in blocks]
    return f"<{tag}>{''.join([f'<uspblock>{found}</uspblock>' for found in items])}</{tag}>"
