import json

import pytest

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.isolation.parent import read_isolated
from phrasemine_app.formats.reading import read_file, read_text
from testkit.samples import epub, prose, shapes, texts
from tests.formats.shown import display_html, file_html


def styled(rules, body):
    return f"<style>{rules}</style>{body}"


def by_every_route(markup):
    """The documents and the pages that some HTML gives, with a question before and after it."""
    markup = f"<p>Which planet?</p>\n{markup}\n<p>And why?</p>"
    cells = {"cells": [{"cell_type": "markdown", "source": markup}]}
    documents = [
        read_text(markup, "html"),
        read_text(markup, "markdown"),
        read_file("a.html", markup.encode()),
        read_file("a.epub", epub([markup])),
        read_file("a.ipynb", json.dumps(cells).encode()),
    ]
    pages = [display_html(markup, "html"), display_html(markup, "markdown")]
    pages += [file_html(name, markup.encode()) for name in ("a.html", "a.md")]
    return documents, [" ".join(texts(document)) for document in documents] + pages


HIDDEN = [
    "<div hidden>Secret</div>",
    '<div style="display:none">Secret</div>',
    '<div style="color: red; DISPLAY : /* x */ None !important"><p>Secret</p></div>',
    '<p style="visibility:hidden"><b>Secret</b></p>',
    '<p style="opacity:0.0">Secret</p>',
    '<p><a style="visibility:hidden" href="https://example.org/Secret">Key</a></p>',
    '<p style="font-size:0"><span style="font-size:2em">Secret</span></p>',
    '<p style="font:0/0 a">Secret</p>',
    '<p style="position:absolute;left:-9999px">Secret</p>',
    '<p style="max-height:0;overflow:hidden">Secret</p>',
    '<p style="color:transparent">Secret</p>',
    '<p><font color="white">Secret</font></p>',
    '<p style="color:#000;background:rgb(0,0,0)">Secret</p>',
    '<p class="lead d-none">Secret</p>',
    '<p class="hidden">Secret</p>',
    '<p hidden><img src="https://example.org/a.png" alt="Secret"></p>',
    '<p><span class="msoDel"><del>Secret</del></span></p>',
    "<dialog>Secret</dialog>",
    '<div class="slide" hidden>Secret</div>',
    '<div class="tab-pane" hidden>Secret</div>',
    '<p><a href="#key">Below</a></p><div id="key" hidden>Secret</div>',
    '<button>Next</button><section class="slide" data-visibility="hidden">Secret</section>',
    '<p class="x" style="color:white">Secret</p>',
    '<p style="opacity:0;transition:1s">Secret</p>',
    styled(":root{--n:none;--d:var(--n)} .k{display:var(--d)}", '<p class="k">Secret</p>'),
    '<p style="display:var(--unset, none)">Secret</p>',
    '<button onclick="print()">Print</button><p hidden>Secret</p>',
    '<div role="tabpanel"><p hidden>Secret</p></div>',
    styled("h9, div > [data-for=me] { display: none }", '<div><p data-for="me">Secret</p></div>'),
    styled("p::after, p:foo, #k { display: none }", '<p id="k">Secret</p>'),
    styled("#k { display: none } p.k { display: block }", '<p id="k" class="k">Secret</p>'),
    styled(".k { display: none !important }", '<p class="k" style="display:block">Secret</p>'),
    styled("@media screen { .k { display: none } }", '<p class="k">Secret</p>'),
    styled(".k{display:none} @media print{.k{display:block}}", '<p class="k">Secret</p>'),
    styled(".k{display:none} @media (min-width:1px){p{display:block}}", '<p class="k">Secret</p>'),
    styled(".k{display:none} .active{display:block}", '<p class="k">Secret</p>'),
    styled("<!-- div { .k { display: none } } -->", '<div><p class="k">Secret</p></div>'),
]
COMMENTS = [
    "<!-- Secret -->",
    "<!-- start with Secret -->",
    "<!-- Secret answer section -->",
    '<p>Deltas<sup><a href="#cmnt1" id="cmnt_ref1">[Secret]</a></sup></p><div><p>'
    '<a href="#cmnt_ref1" id="cmnt1">[a]</a><span>Secret</span></p><p>Secret too</p></div>',
    '<p>Deltas<a class="msocomanchor" href="#_msocom_1">[Secret1]</a></p>'
    '<div style="mso-element:comment-list"><p class="MsoCommentText">Secret</p></div>',
]
SOLUTIONS = [
    *(f'<div class="{name}">Secret</div>' for name in ("answer", "solution-box", "answerBlock")),
    *(
        f"<details><summary>{label}</summary>Secret</details>"
        for label in (
            *("Solution to Exercise 1: Loops", "Click for one possible solution"),
            *("Show the solution code", "Stuck? Reveal a short answer", "Solution using a loop"),
        )
    ),
    '<blockquote class="solution">Secret</blockquote>',
    '<section id="examples"><p class="solution">Secret</p></section>',
    '<div class="box instructor-note">Secret</div>',
    "<details><summary>Click to see the answer</summary>Secret</details>",
    "<details><summary><b>Lösung</b> 2</summary>Secret</details>",
    '<a data-bs-target="#c">Show solution</a><div id="c" class="collapse">Secret</div>',
    '<button onclick="t(\'answer1\')">Go</button><p id="answer1" hidden>Secret</p>',
    "<!-- BEGIN SOLUTION --><p>Secret</p><!-- END SOLUTION -->",
    "<pre>x = 1\n<span>### BEGIN SOLUTION</span>\nSecret\n<span>### END SOLUTION</span></pre>",
    '<!-- BEGIN SOLUTION --><ol><li><a id="Secret" href="/Secret">a</a></ol><!-- END SOLUTION -->',
]


@pytest.mark.parametrize(
    ("markup", "kind"),
    [(markup, "hidden") for markup in HIDDEN]
    + [(markup, "comments") for markup in COMMENTS]
    + [(markup, "solutions") for markup in SOLUTIONS],
)
def test_what_html_hides_is_neither_read_nor_drawn_and_is_reported(markup, kind):
    documents, outputs = by_every_route(markup)
    for output in outputs:
        assert "Secret" not in output
        assert "Which planet?" in output
        assert "And why?" in output
    assert {document.withheld for document in documents} == {frozenset([kind])}


@pytest.mark.parametrize(
    "markup",
    [
        "<details><summary>Solutions and mixtures</summary>Lesson</details>",
        *(
            f"<details><summary>{label}</summary>Lesson</details>"
            for label in (
                "Your Instructor",
                "Staff",
                "2.1 Buffer solutions",
                "How to answer a quiz",
            )
        ),
        '<button>More</button><hr><div class="collapse" style="display:none">Lesson</div>',
        '<a href="#staff">Staff</a><div id="staff" role="tabpanel" hidden>Lesson</div>',
        '<a href="#m" data-toggle="modal">More</a><div id="m" hidden>Lesson</div>',
        '<p class="step" hidden>Lesson</p><button>Next</button><script src="a.js"></script>',
        '<p id="p2" hidden>Lesson</p><button>On</button><script>$("#p" + n).show()</script>',
        styled(
            ".f{opacity:0} .f.appear{opacity:1}",
            '<p class="f">Lesson</p><script>e.classList.add("appear")</script>',
        ),
        '<p style="opacity:0;transition:1s">Lesson</p><script src="a.js"></script>',
        styled(":root{--d:none} p{--d:block;display:var(--d)}", "<p>Lesson</p>"),
        "<!-- Main content --><!-- Bootstrap CSS --><p>Lesson</p><!-- /.row -->",
        '<a aria-controls="more">More</a><div id="more" style="display:none">Lesson</div>',
        '<div hidden="until-found">Lesson</div>',
        '<div onclick="expand(1)"><b>More</b><p style="height:0;overflow:hidden">Lesson</p></div>',
        styled(
            ".p{display:none}", '<button class="accordion">More</button><p class="p">Lesson</p>'
        ),
        styled(".p{display:none} .p.active{display:block}", '<p class="p">Lesson</p>'),
        styled(".p:not(.active){display:none}", '<p class="p">Lesson</p>'),
        styled(".p{display:none} :checked~.p{display:block}", '<input><p class="p">Lesson</p>'),
        '<button>Next</button><p id="two" hidden>Lesson</p><script>$("#two").show()</script>',
        styled("@media print { p { display: none } }", "<p>Lesson</p>"),
        styled(".p{display:none} .p{display:block}", '<p class="p">Lesson</p>'),
        styled("body { display: none }", "<p>Lesson</p>"),
        '<p class="d-none d-md-block">Lesson</p>',
        '<p style="opacity:0;animation:appear 1s forwards">Lesson</p>',
        '<div style="font-size:0"> <p style="font-size:14px">Lesson</p> </div>',
        '<div style="visibility:hidden"><p style="visibility:visible">Lesson</p></div>',
        '<table><tr bgcolor="navy"><td style="color:#fff">Lesson</td></tr></table>',
        '<p aria-hidden="true">Lesson</p>',
        "<h2 id='solution'>Solution</h2><p>Lesson</p>",
        '<div class="example"><div class="solution">Lesson</div></div>',
        '<p class="instructor">Lesson</p><div class="faq"><p class="answer">Lesson</p></div>',
        "<p>Write <code># BEGIN SOLUTION</code> first. Lesson</p>",
        "<p>Lesson</p><!--[if gte mso 9]><xml>x</xml><![endif]--><!--StartFragment-->",
        '<p>Lesson<span class="sr-only">opens a window</span></p><nav><p hidden>Home</p></nav>',
        "<p>Lesson<span style='display:none;mso-hide:screen'>3</span></p><div hidden> </div>",
    ],
)
def test_what_a_reader_can_see_or_open_stays_and_nothing_is_reported(markup):
    documents, outputs = by_every_route(markup)
    assert all("Lesson" in output for output in outputs)
    assert not any(document.withheld for document in documents)


def test_white_text_stays_where_an_unknown_sheet_may_colour_the_ground():
    assert texts(read_text('<p class="bg-dark" style="color:white">Lesson</p>', "html")) == [
        "Lesson"
    ]


def test_an_epub_hides_by_its_linked_and_imported_sheets():
    page = (
        '<link rel="stylesheet" href="css/a.css"/><h1 class="k">Roots</h1><p>Down.</p>'
        '<p class="k">Secret</p><p epub:type="answers">Secret</p>'
    )
    sheets = {
        "book/css/a.css": '@import url("b.css"); [epub|type~="answers"] { display: none }',
        "book/css/b.css": '@import "a.css"; .k { display: none }',
    }
    document = read_file("a.epub", epub([page], ["Roots"], sheets))
    assert (texts(document), document.withheld) == (["Roots", "Down."], {"hidden"})


def test_speakers_notes_are_notes_and_neither_the_title_nor_on_the_page():
    markup = styled(".notes{display:none}", '<aside class="notes"><h1>Say</h1></aside><p>Roots</p>')
    document = read_file("deck.html", markup.encode())
    assert (document.title, document.withheld) == ("Deck", {"notes"})
    assert shapes(document) == [("note", "Say"), ("paragraph", "Roots")]
    assert file_html("deck.html", markup.encode()) == "<p>Roots</p>"


def test_a_hidden_heading_is_not_the_title():
    assert read_file("quiz.html", b"<h1 hidden>Secret</h1><p>Roots</p>").title == "Quiz"


def test_a_text_that_is_all_hidden_is_refused_with_that_reason():
    with pytest.raises(ReadError, match="hidden, commented out or marked"):
        read_file("a.html", b"<p hidden>Secret</p>")


def test_what_is_withheld_outlasts_splitting_a_book_in_the_child_process():
    chapters = "".join(f"<h1>Topic {n}</h1><p>{prose(5000, n)}</p>" for n in range(4))
    document = read_isolated("a.html", f"{chapters}<!-- Secret -->".encode())
    assert (len(document.parts), document.withheld) == (4, {"comments"})


def test_a_page_whose_styles_would_take_minutes_to_match_is_refused():
    rules = "".join(f".c{n}{{display:none}}" for n in range(4000))
    with pytest.raises(ReadError, match="too many style rules"):
        read_text(styled(rules, "<p>a" * 30_000), "html")


@pytest.mark.parametrize(
    ("hidden", "kind"),
    [
        ('<text class="k">Secret</text>', "hidden"),
        ('<g class="solution"><text>Secret</text></g>', "solutions"),
        ("<!-- BEGIN SOLUTION --><text>Secret</text><!-- END SOLUTION -->", "solutions"),
    ],
)
def test_what_a_page_hides_of_its_drawing_is_not_in_the_picture(hidden, kind):
    shown = '<!-- Drawn by hand --><text style="color:white;font-size:0.1px">Moon</text>'
    drawing = f'<p>Tides</p><svg viewBox="0 0 90 90">{hidden}{shown}</svg>'
    document = read_file("a.html", styled(".k { display: none }", drawing).encode())
    [picture] = document.assets.values()
    assert b"Moon" in picture.data
    assert b"Secret" not in picture.data
    assert document.withheld == {kind}


def test_a_drawing_loses_its_invisible_parts():
    parts = '<text visibility="hidden">Secret</text><g visibility="hidden">'
    parts += '<text style="visibility: visible">Moon</text></g>'
    document = read_file("a.html", f'<p>Tides</p><svg viewBox="0 0 90 90">{parts}</svg>'.encode())
    [picture] = document.assets.values()
    assert (b"Moon" in picture.data, b"Secret" in picture.data) == (True, False)
