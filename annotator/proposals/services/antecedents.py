"""Ask the project's linker about missing roles, several at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.annotations.services.content import Content, Fill
from annotator.annotations.services.conversion import Names, to_instance
from annotator.annotations.services.discourse import approved_sentences_by_id, is_running_text
from annotator.annotations.services.parses import ensure_parsed
from annotator.labelers.services.suggestions import latest_labeler
from annotator.lexicon.services.frame_data import outlines, role_names
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.places import windows_around
from expansion import implicit
from expansion import sentences as plain
from expansion.sentences import Spans, shifted

USUALLY_BEFORE, MOST_AROUND, CANDIDATES = 2, 50, 5


class AntecedentQuery(NamedTuple):
    """A request for the antecedent of a missing role. Its annotation need not be saved."""

    sentence: Sentence  # with its document
    content: Content
    unit: str
    role_id: int
    is_aided: bool = True  # otherwise it gets its sentences, and no candidates


class Candidate(NamedTuple):
    spans: Spans  # in the document
    probability: float


class AntecedentResult(NamedTuple):
    shown: list[Sentence]
    chains: list[tuple[str, Spans]]  # the mentions in those, each after its chain's name
    has_earlier: bool
    has_later: bool
    candidates: tuple[Candidate, ...] = ()
    recoverable: float | None = None
    informativeness: float = 0.0


def find_antecedents(
    project: Project,
    queries: Sequence[AntecedentQuery],
    before: int = USUALLY_BEFORE,
    after: int = 0,
) -> list[AntecedentResult]:
    """Rank candidates from the sentences around each role, in a fixed number of SQL queries."""
    places = [(q.sentence.document_id, q.sentence.start) for q in queries]
    reach = max(implicit.BEFORE, before + 1), max(implicit.AFTER, after + 1)
    windows = [
        window if is_running_text(q.sentence.document.name) else [q.sentence]
        for q, window in zip(queries, windows_around(places, *reach), strict=True)
    ]
    rows = [row for window in windows for row in window]
    ensure_parsed(rows)
    sentences, latest = approved_sentences_by_id(set(rows)), latest_labeler(project)
    linker = (latest[0].model.linker if latest else None) or implicit.Linker(project.language)
    results = []
    for query, window in zip(queries, windows, strict=True):
        position = window.index(query.sentence)
        shown = range(max(position - before, 0), min(position + after + 1, len(window)))
        seen = window[shown.start : shown.stop]
        chains = [
            (mention.chain, shifted(mention.spans, row.start))
            for row in seen
            for mention in sentences[row.pk].coreference
        ]
        result = AntecedentResult(seen, chains, shown.start > 0, shown.stop < len(window))
        if query.is_aided and window[position].parse:
            text = [sentences[row.pk] for row in window]
            instance, role = _asked(project, query)
            ranking = linker.rank(text, position, instance, role, shown=shown, limit=CANDIDATES)
            starts = {row.key: row.start for row in seen}
            result = result._replace(
                candidates=tuple(
                    Candidate(shifted(mention.spans, starts[mention.sentence]), float(probability))
                    for mention, probability in ranking.candidates
                ),
                recoverable=float(ranking.recoverable),
                informativeness=float(ranking.informativeness),
            )
        results.append(result)
    return results


def _asked(project: Project, query: AntecedentQuery) -> tuple[plain.Instance, str]:
    content, start = query.content, query.sentence.start
    frame = outlines(project, [content.frame_id])[content.frame_id or 0]
    names = Names({frame["id"]: frame["name"]}, role_names(frame))
    others = (fill for fill in content.fills if fill.role_id != query.role_id)
    fills = [Fill(fill.role_id, fill.spans, fill.null_type) for fill in others]
    asked = Content(content.target, frame["id"], fills=(*fills, Fill(query.role_id, (), "DNI")))
    instance = to_instance(asked, query.unit or None, start, names, lambda _: None)
    return instance, names.roles[query.role_id]
