"""Find where a lexical unit occurs, labelled or not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from annotator.annotations.models import SHOWN, Revision, Status, instances_with
from annotator.annotations.services.corpus import targets_by_sentence
from annotator.db import fulltext
from annotator.lexicon.models import LexicalUnit
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.editions import TextOrder
from annotator.texts.services.index import by_form, by_unit, find_sentences
from expansion.sentences import Span, Spans, overlap, shifted
from expansion.syntax import UnitIndex, unit_key


def sentences_with(project: Project, words: str) -> list[int]:
    """Find sentences by a word in any form, by a unit's name, or else by the text as typed."""
    ways = [by_unit(words)] + [by_form(words)] * (not words.isalnum())
    return TextOrder(project).sorted(find_sentences(project, fulltext.any_of(ways)))


class Occurrences:
    def __init__(self, project: Project, unit: LexicalUnit, *, only_open: bool) -> None:
        patterns = unit.patterns.splitlines()
        self._index = UnitIndex([unit.name], project.language, {unit.name: patterns})
        self._only_open, query = only_open, by_unit(unit.name, patterns)
        # Otherwise the index only knows that all of its words are somewhere in a sentence.
        self.is_exact = unit_key(unit.name).is_plain and not patterns
        # What people have labelled counts, whatever the tagger made of it.
        own = instances_with(unit, Status.APPROVED, Status.UNFINISHED)
        self._own: dict[int, list[Span]] = defaultdict(list)
        for sentence_id, start, end in own.values_list("sentence", "start", "end"):
            self._own[sentence_id].append((start, end))
        self.annotated = sum(map(len, self._own.values()))
        self.ids = TextOrder(project).sorted({*find_sentences(project, query), *self._own})

    def in_sentences(self, sentences: Sequence[Sentence]) -> Iterator[list[Spans]]:
        shown = Revision.objects.filter(current_of__sentence__in=sentences, status__in=SHOWN)
        settled = targets_by_sentence(shown) if self._only_open else {}
        for sentence in sentences:
            found = [target.spans for target in self._index.find(sentence.graph)]
            for span in shifted(self._own.get(sentence.pk, ()), -sentence.start):
                if not any(overlap(spans, (span,)) for spans in found):
                    found.append((span,))
            taken = [span for target in settled.get(sentence.pk, ()) for span in target]
            is_closed = self._only_open and sentence.complete
            yield [] if is_closed else sorted(s for s in found if not overlap(taken, s))
