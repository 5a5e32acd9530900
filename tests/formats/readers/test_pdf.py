import io
import shutil

import pypdfium2
import pytest

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.reading import read_file
from testkit.samples import drawn, pdf, prose, shapes, texts


def read(pages, **options):
    return read_file("notes.pdf", pdf(pages, **options))


def column(lines, top=680, x=72):
    return [drawn(text, top - 12 * n, x) for n, text in enumerate(lines)]


def page_of_prose(seed):
    return "".join(column([prose(14, seed * 100 + n) for n in range(45)]))


def test_type_tells_the_title_headings_emphasis_and_code():
    page = (
        drawn("Plant Biology", 740, size=22)
        + drawn("Roots", 700, size=14)
        + "BT /plain 10 Tf 72 680 Td (Water enters the root of a plant by ) Tj "
        + "/bold 10 Tf (slow osmosis) Tj /plain 10 Tf ( alone.) Tj ET\n"
        + drawn("Root hairs", 650, font="bold")
        + drawn("print 1", 620, font="mono")
    )
    document = read([page])
    assert document.title == "Plant Biology"
    assert shapes(document) == [
        ("heading", "Roots"),
        ("paragraph", "Water enters the root of a plant by slow osmosis alone."),
        ("heading", "Root hairs"),
        ("code", "print 1"),
    ]
    assert document.blocks[1].emphasis == ("slow osmosis",)
    assert document.blocks[0].depth < document.blocks[2].depth


def test_ligatures_and_broken_words_are_mended_even_across_pages():
    first = ["This well-known \\001le holds a large cor-", "pus of texts, and one that is well-"]
    first += ["known to all who study the photo-"]
    document = read(["".join(column(first)), drawn("synthesis of plants.", 680)])
    assert texts(document) == [
        "This well-known file holds a large corpus of texts, and one that is well-known to all "
        "who study the photosynthesis of plants."
    ]


def test_running_heads_and_page_numbers_are_dropped():
    heads = ["ROOTS", "ROOTS", "STEMS", "LEAVES", "SEEDS"]
    pages = [
        drawn(f"{n + 11} {head}", 750) + page_of_prose(n) + drawn(f"Biology 101 - page {n}", 40)
        for n, head in enumerate(heads)
    ]
    expected = " ".join(prose(14, page * 100 + n) for page in range(5) for n in range(45))
    assert " ".join(texts(read(pages))) == expected


def test_a_large_running_head_is_no_heading_and_a_lone_line_is_no_running_head():
    pages = [drawn("Biology", 750, size=16) + page_of_prose(n) for n in range(4)]
    assert "Biology" not in repr(read(pages))
    assert len(read([drawn(f"Lesson number {n}.", 720) for n in range(4)]).blocks) == 4


def test_a_sentence_goes_on_past_a_footnote():
    first = drawn("Water enters the root of a plant by slow os-", 100) + drawn(
        "A note.", 80, size=8
    )
    assert "Water enters the root of a plant by slow osmosis." in texts(
        read([first, drawn("mosis.", 700)])
    )


@pytest.mark.parametrize("order", ["by column", "right first", "by row"])
def test_columns_are_read_in_turn_however_they_were_drawn(order):
    lefts = [f"left line {n} has these few words in it" for n in range(12)]
    rights = [f"right line {n} has other words than that" for n in range(12)]
    left, right = column(lefts), column(rights, x=320)
    lines = {
        "by column": left + right,
        "right first": right + left,
        "by row": [line for row in zip(left, right, strict=True) for line in row],
    }[order]
    assert " ".join(texts(read(["".join(lines)]))) == " ".join(lefts + rights)


def test_a_watermark_is_dropped():
    mark = "BT /bold 60 Tf 0.7 0.7 -0.7 0.7 150 300 Tm (DRAFT) Tj ET"
    assert "DRAFT" not in repr(read([page_of_prose(1) + mark]))


@pytest.mark.parametrize("clue", ["bookmarks", "type"])
def test_a_book_is_split_into_chapters_that_link_to_their_pages(clue):
    chapters = {0: "Roots", 8: "Stems", 16: "Leaves"}
    size = 10 if clue == "bookmarks" else 18
    pages = [
        (drawn(f"Chapter {n // 8 + 1}", 740, size=size) + drawn(chapters[n], 705, size=size))
        + page_of_prose(n)
        if n in chapters
        else page_of_prose(n)
        for n in range(24)
    ]
    bookmarks = [(title, page) for page, title in chapters.items() if clue == "bookmarks"]
    parts = read(pages, bookmarks=bookmarks).parts
    assert [(part.key, part.title, part.place) for part in parts] == [
        ("roots", "Roots", "page=1"),
        ("stems", "Stems", "page=9"),
        ("leaves", "Leaves", "page=17"),
    ]


def test_slides_keep_their_titles_even_when_these_repeat():
    pages = [drawn(prose(12, n), 400, size=18) + drawn("Example", 500, size=32) for n in range(4)]
    document = read(pages, size=(960, 540))
    assert document.kind == "slides"
    assert shapes(document)[-2:] == [("heading", "Example"), ("paragraph", prose(12, 3))]
    assert document.blocks[-1].place == "page=4"


@pytest.fixture
def scan():
    page = pdf([drawn("Roots take up water", 40, x=20, size=16)], size=(240, 90))
    with pypdfium2.PdfDocument(page) as original:
        bitmap = original[0].render(scale=3, grayscale=True)
    image = (bitmap.stride, bitmap.height, bytes(bitmap.buffer))
    return pdf(["240 0 0 90 0 0 cm /scan Do"], size=(240, 90), image=image)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_a_scan_is_read_by_tesseract(scan):
    assert texts(read_file("scan.pdf", scan)) == ["Roots take up water"]


def test_a_scan_says_that_it_needs_tesseract(scan, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ReadError, match="needs Tesseract"):
        read_file("scan.pdf", scan)


def test_a_locked_or_truncated_file_is_refused_with_its_cause():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    with pytest.raises(ReadError, match="password"):
        read([page_of_prose(1)], trailer=lock)
    with pytest.raises(ReadError, match="cut short"):
        read_file("a.pdf", pdf([page_of_prose(1)])[:2000])


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 792 0", "0 -1 1 0 0 792"])
def test_a_page_reads_the_same_whichever_way_up_it_lies(shown, turn):
    lines = ["Water enters the root of a plant by slow os-", "mosis, and rises in the", "stem."]
    turned = pypdfium2.PdfDocument(pdf([f"{turn} cm {''.join(column(lines))}"], size=(792, 792)))
    turned[0].set_rotation(shown)
    turned.save(file := io.BytesIO())
    assert texts(read_file("notes.pdf", file.getvalue())) == [
        "Water enters the root of a plant by slow osmosis, and rises in the stem."
    ]
