"""Page through the hits of a concordance: words in their sentences, one line each."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from annotator.annotations.services.corpus import sentences_in_order
from annotator.lib.json_requests import typed_id
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.editions import TextOrder
from expansion.sentences import Spans

LINES = 40
_READ_AT_MOST = 300  # sentences for one page, where most turn out to have no hit


class Hit(NamedTuple):
    sentence: Sentence
    target: Spans  # counted in the sentence
    base: str = ""  # the token of the revision that was found
    outcome: str = ""  # of that revision


class ConcordancePage(NamedTuple):
    hits: list[Hit]
    before: int | None  # the sentence with which the previous page begins
    after: int | None  # and the next


def concordance_page(
    project: Project,
    ids: Sequence[int],
    first_id: str,
    find: Callable[[Sequence[Sentence]], Iterable[list[Spans]]],
) -> ConcordancePage:
    """Fill a page from the sentence `first_id` on, so that labelling does not shift the next."""
    first = at = 0
    if (wanted := typed_id(first_id)) is not None:
        key = TextOrder(project).key
        first = at = bisect_left(ids, key(wanted), key=key)
    hits: list[Hit] = []
    while len(hits) < LINES and at < min(len(ids), first + _READ_AT_MOST):
        some = ids[at : at + (LINES if at == first else 2 * LINES)]
        sentences = list(sentences_in_order(some))
        for sentence, targets in zip(sentences, find(sentences), strict=True):
            hits += [Hit(sentence, target) for target in targets]
            if len(hits) >= LINES:
                some = some[: some.index(sentence.pk) + 1]
                break
        at += len(some)
    before = ids[max(first - LINES, 0)] if first and ids else None
    return ConcordancePage(hits, before, ids[at] if at < len(ids) else None)
