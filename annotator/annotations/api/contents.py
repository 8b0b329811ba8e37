"""Read an annotation in the interchange format: names become ids, offsets the document's."""

from collections.abc import Iterable, Mapping
from typing import Any

from annotator.annotations.services.content import Content, Draft, Fill
from annotator.db.fulltext import name_key
from annotator.lexicon.models import Frame, FrameRole
from annotator.lexicon.services.frame_data import FrameData, frames_called, outlines
from annotator.lexicon.services.journal import former_names
from annotator.lib.errors import Outdated
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.editions import check_not_cut
from expansion import sentences as plain
from expansion.errors import InputError
from expansion.formats import Invalid, to_instance
from expansion.sentences import NOT_RECOVERABLE, Spans, shifted, united

_KEYS = ("target", "frame", "lu", "roles", "flags", "labels", "note")


def frame_called(project: Project, name: str | None) -> FrameData | None:
    if not name:
        return None
    found = outlines(project, frames_called(project).get(name_key(name), ())).values()
    if not found:
        _check_was_never(name, former_names(project, Frame, project=project))
        raise InputError(f"This project has no frame called “{name}”.")
    return min(found, key=lambda frame: frame["name"] != name)


def _check_was_never(name: str, former: Iterable[str]) -> None:
    if name_key(name) in map(name_key, former):
        raise Outdated(f"{name} has been renamed, merged or removed. Read the lexicon again.")


def read_content(project: Project, sentence: Sentence, record: Mapping[str, Any]) -> Content:
    """Read all but the unit, which stays a name until the annotation is saved."""
    try:
        given = to_instance({key: record.get(key) for key in _KEYS}, len(sentence.text))
    except Invalid as error:
        raise InputError(f"In sentence {sentence.pk}, {error}.") from None
    if not sentence.text[given.target[0][0] : given.target[0][1]].strip():
        raise InputError("A target needs more than spaces.")
    frame = frame_called(project, given.frame)
    return Content(
        _placed(sentence, given.target),
        frame["id"] if frame else None,
        fills=tuple(_fill(project, sentence, frame, role) for role in given.roles),
        flags=given.flags,
        labels=[[m.layer, m.name, shifted(m.spans, sentence.start), m.rank] for m in given.labels],
        note=given.note,
    )


def read_draft(project: Project, sentence: Sentence, record: Mapping[str, Any]) -> Draft:
    return Draft(read_content(project, sentence, record), record.get("lu") or "")


def role_called(project: Project, frame: FrameData | None, name: str) -> int:
    if frame is None:
        raise InputError("Roles need a frame.")
    found = [each for each in frame["roles"] if name_key(each["name"]) == name_key(name)]
    if not found:
        _check_was_never(name, former_names(project, FrameRole, frame=frame["id"]))
        raise InputError(f"{frame['name']} has no role called “{name}”.")
    return int(min(found, key=lambda each: each["name"] != name)["id"])


def mention_spans(document_id: int, mention: plain.Mention) -> Spans:
    other = Sentence.objects.filter(document=document_id, key=mention.sentence).first()
    reach = max(end for _, end in mention.spans)
    check_not_cut(reach, other, document=document_id, key=mention.sentence)
    if other is None:
        raise InputError(f"The document has no sentence with the key “{mention.sentence}”.")
    if not all(start < end <= len(other.text) for start, end in mention.spans):
        raise InputError(f"A link or a mention lies outside the sentence {mention.sentence}.")
    return _placed(other, mention.spans)


def _fill(project: Project, sentence: Sentence, frame: FrameData | None, role: plain.Role) -> Fill:
    role_id = role_called(project, frame, role.name)
    if role.spans and role.null:
        raise InputError(f"The role {role.name} has spans or a null type, not both.")
    if NOT_RECOVERABLE in role.flags and (role.antecedent or role.null != "DNI"):
        raise InputError(f"Only a DNI without an antecedent is “{NOT_RECOVERABLE}”.")
    return Fill(
        role_id,
        _placed(sentence, role.spans),
        role.null or "",
        mention_spans(sentence.document_id, role.antecedent) if role.antecedent else (),
        role.flags,
    )


def _placed(sentence: Sentence, spans: Spans) -> Spans:
    return united(shifted(spans, sentence.start))
