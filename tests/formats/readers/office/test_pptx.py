import pytest

from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.readers.office.slides.reading_order import Box, reading_order
from phrasemine_app.formats.reading import read_file
from testkit.samples import pptx, relations, shape, shapes, slide_table, texts


def read(*slides, **options):
    return read_file("a.pptx", pptx(slides, **options))


def placed(text, x, y, role=None):
    frame = f'<spPr><xfrm><off x="{x}" y="{y}"/><ext cx="200" cy="50"/></xfrm></spPr>'
    return shape(text, role).replace("<txBody>", f"{frame}<txBody>")


def body(*lines, role=None):
    """A line is its text, the attributes and content of its properties, and its run's."""
    held = "".join(
        f"<p><pPr {level}>{bullet}</pPr><r><rPr>{font}</rPr><t>{text}</t></r></p>"
        for text, level, bullet, font in ((*line, "", "", "")[:4] for line in lines)
    )
    return shape("", role).replace("</txBody>", f"{held}</txBody>")


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (0, 60), (300, 0), (300, 60)],
        [(0, 0), (210, 0), (0, 200), (210, 200)],
        [(0, 0), (0, 40), (190, 5), (190, 45)],
        [(0, 0), (0, 0), (0, 0)],
    ],
    ids=["columns", "rows", "overlapping-columns", "stacked"],
)
def test_what_stands_together_is_read_together(corners):
    boxes = [Box(x, y, 200, 50) for x, y in corners[::-1]]
    assert [boxes[index][:2] for index in reading_order(boxes)] == corners


def test_shapes_are_read_as_they_stand_and_a_placeholder_stands_where_its_layout_has_it():
    slide = placed("Below", 0, 400) + shape("Middle", "body") + placed("Above", 0, 0)
    extra = {
        "ppt/slides/_rels/slide1.xml.rels": relations(a=("slideLayout", "layout.xml")),
        "ppt/slides/layout.xml": f"<layout>{placed('Prompt', 0, 200, 'body')}</layout>",
    }
    document = read(slide + placed("Rocks", 0, 500, "title"), extra=extra)
    assert (document.title, texts(document)) == ("Rocks", ["Above", "Middle", "Below"])


@pytest.mark.parametrize("tops", [(0, 100, 200), (0, 300, 200)], ids=["as-seen", "as-made"])
def test_a_solution_is_withheld_whether_its_marks_enclose_it_in_place_or_in_order(tops):
    begin, secret, end = map(placed, ("BEGIN SOLUTION", "Secret", "END SOLUTION"), [0] * 3, tops)
    slide = begin + secret + end if tops[1] == 300 else secret + begin + end
    document = read(slide, shape("Ask"))
    assert (texts(document), document.withheld) == (["Ask"], {"solutions"})


def test_lists_keep_their_levels_and_numbers():
    numbered = '<buAutoNum type="arabicPeriod" startAt="3"/>'
    lines = [("A", "", numbered), ("B", 'lvl="1"'), ("C", "", numbered), ("D", "", "<buNone/>")]
    assert read(body(*lines, role="body")).html == (
        '<section data-place="slide=1"><ol start="3"><li>A<ul><li>B</li></ul></li><li>C</li></ol>'
        "<p>D</p></section>"
    )


def test_code_is_one_listing_with_its_indentation():
    lines = [(text, "", "", '<latin typeface="Courier"/>') for text in ("if a:", " ", "    b")]
    assert shapes(read(body(*lines))) == [("code", "if a:\n \n    b")]


def test_a_symbol_font_holds_only_for_the_characters_that_were_inserted_from_it():
    assert texts(read(body(("5 \uf06dg mass", "", "", '<sym typeface="Symbol"/>')))) == [
        "5 μg mass"
    ]


def test_a_table_keeps_its_empty_and_merged_cells():
    table = slide_table([('gridSpan="2"', "Mass"), ('hMerge="1"', "")], ["", "56"])
    assert '<td colspan="2">Mass</td></tr><tr><td></td><td>56</td>' in read(table).html


def test_boxes_that_stand_edge_to_edge_are_a_table():
    cells = [
        placed(text, x * 200, y * 50)
        for x, pair in enumerate(["a0", " 1", "c2"])
        for y, text in enumerate(pair)
    ]
    document = read(placed("Below", 0, 300) + "".join(cells))
    assert texts(document) == ["a | c", "0 | 1 | 2", "Below"]
    assert "<tr><td>a</td><td></td><td>c</td></tr>" in document.html


def test_a_flowchart_and_a_video_leave_notices_and_a_rule_none():
    arrow = '<cxnSp><spPr><ln><tailEnd type="triangle"/></ln></spPr></cxnSp>'
    video = '<graphicFrame/><pic><nvPr><videoFile r:link="v"/></nvPr></pic>'
    document = read(shape("Ruled") + "<cxnSp/>", shape("Yes") + arrow + arrow, video)
    assert {Notice("drawing", 1, "slide=2"), Notice("media", 1, "slide=3")} <= {*document.notices}
    assert not [notice for notice in document.notices if notice.place == "slide=1"]


def test_a_flowchart_says_where_each_arrow_leads():
    def step(number, text, x, y):
        return placed(text, x, y).replace("<nvSpPr>", f'<nvSpPr><cNvPr id="{number}"/>')

    def arrow(start, end, x, y, tip="tailEnd"):
        ends = f'<nv><c><stCxn id="{start}"/><endCxn id="{end}"/></c></nv>'
        frame = f'<xfrm><off x="{x}" y="{y}"/><ext cx="10" cy="10"/></xfrm>'
        return f'<cxnSp>{ends}<spPr>{frame}<ln><{tip} type="arrow"/></ln></spPr></cxnSp>'

    steps = step(1, "Orbits?", 0, 0) + step(2, "Planet", 0, 400) + step(3, "Moon", 600, 0)
    labels = step(4, "No", 300, 0) + step(5, "Yes", 0, 200)
    arrows = arrow(1, 2, 100, 220) + arrow(3, 1, 400, 30, "headEnd")
    assert texts(read(steps + labels + arrows)) == ["Orbits?", "Yes → Planet", "No → Moon"]
