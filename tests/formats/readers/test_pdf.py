import io
import re
import shutil

import pypdfium2
import pytest

from phrasemine_app.formats.document import Notice, ReadError
from phrasemine_app.formats.readers.pdf.lines import Line
from phrasemine_app.formats.readers.pdf.paragraphs import paragraphs_of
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


@pytest.mark.parametrize("stamp", ["", "Copied under licence for the students of this course."])
def test_a_scan_that_cannot_be_read_is_kept_with_a_notice(stamp, monkeypatch):
    monkeypatch.setenv("PATH", "")
    document = read(["q 612 0 0 792 0 0 cm /scan Do Q " + drawn(stamp, 20)])
    assert document.notices == (Notice("scan", place="page=1"),)
    assert (texts(document), len(document.pages)) == ([stamp] if stamp else [], 1)


def test_code_keeps_its_indentation_and_empty_lines_even_across_pages():
    def code(*lines):
        return "".join(drawn(text, y, 72 + 6 * indent, font="mono") for text, y, indent in lines)

    first = code(("if x:", 700, 0), ("y  = 1", 688, 4), ("else:", 664, 0))
    second = code(("y = 2", 700, 4)) + drawn("That is the whole of the program.", 670)
    assert texts(read([first, second]))[:2] == ["if x:\n    y  = 1\n\nelse:", "    y = 2"]


def cells(document):
    rows = re.findall(r"<tr>(.*?)</tr>", document.html)
    return [re.findall(r"<t[dh].*?>(.*?)</t[dh]>", row) for row in rows]


def test_a_table_keeps_its_rows_and_columns_with_empty_and_wrapped_cells():
    placed = [("Metal", 0, 0), ("Use", 0, 1), ("Mass", 0, 2)]
    placed += [("Iron", 20, 0), ("Girders and", 20, 1), ("nails", 32, 1), ("56", 20, 2)]
    placed += [("Tin", 52, 0), ("119", 52, 2), ("Gold", 72, 0), ("Rings", 72, 1), ("197", 72, 2)]
    page = "".join(drawn(text, 650 - down, 72 + 100 * at) for text, down, at in placed)
    document = read([drawn(prose(14), 680) + page + drawn(prose(14, 1), 550)])
    assert cells(document) == [
        ["Metal", "Use", "Mass"],
        ["Iron", "Girders and nails", "56"],
        ["Tin", "", "119"],
        ["Gold", "Rings", "197"],
    ]
    assert (texts(document)[0], texts(document)[-1]) == (prose(14), prose(14, 1))
    assert "<th>Metal</th>" in document.html


def test_cells_that_are_centred_on_their_row_and_column_stay_in_them():
    placed = [("Metal", 0, 110), ("Use", 0, 200), ("Tin", 24, 72), ("Cans", 24, 200)]
    placed += [("Gold and its", 48, 72), ("many fine", 60, 72), ("alloys", 72, 72)]
    placed += [("Rings", 60, 200)]
    document = read(["".join(drawn(text, 650 - down, x) for text, down, x in placed)])
    assert cells(document) == [
        ["Metal", "Use"],
        ["Tin", "Cans"],
        ["Gold and its many fine alloys", "Rings"],
    ]


def test_a_numbered_list_is_no_table_and_a_drawn_bullet_starts_an_item():
    numbered = [
        drawn(f"{n}.", 700 - 14 * n) + drawn("Cut it", 700 - 14 * n, 100) for n in (1, 2, 3)
    ]
    dotted = [f"62 {y + 1} 4 4 re f " + drawn("Water it", y) for y in (600, 588)]
    document = read(["".join(numbered + dotted)])
    assert shapes(document) == [
        ("item", text) for text in ("1. Cut it", "2. Cut it", "3. Cut it", "Water it", "Water it")
    ]


def test_superscripts_and_subscripts_are_kept_and_a_footnote_mark_joins_no_word():
    def script(text, rise):
        return f"/plain 7 Tf {rise} Ts ({text}) Tj /plain 10 Tf 0 Ts "

    line = f"(At 10) Tj {script(8, 4)} ( m, H) Tj {script(2, -2)} (O bends light) Tj {script(1, 4)}"
    document = read([f"BT /plain 10 Tf 72 700 Td {line} ( a little.) Tj ET"])
    assert "10<sup>8</sup> m, H<sub>2</sub>O" in document.html
    assert re.fullmatch(r"At 10(\^8|⁸) m, H[_2₂]+O bends light a little.", texts(document)[0])


def test_an_accent_joins_only_the_letter_that_it_is_drawn_over():
    line = r"[(Voil) -110 (`) 445 (a `ls` et l') -170 (\264) 500 (Etat)] TJ"
    assert texts(read([f"BT /plain 10 Tf 72 700 Td {line} ET"])) == ["Voilà `ls` et l'État"]


def slide(title, *points, figure=""):
    lines = (drawn(f"- {point}", 400 - 40 * n, size=18) for n, point in enumerate(points))
    return drawn(title, 500, size=32) + "".join(lines) + figure


def test_a_slide_that_is_built_up_is_read_once_and_a_step_with_its_own_figure_is_still_drawn():
    pages = [slide("Stacks", "Push"), slide("Stacks", "Push", figure="300 99 50 50 re f")]
    pages += [slide("Stacks", "Push", "Pop"), slide("Stacks", "Peek")]
    document = read(pages, size=(960, 540), bookmarks=[("Stacks", 0)])
    assert (document.title, texts(document)) == ("Stacks", ["Push", "Pop", "Stacks", "Peek"])
    assert [page.number for page in document.pages] == [2, 3, 4]


def test_a_step_whose_text_the_next_one_covers_is_still_drawn():
    pages = [slide("Stacks", "Push"), slide("Stacks", "Push", figure="60 390 200 40 re f")]
    assert [page.number for page in read(pages, size=(960, 540)).pages] == [1, 2]


def test_every_page_that_shows_some_of_a_solution_is_withheld():
    def closed(pages, **options):
        return [page.number for page in read(pages, **options).pages if page.withheld]

    ask, figure = drawn("What is the sum of these?", 700), "99 99 50 50 re f"
    opens, ends = ask + drawn("BEGIN SOLUTION", 600), drawn("END SOLUTION", 700)
    pages = [drawn(prose(9), 500), opens, figure, ends, figure, drawn(prose(9, 1), 500)]
    assert closed(pages) == [2, 3, 4]
    answer = ("Sum?", "BEGIN SOLUTION 42 END SOLUTION")
    steps = [slide("Sums", *answer, figure=figure), slide("Sums", *answer), slide("Next", "Go on")]
    assert closed(steps, size=(960, 540)) == [1, 2]


def test_a_part_has_the_pages_of_its_text_and_knows_which_it_shares():
    pages = [page_of_prose(n) for n in range(24)]
    pages[0] = drawn("Roots", 740, size=18) + pages[0]
    pages[8] = "".join(column([prose(14, n)[:-1].lower() for n in range(45)]))
    pages[9] = drawn("and so it ends.", 700) + drawn("Stems", 600, size=18) + drawn(prose(14), 570)
    pages[15], pages[16] = "99 99 50 50 re f", drawn("Leaves", 740, size=18) + pages[16]
    document = read(pages)
    numbers = [[page.number for page in part.pages] for part in document.parts]
    assert numbers == [[*range(1, 11)], [*range(10, 17)], [*range(17, 25)]]
    assert [page.number for page in document.parts[0].pages if page.holders > 1] == [1, 10]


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


def test_items_keep_their_roman_numerals_and_an_adverb_its_hyphen():
    lines = ["(i) Roots hold the automatically-", "detected soil.", "(ii) Stems.", "(iii) Leaves."]
    document = read(["".join(column(lines))])
    assert texts(document) == [
        "i. Roots hold the automatically-detected soil.",
        "ii. Stems.",
        "iii. Leaves.",
    ]


def test_a_scans_sentence_goes_on_in_larger_type():
    small = [Line(prose(12, n), 72, 500, 400 - 12 * n, 10, is_scanned=True) for n in range(9)]
    texts = ["It is a tool for the musician. It is", "Extremely powerful."]
    large = [Line(text, 72, 500, 600 - 19 * n, 10, is_scanned=True) for n, text in enumerate(texts)]
    assert paragraphs_of([large + small])[0].lines == large
