import io
import zipfile

import pypdfium2
import pytest

from phrasemine_app.formats.document import DEFAULT_LIMITS, Limits, ReadError
from phrasemine_app.formats.readers.office import libreoffice
from phrasemine_app.formats.readers.office.slides.deck import Deck
from phrasemine_app.formats.readers.office.slides.deck_pdf import deck_to_pdf, shown_copy
from phrasemine_app.formats.reading import read_file
from testkit.samples import RELATIONS, docx, odp, pptx, relations, shape, texts, word_paragraph

needs_libreoffice = pytest.mark.skipif(not libreoffice.program(), reason="needs LibreOffice")
BITMAP = b"GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"


@pytest.fixture
def libreoffice_hidden():
    """These tests use LibreOffice where it is installed."""


def frame(content, attributes="", y=1):
    place = f'svg:x="1cm" svg:y="{y}cm" svg:width="20cm" svg:height="1cm"'
    return f"<draw:frame {attributes} {place}>{content}</draw:frame>"


def box(text, **options):
    return frame(f"<draw:text-box><text:p>{text}</text:p></draw:text-box>", **options)


def copied(deck):
    """All that LibreOffice would be given of a deck."""
    with zipfile.ZipFile(io.BytesIO(shown_copy(Deck(deck, DEFAULT_LIMITS)))) as copy:
        return b"".join(map(copy.read, copy.namelist())).decode()


def test_the_copy_to_draw_holds_nothing_withheld_and_names_no_other_file():
    links = relations(c=("comments", "c.xml"), o=("oleObject", "o.bin"), s=("image", "s.svg"))
    outside = f'<Relationship Type="{RELATIONS}/image" Target="Secret" TargetMode="External"/>'
    slides = [
        shape("Ask") + shape("Secret").replace("<nvPr>", '<cNvPr hidden="1"/><nvPr>'),
        shape("Secret"),
        shape("BEGIN SOLUTION") + '<pic><cNvPr descr="Secret"/></pic>',
        shape("Secret"),
        shape("Secret") + shape("END SOLUTION") + shape("Next"),
    ]
    extra = {f"ppt/slides/{name}": "<a>Secret</a>" for name in ("c.xml", "o.bin", "s.svg")}
    extra["ppt/slides/_rels/slide5.xml.rels"] = links.replace("</", f"{outside}</")
    deck = pptx(slides, notes={4: "Secret"}, hidden={1}, extra=extra)
    assert [word in copied(deck) for word in ("Ask", "Next", "Secret")] == [True, True, False]
    assert [slide.number for slide in Deck(deck, DEFAULT_LIMITS).slides] == [1, 5]


def test_a_shape_that_lost_words_loses_the_picture_that_stands_in_for_it():
    unseen = "<r><rPr><noFill/></rPr><t>Secret</t></r></p>"
    choice = shape("Ask").replace("</p>", unseen)
    both = f"<Choice>{choice}</Choice><Fallback><pic>Secret</pic></Fallback>"
    copy = copied(pptx([f"<AlternateContent>{both}</AlternateContent>"]))
    assert ("Ask" in copy, "Secret" in copy) == (True, False)


@pytest.mark.parametrize(
    ("fallback", "drawn"), [("<Fallback><pic/></Fallback>", "<spTree><pic/>"), ("", "<t>3/4</t>")]
)
def test_a_formula_is_drawn_from_its_picture_or_else_as_a_line_of_text(fallback, drawn):
    formula = "<m><oMath><f><num><r><t>3</t></r></num><den><r><t>4</t></r></den></f></oMath></m>"
    choice = shape("Take ").replace("</p>", f"{formula}</p>")
    copy = copied(
        pptx([f"<AlternateContent><Choice>{choice}</Choice>{fallback}</AlternateContent>"])
    )
    assert (drawn in copy, "oMath" in copy) == (True, False)


@needs_libreoffice
def test_a_deck_is_drawn_without_what_it_hides_or_links_to(tmp_path):
    (linked := tmp_path / "linked.gif").write_bytes(BITMAP)
    hiding = (
        '<style:style style:name="off" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    deck = odp(
        ("", box("Ask") + box("Secret", attributes='draw:display="none"', y=3)),
        ('draw:style-name="off"', box("Secret")),
        ("", box("Next") + frame(f'<draw:image xlink:href="{linked.as_uri()}"/>', y=3)),
        styles=hiding,
    )
    drawn = deck_to_pdf(deck, DEFAULT_LIMITS)
    pages = list(pypdfium2.PdfDocument(drawn.data))
    assert [page.get_textpage().get_text_range() for page in pages] == ["Ask", "Next"]
    assert drawn.slides == [1, 3]
    assert not list(pages[1].get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


@needs_libreoffice
def test_rtf_is_read_without_what_it_hides_or_links_to(tmp_path):
    (linked := tmp_path / "linked.gif").write_bytes(BITMAP)
    field = rf'{{\field{{\*\fldinst INCLUDEPICTURE "{linked.as_uri()}"}}{{\fldrslt start}}}}'
    document = read_file("a.rtf", rf"{{\rtf1 Rivers in 日本 {field}{{\v Secret}}.\par}}".encode())
    assert (texts(document), document.withheld) == (["Rivers in 日本 start."], {"hidden"})
    assert not document.assets


@needs_libreoffice
def test_a_conversion_past_the_time_limit_is_stopped():
    with pytest.raises(ReadError, match=r"longer than the limit of 0\.05 seconds"):
        read_file("a.rtf", rb"{\rtf1 Rivers}", Limits(seconds=0.05))


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [
        ("a.rtf", rb"{\rtf1 a}", "DOCX"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "DOCX"),
        ("a.odp", odp(), "PPTX"),
    ],
    ids=["rtf", "doc", "odp"],
)
def test_without_libreoffice_an_old_format_is_refused_with_advice(monkeypatch, name, data, advice):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ReadError, match=f"needs LibreOffice.*Save the file as {advice}"):
        read_file(name, data)


def test_a_current_document_under_an_old_name_needs_no_libreoffice(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert texts(read_file("a.doc", docx(word_paragraph("Rivers")))) == ["Rivers"]
