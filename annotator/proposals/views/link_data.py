"""A missing role's surroundings, and the queue's cards, as the pages' scripts take them."""

from collections.abc import Sequence
from typing import Any

from annotator.lexicon.services.frame_data import frames_data
from annotator.projects.models import Project
from annotator.proposals.services.antecedents import (
    MOST_AROUND,
    USUALLY_BEFORE,
    Answer,
    Question,
    answers_to,
)
from annotator.proposals.services.link_queue import entries_of
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import runs_of, sentence_data
from expansion.sentences import Span, shifted
from expansion.syntax import phrase


def context_data(
    question: Question, answer: Answer, before: int = USUALLY_BEFORE, after: int = 0
) -> dict[str, Any]:
    """The sentences are one passage, so that the editor's way of selecting works across them."""
    passage, content = _joined(answer.shown), question.content
    roles = [{"id": f.role_id, "runs": runs_of(passage, f.spans)} for f in content.fills if f.spans]
    return {
        "document": {"id": question.sentence.document_id, "name": question.sentence.document.name},
        "passage": sentence_data(passage),
        "sentences": [
            runs_of(passage, [(row.start, row.end)])[0] for row in answer.shown if row.parse
        ],
        "annotation": {"target": runs_of(passage, content.target), "roles": roles},
        "phrases": [run for row in answer.shown for run in runs_of(passage, _phrases(row))],
        "candidates": [
            {"runs": runs_of(passage, spans), "link": spans, "probability": probability}
            for spans, probability in answer.candidates
        ],
        "recoverable": answer.recoverable,
        "mentions": [
            {"chain": name, "runs": runs_of(passage, spans), "link": spans}
            for name, spans in answer.chains
        ],
        "before": before,
        "after": after,
        "hasEarlier": answer.has_earlier and before < MOST_AROUND,
        "hasLater": answer.has_later and after < MOST_AROUND,
    }


def cards_data(project: Project, ids: Sequence[int]) -> dict[str, Any]:
    entries = entries_of(project, ids)
    answers = answers_to(project, [entry.question for entry in entries])
    cards = [
        {
            "place": f"{row.instance_id}-{row.role_id}",
            "base": revision.token,
            "sentence": question.sentence.pk,
            "frame": revision.frame_id,
            "unit": question.unit,
            "role": row.role_id,
            "context": context_data(question, answer),
        }
        for (row, revision, question), answer in zip(entries, answers, strict=True)
    ]
    return {"cards": cards, "frames": frames_data(project, (e.revision.frame_id for e in entries))}


def _joined(rows: Sequence[Sentence]) -> Sentence:
    """Each begins a line, and every character keeps its place in the document."""
    start, text, tokens = rows[0].start, "", []
    for row in rows:
        offset = row.start - start
        text = (text + "\n").ljust(offset)[:offset] + row.text
        tokens += [t._replace(start=t.start + offset, end=t.end + offset) for t in row.parse]
    return Sentence(start=start, text=text, tokens=tokens)


def _phrases(row: Sentence) -> list[Span]:
    """Those of nouns, by which a selection grows. Seen from the root, they are whole."""
    parse = row.parse
    root = next((node for node, token in enumerate(parse) if token.head == node), 0)
    nouns = (node for node, token in enumerate(parse) if token.pos in ("NOUN", "PROPN", "PRON"))
    return [span for node in nouns for span in shifted(phrase(row.graph, node, root), row.start)]
