"""The pages that learners read."""

import pytest
from django.core.files.base import ContentFile
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.models import MiningState, Resource, Topic
from phrasemine_app.views.paging import PAGE_SIZE
from tests.views.filled import add_placed, add_read, address


def texts(response, selector):
    assert response.status_code == 200
    return [" ".join(node.text().split()) for node in LexborHTMLParser(response.text).css(selector)]


def test_the_map_shows_two_levels_and_zooms(it, as_learner):
    home = address("course", it.course)
    top = as_learner.get(home)
    assert texts(top, ".pm-map-wide .pm-map-label") == ["Physics", "Mechanics", "Energy", "Cells"]
    assert texts(top, ".pm-outline a") == ["Physics", "Mechanics", "Energy", "Cells"]
    zoomed = as_learner.get(home, {"zoom": it.physics.address})
    assert texts(zoomed, ".pm-map-wide .pm-map-label") == ["Mechanics", "Forces", "Energy"]


def test_the_home_page_lists_what_is_new_and_what_is_in_no_topic(it, as_learner):
    context = as_learner.get(address("course", it.course)).context
    newest = [row.resource for row in context["newest"]]
    assert newest == [it.copy, it.stray, it.book, it.motion, it.friction]
    assert context["unplaced"] == [it.stray]


def test_the_map_is_drawn_alike_where_decimals_take_a_comma(it, as_learner):
    response = as_learner.get(address("course", it.course), headers={"Accept-Language": "de"})
    assert 'width="100.00%"' in response.text


def test_a_topic_shows_where_it_stands_and_what_is_near(it, as_learner):
    response = as_learner.get(address("topic", it.course, it.forces.address))
    assert texts(response, ".pm-crumbs li") == ["All topics", "Physics", "Mechanics", "Forces"]
    assert texts(response, ".pm-hero .pm-chip") == ["Forces basics"]
    assert response.context["related"] == [it.energy]
    assert response.context["concepts"] == [it.force, it.net_force]
    assert [row.resource for row in response.context["also"]] == [it.work]
    assert "Instructor tools" not in response.text


def test_a_broad_topic_offers_the_resources_that_stand_for_those_below_it(it, as_learner):
    context = as_learner.get(address("topic", it.course, it.physics.address)).context
    assert context["leads"] == [(it.friction, it.forces)]
    assert it.force in context["concepts"]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ({"order": "central"}, ["Friction", "Chapter one", "Inertia"]),
        ({}, ["Inertia", "Friction", "Chapter one"]),
        ({"kind": "document"}, ["Chapter one"]),
    ],
)
def test_a_topics_resources_can_be_ordered_and_filtered(it, as_learner, query, titles):
    page = as_learner.get(address("topic", it.course, it.forces.address), query).context["page"]
    assert [placement.resource.title for placement in page.items] == titles


def test_paging_reaches_every_resource_and_keeps_the_order(it, as_learner):
    extra = [add_placed(it.course, f"Lesson {n}", it.cells) for n in range(PAGE_SIZE)]
    url = address("topic", it.course, it.cells.address)
    assert 'href="?order=reading&amp;page=2"' in as_learner.get(url, {"order": "reading"}).text
    last = as_learner.get(url, {"order": "reading", "page": 2})
    assert texts(last, ".pm-title") == [extra[-1].title]
    assert texts(last, ".pm-paging a") == ["Previous"]


def test_a_retired_topic_leads_to_its_successor_or_else_to_the_course(it, as_learner):
    url = address("topic", it.course, it.cells.address)
    Topic.objects.filter(pk=it.cells.pk).update(retired=True, successor=it.energy)
    assert as_learner.get(url).url == address("topic", it.course, it.energy.address)
    MiningState.lock(it.course.pk)
    Topic.objects.filter(pk=it.cells.pk).update(successor=None)
    assert as_learner.get(url).url == address("course", it.course)
    assert as_learner.get(address("topic", it.course, "never")).status_code == 404


def test_related_resources_say_why_and_the_phrases_can_be_highlighted(it, as_learner):
    url = address("resource", it.course, it.friction.pk)
    first, second = as_learner.get(url).context["related"]
    assert (first.resource, second.resource) == (it.inertia, it.work)
    assert "net force" in first.phrases
    assert texts(as_learner.get(url, {"mark": first.phrases}), "mark").count("net force") == 2


def test_shared_phrases_are_found_once(it, as_learner, monkeypatch):
    url = address("resource", it.course, it.friction.pk)
    related = as_learner.get(url).context["related"]
    monkeypatch.delattr("phrasemine_app.services.texts.explanations.shared_phrases")
    MiningState.lock(it.course.pk)
    assert as_learner.get(url).context["related"] == related


def test_a_written_resource_keeps_its_tables_and_loses_its_scripts(it, as_learner):
    text = "| Mass |\n|---|\n| 2 kg |\n\n<script>alert(1)</script>"
    resource = add_read(it.course, "Table", text, format="markdown")
    response = as_learner.get(address("resource", it.course, resource.pk))
    assert texts(response, ".pm-prose td") == ["2 kg"]
    assert "alert(1)" not in response.text


def test_a_book_lists_its_parts_and_each_opens_the_file_at_its_page(it, as_learner):
    book = as_learner.get(address("resource", it.course, it.book.pk))
    assert texts(book, "article ol a") == ["Chapter one"]
    chapter = as_learner.get(address("resource", it.course, it.chapter.pk))
    assert texts(chapter, '[id="page=4"] a') == ["Page 4"]
    assert address("original", it.course, it.book.pk) + "#page=3" in chapter.text


def test_a_pdf_opens_in_the_browser(it, as_learner):
    response = as_learner.get(address("original", it.course, it.book.pk))
    assert response.getvalue() == b"%PDF-1.7"
    assert response.headers["Content-Type"] == "application/pdf"
    assert "private" in response.headers["Cache-Control"]


@pytest.mark.parametrize("name", ["page.html", "picture.svg"])
def test_other_files_are_saved_and_never_run(it, as_learner, name):
    resource = add_read(it.course, "Upload", file=ContentFile(b"<script>1</script>", name))
    response = as_learner.get(address("original", it.course, resource.pk))
    assert response.getvalue() == b"<script>1</script>"
    assert response.headers["Content-Disposition"] == f'attachment; filename="{name}"'
    assert response.headers["Content-Type"] == "application/octet-stream"
    assert response.headers["Content-Security-Policy"] == "sandbox"


def test_a_file_is_withheld_while_any_part_of_it_is(it, as_learner):
    Resource.objects.filter(pk=it.chapter.pk).update(restricted=True)
    assert as_learner.get(address("original", it.course, it.book.pk)).status_code == 404


def test_a_resource_whose_file_is_lost_still_shows_its_text(it, as_learner):
    resource = add_read(it.course, "Notes", "Kept words", file=ContentFile(b"Kept", "notes.md"))
    resource.file.storage.delete(resource.file.name)
    assert "Kept words" in as_learner.get(address("resource", it.course, resource.pk)).text
    assert as_learner.get(address("original", it.course, resource.pk)).status_code == 404


def test_a_concept_gives_its_resources_and_the_topics_where_it_is_taught(it, as_learner):
    assert texts(as_learner.get(address("concepts", it.course)), "summary [dir]") == ["Force"]
    response = as_learner.get(address("concept", it.course, it.force.number))
    assert set(texts(response, ".pm-title")) == {"Friction", "Inertia", "Work", "Chapter one"}
    assert response.context["topics"] == [it.forces, it.energy]
    assert texts(response, "summary") == ["Net force"]
    narrower = as_learner.get(address("concept", it.course, it.net_force.number))
    assert texts(narrower, ".pm-crumbs li") == ["All concepts", "Force", "Net force"]
