import io

import pypdfium2
import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import drawn, pdf, texts

QUESTION = "Which planet is the largest of all those in the solar system?"
ASKED = drawn(QUESTION, 700)
SECRET = drawn("Secret", 500)
LESSON = drawn("It is a lesson.", 500)


@pytest.mark.parametrize(
    "hidden",
    [
        f"/OC /off BDC {SECRET} EMC",
        f"/OC /off BDC /OC /on BDC {SECRET} EMC EMC",
        "/form Do",
        f"3 Tr {SECRET}",
        f"/clear gs {SECRET}",
        f"1 g 0 400 612 200 re f {SECRET}",
        drawn("Secret", 500, x=700),
        drawn("Secret", -50),
    ],
)
def test_text_that_the_page_does_not_show_is_left_out(hidden):
    document = read_file("a.pdf", pdf([ASKED + hidden]))
    assert (texts(document), document.withheld) == ([QUESTION], {"hidden"})
    assert document.pages[0].withheld == "hidden"


@pytest.mark.parametrize(
    "shown",
    [
        f"/OC /on BDC {LESSON} EMC",
        f"0 400 612 200 re f 1 g {LESSON}",
        f"q 612 0 0 792 0 0 cm /scan Do Q 3 Tr {LESSON}",
    ],
    ids=["layer", "white-on-black", "recognised-scan"],
)
def test_text_that_is_shown_or_that_spells_out_a_scan_stays(shown):
    document = read_file("a.pdf", pdf([ASKED + shown]))
    assert (texts(document), document.withheld) == ([QUESTION, "It is a lesson."], set())


def test_a_step_that_a_later_page_shows_is_not_withheld():
    document = read_file("a.pdf", pdf([ASKED + drawn("It is a lesson.", 2500), LESSON]))
    assert (texts(document), document.withheld) == ([QUESTION, "It is a lesson."], set())


@pytest.mark.parametrize(
    ("annotation", "withheld"),
    [
        ("/Subtype/Text/Contents(Secret)", {"comments"}),
        ("/Subtype/Highlight/Contents(Secret)", {"comments"}),
        ("/Subtype/FileAttachment", {"comments"}),
        ("/Subtype/Highlight", set()),
        ("/Subtype/Link/Contents(A link)", set()),
    ],
)
def test_annotations_that_say_something_are_reported(annotation, withheld):
    document = read_file("a.pdf", pdf([ASKED], annotations=f"<<{annotation}/Rect[0 0 9 9]>>"))
    assert (texts(document), document.withheld) == ([QUESTION], withheld)
    assert document.pages[0].withheld == ("" if "Link" in annotation else "comments")


def test_an_attached_file_is_reported():
    file, buffer = pypdfium2.PdfDocument(pdf([ASKED])), io.BytesIO()
    file.new_attachment("key.txt").set_data(b"Secret")
    file.save(buffer)
    assert read_file("a.pdf", buffer.getvalue()).withheld == {"hidden"}


def test_text_under_an_opaque_box_is_left_out_and_its_page_is_still_drawn():
    document = read_file("a.pdf", pdf([f"{ASKED}{SECRET} 0 400 612 200 re f"]))
    assert (texts(document), document.withheld) == ([QUESTION], {"hidden"})
    assert document.pages[0].withheld == ""


@pytest.mark.parametrize(
    "over",
    ["0 400 612 200 re S", "0 400 612 200 re 9 409 590 180 re f*", "/clear gs 0 400 612 200 re f"],
)
def test_text_under_a_frame_or_a_clear_box_is_read(over):
    document = read_file("a.pdf", pdf([f"{ASKED}{LESSON} {over}"]))
    assert (texts(document)[1:], document.withheld) == (["It is a lesson."], set())
