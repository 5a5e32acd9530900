import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.views import content


def test_blocks_become_headings_lists_and_text_that_stays_text():
    blocks = [
        Block("Forces", "heading", depth=3),
        Block("A <push>", "item", emphasis=("<push>",)),
        Block("A pull", "item"),
        Block("a < b", "code"),
        Block("b < c", "code"),
    ]
    assert content.blocks_html(blocks) == (
        "<h2>Forces</h2><ul><li>A <strong>&lt;push&gt;</strong></li><li>A pull</li></ul>"
        "<pre>a &lt; b\nb &lt; c</pre>"
    )


@pytest.mark.parametrize(
    ("place", "name"),
    [("page=12", "Page 12"), ("slide=3", "Slide 3"), ("t=83", "1:23"), ("t=3723", "1:02:03")],
)
def test_each_place_has_one_anchor(place, name):
    markup = content.blocks_html([Block("One", place=place), Block("Two", place=place)])
    assert markup.count(f'id="{place}"') == 1
    assert f">{name}</a>" in markup


@pytest.mark.parametrize(
    ("markup", "phrase", "marked"),
    [
        ("Net\nForce", "net force", "[Net\nForce]"),
        ("a forceful force", "force", "a forceful [force]"),
        ("植物的光合作用很重要", "光合作用", "植物的[光合作用]很重要"),
        ('<a title="a > amp">R&amp;D</a>', "amp", '<a title="a > amp">R&amp;D</a>'),
        ("a &lt;b&gt; c", "<b>", "a [&lt;b&gt;] c"),
        ("a.c abc", "a.c", "[a.c] abc"),
        ("text", " ", "text"),
    ],
)
def test_only_whole_phrases_in_the_text_are_marked(markup, phrase, marked):
    result = content.finished(markup, [phrase])
    assert result.replace('<mark id="marked">', "[").replace("</mark>", "]") == marked


def test_a_very_long_text_is_cut_into_sheets_between_blocks():
    blocks = [Block(letter * (content.PAGE_CHARACTERS // 2)) for letter in "abcde"]
    assert content.paginate(blocks) == [blocks[:2], blocks[2:4], blocks[4:]]
