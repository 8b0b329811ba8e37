from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

from expansion.formats import Findings, read, read_lexicon, write
from expansion.formats.salsa.reader import read_corpus
from expansion.formats.source import Source
from expansion.sentences import Mention, Role
from tests.engine.formats.samples import CORPUS, LEXICON, PARSE, PLAIN, read_bytes
from tests.engine.formats.xml_samples import SALSA as SAMPLE


def read_sample(folder, old="", new=""):
    return read_bytes(folder, SAMPLE.replace(old, new).encode("latin-1"))


def test_nodes_become_spans(tmp_path):
    contents = read_sample(tmp_path)
    sentence = contents.sentences[1]
    (instance,) = sentence.frames
    assert (sentence.text, sentence.tokens) == ("Der Arbeitstag fängt früh an", ())
    assert (sentence.words(instance.target), instance.lu) == ("fängt an", "anfangen.v")
    assert (instance.flags, sentence.metadata["flags"]) == (("Metaphor",), ["REEXAMINE"])
    assert instance.roles == (
        Role("Event", ((0, 14),)),
        Role("Time", ((11, 14),), flags=("Underspecified",)),
        Role("Agent", null="DNI", antecedent=Mention("a", ((0, 4),))),
        Role("Place", null="INI"),
        Role("Source", flags=("Speaker",)),
    )
    assert [role.core_type for role in contents.lexicon.frames[0].roles[:2]] == [
        "Core",
        "Peripheral",
    ]
    assert (contents.defects, contents.credits) == ((), ("A project",))


@pytest.mark.parametrize(
    ("old", "new", "defect"),
    [
        ('<fenode idref="a_1"/>', '<fenode idref="gone"/>', "dropped the node gone"),
        ('<uspitem idref="c_f3"/>', '<uspitem idref="gone"/>', "dropped an alternative"),
        ("</body>", '<subcorpus external="file:more.xml"/></body>', "left out the subcorpus"),
        ('<fenode idref="b_5"/><fenode idref="b_3"/>', "", "without a target"),
        ('word="Tag"', 'word="Nacht"', "took the whole word"),
        ('"HD" idref="b_3"', '"HD" idref="gone"', "edge to an unknown node"),
    ],
)
def test_defects_are_listed_and_reading_goes_on(tmp_path, old, new, defect):
    (listed,) = read_sample(tmp_path, old, new).defects
    assert listed.startswith("upload, line ")
    assert defect in listed


def test_a_cycle_in_a_graph_does_no_harm(tmp_path):
    assert read_sample(tmp_path, "secedge", "edge").sentences[1].frames


def test_an_imported_tree_is_written_as_it_came(tmp_path):
    def nodes(root):
        return [(e.tag, dict(e.attrib)) for e in root.iter("graph", "t", "nt", "edge", "secedge")]

    assert write(read_sample(tmp_path).sentences, tmp_path / "out.xml", format="salsa") == ()
    written = etree.parse(tmp_path / "out.xml")
    assert nodes(written) == nodes(etree.fromstring(SAMPLE.encode("latin-1")))
    assert written.xpath("//fe[@name='Event']/fenode/@idref") == ["b_500"]


def test_a_role_points_to_the_phrase_built_from_the_parse(tmp_path):
    write([replace(PLAIN, tokens=PARSE)], tmp_path / "out.xml", format="salsa")
    written = etree.parse(tmp_path / "out.xml")
    assert written.xpath("//nt[@id=//fe[@name='Goods']/fenode/@idref]/@cat") == ["NP"]


def test_ids_are_unique_and_everything_used_is_declared(tmp_path):
    losses = write(CORPUS, tmp_path / "out.xml", format="salsa", lexicon=LEXICON)
    written = etree.parse(tmp_path / "out.xml")
    ids = written.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert set(written.xpath("//@idref | //@root")) <= set(ids)
    assert set(written.xpath("//body//flag/@name")) == set(written.xpath("//flags/flag/@name"))
    assert "space_before" in written.xpath("//feature/@name")
    assert "Left out of the lexicon: frame relations (1)" in losses


@pytest.mark.parametrize(
    ("name", "instances"),
    [
        ("semeval1010-en-sample", 10),
        ("steps2014-testdaten.adjudicated", 2228),
        ("tiger-sample-complexframe", 7),
        ("tiger-sample-noncontiguousframe", 6),
    ],
)
def test_public_files_are_read_whole_and_need_no_notes(shared_data, tmp_path, name, instances):
    contents = read(shared_data / f"salsa-xml/{name}.xml")
    assert sum(len(sentence.frames) for sentence in contents.sentences) == instances
    out = tmp_path / "out.xml"
    assert write(contents.sentences, out, format="salsa", lexicon=contents.lexicon) == ()
    assert read(out).sentences == contents.sentences
    assert read_lexicon(out) == contents.lexicon


def export(sentences, folder):
    losses = write(sentences, folder / "out.xml", format="salsa")
    assert read(folder / "out.xml").sentences == tuple(sentences)
    return etree.parse(folder / "out.xml"), losses


def test_texts_and_parameters_of_flags_and_further_attributes_go_back(tmp_path):
    written, losses = export(read_sample(tmp_path).sentences, tmp_path)
    assert losses == ()
    assert written.xpath("//global[@type='LATER'][@param='syntax']/text()") == ["Ask & see"]
    assert written.xpath("//fe/flag[@source='second pass']/text()") == ["or the Topic?"]
    assert written.xpath("//s[@source='radio']//frame[@source]/target/@headlemma") == ["rechnen"]
    assert written.xpath("//part/@word") == ["Arbeit", "Tag"]
    assert written.xpath("//head//*[@name='rechnen1-salsa']/*/@name") == ["Counter", "Sum"]


def blocks(written, tag):
    return [
        [written.xpath(f"//*[@id='{key}']/@name")[0] for key in block.xpath("uspitem/@idref")]
        for block in written.iterfind(f".//{tag}/uspblock")
    ]


def test_underspecification_blocks_go_back_as_they_came(tmp_path):
    written, _ = export(read_sample(tmp_path).sentences, tmp_path)
    assert blocks(written, "uspframes") == [["rechnen1-salsa", "Expectation"]]
    assert blocks(written, "uspfes") == [["Time"], ["Counter", "Cognizer"]]
    assert not written.xpath("//flag[@name='Underspecified']")


def test_frames_that_a_person_put_on_one_target_are_alternatives(tmp_path):
    written, _ = export(CORPUS, tmp_path)
    assert blocks(written, "uspframes") == []  # one of the two is unfinished
    both = (PLAIN.frames[0], replace(PLAIN.frames[0], frame="Giving"))
    written, _ = export([replace(PLAIN, frames=both)], tmp_path)
    assert blocks(written, "uspframes") == [["Selling", "Giving"]]


def test_links_point_forward_and_into_several_sentences_until_they_are_corrected(tmp_path):
    sentences = list(read_sample(tmp_path).sentences)
    counting = sentences[2].frames[0]
    assert counting.roles[1] == Role("Sum", null="DNI", antecedent=Mention("d", ((0, 9),)))
    written, _ = export(sentences, tmp_path)
    assert written.xpath("//fe[@name='Sum']/fenode/@idref") == ["d_1", "d_2", "b_500"]
    corrected = (replace(counting.roles[1], antecedent=Mention("a", ((0, 4),))),)
    counting = replace(counting, provenance={"origin": "hand", "imported": counting.provenance})
    sentences[2] = replace(sentences[2], frames=(counting,))
    assert len(export(sentences, tmp_path)[0].xpath("//fe[@name='Sum']/fenode")) == 3
    sentences[2] = replace(sentences[2], frames=(replace(counting, roles=corrected),))
    written, _ = export(sentences, tmp_path)
    assert written.xpath("//fe[@name='Sum']/fenode/@idref") == ["a_1"]


def test_in_files_joined_by_hand_a_link_goes_to_the_nearest_node(tmp_path):
    body = SAMPLE.partition("<body>")[2].partition("</body>")[0]
    sentences = read_sample(tmp_path, body, body * 2).sentences
    assert [s.id for s in sentences[4:6]] == ["a-5", "b-6"]
    assert [sentences[n].frames[0].roles[2].antecedent.sentence for n in (1, 5)] == ["a", "a-5"]


def test_a_built_tree_holds_its_parse_without_a_note(tmp_path):
    written, losses = export([replace(PLAIN, tokens=PARSE)], tmp_path)
    assert losses == ()
    assert written.xpath("//t[@word='sold']/@*[name()!='id']") == ["sold", "sell", "VBD", "VERB"]


def test_an_export_of_an_earlier_release_imports_whole():
    contents = read(Path(__file__).parents[2] / "releases/0.1.0.salsa.xml")
    assert (contents.sentences, contents.defects) == (CORPUS, ())


def test_sentences_come_before_the_file_is_read(tmp_path):
    path = tmp_path / "long.xml"
    write([replace(PLAIN, id=f"s{number}") for number in range(2000)], path, format="salsa")
    with path.open("rb") as file:
        sentences = read_corpus(Source("long", lambda: file, path.stat().st_size), Findings())
        assert next(sentences).frames == PLAIN.frames
        assert file.tell() < path.stat().st_size / 4
