import zipfile
from dataclasses import replace

import pytest
from cassis import load_cas_from_xmi, load_typesystem

from expansion.errors import InputError
from expansion.formats import read, write
from expansion.formats.xmi import structures
from expansion.formats.xmi.reader import read_xmi
from expansion.formats.xmi.type_system import type_system
from expansion.sentences import Instance, Mention, Role, Sentence, Token
from tests.engine.formats.samples import CORPUS, PARSE, PLAIN, SALE, snapshot
from tests.engine.formats.xml_samples import XMI, read_with

SEM_PRED = "de.tudarmstadt.ukp.dkpro.core.api.semantics.type.SemPred"
SELLING = Instance(
    ((4, 8),),
    "Selling",
    roles=(
        Role("Seller", ((0, 3),)),
        Role("Goods", null="DNI", antecedent=Mention("s1", ((2, 8),))),
        Role("Buyer"),
    ),
)
TOKENS = (
    Token(0, 3, "Mia", "PROPN", 1, "nsubj", "NNP"),
    Token(4, 8, "sell", "VERB", 1, "ROOT", "VBD"),
)
EXPECTED = (
    Sentence("🚲 A bike.", "s1", "shop.txt"),
    Sentence("Mia sold", "last", "shop.txt", TOKENS, (SELLING,)),
)
END = "</xmi:XMI>"


def read_sample(*changes, encoding="utf-8"):
    text = XMI
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return read_with(read_xmi, text.encode(encoding, "xmlcharrefreplace"))


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [('version="1.0"', 'version="1.1"')],
        [("pos:NP", "pos:POS"), ("pos:POS_VERB", "pos:V")],
        [("🚲", "&#55357;&#57010;")],
        [('"21 22 23"/>', '"30"/><cas:FSArray xmi:id="30" elements="21 22 23"/>')],
        [
            (
                'arguments="21 22 23"/>',
                '><arguments href="#21"/><arguments href="#22"/><arguments href="#23"/>'
                "</type3:SemPred>",
            )
        ],
        [('target="14"', 'target="0"'), ('<type3:SemArg xmi:id="14"', '<cas:NULL xmi:id="14"')],
        [("type3:SemArgLink", "custom:SemPredArgumentsLink"), ("type3:Sem", "custom:Sem")],
        [
            ("SemPred ", "SemanticPredicate "),
            ("21 22 23", "12 13 14"),
            *[
                (f'SemArg xmi:id="{key}"', f'SemanticArgument xmi:id="{key}" role="{role}"')
                for key, role in ((12, "Seller"), (13, "Goods"), (14, "Buyer"))
            ],
        ],
    ],
)
def test_every_spelling_gives_the_same_sentences(changes):
    assert read_sample(*changes) == (EXPECTED, [])


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_the_declared_encoding_counts(encoding):
    assert read_sample(("UTF-8", encoding), encoding=encoding) == (EXPECTED, [])


def test_control_characters_of_xml_1_1_are_kept_wherever_a_chunk_ends(monkeypatch):
    def in_small_chunks(source, _):
        data = source.read_bytes()
        return iter([data[:40], *(data[n : n + 3] for n in range(40, len(data), 3))])

    monkeypatch.setattr(structures, "chunks", in_small_chunks)
    sentences, listed = read_sample(('"1.0"', '"1.1"'), ("🚲 A ", "&#xD83D;&#xDEB2;&#x1;A&#12;"))
    assert (sentences[0].text, sentences[1], listed) == ("🚲\x01A\x0cbike.", EXPECTED[1], [])


def test_text_without_sentences_is_split_but_not_inside_an_argument():
    unsplit = ("type2:Sentence", "cas:NULL")
    sentences, _ = read_sample(unsplit)
    assert sentences == (EXPECTED[0], replace(EXPECTED[1], id="s2"))
    (whole,), _ = read_sample(unsplit, ('begin="3" end="9"', 'begin="3" end="14"'))
    assert whole.words(whole.frames[0].roles[1].spans) == "A bike.\nMia"


def test_a_further_view_with_predicates_is_a_document_of_its_own():
    sentences, listed = read_sample(
        (
            END,
            '<cas:Sofa xmi:id="40" sofaID="German" sofaString="Mia kauft."/>'
            '<type3:SemPred xmi:id="41" sofa="40" begin="4" end="9" category="Buying"/>'
            f'<cas:Sofa xmi:id="50" sofaID="Source" sofaString="&lt;p&gt;"/>{END}',
        )
    )
    buying = (Instance(((4, 9),), "Buying"),)
    assert sentences == (*EXPECTED, Sentence("Mia kauft.", "s1", "shop.txt (German)", (), buying))
    assert listed == ["upload: skipped views without sentences or predicates (1)"]


@pytest.mark.parametrize(
    ("old", "new", "listed"),
    [
        (END, f'<custom:Sentence xmi:id="60" sofa="1"/>{END}', "annotations of the type Sentence"),
        ('role="Buyer" target="14"', 'role="Buyer" target="5"', "line 23: Buyer lost its words"),
        ('role="Seller" ', "", "line 17: dropped an argument without a role"),
        ('end="19" category', 'end="99" category', "line 17: dropped a SemPred whose offsets"),
        ('begin="15" end="19" category', 'begin="5" end="19" category', "part of a target"),
        ('begin="0" end="10"', 'begin="0" end="12"', "joined a sentence"),
        ('Governor="6"', 'Governor="5"', "sentences not fully parsed (1)"),
        ("21 22 23", "21 22", "arguments that no predicate links to (1)"),
        (END, f'<cas:View sofa="1" members="2 3 4"/>{END}', "deleted annotations (1)"),
    ],
)
def test_what_is_dropped_is_listed(old, new, listed):
    sentences, lines = read_sample((old, new))
    assert sentences
    assert any(listed in line for line in lines)


def test_an_array_cannot_multiply_a_file():
    many = '<type3:SemPred sofa="1" begin="0" end="2" arguments="30"/>' * 21
    with pytest.raises(InputError, match="more than 20 predicates share"):
        read_sample((END, f'{many}<cas:FSArray xmi:id="30" elements="21 22"/>{END}'))


def test_other_xmi_is_refused():
    with pytest.raises(InputError, match="no UIMA CAS"):
        read_sample(("cas:Sofa", "custom:Class"))


def test_cassis_sees_the_words_behind_emoji_and_the_marks_of_machine_output(tmp_path):
    write(CORPUS, tmp_path / "out.zip", format="xmi")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.namelist() == ["TypeSystem.xml", "diary.xmi", "Tagebuch_ März_April.xmi"]
        types = load_typesystem(archive.open("TypeSystem.xml"))
        diary, german = (load_cas_from_xmi(archive.open(n), types) for n in archive.namelist()[1:])

    def shown(predicate):
        roles = [(a.role, a.target.get_covered_text()) for a in predicate.arguments.elements]
        return predicate.get_covered_text(), predicate.category, roles

    assert list(map(shown, diary.select(SEM_PRED)))[:2] == [
        ("sold", "Selling", [("Seller", "Mia"), ("Goods", "the bike"), ("Buyer (INI)", "")]),
        ("Sold", "Selling (proposed)", [("Seller (DNI)", "Mia"), ("Goods", "")]),
    ]
    assert ("lief", "Motion (unfinished)", [("(target)", "an")]) in map(
        shown, german.select(SEM_PRED)
    )


def test_no_predicate_or_argument_has_white_space_at_its_edge(tmp_path):
    def dni(name, sentence, span):
        return Role(name, null="DNI", antecedent=Mention(sentence, (span,)))

    roles = (
        Role("Seller", ((0, 4),)),
        Role("Goods", ((8, 13), (13, 19))),
        Role("Blank", ((3, 4),)),
        *(dni("Near", "s2", (0, 4)), dni("Before", "s1", (1, 6)), dni("After", "s3", (0, 4))),
    )
    frames = (Instance(((3, 9),), "Selling", "sell.v", roles), Instance(((4, 8),), "Selling"))
    sentences = (
        Sentence("🚲 Tom came.", "s1", "d"),
        Sentence("Mia sold the bike\xa0 .", "s2", "d", frames=frames),
        Sentence("Zoe left.", "s3", "d"),
    )
    write(sentences, tmp_path / "out.xmi", format="xmi")
    cas = load_cas_from_xmi(tmp_path / "out.xmi", load_typesystem(type_system().decode()))
    predicates = cas.select(SEM_PRED)
    assert [predicate.get_covered_text() for predicate in predicates] == ["sold", "sold"]
    arguments = [a.target.get_covered_text() for p in predicates for a in p.arguments.elements]
    assert arguments == ["Mia", "the", "bike", "", "Mia", "Tom", "Zoe"]
    assert read(tmp_path / "out.xmi").sentences == sentences


def test_a_file_keeps_the_vowel_signs_of_its_document(tmp_path):
    write([replace(PLAIN, document="हिन्दी")], tmp_path / "out", format="xmi")
    assert (tmp_path / "out/हिन्दी.xmi").exists()


def test_nothing_is_lost_on_a_way_through_the_types_of_inception(shared_data, tmp_path):
    write(CORPUS, tmp_path / "out.xmi", format="xmi")
    types = load_typesystem(shared_data / "inception/inception_typesystem.xml")
    saved = load_cas_from_xmi(tmp_path / "out.xmi", types).to_xmi().encode()
    assert read_with(read_xmi, saved) == (CORPUS, [])


def test_an_edit_in_another_program_wins_over_a_note_but_keeps_the_unit(tmp_path):
    proposal = replace(SALE, status="proposed", confidence=0.5)
    write([replace(PLAIN, frames=(proposal,))], tmp_path / "out.xmi", format="xmi")
    cas = load_cas_from_xmi(tmp_path / "out.xmi", load_typesystem(type_system().decode()))
    cas.select(SEM_PRED)[0].category = "Selling"
    sentences, (listed,) = read_with(read_xmi, cas.to_xmi().encode())
    assert sentences == (PLAIN,)
    assert "edited after the export" in listed


def test_a_parse_and_all_roles_need_no_notes(tmp_path):
    sentence = replace(PLAIN, tokens=PARSE, frames=(replace(SALE, lu=None),))
    assert write([sentence], tmp_path / "out.xmi", format="xmi") == ()
    assert b"MetaDataStringField" not in (tmp_path / "out.xmi").read_bytes()


def test_one_file_joins_the_documents_and_says_so(tmp_path):
    losses = write(CORPUS, tmp_path / "out.xmi", format="xmi")
    assert losses[-1].startswith("Joined into one text")
    assert read(tmp_path / "out.xmi").sentences == CORPUS


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_a_folder_and_a_zip_come_back_and_have_the_same_bytes_each_time(tmp_path, name):
    titles = ["../up", "..\\up", "CON", "con", "a.xmi", ".hidden"]
    sentences = tuple(replace(PLAIN, document=title) for title in titles)
    write(sentences, tmp_path / name, format="xmi")
    first = snapshot(tmp_path)
    write(sentences, tmp_path / name, format="xmi")
    assert snapshot(tmp_path) == first
    assert read(tmp_path / name).sentences == sentences


def test_the_public_file_is_read_whole(shared_data):
    sentences = read(shared_data / "inception/english.xmi").sentences
    frames = [instance for sentence in sentences for instance in sentence.frames]
    assert (len(sentences), len(frames)) == (4, 6)
    assert sum(len(role.spans) for instance in frames for role in instance.roles) == 16
