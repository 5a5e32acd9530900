import pytest

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.reading import read_file
from testkit.samples import docx, epub, odt, pptx, shape, shapes, slide_table, texts
from testkit.samples import word_paragraph as p


def test_word_keeps_title_headings_tables_and_notes_in_any_language():
    bold = "<w:r><w:rPr><w:b/></w:rPr><w:t>{}</w:t></w:r>"
    body = (
        p("Plants", "Titel")
        + p("Roots 3", "V1")
        + p("Roots", "U2")
        + f"<w:p>{bold.format('Osmo')}{bold.format('sis')}"
        + "<w:r><w:footnoteReference w:id='2'/></w:r>"
        + "<w:del><w:r><w:t> fails</w:t></w:r></w:del><w:ins><w:r><w:t> works</w:t></w:r></w:ins>"
        + "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden answer</w:t></w:r></w:p>"
        + f"<w:tbl><w:tr><w:tc>{p('tap')}</w:tc><w:tc>{p('carrot')}</w:tc></w:tr></w:tbl>"
    )
    document = read_file("a.DOCX", docx(body, f"<w:footnote w:id='2'>{p('Slowly.')}</w:footnote>"))
    assert document.title == "Plants"
    assert shapes(document) == [
        ("heading", "Roots"),
        ("paragraph", "Osmosis works"),
        ("paragraph", "Slowly."),
        ("item", "tap | carrot"),
    ]
    assert document.blocks[1].emphasis == ("Osmosis",)


def test_slides_keep_their_order_numbers_groups_tables_and_notes():
    slides = [
        shape("Plants", "ctrTitle"),
        shape("Answers", "title"),
        f"<grpSp>{shape('grouped')}</grpSp>{shape('Roots', 'title')}{shape('3', 'sldNum')}"
        + slide_table(["a", "b"]),
    ]
    document = read_file("a.pptx", pptx(slides, notes={2: "Say this."}, hidden={1}))
    assert (document.title, document.kind) == ("Plants", "slides")
    assert shapes(document) == [
        ("heading", "Roots"),
        ("paragraph", "grouped"),
        ("item", "a | b"),
        ("note", "Say this."),
    ]
    assert {block.place for block in document.blocks} == {"slide=3"}


def test_opendocument_keeps_a_sentence_whole_around_its_footnote():
    body = (
        '<p style-name="Title">Plants</p><h outline-level="2">Roots</h><p>They<s/>'
        '<span style-name="T1">grow</span><note><note-citation>1</note-citation><note-body>'
        "<p>Slowly.</p></note-body></note> down.<annotation><p>Sure?</p></annotation></p>"
    )
    document = read_file("a.odt", odt(body))
    assert (document.title, texts(document)) == ("Plants", ["Roots", "They grow down.", "Slowly."])
    assert document.blocks[1].emphasis == ("grow",)


def test_an_epub_follows_its_spine_and_takes_headings_from_its_contents():
    pages = ["<p class='big'>Roots</p><p>Down.</p>", "<h1>Leaves</h1><p>Up.</p>"]
    assert shapes(read_file("a.epub", epub(pages, ["Roots", "2. Leaves"]))) == [
        ("heading", "Roots"),
        ("paragraph", "Down."),
        ("heading", "Leaves"),
        ("paragraph", "Up."),
    ]


LOCK = {"META-INF/encryption.xml": '<e><CipherReference URI="book/0.xhtml"/></e>'}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        ("a.odt", odt("<p>x</p>", "<encryption-data/>"), "password"),
        ("a.epub", epub(["<p>x</p>"], extra=LOCK), "DRM"),
        ("a.docx", docx(p("x"))[:-40], "cut short"),
        ("a.docx", docx("<w:p>"), "damaged"),
        ("a.docx", pptx([shape("x")]), "not a Word document"),
    ],
    ids=["locked-docx", "locked-odt", "drm", "truncated", "broken-xml", "misnamed"],
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(ReadError, match=cause):
        read_file(name, data)


def test_no_xml_entity_is_resolved(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("secret")
    for value in (f'SYSTEM "{secret.as_uri()}"', '"inline"'):
        prologue = f"<!DOCTYPE d [<!ENTITY e {value}>]>"
        with pytest.raises(ReadError, match="entities"):
            read_file("a.docx", docx(p("&e;"), prologue=prologue))
