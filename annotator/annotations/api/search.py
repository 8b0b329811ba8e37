from collections.abc import Callable, Iterable, Sequence

from rest_framework import serializers as s
from rest_framework.utils.urls import replace_query_param

from annotator.annotations.api.record_shapes import PlaceSerializer, spans
from annotator.annotations.api.records import sentence_record
from annotator.annotations.models import Origin
from annotator.annotations.services.concordance import concordance_page
from annotator.annotations.services.search import STATUSES, Search, SearchForm, facets_of
from annotator.annotations.services.search_table import csv_download
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, filled, identifier, text
from annotator.texts.models import Sentence
from annotator.texts.services.segments import MAX_PHRASE
from expansion.errors import InputError
from expansion.sentences import Spans


def _typed(meaning: str, longest: int = 200) -> s.CharField:
    return text(longest, required=False, help_text=meaning)


class Words(Input):
    word = _typed("A word or phrase in the sentence, as it is written.", MAX_PHRASE)
    lemma = _typed("A lemma in the sentence; `sell.v` in that part of speech alone.")


class SearchFilter(Words):
    frame, role = _typed("The whole name."), _typed("The whole name.")
    unit = _typed("The whole name, with or without its suffix.")
    filler = _typed(
        "Words, lemmas or a null type in a role; in `role`, if that is given.", MAX_PHRASE
    )
    annotator, flag = _typed("The whole name."), _typed("The whole name.")
    status = s.ChoiceField([*STATUSES, "any"], required=False, help_text="Approved, if not given.")
    origin = s.ChoiceField(Origin.values, required=False)


class FromSentence(Input):
    start = identifier(required=False, help_text="The id of the sentence to begin with.")


class WordFilter(Words, FromSentence):
    pass


class HitSerializer(Output):
    sentence = PlaceSerializer()
    target = spans()


class ConcordanceSerializer(Output):
    sentences = s.IntegerField(help_text="How many may have a hit.")
    is_exact = s.BooleanField(help_text="Otherwise a page may be empty, and still have a next.")
    next, previous = s.CharField(allow_null=True), s.CharField(allow_null=True)
    results = HitSerializer(many=True)


class CountedSerializer(Output):
    value = s.CharField()
    count = s.IntegerField()


class FacetSerializer(Output):
    filter = s.CharField()
    values = CountedSerializer(many=True, help_text="The commonest.")
    others = s.IntegerField(help_text="How many further values there are.")


class FacetsSerializer(Output):
    count = s.IntegerField()
    facets = FacetSerializer(many=True)


def search_of(call: Call) -> Search:
    return Search(call.project, filled(SearchForm, call.query).cleaned_data)


def concordance(
    call: Call,
    ids: Sequence[int],
    find: Callable[[Sequence[Sentence]], Iterable[list[Spans]]],
    *,
    is_exact: bool,
) -> object:
    stretch = concordance_page(call.project, ids, str(call.query.get("start", "")), find)
    here = call.request.build_absolute_uri()
    return {
        "sentences": len(ids),
        "is_exact": is_exact,
        "next": stretch.after and replace_query_param(here, "start", stretch.after),
        "previous": stretch.before and replace_query_param(here, "start", stretch.before),
        "results": [
            {"sentence": sentence_record(hit.sentence), "target": hit.target}
            for hit in stretch.hits
        ],
    }


@operation(ConcordanceSerializer, query=WordFilter)
def search_words(call: Call) -> object:
    """Every use of a word, phrase or lemma, labelled or not"""
    search = search_of(call)
    if not search.is_for_words:
        raise InputError("Give a word or a lemma.")
    return concordance(call, search.sentence_ids(), search.hits_in, is_exact=search.is_exact)


@operation(FacetsSerializer, query=SearchFilter)
def count_annotations(call: Call) -> object:
    """Count annotations by frame, unit, annotator, status and origin"""
    found = search_of(call).instances()
    facets = [
        {
            "filter": facet.parameter,
            "values": [{"value": value, "count": count} for value, _, count in facet.values],
            "others": facet.others,
        }
        for facet in facets_of(found)
    ]
    return {"count": len(found), "facets": facets}


@operation("text/csv", query=SearchFilter)
def download_hits(call: Call) -> object:
    """All hits of a search as CSV

    With a word or a lemma alone, a row for each use; otherwise for each annotation.
    """
    return csv_download(search_of(call))
