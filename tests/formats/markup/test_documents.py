import random

import pytest

from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.markup import passages
from phrasemine_app.formats.markup.documents import (
    blocks_from_tree,
    blocks_html,
    document_from_html,
    without_notes,
)
from phrasemine_app.formats.markup.parsing import body_of, parse
from phrasemine_app.formats.markup.pictures import picture
from phrasemine_app.formats.readers.hiding.regions import without_solution_blocks
from testkit.samples import shapes, texts

ONE, TWO = (picture(b"\x89PNG\r\n\x1a\n" + end) for end in (b"1", b"2"))
ASSETS = {asset.name: asset for asset in (ONE, TWO)}


def made(markup, **given):
    return document_from_html(markup, kind="page", **given)


def test_blocks_have_their_places_kinds_and_numbers():
    document = made(
        '<section data-place="slide=2"><h2>Steps</h2><ol start="3"><li><p>Stir</p><p>well</p>'
        '<ol type="a"><li>slowly</ol><li value="7">Wait</ol><ol type="I" reversed><li>x<li>y</ol>'
        '<div class="speaker-notes"><h1>Say so</h1></div></section>'
    )
    assert texts(document)[1:-1] == ["3. Stir", "well", "a. slowly", "7. Wait", "II. x", "I. y"]
    assert shapes(document)[-1] == ("note", "Say so")
    assert {block.place for block in document.blocks} == {"slide=2"}
    assert "Say so" not in without_notes(document.html)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("3 × 10<sup>8</sup> m", "3 × 10^8 m"),
        ("10<sup>−3</sup> and x<sup>n+1</sup> in cm<sup>2</sup>", "10^−3 and x^(n+1) in cm^2"),
        ("H<sub>2</sub>O, x<sub>i</sub> and Na<sup>+</sup>", "H2O, x_i and Na+"),
        ("the 1<sup>st</sup> use of <sup>14</sup>C", "the 1st use of 14C"),
        ("by refraction<sup>1</sup> of light.<sup>2,3</sup>", "by refraction of light."),
        ('a cell<sup><a href="#n">a</a></sup>, a wall<sup>[4]</sup>', "a cell, a wall"),
        ("It prints <none> when idle", "It prints when idle"),
        ("5 metres<sup>2</sup>", "5 metres^2"),
    ],
)
def test_a_script_keeps_its_meaning_and_a_footnote_mark_is_no_word(markup, text):
    assert texts(made(markup)) == [text]


def test_only_pictures_that_are_shown_are_kept_and_a_lost_one_is_told():
    markup = (
        f'<img src="asset:{ONE.name}"><section data-place="page=2"><img alt="A cell"></section>'
    )
    document = made(markup, assets=ASSETS, notices=[Notice("picture", 2, "page=2")])
    assert document.assets == {ONE.name: ONE}
    assert document.notices == (Notice("picture", 3, "page=2"),)
    assert "A cell" in document.html


def test_links_keep_to_the_folder_or_name_their_site_and_ids_keep_apart_from_the_pages():
    html = made(
        '<h2 id="main">A</h2><a href="../b.md#main">b</a><a href="\\\\example.org">c</a>'
        '<a href="java\nscript:x()">d</a><a href="asset:1">e</a><a href="f.pdf#page=2">f</a>'
    ).html
    links = [link.attributes.get("href") for link in parse(html).css("a")]
    assert links == ["../b.md#doc-main", "https://example.org", None, None, "f.pdf#page=2"]
    assert 'id="doc-main"' in html


def test_code_is_coloured_and_keeps_its_text():
    document = made('<pre><code class="language-python">if a &lt; 1:\n    pass</code></pre>')
    assert document.html.startswith('<pre data-language="python"><code><span class="k">if</span>')
    assert shapes(document) == [("code", "if a < 1:\n    pass")]


def test_a_solution_goes_with_its_pictures_and_the_rest_stays_whole():
    document = made(
        f'<ul><li>Ask<li>BEGIN <b>SOLUTION</b></ul><img src="asset:{ONE.name}"><p>Secret</p>'
        f'<p>END SOLUTION</p><img src="asset:{TWO.name}">',
        assets=ASSETS,
    )
    cut = without_solution_blocks(document)
    assert cut.html == f'<ul><li>Ask</li></ul><img src="asset:{TWO.name}" alt="">'
    assert (texts(cut), list(cut.assets), cut.withheld) == (["Ask"], [TWO.name], {"solutions"})


def test_blocks_agree_by_every_way_to_them():
    tags = ["p", "div", "h2", "b", "pre", "ul><li", "table><tr><td", "aside class=notes", "nav"]
    pieces = [*(f"<{tag}>" for tag in tags), *(f"</{tag.split('>')[0]}>" for tag in tags)]
    pieces += ["root ", "x", " ", "<br>", "<img src=a.png>", "<math><mi>y</mi></math>"] * 3
    chance = random.Random(1)
    for _ in range(200):
        markup = "".join(chance.choices(pieces, k=20))
        document = made(markup)
        divided = passages.divide(document.html)
        assert blocks_from_tree(body_of(parse(markup))) == document.blocks
        assert [each.block for each in divided if each.block] == document.blocks
        assert texts(made(blocks_html(document.blocks))) == texts(document)
        kept = chance.sample(divided, min(1, len(divided)))
        assert texts(made(passages.join(kept))) == [each.block.text for each in kept if each.block]
