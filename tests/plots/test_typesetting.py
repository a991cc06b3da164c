import unicodedata

import pytest
from pypdf import PdfReader

from damcbr.app.output import reports
from damcbr.app.output.output_kinds import Picture
from damcbr.notices import Code
from damcbr.present.output.document import (
    Banner,
    Bullets,
    Document,
    Fact,
    Facts,
    Grid,
    Heading,
    Paragraph,
    Signatures,
)


@pytest.fixture
def pages(tmp_path):
    def saved(*blocks, **parts):
        reports.save_report(Document("Title", "", blocks, **parts), tmp_path / "a.pdf", Picture.SHIFT_REPORT)
        return PdfReader(tmp_path / "a.pdf").pages

    return saved


def letters(page):
    return "".join(page.extract_text().replace("\u200b", "").split())


def test_markup_stays_text_in_every_block(pages):
    text = '<b>&amp; #panic("x") $x^$ *a* // --- {page} \\'
    (page,) = pages(
        *(block(text) for block in (Heading, Paragraph, Banner)),
        Bullets([text]),
        Facts([Fact("", text)]),
        Grid([["A"], [text]]),
        Signatures([("", text)]),
        footer=text,
        stamp=text,
    )
    assert letters(page).count("".join(text.split())) == 9


def test_long_text_runs_on_with_the_stamp_the_header_and_a_number_on_each_page(pages):
    words = [f"word{number}." for number in range(3000)]
    rows = [["Reason"], *([word] for word in words[:100]), [" ".join(words[100:])], ["W" * 400]]
    found = [letters(page) for page in pages(Grid(rows), stamp="PAST DAY")]
    assert len(found) > 2
    for number, page in enumerate(found, 1):
        assert "PASTDAY" in page and "Reason" in page and f"Page{number}of{len(found)}" in page
    whole = "".join(found)
    assert all(word in whole for word in words) and whole.count("W") == 400


def test_a_word_wider_than_the_page_is_broken(pages):
    (page,) = pages(Paragraph("W" * 400))
    assert max(line.count("W") for line in page.extract_text().splitlines()) < 70


def test_bytes_that_are_no_text_do_not_stop_a_report(pages):
    assert "ab" in letters(pages(Paragraph("a\0\udc80b"))[0])


@pytest.mark.parametrize("name", ["Nguyễn Thị Hường", "محمد عبدالله", "ݢوا ڠه", "முருகன்", "陈伟明"])
def test_a_name_is_printed_in_real_letters(pages, name):
    if reports.notices_about(Document(name, "", [])):
        assert name[0] not in "Nم"  # those come with damcbr
        pytest.skip("this computer has no font for the script")
    (page,) = pages(Paragraph(name))
    assert set(name) - {" "} <= set(unicodedata.normalize("NFKC", letters(page)))
    assert "LastResort" not in str([font.get_object()["/BaseFont"] for font in page["/Resources"]["/Font"].values()])


def test_a_letter_that_no_font_has_is_told():
    rare = "\U00030000"  # a Han letter of the third plane
    (notice,) = reports.notices_about(Document("Đập", "", [Signatures([("To", f"Hường {rare}")])]))
    assert (notice.code, notice.values) == (Code.NO_FONT, {"letters": rare})
