from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.reading import read_file
from testkit.samples import odt, shapes, texts

STYLES = (
    '<list-style name="L"><list-level-style-number level="1" num-format="1" num-suffix="."/>'
    '<list-level-style-number level="2" num-format="a" display-levels="2"/></list-style>'
    '<outline-style><outline-level-style level="2" num-format="I" num-suffix="."/></outline-style>'
    '<style name="Up"><text-properties text-position="super 58%"/></style>'
    '<style name="Level"><text-properties text-position="0% 100%"/></style>'
    '<style name="Greek"><text-properties font-name="F1"/></style>'
    '<font-face name="F1" font-family="Symbol"/>'
)


def read(body, **options):
    return read_file("a.odt", odt(body, styles=STYLES, **options))


def listed(*items, attributes='style-name="L"'):
    held = "".join(f"<list-item><p>{text}</p>{inner}</list-item>" for text, inner in items)
    return f"<list {attributes}>{held}</list>"


def test_lists_and_headings_keep_their_numbers():
    body = listed(("A", ""), ("B", listed(("C", ""), attributes="")))
    body += '<h outline-level="2">Then</h>'
    body += listed(("D", "<p>More</p>"), attributes='style-name="L" continue-numbering="true"')
    body += listed(("E", ""))
    assert texts(read(body)) == ["1. A", "2. B", "2.a C", "I. Then", "3. D", "More", "1. E"]


def test_a_table_keeps_its_empty_merged_and_repeated_cells():
    rows = (
        '<table-header-rows><table-row><table-cell number-columns-spanned="3"><p>Mass</p>'
        "</table-cell><covered-table-cell/><covered-table-cell/></table-row></table-header-rows>"
        '<table-row><table-cell number-columns-repeated="2"/><table-cell><p>56</p></table-cell>'
        '</table-row><table-row visibility="collapse"><table-cell><p>No</p></table-cell>'
        "</table-row>"
    )
    assert read(f"<table>{rows}</table>").html == (
        '<table><tbody><tr><th colspan="3">Mass</th></tr>'
        "<tr><td></td><td></td><td>56</td></tr></tbody></table>"
    )


def test_spans_keep_what_their_type_means():
    body = (
        '<p>10<span style-name="Up">8</span> <span style-name="Greek">m</span>'
        '<span style-name="Level">g</span> <a href="../next.odt">more</a></p>'
    )
    assert read(body).html.startswith('<p>10<sup>8</sup> μg <a href="next.odt"')


def test_preformatted_lines_are_one_listing_with_their_indentation():
    line = '<p style-name="Preformatted_20_Text">{}</p>'.format
    assert shapes(read(line("if a:") + line('<s c="4"/>b'))) == [("code", "if a:\n    b")]


def test_a_chart_gives_its_data_and_a_shape_its_words_with_notices():
    cells = "<table-cell><p>May</p></table-cell><table-cell><p>3</p></table-cell>"
    data = f"<title><p>Rain</p></title><table><table-row>{cells}</table-row></table>"
    chart = f"<c><body><chart><chart>{data}</chart></chart></body></c>"
    body = '<p>See<frame><object href="./O"/></frame><ellipse><p>Start</p></ellipse></p>'
    document = read(body, extra={"O/content.xml": chart})
    assert texts(document) == ["See", "Rain", "May | 3", "Start"]
    assert document.notices == (Notice("drawing", 2),)
