"""Convert annotations to and from the editor's form: runs of tokens, and ids from the lexicon."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from annotator.annotations.models import Revision
from annotator.annotations.services.content import Content, Draft, Fill, Fillings, content_of
from annotator.annotations.services.messages import EditedAnnotation, Pairs
from annotator.annotations.services.parses import ensure_parsed
from annotator.lexicon.services.loader import Ids
from annotator.texts.models import Sentence
from annotator.texts.services.places import SentencesByPlace, mention_sentences
from annotator.texts.services.tokens import runs_of, sentence_data, spans_of, words_of
from expansion.errors import InputError
from expansion.sentences import Instance, Spans, shifted, united
from expansion.syntax import unit_key

_QUOTED = 120  # characters on each side of an antecedent
_SUPPORTS = ("Supp", "Cop")
# FrameNet keeps those on a layer that is named after the target's part of speech.
_LAYERS = {"v": "Verb", "n": "Noun", "a": "Adj", "adv": "Adv", "prep": "Prep"}


def annotation_data(
    sentence: Sentence, content: Content, unit: str, homes: SentencesByPlace | None = None
) -> dict[str, Any]:
    """Convert an annotation for the editor. `homes` has its antecedents' sentences, if loaded."""
    if homes is None:
        homes = mention_sentences((sentence.document_id, spans) for spans in content.links())
    return {
        "target": runs_of(sentence, content.target),
        "frame": content.frame_id,
        "unit": unit,
        "roles": [
            {"id": fill.role_id, "runs": runs_of(sentence, fill.spans), "null": fill.null_type}
            | _link_data(sentence, fill, homes)
            for fill in content.fills
        ],
        "supports": {name: runs_of(sentence, _support(content, name)) for name in _SUPPORTS},
        "flags": content.flags,
        "note": content.note,
    }


def _link_data(sentence: Sentence, fill: Fill, homes: SentencesByPlace) -> dict[str, Any]:
    if not fill.antecedent:
        return (
            {"link": (), "unrecoverable": fill.is_unrecoverable} if fill.null_type == "DNI" else {}
        )
    home = homes[sentence.document_id, fill.antecedent[0][0]]
    start, end = fill.antecedent[0][0] - home.start, fill.antecedent[-1][1] - home.start
    before, after = home.text[:start], home.text[end:]
    return {
        "link": fill.antecedent,
        "unrecoverable": fill.is_unrecoverable,
        "antecedent": words_of(home, fill.antecedent),
        "around": [
            "…" * (len(before) > _QUOTED) + before[-_QUOTED:],
            after[:_QUOTED] + "…" * (len(after) > _QUOTED),
        ],
    }


def stored_annotation(
    sentence: Sentence, instance: Instance, ids: Ids
) -> tuple[Spans, int, list[Any]]:
    """Convert the engine's instance to the values that `stored_content` reads."""
    frame = instance.frame or ""
    roles = [
        [ids.roles[frame, role.name], shifted(role.spans, sentence.start), role.null or ""]
        for role in instance.roles
        if (frame, role.name) in ids.roles
    ]
    return shifted(instance.target, sentence.start), ids.frames[frame], roles


def revision_data(
    sentence: Sentence, revision: Revision, fillings: Fillings = None
) -> dict[str, Any]:
    unit = revision.unit.name if revision.unit else ""
    data = annotation_data(sentence, content_of(revision, fillings), unit)
    return data | state_of_revision(revision)


def state_of_revision(revision: Revision) -> dict[str, str]:
    return {"base": str(revision.token), "status": revision.status}


def line_data(revision: Revision, fillings: Fillings = None) -> dict[str, Any]:
    sentence = revision.instance.sentence
    ensure_parsed([sentence])
    return {
        "sentence": sentence_data(sentence),
        "annotation": revision_data(sentence, revision, fillings),
    }


def edited_draft(
    sentence: Sentence, sent: EditedAnnotation, before: Content | None, as_of: datetime | None
) -> Draft:
    """Read what the editor sent, and keep whatever it cannot show of what was there `before`."""
    before = before or Content(())
    if not (target := spans_of(sentence, sent.target, before.target)):
        raise InputError("An annotation needs a target.")
    if sent.frame is not None and before.unit_id and not sent.unit:
        raise InputError("A lexical unit needs a name, such as sell.v.")
    content = Content(
        target,
        sent.frame,
        fills=() if sent.frame is None else _fills(sentence, sent, before),
        flags=before.flags if sent.flags is None else tuple(sent.flags),
        labels=_labels(sentence, sent, before),
        note=before.note if sent.note is None else sent.note,
    )
    return Draft(content, sent.unit, as_of)


def document_spans(given: Pairs) -> Spans:
    """Read a link, which comes in code points of the document so that no correction moves it."""
    return united((start, end) for start, end in given)


def _fills(sentence: Sentence, sent: EditedAnnotation, before: Content) -> tuple[Fill, ...]:
    unmatched, fills = list(before.fills), []
    for role in sent.roles:
        old = next((fill for fill in unmatched if fill.role_id == role.id), Fill(role.id))
        unmatched = [fill for fill in unmatched if fill is not old]
        kept = old if role.null == old.null_type else old.linked(())
        fill = replace(kept, spans=spans_of(sentence, role.runs, old.spans), null_type=role.null)
        if role.link is not None:  # a browser may have kept a save from before there were links
            fill = fill.linked(document_spans(role.link), is_unrecoverable=role.unrecoverable)
        fills.append(fill)
    return tuple(fills)


def _support(content: Content, name: str) -> list[Any]:
    return [span for _, its, spans, _ in content.labels if its == name for span in spans]


def _labels(sentence: Sentence, sent: EditedAnnotation, before: Content) -> list[Any]:
    labels = before.labels
    for name in _SUPPORTS:
        old = _support(before, name)
        if sent.supports is None or (runs := sent.supports.get(name, [])) == [
            list(run) for run in runs_of(sentence, old)
        ]:
            continue
        layer = _LAYERS.get(unit_key(sent.unit).suffix, "Other")
        labels = [label for label in labels if label[1] != name]
        labels += [[layer, name, (span,), 1] for span in spans_of(sentence, runs, old)]
    return labels
