import shutil

import pytest

from expansion.errors import InputError
from expansion.formats import read, read_lexicon
from expansion.sentences import Label, Role
from tests.engine.formats.samples import read_bytes

NAMESPACE = 'xmlns="http://framenet.icsi.berkeley.edu"'
FRAME = f"""<frame {NAMESPACE} name="Selling" ID="99999999999">
  <definition>&lt;def-root&gt;A &lt;fen&gt;Seller&lt;/fen&gt;  sells.&lt;ex&gt;Ann
  &lt;/ex&gt;&lt;ex&gt;&lt;fex name="S"&gt;Bo&lt;/fex&gt; sold.&lt;/ex&gt;
  &lt;/def-root&gt;</definition>
  <FE name="Seller" coreType="core"/></frame>"""


def label(name, start, end):
    return f'<label name="{name}" start="{start}" end="{end}"/>'


def annotation(roles="", status="MANUAL", target=(4, 7), more="", frame="Selling"):
    return f"""<annotationSet status="{status}" frameName="{frame}" luName="sell.v">
      <layer name="Target" rank="1">{label("Target", *target)}</layer>
      <layer name="FE" rank="1">{roles}</layer>{more}</annotationSet>"""


def sentence(*annotations, text="Mia sold the bike ."):
    return f'<sentence ID="12"><text>{text}</text>{"".join(annotations)}</sentence>'


def full_text(*annotations):
    return f"<fullTextAnnotation {NAMESPACE}>{sentence(*annotations)}</fullTextAnnotation>"


def test_layers_become_roles_and_labels(tmp_path):
    roles = label("Goods", 13, 16) + label("Goods", 0, 2) + '<label name="Buyer" itype="INI"/>'
    more = f'<layer name="FE" rank="2">{label("Seller", 0, 2)}</layer>'
    (found,) = read_bytes(tmp_path, full_text(annotation(roles, more=more)), "a.xml").sentences
    (instance,) = found.frames
    assert (found.id, found.document, instance.target) == ("12", "a", ((4, 8),))
    assert instance.roles == (Role("Goods", ((0, 3), (13, 17))), Role("Buyer", null="INI"))
    assert instance.labels == (Label("FE", "Seller", ((0, 3),), 2),)


@pytest.mark.parametrize(
    ("written", "status"),
    [("UNANN", "unfinished"), ("AUTO_APP", "approved"), ("AUTO_EDITED", "approved")],
)
def test_statuses(tmp_path, written, status):
    contents = read_bytes(tmp_path, full_text(annotation(status=written)))
    assert contents.sentences[0].frames[0].status == status


def test_defects_are_listed_and_reading_goes_on(tmp_path):
    data = full_text(
        annotation(target=(4, 99)),
        annotation(),
        annotation(label("Seller", 0, 2)),
        annotation(label("Goods", 9, 2), frame="Giving"),
    )
    contents = read_bytes(tmp_path, data)
    selling, giving = contents.sentences[0].frames
    assert selling.roles == (Role("Seller", ((0, 3),)),)
    assert (giving.roles, giving.status) == ((), "unfinished")
    assert len(contents.defects) == 4
    assert all(defect.startswith("upload, line ") for defect in contents.defects)


@pytest.fixture
def release(tmp_path):
    examples = sentence(annotation(), annotation(frame="Giving")) + sentence(text="Bo sold it") * 2
    files = {
        "Frame/Selling.XML": FRAME,
        "Frame/._Selling.xml": "\0",
        "fulltext/Notes.xml": full_text(annotation()),
        "lu/lu1.xml": f'<lexUnit {NAMESPACE} name="sell.v" frame="Selling">{examples}</lexUnit>',
    }
    for name, text in files.items():
        path = tmp_path / "outer/inner" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "outer"


def test_a_sentence_that_recurs_among_the_examples_is_imported_once(release):
    second, first = read(release).sentences
    assert [instance.frame for instance in first.frames] == ["Selling", "Giving"]
    assert (second.document, second.text) == ("sell.v (Selling)", "Bo sold it")


def test_a_zip_reads_like_its_folder(release, tmp_path):
    shutil.make_archive(str(tmp_path / "packed"), "zip", release)
    assert read(tmp_path / "packed.zip", name="outer") == read(release)


def test_the_lexicon_is_read_without_the_annotation(release):
    (release / "inner/lu/lu1.xml").write_text("<broken")
    (frame,) = read_lexicon(release).frames
    assert frame.definition == "A Seller sells.\nAnn\nBo sold."
    assert (frame.source_id, frame.roles[0].core_type) == (99999999999, "Core")
    with pytest.raises(InputError, match=r"outer/inner/lu/lu1\.xml, line 1: broken XML"):
        read(release)


def test_the_lexicon_of_release_1_7(framenet):
    lexicon = read_lexicon(framenet)
    assert (len(lexicon.frames), len(lexicon.relations)) == (1221, 2070)
    frames = {frame.name: frame for frame in lexicon.frames}
    assert frames["Motion"].core_sets
    assert any(role.requires and role.excludes for role in frames["Similarity"].roles)
    assert not any("</" in frame.definition for frame in lexicon.frames)


def test_a_lexical_unit_of_release_1_7(framenet):
    contents = read(framenet / "lu/lu10.xml")
    assert {s.frames[0].lu for s in contents.sentences} == {"copy.v"}
    assert len(contents.sentences) == 37
    assert "Peripheral" in {role.core_type for role in contents.lexicon.frames[0].roles}
