"""Annotations as the editor sees and sends them: runs of tokens, and ids from the lexicon."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from annotator.annotations.decisions import Content, Fill, content_of
from annotator.annotations.models import Revision
from annotator.lexicon.actions import add_unit
from annotator.lexicon.loading import Ids
from annotator.projects.access import Actor
from annotator.texts.models import Sentence
from annotator.texts.tokens import Run, runs_of, spans_of
from expansion.errors import InputError
from expansion.sentences import Instance, NullType, Spans, shifted

NULL_TYPES = ("", *get_args(NullType))


def annotation_data(sentence: Sentence, content: Content, unit: str) -> dict[str, Any]:
    return {
        "target": runs_of(sentence, content.target),
        "frame": content.frame_id,
        "unit": unit,
        "roles": [
            {"id": fill.role_id, "runs": runs_of(sentence, fill.spans), "null": fill.null_type}
            for fill in content.fills
        ],
    }


def stored_annotation(
    sentence: Sentence, instance: Instance, ids: Ids
) -> tuple[Spans, int, list[Any]]:
    """The engine's instance as `stored_content` takes it."""
    frame = instance.frame or ""
    roles = [
        [ids.roles[frame, role.name], shifted(role.spans, sentence.start), role.null or ""]
        for role in instance.roles
        if (frame, role.name) in ids.roles
    ]
    return shifted(instance.target, sentence.start), ids.frames[frame], roles


def revision_data(sentence: Sentence, revision: Revision) -> dict[str, Any]:
    unit = revision.unit.name if revision.unit else ""
    data = annotation_data(sentence, content_of(revision), unit)
    return data | {"base": str(revision.token), "status": revision.status}


def edited_content(
    actor: Actor, sentence: Sentence, data: Mapping[str, Any], before: Content | None
) -> Content:
    """What the editor sent, plus whatever it cannot show of what was there `before`."""
    before = before or Content(())
    target = spans_of(sentence, _runs(data["target"]), before.target)
    if not target:
        raise InputError("An annotation needs a target.")
    if data["frame"] is None:
        return Content(target, flags=before.flags, labels=before.labels)
    frame = actor.project.frames.filter(pk=int(data["frame"])).first()
    if frame is None:
        raise InputError("That frame is not in this project’s lexicon.")
    known = set(frame.roles.values_list("pk", flat=True))
    unmatched = list(before.fills)
    fills = []
    for role in data["roles"]:
        if role["id"] not in known or role["null"] not in NULL_TYPES:
            raise InputError(f"That is no role of {frame.name}, or no way to leave one out.")
        old = next((fill for fill in unmatched if fill.role_id == role["id"]), Fill(role["id"]))
        unmatched = [fill for fill in unmatched if fill is not old]
        spans = spans_of(sentence, _runs(role["runs"]), old.spans)
        antecedent = old.antecedent if role["null"] == old.null_type else ()
        fills.append(replace(old, spans=spans, null_type=role["null"], antecedent=antecedent))
    unit_id = add_unit(actor, frame, str(data["unit"])).pk if data["unit"] else None
    return Content(target, frame.pk, unit_id, tuple(fills), before.flags, before.labels)


def _runs(given: Any) -> list[Run]:
    return [(int(first), int(last)) for first, last in given]
