import json

import pytest

from phrasemine_app.formats.document import Limits, ReadError
from phrasemine_app.formats.readers import webpage
from phrasemine_app.formats.reading import READERS, read_file, read_text, show_text
from testkit.samples import epub, items, prose, shapes, texts, zipped

FRENCH = "L’élève étudie la cellule végétale à côté du lycée.\n\nÇa coûte très cher, déjà.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["cours.TXT", "cours.md"])
def test_text_reads_the_same_however_it_was_saved(name, encoding, newline):
    document = read_file(name, FRENCH.replace("\n", newline).encode(encoding))
    assert texts(document) == FRENCH.strip().split("\n\n")


def test_ligatures_accents_and_invisible_characters_are_mended():
    document = read_text("The \ufb01le of the cafe\u0301 is \x1b[32mhy\xadphen\0ated.", "text")
    assert texts(document) == ["The file of the café is hyphenated."]


def test_plain_text_has_paragraphs_items_and_headings():
    body = "Roots\n-----\nThey take\nup water.\n\n- tap\n- fibrous\n\nChapter 2: Leaves\n"
    assert shapes(read_text(body, "text", "Plants")) == [
        ("heading", "Roots"),
        ("paragraph", "They take up water."),
        ("item", "tap"),
        ("item", "fibrous"),
        ("heading", "Chapter 2: Leaves"),
    ]


def test_html_keeps_structure_and_emphasis_but_not_its_title_twice():
    body = (
        "<h1>Cells</h1><h2>Walls</h2><p>A <b>cell <i>wall</i></b> is<br>rigid.<script>x()</script>"
        "<ul><li><p>one</p><li>two</ul><table><tr><td>a<td>b</table><pre>x\n  y</pre>"
    )
    document = read_text(body, "html", "cells")
    assert shapes(document) == [
        ("heading", "Walls"),
        ("paragraph", "A cell wall is rigid."),
        ("item", "one"),
        ("item", "two"),
        ("item", "a | b"),
        ("code", "x\n  y"),
    ]
    assert document.blocks[0].depth == 2
    assert document.blocks[1].emphasis == ("cell wall",)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: 'Osmosis'\n---\nWater moves.", "Osmosis"),
        ("Free to copy.\n\n# Osmosis\n\nWater moves.\n\n## Cells", "Osmosis"),
        ("# Osmosis\nWater moves.\n## Why\nSalt.", "Osmosis"),
        ("# One\nWater moves.\n# Two\nSalt.", "Week 3"),
    ],
)
def test_a_file_is_named_by_its_own_title_or_else_by_its_name(text, title):
    assert read_file("notes/week_3.md", text.encode()).title == title


def test_a_saved_page_loses_its_navigation_but_a_typed_body_is_whole():
    page = (
        "<title>Osmosis</title><nav>Home</nav><div class='site-menu'>Log in</div>"
        f"<div class='has-menu'><p>{prose(40)}</p><aside>Key point</aside></div>"
        "<aside><a href='/'>Random page</a></aside><footer>Imprint</footer>"
    )
    document = read_file("page.html", page.encode())
    assert (document.title, texts(document)) == ("Osmosis", [prose(40), "Key point"])
    assert {"Home", "Imprint"} < set(texts(read_text(page, "html")))


def test_a_saved_pages_references_are_shown_but_not_mined():
    page = (
        '<p>Water moves.<sup class="reference"><a href="#cite-1">[1]</a></sup></p>'
        '<div class="reflist"><ol><li id="cite-1">Retrieved in May</li></ol></div>'
    )
    document = read_file("page.html", page.encode())
    assert texts(document) == ["Water moves."]
    assert 'href="#doc-cite-1"' in document.html
    assert '<li id="doc-cite-1">Retrieved in May' in document.html


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.srt",
            "0\n00:00:01,000 --> 00:00:03,000\n>> TEACHER: <i>Roots</i> take\n\n"
            "1\n00:00:03,000 --> 00:00:04,000\n[Music]\nup water.\n"
            f"2\n00:00:05,000 --> 00:00:06,000\n{prose(60)}\n\n3\n01:01:23,5 --> 01:01:24,0\n42\n",
        ),
        (
            "a.vtt",
            "WEBVTT\nKind: captions\n\nintro\n00:01.000 --> 00:03.000 align:start\n"
            "<v Ann>Roots take\n\nNOTE check this\nlater\n\n00:03.000 --> 00:04.000\nRoots take\n"
            f"up<00:03.500><c> water.</c>\n\n00:05.000 --> 00:06.000\n{prose(60)}\n\n"
            "01:01:23.500 --> 01:01:24.000\n42\n",
        ),
    ],
)
def test_captions_become_paragraphs_that_keep_their_times(name, text):
    document = read_file(name, text.encode())
    assert document.kind == "captions"
    assert [(block.place, block.text) for block in document.blocks] == [
        ("t=1", f"Roots take up water. {prose(60)}"),
        ("t=3683", "42"),
    ]


def test_a_notebook_gives_prose_and_code_without_outputs_or_solutions():
    cells = [
        {"cell_type": "markdown", "source": ["# Loops\n", "They repeat."]},
        {"cell_type": "code", "source": "print(1)", "outputs": [{"text": "output"}]},
        {"cell_type": "code", "source": "answer", "metadata": {"nbgrader": {"solution": True}}},
    ]
    document = read_file("a.ipynb", json.dumps({"cells": cells}).encode())
    assert document.title == "Loops"
    assert shapes(document) == [("paragraph", "They repeat."), ("code", "print(1)")]


@pytest.mark.parametrize("extension", READERS)
@pytest.mark.parametrize("data", [b"", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, b" \n"])
def test_every_reader_refuses_what_is_not_its_format(extension, data):
    with pytest.raises(ReadError):
        read_file(f"file{extension}", data)


def test_an_unsupported_type_is_named():
    with pytest.raises(ReadError, match=r"\.exe cannot be read"):
        read_file("setup.exe", b"text")


def test_text_past_a_limit_is_refused():
    with pytest.raises(ReadError, match="limit of 10 bytes"):
        read_file("a.txt", b"eleven long", Limits(text_size=10))


@pytest.mark.parametrize(
    "markup",
    ["<div>" * 6000, "<div/>" * 6000, "<div></x>" * 6000, "<a " + "name=value " * 20_000 + ">"],
    ids=["open", "self-closed", "wrongly-closed", "attributes"],
)
def test_html_that_would_take_minutes_to_parse_is_refused(markup):
    with pytest.raises(ReadError, match="over 5,000"):
        read_text(markup, "html")


def test_a_title_alone_is_a_resource_but_nothing_is_not():
    assert read_text("", "html", "A link").title == "A link"
    with pytest.raises(ReadError, match="empty"):
        read_text("<p> </p>", "html")


@pytest.mark.parametrize("text", ["Größe und Übung.", "The cell’s wall.", "细胞是生命的基本单位。"])
def test_utf8_with_a_stray_byte_is_refused_by_line_rather_than_garbled(text):
    with pytest.raises(ReadError, match="line 3 has a character in another encoding"):
        read_file("a.txt", f"{text}\n\n".encode() + b"pages 3\x964")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Клетка является основной единицей жизни на Земле.", "cp1251"),
        ("细胞是生命的基本单位，所有的生物都是由细胞组成的。", "gbk"),
        ("細胞は生命の基本単位であり、すべての生物は細胞からできている。", "shift_jis"),
    ],
)
def test_other_encodings_are_not_taken_for_damaged_utf8(text, encoding):
    assert read_file("a.txt", text.encode(encoding)).blocks[0].text == text


def test_a_text_files_broken_words_are_mended():
    text = b"The mito-\r\nchondrion is well-\r\nknown, pre-\r\nand post-war."
    assert texts(read_file("a.txt", text)) == [
        "The mitochondrion is well-known, pre- and post-war."
    ]


def test_a_caption_that_is_only_a_number_is_speech():
    cues = b"1\n0:00:01,0 --> 0:00:02,0\nIt was\n1984\n\n0:00:03,0 --> 0:00:04,0\nthen.\n"
    assert texts(read_file("a.srt", cues)) == ["It was 1984 then."]


def test_a_section_named_like_furniture_is_kept_if_it_is_prose():
    page = (
        f"<p>{prose(60)}</p><div id='menu-costs'><p>Prices are dear to change.</p></div>"
        "<div class='main-menu'><p><a href='/'>Go home.</a></p></div><p class='share'>Share</p>"
    )
    assert texts(read_file("a.html", page.encode()))[1:] == ["Prices are dear to change."]


@pytest.mark.parametrize(
    ("front", "hidden"),
    [
        ("---\ntitle: >\n  Root\n  hairs\ndraft: true\n---", True),
        ("---\ntitle: Root hairs\npublished: false\n---", True),
        ('+++\ntitle = "Root hairs"\ndraft = true\n+++', True),
        ("---\ntitle: Root hairs\ndraft: false\n---", False),
    ],
)
def test_front_matter_gives_the_title_and_may_keep_a_page_a_draft(front, hidden):
    page = f"{front}\nThey grow.".encode()
    document = read_file("a.md", page)
    assert (document.title, texts(document)) == ("Root hairs", ["They grow."])
    found = items("a.md", page) + items("site.zip", zipped({"a.md": page}))
    assert [item.hidden for item in found] == [hidden, hidden]


def test_nested_suspects_are_not_each_read_to_their_end(monkeypatch):
    tested = []
    monkeypatch.setattr(webpage, "_is_mostly_links", tested.append)
    page = "<div id='menu-costs'><p>Prices are dear to change.</p>" * 200
    assert len(read_file("a.html", page.encode()).blocks) == 200
    assert len(tested) < 50


def test_a_pile_of_accents_is_cut_short_but_a_rule_of_signs_stays():
    rule = "─" * 80 + "❤️" * 40
    [pile, kept] = texts(read_file("a.txt", ("x" + "\u0301\u0316" * 500 + f"\n\n{rule}").encode()))
    assert (len(pile), kept) == (31, rule)


def test_colour_codes_do_not_make_a_text_something_else():
    document = read_file("a.txt", b"It\n\x1b[32mpassed\x1b[0m\x1b[K.")
    assert (texts(document), document.html) == (["It passed."], "<p>It<br>passed.</p>")


def test_plain_text_reads_the_same_with_and_without_its_html():
    body = "Steps\n===\n2) Stir <b>\n   well\n- now\n\nif a:\n\tb\n\nUnit 2\n\n\x01\n\n10. Wait"
    shown = show_text(body, "text", "A")
    assert shown.blocks == read_text(body, "text", "A").blocks
    assert '<ol><li value="2">Stir &lt;b&gt; well</li></ol>' in shown.html
    assert "if a:<br>&nbsp;&nbsp;&nbsp;&nbsp;b" in shown.html


@pytest.mark.parametrize(
    "version", ['<span lang="{}" class="multilang">{}</span>', "{{mlang {}}}{}{{mlang}}"]
)
def test_a_text_in_several_languages_keeps_to_its_first(version):
    runs = [[("en", "Silt"), ("fr", "Limon")], [("fr", "Eau"), ("en", "water")], [("de", "Ton")]]
    body = " and ".join("".join(version.format(*each) for each in run) for run in runs)
    assert texts(read_text(body, "html")) == ["Silt and water and Ton"]


def test_a_saved_page_links_to_its_site_and_a_templates_tags_are_no_words():
    page = b'<link rel="canonical" href="https://example.org/a">{% block a %}<a href="/b">Roots</a>'
    document = read_file("a.html", page)
    assert texts(document) == ["Roots"]
    assert 'href="https://example.org/b"' in document.html


def test_pictures_count_toward_the_limit():
    held = {f"book/{n}.png": b"\x89PNG\r\n\x1a\n" + bytes(3000 + n) for n in range(2)}
    book = epub(['A<img src="0.png"/><img src="1.png"/>'], extra=held)
    with pytest.raises(ReadError, match="with its pictures is larger"):
        read_file("a.epub", book, Limits(file_size=5000))
