"""Whatever is on the screen is found, in every search box and however it is cut into tokens."""

import csv
import io
import unicodedata
from dataclasses import replace
from importlib import import_module
from itertools import accumulate, pairwise

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.texts.models import Sentence as Row
from annotator.texts.models import UnitCount
from annotator.texts.services import index
from annotator.texts.services.segments import MAX_PHRASE, SearchText
from annotator.transfer.services.indexes import rebuild_indexes
from expansion.errors import MissingResource
from expansion.progress import silent
from expansion.sentences import Instance, Role, Sentence, Token
from tests.app.annotations.test_corrections import correct
from tests.writing import sale

pytestmark = pytest.mark.usefixtures("no_training")


def cut(written):
    """A sentence whose tokens end at each space and at each bar."""
    tokens, at = [], 0
    for word in written.split(" "):
        for part in word.split("|"):
            tokens.append(Token(at, at + len(part), "lemma", "X", 0, "dep"))
            at += len(part)
        at += 1
    return Sentence(written.replace("|", ""), tokens=tuple(tokens))


def api(bench, path, **query):
    response = bench.client.get(f"/api/v1{bench.url}{path}", query)
    return b"".join(response.streaming_content) if response.streaming else response.json()


def marked(bench, typed):
    """The characters of each hit, on which the page, the API and the CSV file agree."""
    page = bench.get("search/", word=typed).context
    words = {row["id"]: row["words"] for row in page["data"]["sentences"]}
    drawn = []
    for hit in page["data"]["hits"]:
        [(first, last, *left_out)] = hit["target"]
        skipped, dropped = left_out or (0, 0)
        run = words[hit["sentence"]][first : last + 1]
        text = "".join(word + gap for word, gap in run).removesuffix(run[-1][1])
        drawn.append(text[skipped : len(text) - dropped])
    listed = api(bench, "search/words/", word=typed)["results"]
    assert [hit["sentence"]["text"][slice(*hit["target"][0])] for hit in listed] == drawn
    table = csv.DictReader(io.StringIO(api(bench, "search/csv/", word=typed).decode()))
    assert [row["match"] for row in table] == drawn
    found = {hit["sentence"] for hit in page["data"]["hits"]}
    assert page["sentences"] == len(found)
    assert found <= set(bench.get("label/", q=typed).context["page"])
    assert found <= {row["id"] for row in api(bench, "sentences/", q=typed)["results"]}
    return drawn


WRITTEN = {
    "I can|not go|, so I’m gon|na buy 5|kg": (
        *("cannot", "can", "gonna", "5kg", "kg", "I cannot go,", "not go, so I’m gonna buy 5"),
    ),
    "Dr. Li sold it|.": ("Dr. Li sold it.", "Dr.", "Dr", "it."),
    "我|喜欢|北京大学|。": ("我喜欢北京大学。", "大学", "欢北"),
    "ฉัน|ชอบ|กินข้าว": ("ฉันชอบกิน", "ข้าว"),
    "학교에 갑니다": ("학교",),
    "و|كتب|ها الولد ب|القلم": ("وكتبها", "كتبها الولد ب", "القلم"),
    "लड़क|ों ने देखा": ("लड़कों ने", "लड़क"),
    "Yes|❤️😀 👨‍👩‍👧 🇩|🇪 a≠b": ("😀", "❤️", "👨‍👩‍👧", "🇩🇪", "a≠b"),
}


def test_what_is_written_is_found_and_marked(new_bench):
    bench = new_bench()
    bench.add(*map(cut, WRITTEN))
    for typed in (typed for some in WRITTEN.values() for typed in some):
        assert marked(bench, typed) == [typed]
    for typed in ("cann", "annot", "cannot buy", "gonna go", "👩", "ड़", "北大", "\u200d"):
        assert marked(bench, typed) == [], typed


def test_what_cannot_be_seen_or_typed_does_not_matter(new_bench):
    bench = new_bench()
    bench.add(cut("A “Bu\xadcher|ei” – so\xa0big"), cut("We do n't go a part of it|self apart"))
    assert marked(bench, '"bucherei" - so  big') == ["“Bu\xadcherei” – so\xa0big"]
    assert marked(bench, "don't go") == ["do n't go"]
    assert marked(bench, "it self") == ["itself"]
    assert marked(bench, "apart") == ["apart"]


def test_a_pasted_sentence_is_found_whole(new_bench):
    bench = new_bench()
    bench.add(long := cut(" ".join(f"w{number} can|not" for number in range(80))))
    assert (
        len(bench.hits(word=long.text))
        == len(api(bench, "search/words/", word=long.text)["results"])
        == 1
    )
    assert len(api(bench, "sentences/", q=long.text)["results"]) == 1
    assert len(bench.get("label/", q=long.text).context["page"]) == 1
    assert "at most 1000 characters" in bench.get("search/", word="a" * (MAX_PHRASE + 1)).text


def test_a_word_is_found_whole_and_in_parts_after_a_correction(new_bench):
    bench = new_bench()
    bench.add(sale("Mia", "bikeshed"))
    assert marked(bench, "shed") == []
    correct(bench, "Mia", "split word", 3, at=4)
    correct(bench, "Mia", "join words", 0)
    for typed in ("bikeshed", "shed", "the bike", "Mia sold", "Mia", "sold the bikeshed"):
        assert marked(bench, typed) == [typed]


def test_a_filler_is_found_by_its_own_characters(new_bench):
    bench = new_bench()
    roles = (
        Role("Goods", ((9, 17),)),
        Role("Place", ((17, 21),)),
        Role("Seller", ((0, 3), (22, 28))),
    )
    instance = Instance(((4, 8),), "Commerce_sell", "sell.v", roles)
    bench.add(replace(cut("Mia sold the bikeshed gon|na|!"), frames=(instance,)))
    for role, filler in [
        ("Goods", "the bike"),
        ("Place", "SHED"),
        ("Seller", "gonna"),
        ("Seller", "gon"),
        ("Seller", "Mia … gonna!"),
    ]:
        assert bench.hits(role=role, filler=filler) == ["sold"]
        assert api(bench, "annotations/", role=role, filler=filler)["count"] == 1
    assert bench.hits(role="Goods", filler="shed") == []


def test_a_sentence_is_found_before_it_is_parsed_and_once_after(new_bench, monkeypatch):
    def parser(texts, language, progress=silent):
        return iter([cut("I can|not sell it").tokens for _ in texts])

    def no_parser(texts, language, progress=silent):
        raise MissingResource("The parser cannot be downloaded.")

    monkeypatch.setattr("annotator.transfer.services.storage.PARSED_AT_ONCE", 0)
    monkeypatch.setattr("annotator.annotations.services.parses.parse_texts", no_parser)
    bench = new_bench("en")
    instance = Instance(((9, 13),), "Commerce_sell", "sell.v", (Role("Goods", ((14, 16),)),))
    bench.add(Sentence("I cannot sell it", frames=(instance,)))
    assert "I <mark>cannot</mark> sell it" in bench.get("search/", word="cannot").text
    assert "I cannot <mark>sell</mark> it" in bench.get("search/", filler="it").text
    assert "1 sentence is not parsed yet" in bench.get("search/", lemma="sell").text
    assert len(api(bench, "sentences/", q="cannot")["results"]) == 1
    assert index.sentences_with_any(bench.project, ["sell"]) == set()

    monkeypatch.setattr("annotator.annotations.services.parses.parse_texts", parser)
    assert marked(bench, "cannot") == ["cannot"]
    assert marked(bench, "not sell") == ["not sell"]
    assert len(index.sentences_with_any(bench.project, ["sell"])) == 1
    assert UnitCount.objects.get(key="sell.n").sentences == 1


def test_an_index_of_tokens_is_rebuilt_after_the_upgrade(new_bench):
    bench = new_bench()
    bench.add(cut("I can|not"))
    [step] = import_module("annotator.texts.migrations.0006_segments").Migration.operations
    with connection.cursor() as cursor:
        cursor.execute("UPDATE sentence_index SET forms = 'i can not'")
        assert marked(bench, "cannot") == []
        cursor.execute(step.sql)
    rebuild_indexes(silent)
    assert marked(bench, "cannot") == ["cannot"]


# Few kinds of glyph, so that they meet often, and then any other.
GLYPHS = st.one_of(
    st.sampled_from([*"abAßİσς01j.'’\"*-_\\\0\ue02e我ก가😀≠", "e\u0301", "é", "कि", "👍🏽", "🇩🇪"]),
    st.characters(categories=["Lu", "Ll", "Lo", "Nd", "No", "P", "Sm", "Sc"]),
)
TOKENS = st.lists(GLYPHS, min_size=1, max_size=3).map("".join)
GAPS = st.sampled_from(["", "", " ", "\xa0", " \n"])


def squeezed(text):
    plain = unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).casefold())
    return [c for c in plain if c.isalnum()]


def test_any_run_of_tokens_is_found_however_the_sentence_is_cut(new_bench):
    bench = new_bench()
    bench.add(sale("Mia", "bike"))
    project, row = bench.project, Row.objects.select_related("document").get()

    @settings(
        max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
    )
    @given(st.lists(st.tuples(TOKENS, GAPS), min_size=1, max_size=7), st.data())
    def check(words, data):
        row.text = "".join(token + gap for token, gap in words)
        edges = [0, *accumulate(len(part) for word in words for part in word)]
        row.set_parse(tuple(Token(*span, "", "X", 0, "dep") for span in [*pairwise(edges)][::2]))
        numbers = st.integers(0, len(words) - 1)
        first, last = sorted([data.draw(numbers), data.draw(numbers)])
        start, end = row.parse[first].start, row.parse[last].end
        shown, other = row.text[start:end], data.draw(TOKENS)
        with transaction.atomic():
            index.index_sentences(project, [row])
            for typed in (shown, unicodedata.normalize("NFD", shown), other):
                spans = SearchText(typed).spans_in(row.text, row.parse)
                assert index.find_sentences(project, index.by_form(typed)) == [row.pk] * bool(spans)
                assert all(squeezed(row.text[a:b]) == squeezed(typed) for a, b in spans)
                assert typed == other or any(a < end and start < b for a, b in spans)

    check()
