import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemine_app.views.reading.marks import marked, sheet_with


def bracketed(html):
    return html.replace('<mark id="marked">', "[!").replace("<mark>", "[").replace("</mark>", "]")


@pytest.mark.parametrize(
    ("markup", "phrase", "expected"),
    [
        ("Net\nForce", "net force", "[!Net\nForce]"),
        ("a forceful force", "force", "a forceful [!force]"),
        ("植物的光合作用很重要", "光合作用", "植物的[!光合作用]很重要"),
        ('<a title="a > amp">R&amp;D</a>', "amp", '<a title="a > amp">R&amp;D</a>'),
        ("a &lt;b&gt; c", "<b>", "a [!&lt;b&gt;] c"),
        ("a.c abc", "a.c", "[!a.c] abc"),
        ("text", " ", "text"),
        ("the <b>net</b> <i>force</i>s", "net force", "the <b>net</b> <i>force</i>s"),
        ("a <b>big net</b> for<i>ce</i>.", "net force", "a <b>big [!net]</b>[ for]<i>[ce]</i>."),
        ("net<br>force", "net force", "[!net]<br>[force]"),
        ("<td>net</td><td>force</td>", "net force", "<td>net</td><td>force</td>"),
        ('force<sup class="mark">1</sup>', "force", '[!force]<sup class="mark">1</sup>'),
        ("<math><mi>x</mi></math> x", "x", "<math><mi>x</mi></math> [!x]"),
    ],
)
def test_only_whole_phrases_in_the_text_are_marked(markup, phrase, expected):
    assert bracketed(marked(markup, [phrase])) == expected


@given(st.lists(st.sampled_from(["a", "b", " ", "-", "<b>", "</b>", "<br>", "<p>", "&amp;"])))
def test_marking_adds_only_marks_and_one_of_them_is_the_target(pieces):
    result = bracketed(marked(html := "".join(pieces), ["a b", "b", "&"]))
    assert re.sub(r"[\[\]!]", "", result) == html
    assert result.count("!") == ("[" in result)


def test_the_page_opens_at_the_passage_that_was_found():
    sheets = ["<p>A tide.</p>", "<p>No tide.</p><td>Spring</td><td><b>tide</b>s, high tide</td>"]
    assert [sheet_with(sheets, ["tide"], near) for near in ("", "ring | tides, hi", "x")] == [
        1,
        2,
        1,
    ]
    assert sheet_with(sheets, ["high tide"]) == 2
    assert bracketed(marked(sheets[1], ["tide"], "ring | tides, hi")).endswith("high [!tide]</td>")
