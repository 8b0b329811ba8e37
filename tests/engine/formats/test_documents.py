import pytest

from expansion.errors import InputError
from tests.engine.formats.makers import docx, paragraph, pdf, run
from tests.engine.formats.samples import read_bytes


def texts(contents):
    return [sentence.text for sentence in contents.sentences]


def test_a_word_document_reads_as_with_its_changes_accepted(tmp_path):
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    body = (
        paragraph("A heading")
        + f"<w:p>{run('Mia so')}{run('ld ')}<w:del><w:r><w:delText>a car</w:delText></w:r></w:del>"
        f"<w:ins>{run('the bike.')}</w:ins><w:r><w:tab/></w:r>{run('Tom paid.')}"
        f"<w:moveFrom>{run('Moved.')}</w:moveFrom><w:r><w:commentReference/></w:r></w:p>"
        f"<w:tbl><w:tr><w:tc>{paragraph('left')}</w:tc><w:tc>{paragraph('right')}</w:tc></w:tr>"
        f"</w:tbl><w:p><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:p>"
    )
    data = docx(body, footnotes=paragraph("A note."), header1=paragraph("Draft"))
    contents = read_bytes(tmp_path, data, "a.docx")
    assert texts(contents) == [
        *("A heading", "Mia sold the bike.", "Tom paid.", "left", "right", "In a box", "A note.")
    ]
    assert set(contents.defects) == {
        "a.docx: skipped page headers and footers (1)",
        "a.docx: skipped text deleted in tracked changes (1)",
        "a.docx: skipped comments (1)",
    }


def test_entities_in_a_word_document_are_not_resolved(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    prolog = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(InputError, match="entities"):
        read_bytes(tmp_path, docx(paragraph("a &x; b"), prolog))


def page(number, *lines, note=()):
    body = [(700 - 14 * index, 11, line) for index, line in enumerate(lines) if line]
    return [(770, 9, "A Short Report"), *body, *note, (40, 9, f"- {number} -")]


def test_a_pdf_becomes_running_text(tmp_path):
    data = pdf(
        page(
            1,
            "The sale",
            "",
            "Mia sold her well-kept bike to a neigh-",
            "bour, who had always wanted a well-",
            "kept one. He rode it all the way to",
            note=[(80, 8, "It was red.")],
        ),
        page(2, "London and back again. Later he met Mr.", "Smith, who was most aston-"),
        page(3, "ished by the price. Nobody else had", "ever paid so much for a bike."),
        [],
    )
    contents = read_bytes(tmp_path, data, "a.pdf")
    assert texts(contents) == [
        "The sale",
        "Mia sold her well-kept bike to a neighbour, who had always wanted a well-kept one.",
        "He rode it all the way to London and back again.",
        "Later he met Mr. Smith, who was most astonished by the price.",
        "Nobody else had ever paid so much for a bike.",
        "It was red.",
    ]
    assert contents.defects[0].startswith("a.pdf, page 4: has no text")
    assert set(contents.defects[1:]) == {
        "a.pdf: skipped page numbers (3)",
        "a.pdf: skipped the running head “A Short Report” (3)",
    }


@pytest.mark.parametrize("per_page", [1, 6])
def test_numbered_sentences_are_no_running_heads(tmp_path, per_page):
    wanted = [f"Mia sold bike {n + 1} today." for n in range(4 * per_page)]
    pages = [
        [(700 - 30 * at, 11, line) for at, line in enumerate(wanted[start : start + per_page])]
        for start in range(0, len(wanted), per_page)
    ]
    assert texts(read_bytes(tmp_path, pdf(*pages))) == wanted


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([], []), "scan.*OCR"),
        (pdf([(700, 11, "Secret.")], trailer=LOCK), "locked"),
        (pdf([(700, 11, "Cut.")])[:60], "damaged"),
        (docx(""), "no text"),
        (docx("<w:p>"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_documents_without_readable_text_say_why(tmp_path, data, cause):
    with pytest.raises(InputError, match=f"^upload.*{cause}"):
        read_bytes(tmp_path, data)
