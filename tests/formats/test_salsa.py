from dataclasses import replace

import pytest
from lxml import etree

from expansion.formats import read, read_lexicon, write
from expansion.sentences import Mention, Role
from tests.formats.samples import CORPUS, LEXICON, PARSE, PLAIN, read_bytes

SAMPLE = """<?xml version="1.0" encoding="ISO-8859-1"?>
<corpus><head><frames xmlns="http://www.clt-st.de/framenet/frame-database">
  <frame name="Start"><element name="Event" optional="false"/><element name="Time" optional="true"/>
  </frame></frames></head><body>
<s id="a"><graph root="a_1"><terminals><t id="a_1" word="Jörg"/></terminals></graph></s>
<s id="b"><graph root="b_501"><terminals>
    <t id="b_1" word="Der"/><t id="b_2" word="Arbeitstag" morph="Sg"/>
    <t id="b_3" word="fängt" pos="VVFIN"/><t id="b_4" word="früh"/><t id="b_5" word="an"/>
  </terminals><nonterminals>
    <nt id="b_500" cat="NP"><edge label="NK" idref="b_1"/><edge label="NK" idref="b_2"/>
      <secedge label="SB" idref="b_501"/></nt>
    <nt id="b_501" cat="S"><edge label="SB" idref="b_500"/><edge label="HD" idref="b_3"/></nt>
  </nonterminals></graph>
  <sem><globals><global type="REEXAMINE"/></globals>
  <splitwords><splitword idref="b_2"><part id="p0" word="Arbeit"/><part id="p1" word="Tag"/>
  </splitword></splitwords><frames>
  <frame name="Start" id="f1"><target lemma="anfangen"><fenode idref="b_5"/><fenode idref="b_3"/>
    </target><flag name="Metaphor"/>
    <fe name="Event" id="e1"><fenode idref="b_500"/></fe>
    <fe name="Time" id="e2"><fenode idref="p1"/></fe>
    <fe name="Agent" id="e3"><fenode idref="a_1"/><flag name="Definite_Interpretation"/></fe>
    <fe name="Place" id="e4"><flag name="INI"/></fe>
    <fe name="Source" id="e5"><flag name="Speaker"/></fe></frame>
  </frames><usp><uspfes><uspblock><uspitem idref="e2"/></uspblock></uspfes></usp></sem></s>
</body></corpus>"""


def read_sample(folder, old="", new=""):
    return read_bytes(folder, SAMPLE.replace(old, new).encode("latin-1"))


def test_nodes_become_spans(tmp_path):
    contents = read_sample(tmp_path)
    sentence = contents.sentences[1]
    (instance,) = sentence.frames
    assert (sentence.text, sentence.tokens) == ("Der Arbeitstag fängt früh an", ())
    assert (sentence.words(instance.target), instance.lu) == ("fängt an", "anfangen.v")
    assert (instance.flags, sentence.metadata) == (("Metaphor",), {"flags": ["REEXAMINE"]})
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
    assert contents.defects == ()


@pytest.mark.parametrize(
    ("old", "new", "defect"),
    [
        ('<fenode idref="b_500"/>', '<fenode idref="gone"/>', "dropped the node gone"),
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
