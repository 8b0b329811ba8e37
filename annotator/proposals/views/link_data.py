"""Queries about missing roles, and their answers and cards as the pages' scripts take them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotator.annotations.models import Hold
from annotator.annotations.services.content import Content
from annotator.lexicon.services.frame_data import frames_data, outlines, role_names
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.proposals.services import antecedents
from annotator.proposals.services.link_queue import entries_of
from annotator.teams.models import Lease, Phase
from annotator.texts.models import Sentence, texts_under_test
from annotator.texts.services.tokens import holds, runs_of, sentence_data
from expansion.errors import InputError
from expansion.sentences import Span, shifted
from expansion.syntax import phrase


def checked_query(
    actor: Actor, sentence: Sentence, content: Content, unit: str, role_id: int
) -> antecedents.AntecedentQuery:
    frame = outlines(actor.project, [content.frame_id]).get(content.frame_id or 0)
    if not frame or role_id not in role_names(frame):
        raise InputError("That is no role of the annotation’s frame.")
    if not holds(sentence, content.spans()):
        raise InputError("The sentence has been split since, and a role lies in its other half.")
    is_aided = sentence.text not in texts_under_test(actor.project)
    is_aided = is_aided and not _is_kept_from(actor, sentence, content)
    return antecedents.AntecedentQuery(sentence, content, unit, role_id, is_aided)


def _is_kept_from(actor: Actor, sentence: Sentence, content: Content) -> bool:
    """Say whether the word is handed out, and this person may not see suggestions for it."""
    is_own = Exists(Lease.objects.filter(item__hold=OuterRef("pk"), user=actor.user))
    allowed = Q(is_own, item__is_aided=True)
    if actor.rank >= Rank.CURATOR:
        allowed |= Q(item__phase=Phase.DISPUTED)
    start, end = content.target[0][0], content.target[-1][1]
    holding = Hold.objects.filter(sentence=sentence, start__lt=end, end__gt=start)
    return holding.exclude(allowed).exists()


def context_data(
    query: antecedents.AntecedentQuery,
    result: antecedents.AntecedentResult,
    before: int = antecedents.USUALLY_BEFORE,
    after: int = 0,
) -> dict[str, Any]:
    """Describe a role's context as one passage, so that a selection can cross its sentences."""
    passage, content = _joined(result.shown), query.content
    roles = [{"id": f.role_id, "runs": runs_of(passage, f.spans)} for f in content.fills if f.spans]
    return {
        "document": {"id": query.sentence.document_id, "name": query.sentence.document.name},
        "passage": sentence_data(passage),
        "sentences": [
            runs_of(passage, [(row.start, row.end)])[0] for row in result.shown if row.parse
        ],
        "annotation": {"target": runs_of(passage, content.target), "roles": roles},
        "phrases": [run for row in result.shown for run in runs_of(passage, _phrases(row))],
        "candidates": [
            {"runs": runs_of(passage, spans), "link": spans, "probability": probability}
            for spans, probability in result.candidates
        ],
        "recoverable": result.recoverable,
        "mentions": [
            {"chain": name, "runs": runs_of(passage, spans), "link": spans}
            for name, spans in result.chains
        ],
        "before": before,
        "after": after,
        "hasEarlier": result.has_earlier and before < antecedents.MOST_AROUND,
        "hasLater": result.has_later and after < antecedents.MOST_AROUND,
    }


def cards_data(project: Project, ids: Sequence[int]) -> dict[str, Any]:
    entries = entries_of(project, ids)
    results = antecedents.find_antecedents(project, [entry.query for entry in entries])
    cards = [
        {
            "place": f"{row.instance_id}-{row.role_id}",
            "base": revision.token,
            "sentence": query.sentence.pk,
            "frame": revision.frame_id,
            "unit": query.unit,
            "role": row.role_id,
            "context": context_data(query, result),
        }
        for (row, revision, query), result in zip(entries, results, strict=True)
    ]
    return {"cards": cards, "frames": frames_data(project, (e.revision.frame_id for e in entries))}


def _joined(rows: Sequence[Sentence]) -> Sentence:
    """Join sentences, one a line, so that every character keeps its place in the document."""
    start, text, tokens = rows[0].start, "", []
    for row in rows:
        offset = row.start - start
        text = (text + "\n").ljust(offset)[:offset] + row.text
        tokens += [t._replace(start=t.start + offset, end=t.end + offset) for t in row.parse]
    return Sentence(start=start, text=text, tokens=tokens)


def _phrases(row: Sentence) -> list[Span]:
    """Return the spans of a sentence's whole noun phrases, by which a selection grows."""
    parse = row.parse
    root = next((node for node, token in enumerate(parse) if token.head == node), 0)
    nouns = (node for node, token in enumerate(parse) if token.pos in ("NOUN", "PROPN", "PRON"))
    return [span for node in nouns for span in shifted(phrase(row.graph, node, root), row.start)]
