import pytest

from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.reading import read_file
from testkit.samples import docx, shapes, texts
from testkit.samples import word_paragraph as p


def read(body, **options):
    return read_file("a.docx", docx(body, **options))


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def item(text, level=0, key=1, mark=""):
    numbered = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{key}"/></w:numPr>'
    return f"<w:p><w:pPr>{numbered}<w:rPr>{mark}</w:rPr></w:pPr>{run(text, mark)}</w:p>"


def numbering(*levels):
    """List 2 continues list 1, and list 3 starts again at 7."""
    held = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{template}"/></w:lvl>'
        for n, (style, template) in enumerate(levels)
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    return f'<w:abstractNum w:abstractNumId="0">{held}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="0"/>{again * (key == 3)}</w:num>'
        for key in (1, 2, 3)
    )


def test_lists_nest_and_count_on_past_a_paragraph_but_not_past_a_hidden_item():
    body = item("A") + item("B", 1) + item("C", 2) + item("X", mark="<w:vanish/>") + p("Then")
    body += item("D", key=2) + item("E", 1, 2) + item("F", key=3) + item("G", key=3)
    levels = numbering(("decimal", "%1."), ("lowerLetter", "(%2)"), ("bullet", "•"))
    document = read(body, numbering=levels)
    assert texts(document) == ["1. A", "a. B", "C", "Then", "2. D", "a. E", "7. F", "8. G"]
    assert document.html.startswith('<ol><li>A<ol type="a"><li>B<ul><li>C</li></ul></li></ol>')


def test_numbers_of_several_levels_and_of_headings_are_written_out():
    levels = numbering(("upperRoman", "Part %1:"), ("decimal", "%1.%2"))
    style = (
        '<w:style w:styleId="H"><w:name w:val="heading 2"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    )
    body = p("Roots", "H") + p("Stems", "H") + item("Cut", 1) + item("Look", 1)
    assert shapes(read(body, numbering=levels, styles=style)) == [
        ("heading", "Part I: Roots"),
        ("heading", "Part II: Stems"),
        ("paragraph", "II.1 Cut"),
        ("paragraph", "II.2 Look"),
    ]


def test_a_table_keeps_its_empty_and_merged_cells():
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{p(text)}</w:tc>"

    rows = [
        "<w:trPr><w:tblHeader/></w:trPr>" + cell("") + cell("Mass", '<w:gridSpan w:val="2"/>'),
        cell("Iron", '<w:vMerge w:val="restart"/>') + cell("") + cell("56"),
        "<w:trPr><w:del/></w:trPr>" + cell("Secret"),
        cell("", "<w:vMerge/>") + f"<w:sdt><w:sdtContent>{cell('1')}</w:sdtContent></w:sdt>",
    ]
    assert read(f"<w:tbl><w:tr>{'</w:tr><w:tr>'.join(rows)}</w:tr></w:tbl>").html == (
        '<table><tbody><tr><td></td><th colspan="2">Mass</th></tr>'
        '<tr><td rowspan="2">Iron</td><td></td><td>56</td></tr><tr><td>1</td></tr></tbody></table>'
    )


@pytest.mark.parametrize(
    ("runs", "html"),
    [
        (run("10") + run("8", '<w:vertAlign w:val="superscript"/>'), "10<sup>8</sup>"),
        (run("H") + run("2", '<w:vertAlign w:val="subscript"/>'), "H<sub>2</sub>"),
        ('<w:r><w:t>5 </w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>', "5 μg"),
        (run("m\uf0b3", '<w:rFonts w:ascii="Symbol"/>'), "μ≥"),
        ('<w:r><w:t>a</w:t><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', "a→"),
        (run("Use ") + run("&lt;b>", '<w:rFonts w:ascii="Consolas"/>'), "<code>&lt;b&gt;</code>"),
        (run("Not ") + run("so", "<w:strike/>"), "<s>so</s>"),
        (
            f'<w:hyperlink r:id="u" w:anchor="page=2">{run("a")}</w:hyperlink>',
            '"https://a.test/#page=2"',
        ),
        (
            '<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>HYPERLINK "https://b.test/"'
            '</w:instrText><w:fldChar w:fldCharType="separate"/></w:r>'
            f'{run("b")}<w:r><w:fldChar w:fldCharType="end"/></w:r>{run("c")}',
            ">b</a>c",
        ),
    ],
)
def test_runs_keep_what_their_type_means(runs, html):
    assert html in read(f"<w:p>{runs}</w:p>", u="https://a.test/").html


def test_lines_in_a_monospaced_font_are_one_listing_unless_the_whole_text_is_typed_so():
    lines = ["for a in b:", "", "    print(a)"]
    font = '<w:rFonts w:ascii="Courier"/>'
    code = "".join(f"<w:p>{run(line, font)}</w:p>" for line in lines)
    assert shapes(read(p("Try this.") + code))[1] == ("code", "for a in b:\n\n    print(a)")
    assert {kind for kind, _ in shapes(read(code))} == {"paragraph"}


@pytest.mark.parametrize(("plain", "kind"), [(3, "heading"), (0, "paragraph")])
def test_bold_lines_are_headings_unless_most_lines_are_bold(plain, kind):
    body = f"<w:p>{run('Roots', '<w:b/>')}</w:p>" * 3 + p("They grow.") * plain
    assert read(body).blocks[1].kind == kind


def test_a_footnote_is_numbered_linked_and_no_part_of_its_word():
    body = f'<w:p>{run("Light")}<w:r><w:footnoteReference w:id="9"/></w:r>{run(" bends.")}</w:p>'
    document = read(body, footnotes=f'<w:footnote w:id="9">{p("In glass.")}</w:footnote>')
    assert texts(document) == ["Light bends.", "In glass."]
    assert 'href="#doc-note-f9"' in document.html
    assert '<div id="doc-note-f9"><p><small><sup class="mark">1</sup> In' in document.html


def drawn(content):
    return f"<w:p>{run('See')}<w:r><w:drawing>{content}</w:drawing></w:r></w:p>"


def test_a_text_box_is_read_once():
    box = f"<wsp><w:txbxContent>{p('Boxed')}</w:txbxContent></wsp>"
    both = f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent>"
    document = read(drawn(both))
    assert (texts(document), document.notices) == (["See", "Boxed"], ())


@pytest.mark.parametrize(
    "lines",
    [
        ("{}BEGIN SOLUTION", "END SOLUTION"),
        ("BEGIN SOLUTION", "{}END SOLUTION"),
        ("BEGIN SOLUTION {} END SOLUTION",),
    ],
)
def test_a_text_box_that_is_anchored_at_a_solutions_mark_is_withheld(lines):
    box = f"</w:t><w:pict><w:txbxContent>{p('Secret')}</w:txbxContent></w:pict><w:t>"
    assert texts(read(p("Ask") + "".join(p(line.format(box)) for line in lines))) == ["Ask"]


def test_smartart_is_a_nested_list_in_its_own_order():
    points = "".join(f'<pt modelId="{k}"><t><p><r><t>{k}</t></r></p></t></pt>' for k in "CBA")
    edges = [("0", "B", 1), ("0", "A", 0), ("A", "C", 0)]
    links = "".join('<cxn srcId="{}" destId="{}" srcOrd="{}"/>'.format(*edge) for edge in edges)
    model = f'<m><ptLst>{points}<pt modelId="0"/></ptLst><cxnLst>{links}</cxnLst></m>'
    document = read(drawn('<graphicData><relIds r:dm="m"/></graphicData>'), m=model.encode())
    assert document.html.endswith("<ul><li>A<ul><li>C</li></ul></li><li>B</li></ul>")
    assert document.notices == (Notice("drawing"),)


def test_a_chart_gives_its_data_without_a_series_that_is_filtered_out():
    def series(name):
        values = '<formatCode>0%</formatCode><pt idx="1"><v>0.30000000000000004</v></pt>'
        labels = '<pt idx="0"><v>May</v></pt><pt idx="1"><v>June</v></pt>'
        return f"<ser><tx><v>{name}</v></tx><cat>{labels}</cat><val>{values}</val></ser>"

    bars = f"<barChart>{series('Rain')}<extLst><ext>{series('Secret')}</ext></extLst></barChart>"
    chart = f"<c><chart><title><p><t>Weather</t></p></title><plotArea>{bars}</plotArea></chart></c>"
    document = read(drawn('<graphicData><chart r:id="k"/></graphicData>'), k=chart.encode())
    assert texts(document) == ["See", "Weather", "Rain", "May", "June | 30%"]
    assert document.notices == (Notice("drawing"),)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<w:object><OLEObject ProgID="Equation.DSMT4"/></w:object>', "formula"),
        ('<w:drawing><wsp><spPr><prstGeom prst="diamond"/></spPr></wsp></w:drawing>', "drawing"),
    ],
)
def test_what_cannot_be_shown_leaves_a_notice(content, kind):
    assert read(f"<w:p>{run('See')}<w:r>{content}</w:r></w:p>").notices == (Notice(kind),)
