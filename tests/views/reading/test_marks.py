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


def test_the_sheet_with_the_passage_or_else_with_a_phrase_is_shown():
    sheets = ["<p>A tide.</p>", "<p>No tide.</p><td>Spring</td><td><b>tide</b>s, high tide</td>"]
    nears = ("", "Spring | tides, high", "x")
    assert [sheet_with(sheets, ["tide"], near) for near in nears] == [1, 2, 1]
    assert sheet_with(sheets, ["high tide"]) == 2


@pytest.mark.parametrize(
    ("near", "expected"),
    [
        (
            "So the tide is high",
            "A [tide]. {!So the }<b>{[tide]}</b>{ is high} when <x/> grows fast.",
        ),
        (
            "So the tide is high when x^2 grows fast",
            "A [tide]. {!So the }<b>{[tide]}</b>{ is high when }<x/>{ grows fast}.",
        ),
        ("the moon is low", "A [!tide]. So the <b>[tide]</b> is high when <x/> grows fast."),
    ],
)
def test_the_passage_is_marked_across_bold_words_and_formulas(near, expected):
    formula = "<math><mi>x</mi></math>"
    html = marked(f"A tide. So the <b>tide</b> is high when {formula} grows fast.", ["tide"], near)
    html = re.sub(
        '<mark( id="marked")?>(.*?)</mark>', lambda m: f"[{'!' * bool(m[1])}{m[2]}]", html
    )
    html = html.replace('<mark id="marked" class="pm-passage">', "{!").replace("</mark>", "}")
    assert html.replace('<mark class="pm-passage">', "{").replace(formula, "<x/>") == expected
