"""What a resource's page makes of its HTML: links, contents, sheets and notices."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.blocks import Block
from phrasemine_app.formats.document import Notice, NoticeKind
from phrasemine_app.formats.markup import sheets
from phrasemine_app.models import Rendition, Resource
from phrasemine_app.services import caching
from phrasemine_app.services.resources import ingest
from phrasemine_app.views.reading import notices
from tests.api.calling import Caller
from tests.views.filled import add_read, address
from tests.views.reading.material import WORDS, png, texts, values


def url_of(resource):
    return resource.get_absolute_url()


def test_links_lead_to_the_files_that_the_viewer_may_see(send, page, as_staff):
    links = "[a](../b/Waves%201.html#top) [b](../b/) [c](key.md) [d](gone.md) [e](/sign-out)"
    others = dict.fromkeys(["b/Waves 1.md", "b/README.md", "a/key.md"], WORDS)
    it = send({"a/tides.md": links, **others})
    ingest.unpublish(Resource.objects.filter(pk=it["a/key.md"].pk))
    found = [url_of(it["b/Waves 1.md"]) + "#doc-top", url_of(it["b/README.md"])]
    shown = page(it["a/tides.md"])
    assert values(shown, ".pm-prose a", "href") == [*found, None, None, None]
    assert texts(shown, ".pm-gaps li") == [
        "3 links lead to things that are not available in this course."
    ]
    assert values(page(it["a/tides.md"], as_staff), ".pm-prose a", "href")[2] == url_of(
        it["a/key.md"]
    )


def test_more_links_and_pictures_take_no_more_queries(send, page):
    def text(count):
        return WORDS + "".join(f"[a]({n}.md) ![b]({n}.png) [c](no{n}.md)" for n in range(count))

    files = {f"{n}.png": png() for n in range(5)} | {f"{n}.md": WORDS for n in range(5)}
    files["z.md"] = WORDS  # since the last resource of a section takes another query
    it, counts = send({"few.md": text(1), "many.md": text(5), **files}), []
    for name in ("few.md", "few.md", "many.md"):
        caching.clear()
        with CaptureQueriesContext(connection) as queries:
            page(it[name])
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_what_is_missing_is_said_on_the_page_in_review_and_by_the_api(
    course, send, page, as_staff, learner
):
    text = f"{WORDS} ![A <moon>](moon.png) ![](sun.png)\n\n<canvas></canvas>"
    text += " [Waves](waves.html#top) [Storms](storms.md#a) [Gales](storms.md#b)"
    tides = send({"tides.md": text, "sun.png": png(), "waves.md": "Waves break."})["tides.md"]
    said = [
        "1 picture is missing, because its file is not available in this course.",
        "1 interactive element does not work here.",
        "1 link leads to something that is not available in this course.",
    ]
    assert texts(page(tides), ".pm-gaps li") == said
    assert texts(page(tides), ".pm-absent")[0].startswith("Missing picture: A")
    assert texts(LexborHTMLParser(as_staff.get(address("review", course)).text), ".pm-gap") == said
    answer = (caller := Caller(learner)).get(f"resources/{tides.pk}/html/")
    kinds = [each["kind"] for each in answer["notices"]]
    assert kinds == ["interactive", "missing_picture", "missing_link"]
    [source] = values(LexborHTMLParser(answer["html"]), "img", "src")
    assert caller.client.get(source).getvalue() == png()


def test_the_review_counts_the_dead_links_of_a_typed_text(course, read, as_staff):
    body = f'{WORDS} <a href="gone.html">Gone</a> <a href="https://example.org/">Away</a>'
    course.resources.create(title="Tides", body=body, format="html")
    read()
    [said] = texts(LexborHTMLParser(as_staff.get(address("review", course)).text), ".pm-gap")
    assert said.startswith("1 link leads")


def test_every_kind_of_notice_has_words_and_names_its_first_places():
    assert notices.SENTENCES.keys() == set(NoticeKind.__args__)
    [sentence] = notices.worded(Notice("scan", 1, f"page={n}") for n in range(13, 6, -1))
    assert sentence.startswith("7 pages are scans")
    assert sentence.endswith("(Page 7, Page 8, Page 9, Page 10, Page 11 and 2 more)")


def test_a_long_page_has_contents_and_links_that_reach_its_other_sheets(send, page, monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_CHARACTERS", 3500)
    chapters = "".join(f'<h1 id="{n}">Part {n}</h1><h4>Why</h4><p>{WORDS * 60}</p>' for n in "abc")
    it = send(
        {"long.html": f'<p><a href="#c">On</a></p>{chapters}', "short.md": "## A\n## B\n## C"}
    )
    shown = page(it["long.html"])
    assert texts(shown, ".pm-prose :is(h2, h3)") == ["Part a", "Why", "Part b", "Why"]
    assert values(shown, ".pm-following a", "href")[2:5] == [
        "#doc-b",
        "#heading-2",
        "?page=2#doc-c",
    ]
    assert values(shown, ".pm-prose a", "href") == ["?page=2#doc-c"]
    assert texts(page(it["long.html"], page=2), "#doc-c") == ["Part c"]
    assert not page(it["short.md"]).css(".pm-headings")


@pytest.mark.parametrize(
    ("place", "name"),
    [("page=12", "Page 12"), ("slide=3", "Slide 3"), ("t=83", "1:23"), ("t=3723", "1:02:03")],
)
def test_a_file_with_no_html_yet_shows_its_blocks_and_their_places(course, page, place, name):
    blocks = [
        Block("A <push>", "item", ("<push>",), place),
        Block("Forces", "heading", (), place, 3),
    ]
    shown = page(add_read(course, "Old", blocks=blocks, file="old.pptx"))
    assert texts(shown, f'[id="{place}"] :is(a, li strong, h2)') == [name, "<push>", "Forces"]


def test_damaged_html_gives_way_to_the_blocks(send, page):
    tides = send({"tides.md": WORDS})["tides.md"]
    Rendition.objects.update(packed_sheets=b"damaged")
    assert texts(page(tides), ".pm-prose") == [WORDS]


def test_an_attachment_is_offered_for_download(course, send, page):
    data = send({"heights.json": "[1, 2]"})["heights.json"]
    assert texts(page(data), ".pm-prose a") == ["Download heights.json"]
    assert values(page(data), ".pm-prose a", "href") == [address("original", course, data.pk)]


def test_a_bar_covers_the_whole_of_its_term(send, page):
    it = send({"a.md": r"Take $\overline{a+b}$, $\underline{cd}$ and $\hat{e}$."})
    assert texts(page(it["a.md"]), ".pm-barred > :first-child") == ["a+b", "cd"]
