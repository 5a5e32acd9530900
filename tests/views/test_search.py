"""The search page."""

from collections import defaultdict
from urllib.parse import quote

import pytest
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.blocks import Block
from phrasemine_app.formats.markup import sheets
from phrasemine_app.models import Placement
from phrasemine_app.services import search as searching
from phrasemine_app.services.access import Viewer
from phrasemine_app.views import search
from tests.views.filled import add_placed, address, index


@pytest.fixture
def ask(it, as_learner):
    def asked(text, name="search", **more):
        response = as_learner.get(address(name, it.course), {"q": text, **more})
        assert response.status_code == 200
        return LexborHTMLParser(response.text)

    return asked


def texts(page, selector):
    return [node.text().strip() for node in page.css(selector)]


def test_results_stand_under_their_topics_with_the_best_first(it, ask):
    page = ask("friction")
    groups = defaultdict(list)
    for each in page.css(".pm-results"):
        groups[texts(each, "h2")[0]] += texts(each, ".pm-title")
    ranked = searching.search(Viewer(it.course), "friction")
    assert texts(page, ".pm-title") == [hit.resource.title for hit in ranked]
    assert next(iter(groups)) == "Forces"
    assert groups["Forces"][0] == "Friction"
    assert groups["Energy"] == ["Work"]
    assert texts(page, ".pm-copies bdi") == ["Work again"]
    assert "Syllabus" in groups["In no topic"]
    assert set(texts(page, "mark")) == {"Friction", "friction"}


def test_a_result_leads_to_its_sheet_and_slide_with_the_words_marked(
    it, ask, as_learner, monkeypatch
):
    monkeypatch.setattr(sheets, "SHEET_CHARACTERS", 5)
    slides = [Block("Tides.", place="slide=1"), Block("Spring tides are high.", place="slide=7")]
    add_placed(it.course, "The sea", None, blocks=slides, file="sea.pptx")
    index(it.course)
    link = ask("spring tide").css_first(".pm-results .pm-chip")
    assert link.text() == "Slide 7"
    url, anchor = link.attributes["href"].split("#")
    there = LexborHTMLParser(as_learner.get(url).text)
    assert texts(there, f'[id="{anchor}"] mark') == ["Spring tides are high", "Spring tides"]
    assert texts(there, "#marked") == ["Spring tides are high"]
    unpaged = LexborHTMLParser(as_learner.get(url.partition("?")[0], {"mark": "high"}).text)
    assert texts(unpaged, "#marked") == ["high"]


def test_a_resource_with_a_page_in_its_host_leads_there(it, ask):
    it.course.resources.filter(pk=it.friction.pk).update(host_url="/lessons/7/?tab=text")
    for link in (ask("friction").css(".pm-title")[0], ask("fri", "suggestions").css("a")[-1]):
        assert link.attributes["href"] == "/lessons/7/?tab=text"


def test_pages_of_results_hold_each_resource_once(ask, monkeypatch):
    whole = texts(ask("sledge"), ".pm-title")
    monkeypatch.setattr(search, "PAGE_SIZE", 5)
    first, second = (texts(ask("sledge", page=number), ".pm-title") for number in (1, 2))
    assert len(first) == 5
    assert sorted(first + second) == sorted(whole)


def test_a_keyphrase_leads_to_a_search_for_it(it, as_learner):
    Placement.objects.update(keyphrases=["sledge & snow"])
    page = LexborHTMLParser(as_learner.get(address("resource", it.course, it.work.pk)).text)
    found = LexborHTMLParser(as_learner.get(page.css_first("a.pm-chip").attributes["href"]).text)
    assert texts(found, "h1") == ["sledge & snow"]
    assert "Work" in texts(found, ".pm-title")


def test_titles_snippets_and_suggestions_stay_text(it, ask):
    markup = "<img src=x> tides <b>rise</b>"
    resource = add_placed(it.course, markup, None, text=markup)
    Placement.objects.filter(pk=resource.pk).update(keyphrases=[markup])
    index(it.course)
    assert texts(ask("img tides b"), ".pm-item p") == [markup, markup]
    suggested = ask("tid", "suggestions")
    assert texts(suggested, "bdi") == [markup, markup]
    assert suggested.css_first("a").attributes["href"].endswith(quote(markup, safe=""))


ODD = ['"', '""', '"net', "*", "%_\\", "'; --", "(?P<", "a OR -b", "\0", "\u0301", "🙂", "ﷺ" * 600]


def test_any_query_gives_a_page(ask):
    for text in [*ODD, "net " * 2000, "x" * 5000, "the", '"" force "', "力", "ﾞ", "\u037a"]:
        assert ask(text).css_first(".pm-results, .pm-empty"), text
        ask(text, "suggestions")


def test_a_correction_is_said_and_the_query_is_offered_as_typed(it, ask, as_learner):
    page = ask("fricton")
    assert (texts(page, "h1"), texts(page, ".pm-title")[0]) == (["friction"], "Friction")
    link = page.css_first("#pm-corrected a").attributes["href"]
    as_typed = LexborHTMLParser(as_learner.get(address("search", it.course) + link).text)
    assert (texts(as_typed, "h1"), texts(as_typed, ".pm-title")) == (["fricton"], [])


def test_results_are_narrowed_by_what_the_menus_offer(ask):
    page = ask("friction")
    for name, label, titles in [("topic", "Energy", ["Work"]), ("section", "Lab", ["Friction"])]:
        options = page.css(f"select[name={name}] option")
        [value] = (each.attributes["value"] for each in options if each.text().strip() == label)
        narrowed = ask("friction", **{name: value})
        assert (texts(narrowed, ".pm-title"), texts(narrowed, "[selected]")) == (titles, [label])
    assert texts(ask("friction", kind="video"), ".pm-title") == []
    assert texts(ask("friction", kind="\0", topic="\0"), ".pm-title") == texts(page, ".pm-title")


def test_a_link_to_a_passage_in_any_script_is_short_enough_to_sign_in_with(it, ask, client):
    text = "细胞膜控制物质进出并且保护内部结构，" * 30
    add_placed(it.course, "生物", it.cells, text=text)
    index(it.course)
    link = ask("细胞膜").css_first(".pm-title").attributes["href"].partition("#")[0]
    assert quote(text[:100].replace("，", ","))[:90] in link
    assert len(client.get(link).url) < 4000
