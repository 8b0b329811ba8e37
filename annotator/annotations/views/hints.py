"""Ask the lexicon, the queue and the labeler about words that are still open."""

from collections.abc import Sequence

from annotator.annotations.models import DECIDED, Revision, Status
from annotator.annotations.services.corpus import targets_by_sentence
from annotator.labelers.services.suggestions import Suggestion, suggestions_in
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.loader import index_for, some_units, spellings_of
from annotator.projects.models import Project
from annotator.proposals.models import Proposal
from annotator.proposals.services.queues import waiting
from annotator.texts.models import Sentence
from expansion.sentences import Spans, shifted
from expansion.syntax import Target, default_target

_WORTH_SHOWING = 0.05  # confidence


def targets_at(
    project: Project, sentence: Sentence, node: int
) -> tuple[Target, list[tuple[LexicalUnit, Spans]]]:
    """Return the likeliest target at a word, and each unit that it could be, with its spans."""
    graph = sentence.graph
    targets = index_for(project, [graph]).units_at(graph, node)
    target = targets[0] if targets else default_target(graph, node, project.language)
    units = some_units(project).order_by("frame__name", "pk")
    return target, [(unit, t.spans) for t in targets for unit in spellings_of(t.unit, units)]


def hints_in(
    project: Project, sentences: Sequence[Sentence]
) -> tuple[list[Proposal], list[Suggestion]]:
    """Return the waiting proposals, and the labeler's suggestions for the other open words."""
    decided = Revision.objects.filter(current_of__sentence__in=sentences, status__in=DECIDED)
    settled = targets_by_sentence(decided.exclude(status=Status.SKIPPED))
    queued = waiting(project, "review").filter(sentence__in=sentences)
    proposals = list(queued.select_related("run", "sentence"))
    for proposal in proposals:
        target = shifted(proposal.target, -proposal.sentence.start)
        settled.setdefault(proposal.sentence_id, []).append(target)
    guesses = suggestions_in(project, sentences, settled)
    return proposals, [guess for guess in guesses if (guess.confidence or 0) >= _WORTH_SHOWING]
