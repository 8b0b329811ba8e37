"""Search a project's sentences and annotations, by the filters in an address."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django import forms
from django.contrib.auth.models import User
from django.db.models import Manager

from annotator.annotations.models import Origin, Status
from annotator.annotations.services.counts import AnnotationTable, annotation_table
from annotator.annotations.services.index import having
from annotator.db import fulltext, word_index
from annotator.db.fulltext import name_key
from annotator.lexicon.models import Frame, LexicalUnit
from annotator.lexicon.services.frame_data import frames_called
from annotator.lexicon.services.loader import units_called
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services import index
from annotator.texts.services.editions import TextOrder
from annotator.texts.services.segments import MAX_PHRASE, SearchText
from expansion.sentences import Spans
from expansion.syntax import UnitIndex, lemmas, unit_key

STATUSES = {status.value: status.label for status in Status if status != Status.WITHDRAWN}
_SHOWN_OF_A_FACET = 8


def _typed(longest: int = 200) -> forms.CharField:
    return forms.CharField(max_length=longest, required=False)


class SearchForm(forms.Form):
    word, lemma = _typed(MAX_PHRASE), _typed()
    frame, unit, role, filler = _typed(), _typed(), _typed(), _typed(MAX_PHRASE)
    annotator, flag = _typed(), _typed()
    status = forms.ChoiceField(
        choices=[("", "Not chosen"), *STATUSES.items(), ("any", "Any")],
        required=False,
    )
    origin = forms.ChoiceField(choices=[("", "Any"), *Origin.choices], required=False)


class Facet(NamedTuple):
    parameter: str
    values: list[tuple[str, str, int]]  # as in an address, as shown, how often
    others: int


class Search:
    def __init__(self, project: Project, given: dict[str, str]) -> None:
        self.project, self.given = project, given
        self.word, self.lemma = given["word"], given["lemma"]
        # Words alone find sentences, labelled or not.
        filled = {name for name in given if given[name]}
        self.is_for_words = bool(filled) and filled <= {"word", "lemma"}

    @property
    def is_exact(self) -> bool:
        """Say whether all sentences from the index have a hit, not just the words somewhere."""
        return not self.lemma or (not self.word and len(unit_key(self.lemma).words) == 1)

    def sentence_ids(self) -> list[int]:
        return TextOrder(self.project).sorted(index.find_sentences(self.project, self._words()))

    def hits_in(self, sentences: Sequence[Sentence]) -> Iterator[list[Spans]]:
        """Yield each sentence's hits. Given a word and a lemma, the word must have that lemma."""
        typed = SearchText(self.word)
        for sentence in sentences:
            if not self.word:
                yield self._lemmas_in(sentence)
                continue
            found: list[Spans] = list(zip(typed.spans_in(sentence.text, sentence.parse)))
            if self.lemma:
                starts = {spans[0][0] for spans in self._lemmas_in(sentence)}
                found = [spans for spans in found if spans[0][0] in starts]
            yield found

    def _lemmas_in(self, sentence: Sentence) -> list[Spans]:
        key, graph, language = unit_key(self.lemma), sentence.graph, self.project.language
        wanted = fulltext.folded(self.lemma)
        whole: list[Spans] = [
            ((token.start, token.end),)
            for node, token in enumerate(graph.tokens)
            if wanted in map(fulltext.folded, lemmas(graph, node, language)[0])
        ]
        if whole or not (key.suffix or len(key.words) > 1):
            return whole
        names = [self.lemma] if key.suffix else [f"{self.lemma}.v", f"{self.lemma}.idio"]
        return [target.spans for target in UnitIndex(names, language).find(graph)]

    def _words(self) -> word_index.Query:
        parts = [index.by_form(self.word)] if self.word else []
        return fulltext.all_of(parts + ([index.by_lemma(self.lemma)] if self.lemma else []))

    def instances(self) -> AnnotationTable:
        given, project = self.given, self.project
        status = given["status"] or Status.APPROVED
        found = annotation_table(project, *(STATUSES if status == "any" else [status]))
        if given["frame"]:
            found = found.having("frame", frames_called(project).get(name_key(given["frame"]), ()))
        if given["unit"]:
            units = units_called(project, given["unit"])
            found = found.having("unit", units.values_list("pk", flat=True))
        if wanted := name_key(given["annotator"]):
            users = User.objects.values_list("pk", "username")
            found = found.having("author", (pk for pk, name in users if name_key(name) == wanted))
        if given["origin"]:
            found = found.having("origin", [given["origin"]])
        if given["role"] or given["filler"]:
            found = found.having("id", having(given["role"], given["filler"]))
        if given["flag"]:
            found = found.having("id", having(flag=given["flag"]))
        if self.word or self.lemma:
            found = found.having("sentence", self.sentence_ids())
        return found


def facets_of(found: AnnotationTable) -> list[Facet]:
    """Count the found annotations by frame, unit, annotator, status and origin."""

    def by_row(parameter: str, column: str, rows: Manager[Any], field: str) -> Facet:
        counts = found.counts(column)
        top = rows.filter(pk__in=dict(counts.most_common(_SHOWN_OF_A_FACET))).values(field)
        merged: Counter[str] = Counter()  # a unit's name can stand in several frames
        for pk, name in sorted(rows.filter(**{f"{field}__in": top}).values_list("pk", field)):
            merged[name] += counts.pop(pk, 0)
        return Facet(parameter, [(n, n, count) for n, count in merged.most_common()], len(counts))

    def by_choice(column: str, labels: Mapping[str, Any]) -> Facet:
        counts = found.named_counts(column).most_common()
        return Facet(column, [(value, labels[value], count) for value, count in counts], 0)

    return [
        by_row("frame", "frame", Frame.with_removed, "name"),
        by_row("unit", "unit", LexicalUnit.with_removed, "name"),
        by_row("annotator", "author", User.objects, "username"),
        by_choice("status", STATUSES),
        by_choice("origin", dict(Origin.choices)),
    ]
