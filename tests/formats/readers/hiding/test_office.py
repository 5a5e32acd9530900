import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import docx, odt, pptx, relations, shape, shapes, slide_table, texts
from testkit.samples import word_paragraph as p

VANISH = "<w:vanish/>"
WHITE = '<w:color w:val="FFFFFF"/>'


def style(key, properties="", based_on=""):
    parent = f'<w:basedOn w:val="{based_on}"/>'
    return f'<w:style w:styleId="{key}">{parent}<w:rPr>{properties}</w:rPr></w:style>'


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def runs(content, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{content}</w:p>'


def table(*cells, style="", row="", cell=""):
    held = "".join(f"<w:tc><w:tcPr>{cell}</w:tcPr>{content}</w:tc>" for content in cells)
    properties = f'<w:tblPr><w:tblStyle w:val="{style}"/></w:tblPr>'
    return f"<w:tbl>{properties}<w:tr><w:trPr>{row}</w:trPr>{held}</w:tr></w:tbl>"


STYLES = (
    style("Heir", based_on="Key")
    + style("Key", VANISH)
    + style("Shown", '<w:vanish w:val="0"/>', "Key")
    + style("Loop", based_on="Loop")
    + '<w:style w:styleId="Edge"><w:tblStylePr w:type="lastCol">'
    + f"<w:rPr>{VANISH}</w:rPr></w:tblStylePr></w:style>"
)
BOX = f"<w:txbxContent>{p('Secret')}</w:txbxContent>"


@pytest.mark.parametrize(
    "body",
    [
        p("Secret", "Key"),
        p("Secret", "Heir"),
        runs(run("Secret", '<w:rStyle w:val="Heir"/>')),
        runs(run("Secret", VANISH), "Titel"),
        runs(run("Secret", WHITE)),
        table(p("Secret"), style="Key"),
        table(p(""), p("Secret"), style="Edge"),
        table(p("Secret"), row="<w:del/>"),
        table(p("Secret"), cell="<w:cellDel/>"),
        runs("<w:del><w:r><w:delText>Secret</w:delText></w:r></w:del>"),
        runs(f"<w:moveFrom>{run('Secret')}</w:moveFrom>"),
        runs(f'<w:r><w:drawing><anchor><docPr hidden="1"/>{BOX}</anchor></w:drawing></w:r>'),
        runs(f'<w:r><w:pict><shape style="visibility:hidden">{BOX}</shape></w:pict></w:r>'),
        runs('<w:r><w:footnoteReference w:id="2"/></w:r>', "Key"),
    ],
)
def test_word_leaves_out_hidden_and_deleted_text(body):
    note = f'<w:footnote w:id="2">{p("Secret")}</w:footnote>'
    document = read_file("a.docx", docx(p("Ask") + body, note, styles=STYLES))
    assert (document.title, texts(document), document.withheld) == ("A", ["Ask"], {"hidden"})


@pytest.mark.parametrize(
    "body",
    [
        p("Lesson", "Shown"),
        p("Lesson", "Loop"),
        runs(run("Lesson", '<w:vanish w:val="false"/>'), "Key"),
        runs(run("Lesson", '<w:rStyle w:val="Key"/>'), "Key"),
        runs(run("Lesson", "<w:webHidden/>") + run(" ", VANISH)),
        f"<w:p><w:pPr><w:rPr>{VANISH}<w:del/></w:rPr></w:pPr>{run('Lesson')}</w:p>",
        table(p("Lesson"), p(""), style="Edge"),
        table(runs(run("Lesson", WHITE)), cell='<w:shd w:val="clear" w:fill="003366"/>'),
    ],
)
def test_word_keeps_what_it_shows_and_reports_nothing(body):
    document = read_file("a.docx", docx(body, styles=STYLES))
    assert (texts(document), document.withheld) == (["Lesson"], set())


@pytest.mark.parametrize(
    "defaults",
    [
        f"<w:docDefaults><w:rPrDefault><w:rPr>{VANISH}</w:rPr></w:rPrDefault></w:docDefaults>",
        style("Normal", VANISH).replace(" ", ' w:type="paragraph" w:default="1" ', 1),
    ],
)
def test_word_hides_by_its_defaults(defaults):
    body = runs(run("Ask", '<w:vanish w:val="0"/>') + run("Secret"))
    assert texts(read_file("a.docx", docx(body, styles=defaults))) == ["Ask"]


def test_word_leaves_out_what_is_styled_as_a_solution():
    named = '<w:style w:styleId="S"><w:name w:val="Solution"/></w:style>' + style("T", based_on="S")
    body = p("Secret", "T") + runs(run("Ask") + run("Secret", '<w:rStyle w:val="S"/>'))
    document = read_file("a.docx", docx(body, styles=named))
    assert (texts(document), document.withheld) == (["Ask"], {"solutions"})


@pytest.mark.parametrize(("inside", "shown"), [("", ["Cover", "Ask"]), ("<textpath/>", ["Ask"])])
def test_a_drawing_backs_white_text_on_its_own_page_and_a_watermark_on_none(inside, shown):
    drawing = f'<w:r><w:pict><shape style="z-index:-9">{inside}</shape></w:pict></w:r>'
    second = '<w:r><w:br w:type="page"/></w:r>' + run("Secret", WHITE)
    body = runs(drawing) + runs(run("Cover", WHITE)) + runs(second) + p("Ask")
    assert texts(read_file("a.docx", docx(body))) == shown


def test_word_reports_comments_and_delimited_solutions():
    body = "".join(map(p, ["Ask", "BEGIN SOLUTION", "Secret", "END SOLUTION", "Next"]))
    document = read_file("a.docx", docx(body, comments=f"<w:comment>{p('Secret')}</w:comment>"))
    assert (texts(document), document.withheld) == (["Ask", "Next"], {"comments", "solutions"})


def placed(text, x):
    frame = f'<spPr><xfrm><off x="{x}" y="0"/><ext cx="100" cy="100"/></xfrm></spPr>'
    return shape(text).replace("<txBody>", f"{frame}<txBody>")


@pytest.mark.parametrize(
    "hidden",
    [
        shape("Secret", "title").replace("<nvPr>", '<cNvPr hidden="1"/><nvPr>'),
        f'<grpSp><nvGrpSpPr><cNvPr hidden="true"/></nvGrpSpPr>{shape("Secret")}</grpSp>',
        '<graphicFrame><nv><cNvPr hidden="1"/></nv><relIds dm="d"/></graphicFrame>',
        placed("Secret", 900),
        placed("Secret", -100),
        shape("Secret").replace("<t>", "<rPr><noFill/></rPr><t>"),
    ],
)
def test_slides_leave_out_hidden_shapes(hidden):
    diagram = {
        "ppt/slides/_rels/slide1.xml.rels": relations(d=("diagramData", "d.xml")),
        "ppt/slides/d.xml": shape("Secret"),
    }
    deck = pptx([hidden + placed("Ask", 850)], extra=diagram if "relIds" in hidden else {})
    document = read_file("a.pptx", deck)
    assert (document.title, texts(document), document.withheld) == ("A", ["Ask"], {"hidden"})


COMMENTED = {
    "ppt/slides/_rels/slide2.xml.rels": relations(c=("comments", "c.xml")),
    "ppt/slides/c.xml": "<cmLst><cm><text>Secret</text></cm></cmLst>",
}
NUMBERED = {"ppt/n0.xml": f"<notes><cSld>{shape('1', 'sldNum')}{shape('', 'body')}</cSld></notes>"}


@pytest.mark.parametrize(
    ("options", "expected", "withheld"),
    [
        ({"notes": {1: "Say"}}, ["One", "Two", "Say"], {"notes"}),
        ({"notes": {1: "Say"}, "hidden": {1}}, ["One"], {"hidden"}),
        ({"extra": COMMENTED}, ["One", "Two"], {"comments"}),
        ({"notes": {0: "-"}, "extra": NUMBERED}, ["One", "Two"], set()),
    ],
)
def test_a_deck_reports_notes_hidden_slides_and_comments(options, expected, withheld):
    document = read_file("a.pptx", pptx([shape("One"), shape("Two")], **options))
    assert (texts(document), document.withheld) == (expected, withheld)


def test_a_table_in_speakers_notes_is_a_note():
    grid = slide_table(["Say"])
    deck = pptx([shape("One")], {0: "-"}, extra={"ppt/n0.xml": f"<notes>{grid}</notes>"})
    assert shapes(read_file("a.pptx", deck))[1] == ("note", "Say")


ODT_STYLES = (
    '<style name="Heir" family="paragraph" parent-style-name="Key"/>'
    '<style name="Key" family="paragraph"><text-properties display="none"/></style>'
    '<style name="Key" family="text"><text-properties display="none"/></style>'
    '<style name="Shown" family="text"><text-properties display="true"/></style>'
    '<style name="White" family="text"><text-properties color="#ffffff"/></style>'
    '<style name="Dark" family="paragraph"><paragraph-properties background-color="#000"/></style>'
)


@pytest.mark.parametrize(
    ("body", "withheld"),
    [
        ('<p>Ask</p><h style-name="Heir">Secret<s/>Secret</h>', {"hidden"}),
        ('<p>A<span style-name="Key">Secret<note><p>Secret</p></note></span>sk</p>', {"hidden"}),
        ('<p style-name="Key">Secret<span style-name="Shown">Ask</span>Secret</p>', {"hidden"}),
        ('<p>Ask<span style-name="White">Secret</span></p>', {"hidden"}),
        ('<p>Ask</p><p><hidden-paragraph is-hidden="true"/>Secret</p>', {"hidden"}),
        ('<p>A<hidden-text condition="ooow:1" string-value="Secret"/>sk</p>', {"hidden"}),
        (
            '<p>Ask</p><section display="condition" condition="a"><p>Secret</p></section>',
            {"hidden"},
        ),
        ('<p>Ask</p><section display="none"><p>Secret</p></section>', {"hidden"}),
        (
            "<tracked-changes><deletion><p>Secret</p></deletion></tracked-changes><p>Ask</p>",
            {"hidden"},
        ),
        ("<p>A<annotation><p>Secret</p></annotation>sk</p>", {"comments"}),
        ('<p style-name="Dark"><span style-name="White">Ask</span></p>', set()),
        ('<p><hidden-paragraph is-hidden="false"/>Ask</p><p style-name="Key"> </p>', set()),
    ],
)
def test_opendocument_leaves_out_what_it_hides(body, withheld):
    document = read_file("a.odt", odt(body, styles=ODT_STYLES))
    assert (texts(document), document.withheld) == (["Ask"], withheld)


def test_opendocument_hides_a_solution_style_and_white_text_after_a_cover():
    styles = (
        '<style name="Solution" family="paragraph"/>'
        '<style name="W" family="paragraph"><text-properties color="#ffffff"/></style>'
        '<style name="B" family="graphic"><graphic-properties run-through="background"/></style>'
    )
    body = (
        '<frame style-name="B"/><p style-name="W">Cover</p><soft-page-break/>'
        '<p style-name="W">Secret</p><p style-name="Solution">Secret</p>'
    )
    document = read_file("a.odt", odt(body, styles=styles))
    assert (texts(document), document.withheld) == (["Cover"], {"hidden", "solutions"})
