"""Whole releases: their details, other framenets' liberties, and damage."""

import json
import random
import re
import tarfile
from dataclasses import replace

import pytest
from lxml import etree

from expansion.errors import InputError
from expansion.formats import read, read_lexicon, write
from expansion.formats.framenet import xml_file
from expansion.lexicon import Lexicon
from expansion.sentences import Instance, Label, Role
from tests.engine.formats.samples import read_bytes, snapshot
from tests.rigs.framenet import nltk_view, round_trip, unlisted_differences

ROUNDS, EXPORT_EVERY = 60, 4
NAMESPACE = 'xmlns="http://framenet.icsi.berkeley.edu"'
WHEN = "03/04/2005 06:07:08 PST Fri"
MADE = f'cBy="Al" cDate="{WHEN}"'
UNIT = 'ID="30" name="sell off.v" POS="V" status="Finished_Initial" incorporatedFE="Goods"'
LEXEMES = """<lexeme name="sell" POS="V" order="1" headword="true"/>
    <lexeme name="off" POS="AVP" order="2" breakBefore="true"/>"""
HEADER = """<corpus ID="5" name="Notes" description="Private notes">
    <document ID="6" name="diary" description="A diary"/></corpus>"""


def role(name, number, more=""):
    return f"""<FE ID="{number}" name="{name}" abbrev="" coreType="Core" fgColor="FFFFFF"
    bgColor="FF0000" {MADE}><definition/>{more}</FE>"""


def sentence(number, text, naming="", more=""):
    return f"""<sentence ID="{number}" sentNo="1" aPos="0" corpID="5" docID="6"><text>{text}</text>
    <annotationSet ID="{number}1" status="UNANN" cDate="{WHEN}">
      <layer name="PENN" rank="1"><label name="NP" start="0" end="2"/></layer>
      <layer name="NER" rank="1"><label name="a 100% name" start="0" end="2"/></layer>
      <layer name="WSL" rank="1"/></annotationSet>
    <annotationSet ID="{number}2" status="AUTO_APP" cDate="{WHEN}" {naming}>
      <layer name="FE" rank="1"><label name="Seller" start="0" end="2" cBy="Al" feID="7"/>
        <label name="Goods" itype="INC" cBy="Bo" feID="8"/></layer>
      <layer name="FE" rank="2"><label name="Seller" itype="DNI" cBy="Al" feID="7"/></layer>
      <layer name="GF" rank="1"><label name="Ext" start="0" end="2"/></layer>
      <layer name="Verb" rank="1"/>
      <layer name="Target" rank="1"><label name="Target" start="4" end="7" cBy="Al"/></layer>
      <layer name="Target" rank="2"><label name="Target" start="9" end="11" cBy="Al"/></layer>
    </annotationSet>{more}</sentence>"""


NAMING = 'frameName="Selling" frameID="100" luName="sell off.v" luID="30"'
CONSTRUCTION = """<annotationSet ID="99" status="MANUAL" cxnName="Ellipsis" cxnID="3">
    <layer name="CE" rank="1"><label name="Gap" itype="INI"/></layer></annotationSet>"""
FILES = {
    "frame/Selling.xml": f"""<frame {NAMESPACE} ID="100" name="Selling" {MADE}>
    <definition>Trade.&lt;ex&gt;&lt;fex name="Seller"&gt;Ann&lt;/fex&gt; &lt;t&gt;sold&lt;/t&gt;
    &lt;/ex&gt;</definition>
    {role("Seller", 7, '<semType ID="2" name="Person"/>')}{role("Goods", 8)}
    <frameRelation type="Inherits from"><relatedFrame ID="101">Giving</relatedFrame></frameRelation>
    <lexUnit {UNIT} lemmaID="9" {MADE}><definition>Get rid of.</definition>
    <sentenceCount annotated="2" total="12"/>{LEXEMES}</lexUnit></frame>""",
    "frame/Giving.xml": f"""<frame {NAMESPACE} ID="101" name="Giving" {MADE}><definition/>
    {role("Donor", 9)}</frame>""",
    "frRelation.xml": f"""<frameRelations {NAMESPACE}>
    <frameRelationType ID="4" name="Inheritance" superFrameName="Parent" subFrameName="Child">
    <frameRelation ID="40" superFrameName="Giving" subFrameName="Selling" supID="101" subID="100">
    <FERelation ID="41" superFEName="Donor" subFEName="Seller" supID="9" subID="7"/>
    </frameRelation></frameRelationType></frameRelations>""",
    "semTypes.xml": f"""<semTypes {NAMESPACE}>
    <semType ID="1" name="Thing" abbrev="T"><definition>Any.</definition></semType>
    <semType ID="2" name="Person" abbrev="P"><definition>Somebody.</definition>
    <superType supID="1" superTypeName="Thing"/></semType></semTypes>""",
    "frameIndex.xml": f"""<frameIndex {NAMESPACE}><frame ID="100" name="Selling" mDate="{WHEN}"/>
    <frame ID="101" name="Giving"/></frameIndex>""",
    "luIndex.xml": f"""<luIndex {NAMESPACE}>
    <lu ID="30" name="sell off.v" frameName="Selling" frameID="100"/></luIndex>""",
    "fulltextIndex.xml": f"<fulltextIndex {NAMESPACE}>{HEADER}</fulltextIndex>",
    "fulltext/Notes__diary.xml": f"""<fullTextAnnotation {NAMESPACE}><header>{HEADER}</header>
    {sentence(12, "Mia sold off .", NAMING, CONSTRUCTION)}</fullTextAnnotation>""",
    "lu/lu30.xml": f"""<lexUnit {NAMESPACE} {UNIT} frame="Selling" frameID="100">
    <header>{HEADER}</header><definition/>{LEXEMES}
    <subCorpus name="V-np">{sentence(13, "Eve sold off too . ")}</subCorpus>
    <subCorpus name="added">{sentence(12, "Mia sold off .")}</subCorpus></lexUnit>""",
}


def release_in(folder, change=str, without=()):
    for name in FILES.keys() - set(without):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(change(FILES[name]))
    return folder


@pytest.fixture
def release(tmp_path):
    return release_in(tmp_path / "release")


@pytest.fixture
def check_validity(framenet):
    schemas = {path.stem: path for path in (framenet / "schema").iterdir()}
    schemas["fullTextAnnotation"] = schemas["fullText"]
    loaded = {}

    def check(folder):
        for path in folder.rglob("*.xml"):
            root = etree.QName((document := etree.parse(path)).getroot()).localname
            if root not in loaded:
                loaded[root] = etree.XMLSchema(etree.parse(schemas[root]))
            loaded[root].assertValid(document)

    return check


def exported(contents, folder, sentences=None):
    sentences = contents.sentences if sentences is None else sentences
    return write(sentences, folder, format="framenet", lexicon=contents.lexicon)


def test_all_layers_and_ids_are_read(release):
    contents = read(release)
    example, text = contents.sentences
    assert (example.document, text.document) == ("sell off.v (Selling)", "Notes__diary")
    details = text.metadata["framenet"]
    assert details["source"] == ["5", "Notes", "Private notes", "6", "diary", "A diary"]
    tags, construction = details["sets"]
    assert tags["layers"] == {"PENN": "0 2 NP", "NER": "0 2 a%20100%25%20name", "WSL": ""}
    assert construction["layers"] == {"CE": "- INI Gap"}
    (sale,) = text.frames
    assert sale.labels == (Label("FE", "Seller", (), 2), Label("GF", "Ext", ((0, 3),)))
    found = sale.provenance["framenet"]
    assert (found["ID"], found["status"], found["itypes"]) == ("122", "AUTO_APP", ["DNI"])
    assert (found["listed"], found["authors"]["FE Goods -"]) == (["added"], "Bo")
    assert [kind.parents for kind in contents.lexicon.semantic_types] == [(), ("Thing",)]


def test_an_export_holds_the_release_without_notes(release, tmp_path, check_validity):
    assert exported(read(release), tmp_path / "out") == ()
    check_validity(tmp_path / "out")
    assert snapshot(tmp_path / "out").keys() == {*FILES, "README.txt"}
    assert round_trip(release, tmp_path / "again")[0] == 0
    view = nltk_view(tmp_path / "out")[0]
    assert view == nltk_view(release)[0]
    assert view.total() == 5
    exported(read(tmp_path / "out"), tmp_path / "again")
    assert snapshot(tmp_path / "again") == snapshot(tmp_path / "out")


def test_the_checks_notice_a_change(release, tmp_path):
    changed = release_in(tmp_path / "other", lambda text: text.replace('"DNI"', '"INI"'))
    views = nltk_view(release)[0], nltk_view(changed)[0]
    assert unlisted_differences(*views, release, []) == 6
    assert unlisted_differences(*views, release, ["release/lu/lu30.xml, line 5: a defect"]) == 4


def test_a_sample_of_release_1_7(framenet, tmp_path, check_validity):
    sample = tmp_path / "sample"
    text = "Miscellaneous__SadatAssassination"
    (sample / "fulltext").mkdir(parents=True)
    document = etree.parse(framenet / f"fulltext/{text}.xml")
    del document.getroot()[2:]
    document.write(sample / f"fulltext/{text}.xml")
    frames = {"Duplication", *document.xpath("//@frameName")}
    units = {"10", *document.xpath("//@luID")}
    wanted = {
        "frame": lambda e: e.get("name") in frames,
        "lu": lambda e: e.get("ID") in units,
        "lexUnit": lambda e: e.get("ID") in units,
        "subCorpus": lambda e: e.getparent().get("ID") == "10",
        "frameRelation": lambda e: {e.get("subFrameName"), e.get("superFrameName")} <= frames,
        "document": lambda e: text.endswith(f"__{e.get('name')}"),
    }
    names = [f"frame/{name}.xml" for name in frames] + [f"lu/lu{number}.xml" for number in units]
    for name in (*names, *(path.name for path in framenet.glob("*.xml"))):
        root = etree.parse(framenet / name).getroot()
        for element in root.xpath("*|*/*[@superFrameName or @description]"):
            if not wanted.get(etree.QName(element).localname, lambda e: True)(element):
                element.getparent().remove(element)
        (sample / name).parent.mkdir(exist_ok=True)
        (sample / name).write_bytes(etree.tostring(root))
    changed, defects = round_trip(sample, tmp_path / "out")
    check_validity(tmp_path / "out")
    before, after = nltk_view(sample)[0], nltk_view(tmp_path / "out")[0]
    assert (changed, unlisted_differences(before, after, sample, defects)) == (0, 0)
    assert before.total() > 74
    assert "Berkeley FrameNet" in read(sample).credits[0]


def recased(change):
    names = re.compile(r"(?<=<)/?\w+|\b(?!xmlns)\w+(?==\")")
    return lambda text: names.sub(lambda m: change(m[0]), text).replace("fex NAME", "fex name")


def with_containers(text):
    text = re.sub(r"<(label|layer) [^>]*/>", r"<\1s>\g<0></\1s>", text)
    return text.replace("<FE ", "<fes><FE ").replace("</FE>", "</FE></fes>")


@pytest.mark.parametrize(
    "change",
    [
        recased(str.lower),
        recased(str.upper),
        with_containers,
        lambda text: text.replace(NAMESPACE, ""),
        lambda text: text.replace("berkeley.edu", "example.org"),
        lambda text: text.replace("itype=", "iType=").replace('name="FE"', 'name="fe"'),
    ],
)
@pytest.mark.parametrize("chunk", [xml_file.CHUNK, 300])
def test_other_spellings_read_the_same(release, tmp_path, monkeypatch, change, chunk):
    expected = read(release)
    monkeypatch.setattr(xml_file, "CHUNK", chunk)
    assert read(release_in(tmp_path / "other", change), name="release") == expected


def test_a_document_of_release_1_5_is_named_by_its_description(tmp_path, check_validity):
    def as_then(text):
        return text.replace('name="diary" description="A diary"', 'description="diary"')

    exported(read(release_in(tmp_path / "old", as_then)), tmp_path / "out")
    check_validity(tmp_path / "out")
    assert (tmp_path / "out/fulltext/Notes__diary.xml").exists()


def test_several_frames_in_one_file(tmp_path):
    data = """<frames><frame ID="1" name="Vender"><fes><fe name="Bens" coreType="Core"/></fes>
    <lexunits><lexunit ID="2" name="vender.v" pos="V"/></lexunits></frame>
    <frame name="Dar"/></frames>"""
    selling, giving = read_bytes(tmp_path, data).lexicon.frames
    assert (selling.roles[0].name, selling.units[0].source_id, giving.name) == ("Bens", 2, "Dar")


@pytest.mark.parametrize("missing", FILES)
def test_any_file_may_be_missing(tmp_path, check_validity, missing):
    contents = read(release_in(tmp_path / "part", without=[missing]))
    selling = contents.lexicon.only(["Selling"]).frames[0]
    assert (selling.source_id, [unit.source_id for unit in selling.units]) == (100, [30])
    assert len(contents.lexicon.relations) == (missing != "frame/Giving.xml")
    if missing.startswith(("frame/", "lu/", "fulltext/")):
        assert any("whose files are missing (1)" in line for line in contents.defects)
    exported(contents, tmp_path / "out")
    check_validity(tmp_path / "out")
    assert read(tmp_path / "out").sentences == contents.sentences


def test_ids_beyond_the_schema_are_replaced_and_listed(tmp_path, check_validity):
    def enlarged(text):
        return re.sub(r'(?<=ID=")', "9" * 25, text)

    contents = read(release_in(tmp_path / "large", enlarged))
    lines = exported(contents, tmp_path / "out")
    check_validity(tmp_path / "out")
    replaced = {line.split(" that ")[0].removeprefix("Replaced ids of ") for line in lines}
    assert replaced >= {"frames", "roles", "units", "sentences", "annotation sets", "documents"}
    assert read(tmp_path / "out").sentences == contents.sentences
    assert nltk_view(tmp_path / "out")[0].total() == 5


def test_dutch_frames_export_validly(shared_data, tmp_path, check_validity):
    with tarfile.open(shared_data / "dutch-framenet.tar.xz", "r|xz") as archive:
        for member in archive:
            if re.search(r"frame/A[a-c]\w+\.xml", member.name):
                archive.extract(member, tmp_path / "dutch", filter="data")
    lexicon = read_lexicon(tmp_path / "dutch")
    assert max(unit.source_id for frame in lexicon.frames for unit in frame.units) > 2**32
    lines = write([], tmp_path / "out", format="framenet", lexicon=lexicon)
    check_validity(tmp_path / "out")
    assert any(line.startswith("Replaced ids of units") for line in lines)
    assert any(line.startswith("Left out attributes") for line in lines)
    assert read_lexicon(tmp_path / "out").unit_names() == lexicon.unit_names()


def test_details_that_no_longer_fit_are_not_written(release, tmp_path):
    contents = read(release)
    example = contents.sentences[0]
    unfinished = replace(example.frames[0], status="unfinished")
    changed = replace(example, text="Ida sold off too.", frames=(unfinished,))
    exported(contents, tmp_path / "out", [changed])
    xml = re.sub(r"<\?.*?\?>", "", (tmp_path / "out/lu/lu30.xml").read_text())
    assert "Ida sold" in xml
    assert not re.search('"NP"|AUTO_APP', xml)
    assert read(tmp_path / "out").sentences == (changed,)


def test_an_example_with_another_frame_goes_into_full_text_and_stays_listed(release, tmp_path):
    contents = read(release)
    example = contents.sentences[0]
    gift = Instance(((13, 16),), "Giving", "too.adv", (Role("Donor", ((0, 3),)),))
    changed = replace(example, frames=(*example.frames, gift))
    exported(contents, tmp_path / "out", [changed])
    assert "Eve sold" in (tmp_path / "out/lu/lu30.xml").read_text()
    assert read(tmp_path / "out").sentences == (changed,)


JUNK = [None, 7, "", "7", "-", "a<\x00", "%", "0 1", "0 2 a b", "٣", [], [["x"]], {"FE": "0 1 a"}]


def spoiled(value, generator):
    if generator.random() < 0.07:
        return generator.choice(JUNK)
    if isinstance(value, dict):
        return {key: spoiled(inner, generator) for key, inner in value.items()}
    return [spoiled(item, generator) for item in value] if isinstance(value, list) else value


def test_junk_among_the_details_survives_in_a_valid_export(release, tmp_path, check_validity):
    contents, generator = read(release), random.Random(5)
    sentences = tuple(
        replace(
            s,
            id=str(number),
            document=generator.choice([s.document, f"d{number}"]),
            metadata={"framenet": spoiled(s.metadata["framenet"], generator)},
            frames=tuple(
                replace(i, provenance={"framenet": spoiled(i.provenance["framenet"], generator)})
                for i in s.frames
            ),
        )
        for number, s in enumerate(contents.sentences * 100)
    )

    def spoil(entry, **more):
        return replace(
            entry, extras={k: spoiled(v, generator) for k, v in entry.extras.items()}, **more
        )

    selling = contents.lexicon.frames[1]
    frames = tuple(
        spoil(
            selling,
            name=f"F{n}",
            roles=tuple(map(spoil, selling.roles)),
            units=(spoil(*selling.units),),
        )
        for n in range(40)
    )
    lexicon = contents.lexicon.joined(Lexicon(frames))
    write(sentences, tmp_path / "out", format="framenet", lexicon=lexicon)
    check_validity(tmp_path / "out")
    assert read(tmp_path / "out").sentences == sentences


def mutated(text, generator):
    pattern = generator.choice([r'(?<==")[^"]*', r' \w+="[^"]*"', r"<\w[^<>]*/>", r"[<>/\w]"])
    found = generator.choice(list(re.finditer(pattern, text)) or [re.match("", text)])
    new = [
        "",
        "",
        "-1",
        "0",
        "9" * 30,
        "FE",
        "Target",
        "x y",
        "&#10;",
        found[0] * 2,
        found[0].upper(),
    ]
    return text[: found.start()] + generator.choice(new) + text[found.end() :]


@pytest.mark.parametrize("is_export", [False, True])
def test_a_damaged_release_gives_a_result_or_a_clear_error(release, tmp_path, is_export):
    if is_export:
        exported(read(release), release := tmp_path / "export")
    generator, results = random.Random(7), 0
    for _ in range(ROUNDS):
        path = release / generator.choice([*FILES, *list(FILES)[-2:] * 4])
        original = path.read_text()
        path.write_text(mutated(mutated(original, generator), generator))
        try:
            contents = read(release)
        except InputError as error:
            assert path.name in str(error)  # noqa: PT017
        else:
            results += 1
            json.dumps([s.metadata for s in contents.sentences])
            if results % EXPORT_EVERY == 0:
                exported(contents, tmp_path / "out.zip")
                assert read(tmp_path / "out.zip").sentences == contents.sentences
        path.write_text(original)
    assert results > ROUNDS / 4
