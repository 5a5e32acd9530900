import pytest

from phrasemine_app.formats.markup.pictures import picture
from phrasemine_app.formats.reading import read_file

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink">{}</svg>'
SHAPES = '<path id="a" d="M0 0" fill="url(#b)"/><use l:href="#a"/><text>Root</text>'


@pytest.mark.parametrize(
    "unwanted",
    [
        "<script>unwanted()</script>",
        '<g onload="unwanted()"/>',
        '<a l:href="javascript:unwanted()"/>',
        '<set attributeName="href" to="unwanted"/>',
        "<foreignObject><p>unwanted</p></foreignObject>",
        '<image href="https://example.org/unwanted"/>',
        '<style>@import "unwanted"; g { fill: url(unwanted) }</style>',
        '<!-- unwanted --><g style="display: none"><text>unwanted</text></g>',
    ],
)
def test_an_svg_picture_keeps_only_what_draws(unwanted):
    kept = picture(SVG.format(unwanted + SHAPES).encode()).data.decode()
    assert SHAPES in kept
    assert "unwanted" not in kept


@pytest.mark.parametrize("data", [b"<html><svg/></html>", b"<svg", b"II*\0", b""])
def test_other_bytes_are_no_picture(data):
    assert picture(data) is None


def test_a_drawing_in_a_page_is_held_but_not_an_icon_or_one_in_a_solution():
    drawing = '<svg viewBox="0 0 {0} {0}"><text>{1}</text></svg>'.format
    page = f"Ask{drawing(99, 'Root')}{drawing(16, 'Icon')}"
    page += f"<p>BEGIN SOLUTION</p>{drawing(99, 'Secret')}<p>END SOLUTION</p>"
    [held] = read_file("a.html", page.encode()).assets.values()
    assert b"Root" in held.data
