from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion import resources
from expansion.implicit.antecedents import with_candidates
from expansion.implicit.cases import OWN
from expansion.implicit.chains import matches
from expansion.implicit.discourse import Discourse
from expansion.implicit.linker import Linker, train_linker
from expansion.implicit.rolesets import fetch_rolesets, roleset_of
from expansion.lexicon import Lexicon
from expansion.sentences import Coreferent, Instance, Role, Sentence, Token, overlap
from expansion.thesis.linker import prepare_thesis_linker
from tests.engine.stories import asking, document, meetings, mention, with_roles
from tests.writing import annotate, parse, sale, spans

TOM = "Tom/PROPN/1/nsubj entered/VERB/1/root/enter the/DET/3/det village/NOUN/1/obj"
SOLD = "Mia/PROPN/1/nsubj sold/VERB/1/root/sell the/DET/3/det bike/NOUN/1/obj"
HE = "He/PRON/1/nsubj smiled/VERB/1/root/smile"


@pytest.fixture(autouse=True)
def wordnet():
    resources.fetch(resources.WORDNET)


def ranked(linker, window, position, role, **options):
    ranking = linker.rank(window, position, window[position].frames[0], role, **options)
    by_id = {sentence.id: sentence for sentence in window}
    return [by_id[c.mention.sentence].words(c.mention.spans) for c in ranking.candidates]


def entities(*sentences):
    """The words of each entity that has several."""
    discourse = Discourse(document(*sentences), "en")
    return sorted(
        [discourse.graphs[m.sentence].word(m.phrase.node) for m in members]
        for members in discourse.members.values()
        if len(members) > 1
    )


@pytest.fixture
def sale_story():
    return document(TOM, annotate(parse(SOLD), "sold", "Sell", Seller="Mia", Goods="the bike"))


@pytest.mark.parametrize(("role", "best"), [("Buyer", "Tom"), ("Place", "the village")])
def test_before_any_link_the_name_of_a_role_guides_the_choice(sale_story, role, best):
    found = ranked(Linker("en"), sale_story, 1, role)
    assert found[0] == best
    assert not {"Mia", "the bike"} & set(found)


def test_goods_are_things():
    window = document(TOM, SOLD, "Zoe/PROPN/1/nsubj paid/VERB/1/root/pay")
    window[2] = annotate(window[2], "paid", "Commerce_pay", Buyer="Zoe")
    [best] = Linker("en").rank(window, 2, window[2].frames[0], "Goods", limit=1).candidates
    assert best.mention.spans == spans(window[1], "the bike")


def test_overt_roles_teach_what_fills_a_role(sale_story):
    def trained(filler):
        return train_linker([annotate(sale("Ann", "town"), "sold", "Sell", Xq=filler)] * 20, "en")

    assert ranked(trained("Ann"), sale_story, 1, "Xq")[0] == "Tom"
    assert ranked(trained("the town"), sale_story, 1, "Xq")[0] == "the village"


def test_who_fills_the_same_role_nearby_is_preferred():
    gift = parse("Ann/PROPN/1/nsubj gave/VERB/1/root Bo/PROPN/1/iobj Eve/PROPN/1/obj")
    last = with_roles(parse(SOLD), "sold", "Give")
    for name in ("Ann", "Bo"):
        story = document(annotate(gift, "gave", "Give", Donor=name), last)
        assert ranked(Linker("en"), story, 1, "Donor")[0] == name


def test_only_shown_sentences_give_candidates(sale_story):
    story = document(*sale_story, "Ann/PROPN/1/nsubj left/VERB/1/root")
    assert "Ann" in ranked(Linker("en"), story, 1, "Buyer")
    assert "Ann" not in ranked(Linker("en"), story, 1, "Buyer", shown=range(2))


def test_names_heads_and_agreeing_pronouns_are_joined():
    woman = "The/DET/1/det woman/NOUN/2/nsubj left/VERB/2/root the/DET/4/det village/NOUN/2/obj"
    meets = "She/PRON/1/nsubj met/VERB/1/root him/PRON/1/obj"
    assert entities(TOM, woman, meets) == [["Tom", "him"], ["village"] * 2, ["woman", "She"]]


def test_i_and_you_change_with_the_speaker():
    def speech(word):
        return f'"/PUNCT/2/punct {word}/PRON/2/nsubj won/VERB/2/root "/PUNCT/2/punct'

    said = f"{speech('I')} said/VERB/2/parataxis Mia/PROPN/4/nsubj ./PUNCT/2/punct"
    story = speech("I"), speech("You"), said, "I/PRON/1/nsubj left/VERB/1/root"
    assert entities(*story) == [["I", "You", "I", "Mia"]]


def test_annotators_chains_overrule_the_resolver():
    def chained(description, word, chain):
        sentence = parse(description)
        return replace(sentence, coreference=(Coreferent(chain, spans(sentence, word)),))

    story = chained(SOLD, "Mia", "a"), chained(TOM, "Tom", "b"), chained(HE, "He", "a")
    assert entities(*story) == [["Mia", "He"]]


def test_an_entity_is_offered_once(sale_story):
    story = document(TOM, HE, sale_story[1])
    assert len({"Tom", "He"} & set(ranked(Linker("en"), story, 2, "Buyer"))) == 1


def thesis(corpora, language="und"):
    linker = prepare_thesis_linker(corpora, language, Lexicon())
    return linker.fitted({name: linker.examples(some) for name, some in corpora.items()})


@pytest.mark.parametrize("train", [lambda s: train_linker(s, "und"), lambda s: thesis({OWN: s})])
@pytest.mark.parametrize(("linked", "best"), [("thing", "the bike0"), ("person", "Mia")])
def test_links_teach_the_ranking(train, linked, best):
    linker = train(meetings(30, linked))
    assert linker.links == 30
    assert ranked(linker, asking(meetings(1), "DNI"), 1, "First")[0] == best


def test_recoverability_is_learned_and_a_settled_role_has_less_to_teach():
    linker, story = train_linker(meetings(30), "und"), asking(meetings(1), "DNI")
    first, second, new = (
        linker.rank(story, 1, story[1].frames[0], role) for role in ("First", "Second", "Third")
    )
    assert first.recoverable > 0.9 > 0.2 > second.recoverable
    assert new.informativeness > max(first.informativeness, second.informativeness)


def test_proposals_and_documents_without_links_teach_no_ranking():
    proposed = [
        replace(s, frames=tuple(replace(i, status="proposed") for i in s.frames))
        for s in meetings(5)
    ]
    assert train_linker(proposed + asking(meetings(5, name="b"), "INI"), "und") == Linker("und")


@pytest.mark.parametrize("method", ["frameloom", "thesis"])
def test_with_augmentation_the_own_corpus_has_the_last_word(method):
    own, other = meetings(15, "person"), meetings(30, "thing", "other")
    if method == "thesis":
        augmented, joined = thesis({OWN: own, "a": other}), thesis({OWN: own + other})
    else:
        augmented = train_linker(own, "und", others={"a": other})
        joined = train_linker(own + other, "und")
    story = asking(meetings(1), "DNI")
    assert ranked(augmented, story, 1, "First")[0] == "Mia"
    assert ranked(joined, story, 1, "First")[0] == "the bike0"


def test_completing_decides_unknown_roles_and_keeps_what_is_settled():
    linker, settled = train_linker(meetings(30), "und"), meetings(2)
    assert with_candidates(linker, settled, settled) == settled
    asked = asking(settled)
    [instance] = with_candidates(linker, asked, asked)[1].frames
    first, second = instance.roles
    assert (first.null, first.candidates[0]) == ("DNI", mention(asked[0], "the bike0"))
    assert second == Role("Second", null="INI")
    assert instance.provenance == {"nulls_by_labeler": ["First", "Second"]}


def test_candidates_never_come_from_another_document():
    asked = asking([*meetings(1, name="a"), *meetings(1, name="b")], "DNI")
    for sentence in with_candidates(Linker("und"), asked, asked)[1::2]:
        found = {c.sentence[0] for role in sentence.frames[0].roles for c in role.candidates}
        assert found == {sentence.document}


def test_the_thesis_looks_for_the_predominant_roles_in_three_sentences():
    overt = annotate(sale("Ann", "hat"), "sold", "Pay", First="the hat")
    linker = thesis({OWN: [*meetings(30), overt]})
    story = meetings(3)
    story[5] = with_roles(story[5], "paid", "Pay")
    [role] = with_candidates(linker, story, story)[5].frames[0].roles
    assert (role.name, role.null) == ("First", "DNI")
    assert role.candidates[0] == mention(story[4], "the desk2")
    assert {c.sentence for c in role.candidates} <= {"story3", "story4", "story5"}


FRAMES = """<frameset><predicate lemma="sell"><roleset id="{0}" {1}><roles>
<role descr="seller" n="0"/><role descr="thing sold" n="1"/><role descr="end point" n="2"/></roles>
<example><arg n="0">[*-1] -> He</arg><arg n="1">a hat of felt</arg></example>
</roleset></predicate></frameset>"""
BANKS = {
    "wordnet/data.noun": "",
    "wordnet/index.sense": "hat%1:06:00:: 1 1 9\nvillage%1:15:00:: 2 1 3\n",
    "propbank/frames/sell.xml": FRAMES.format("sell.01", ""),
    "propbank/prop.txt": "a 0 1 gold sell.01 vf--a 0:1-ARG0 2:1-ARG1 3:1-ARG2-to 4:1-ARGM-TMP\n" * 2
    + "a 1 1 gold sell.01 vf--a 2:1-ARG1\n",
    "nombank.1.0/frames/sale.xml": FRAMES.format("sale.01", 'source="verb-sell.01"'),
    "nombank.1.0/nombank.1.0": "a 0 1 sale 01 1:0-rel 2:1-ARG1\n",
}


@pytest.fixture
def banks(tmp_path, monkeypatch):
    for name, content in BANKS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setenv("FRAMELOOM_CACHE", str(tmp_path))
    fetch_rolesets()


def test_role_sets_come_from_propbank_and_nombank(banks):
    verb, noun = (roleset_of("sell.01", "en", is_verb=is_verb) for is_verb in (True, False))
    assert (verb.patterns, noun.patterns) == ({"arg0 arg1 arg2": 2, "arg1": 1}, {"arg1": 1})
    assert verb.rate("arg1") > verb.rate("arg0") > verb.rate("arg3")
    assert roleset_of("sell.07", "en", is_verb=True) == verb
    assert roleset_of("Selling", "en", is_verb=True) is None
    story = document(TOM, with_roles(parse("sold/VERB/0/root/sell"), "sold", "sell.01"))
    assert [ranked(Linker("en"), story, 1, role)[0] for role in ("A0", "A2")] == [
        "Tom",
        "the village",
    ]


def test_without_marked_roles_the_thesis_takes_them_from_the_parse(banks):
    linker = thesis({OWN: meetings(10, frame="sell.01", roles=("A2", "A3"))}, "en")
    story = document(TOM, with_roles(parse(SOLD), "sold", "sell.01"))
    assert [r.name for r in with_candidates(linker, story, story)[1].frames[0].roles] == ["A2"]


WORDS = ('"', "I", "you", "he", "it", "Mia", "house", "ran", "of", ",", "t")
TAGS = ("NOUN", "PROPN", "PRON", "VERB", "AUX", "ADP", "DET", "PUNCT", "ADJ")
LABELS = ("nsubj", "obj", "conj", "appos", "prep", "pobj", "case", "obl", "xcomp", "aux", "poss")


@st.composite
def sentences(draw):
    words = draw(st.lists(st.sampled_from(WORDS), max_size=6))
    order, tokens, start = draw(st.permutations(range(len(words)))), [], 0
    for node, word in enumerate(words):
        head = draw(st.sampled_from(order[: order.index(node) + 1]))
        pos, label = draw(st.sampled_from(TAGS)), draw(st.sampled_from(LABELS))
        tokens.append(Token(start, start + len(word), word, pos, head, label))
        start += len(word) + 1
    return Sentence(" ".join(words), tokens=tuple(tokens))


@pytest.fixture(scope="module")
def linkers():
    return Linker("en"), replace(thesis({OWN: meetings(5)}), language="en")


@settings(max_examples=50)
@given(window=st.lists(sentences(), min_size=1, max_size=3), data=st.data())
def test_any_parse_gives_distinct_candidates_in_order_beside_the_target(linkers, window, data):
    window = document(*window)
    position = data.draw(st.integers(0, len(window) - 1))
    here = window[position]
    target = (data.draw(st.sampled_from(here.tokens))[:2],) if here.tokens else ()
    for linker in linkers:
        found, recoverable, informativeness = linker.rank(window, position, Instance(target), "A0")
        shares = [candidate.probability for candidate in found]
        assert shares == sorted(shares, reverse=True)
        assert all(0 <= share <= 1 for share in (*shares, recoverable))
        assert informativeness >= 0
        for number, (one, _) in enumerate(found):
            assert not (one.sentence == here.id and overlap(one.spans, target))
            assert not any(matches(one, other.mention) for other in found[:number])
