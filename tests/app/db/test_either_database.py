"""Where SQLite and PostgreSQL would differ if they were left to themselves."""

import random
from dataclasses import replace
from string import ascii_lowercase

import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from annotator.db import fulltext
from annotator.db.batches import many
from annotator.db.fields import ByCodePoint
from annotator.db.word_index import FILLERS
from annotator.lexicon.models import Frame
from annotator.projects.models import Project
from annotator.proposals.models import Proposal
from annotator.proposals.services.queues import narrowing, waiting
from annotator.texts.services.index import by_form, find_sentences
from tests.app.transfer.test_archives import archive_of, restored
from tests.writing import annotate, labelled_sale, proposed, sale

pytestmark = pytest.mark.usefixtures("no_training")

LONG = "".join(random.Random(0).choices(ascii_lowercase, k=9000))  # and it does not compress


@pytest.fixture
def project():
    return Project.objects.create(name="Sales", language="und")


def names(rows):
    return list(rows.values_list("name", flat=True))


@pytest.mark.parametrize(
    "word", ["a\0b", "\ufdd0\ufdd1\\N'%s", LONG], ids=["NUL", "escapes", "long"]
)
def test_any_word_or_name_is_kept_and_found(new_bench, word):
    bench = new_bench()
    sentence = annotate(sale("Mia", word), "sold", word, f"{word}.v", **{word: "Mia"})
    sentence = replace(sentence, document=word, metadata={"z": word, "long": 1e22, "a": 1.0})
    bench.add(sentence, replace(sale("Tom", word + "s"), document="other"))
    [kept] = bench.exported()
    assert (kept.text, kept.document, kept.frames[0].frame) == (sentence.text, word, word)
    assert repr(kept.metadata) == repr(sentence.metadata)
    assert len(find_sentences(bench.project, by_form(word))) == 1
    with pytest.raises(IntegrityError), transaction.atomic():
        bench.project.frames.create(name=word)


def test_the_longest_name_of_a_project_restores(new_bench):
    bench = new_bench()
    Project.objects.update(name="x" * 100)
    assert restored(bench, archive_of(bench)).project.name == "x" * 100


def test_text_sorts_by_code_point_and_only_ascii_has_capitals(project):
    for name in ("b", "Ä", "a_b", "B", "ä", "aa"):
        project.frames.create(name=name)
    assert names(project.frames.order_by("name")) == ["B", "a_b", "aa", "b", "Ä", "ä"]
    assert names(project.frames.filter(name__icontains="B")) == ["b", "a_b", "B"]
    assert names(project.frames.filter(name__icontains="ä")) == ["ä"]


def test_rows_keep_their_order_through_an_update(project):
    for name in "abc":
        project.frames.create(name=name, extras={"name": name})
    assert Frame.objects.filter(extras={"name": "a"}).update(definition="Changed.") == 1
    assert names(Frame.with_removed.all()) == ["a", "b", "c"]


def test_members_sort_by_code_point(project):
    for name in ("b", "Ä", "B", "a"):
        project.memberships.create(user=User.objects.create_user(name), rank=1)
    members = project.memberships.order_by(ByCodePoint("user__username"))
    assert [member.user.username for member in members] == ["B", "a", "b", "Ä"]


@pytest.mark.parametrize(
    "query",
    [{}, {"sort": "score"}, {"least": "50", "most": "85"}, {"unit": "sell.v"}, {"frame": "No"}],
)
def test_cards_come_as_the_queue_lists_them_with_ties_and_nulls(new_bench, query):
    bench = new_bench()
    sales = (labelled_sale("Mia", goods) for goods in ("bike", "car", "van", "hat"))
    bench.add(*map(proposed, sales, (0.8, 0.4, 0.8, 0.9)))
    Proposal.objects.update(rank=1)
    Proposal.objects.filter(sentence=bench.sentence("van")).update(score=0.5)
    by_score = "sort" in query
    listed = waiting(bench.project, "review", by_score=by_score)
    cards = bench.cards(**query)
    assert [card["proposal"] for card in cards] == [
        each.pk for each in listed.filter(**narrowing(bench.project, query))
    ]
    expected = {"sort": "van hat bike car", "least": "bike van", "frame": ""}
    goods = " ".join(card["sentence"]["words"][3][0] for card in cards)
    assert goods == expected.get(next(iter(query), ""), "bike car van hat")


def test_a_number_that_is_too_large_finds_nothing(new_bench):
    bench = new_bench()
    assert names(Project.objects.filter(pk__in=many([bench.project.pk, 2**70]))) == ["Sales"]
    assert names(Project.objects.exclude(pk__in=many([]))) == ["Sales"]
    assert bench.client.get(f"/projects/{2**70}/").status_code == 404
    assert bench.get(f"lexicon/frames/{2**40}/").status_code == 404


def test_the_word_index_minds_order_and_columns_in_a_row_of_any_size():
    very_many = " ".join(f"w{number}" for number in range(60_000))
    FILLERS.add([(1, "", "a", "b c", "d"), (2, "", "b", "c b", ""), (3, "", "", very_many, "d")])
    in_forms = lambda *words: fulltext.phrase("forms", words)  # noqa: E731
    for query, ids in [
        (in_forms("b", "c"), [1]),
        (in_forms("d"), []),
        (in_forms(""), []),
        (in_forms("w59999"), [3]),
        (fulltext.phrase("forms lemmas", ["d"]), [1, 3]),
        (fulltext.without(in_forms("b"), fulltext.phrase("role", ["a"])), [2]),
    ]:
        assert FILLERS.find(query) == ids, query
