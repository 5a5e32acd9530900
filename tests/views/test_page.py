"""What holds for every page: what it gives away, and what it costs."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import include, path

from phrasemine_app import urls
from phrasemine_app.models import (
    Concept,
    Course,
    Definition,
    Keyphrase,
    Learner,
    Placement,
    Resource,
    SearchTally,
    TeamSet,
    Term,
    Topic,
)
from tests.views.filled import (
    address,
    client_of,
    filled_course,
    member,
    reading_pages,
    staff_pages,
    with_class,
)

# In a course, four of each are for the session, the user, the course and the user's role in it.
READING = {
    **{"courses": 4, "home": 13, "zoomed": 15, "broad topic": 25, "topic": 21, "resources": 7},
    **{"resource": 23, "book": 15, "chapter": 23, "concepts": 5, "concept": 15, "entry": 15},
    **{"search": 19, "no results": 13, "suggestions": 11, "outline": 10, "section": 9},
    **{"glossary": 12, "term": 12},
}
QUERIES = {
    # More for the learner's suggestions, their progress, what they follow or have marked.
    "learner": READING
    | {"suggestions": 12, "concept": 16, "entry": 16}
    | {name: READING[name] + 7 for name in ("home", "zoomed")}
    | {name: READING[name] + 2 for name in ("broad topic", "topic")}
    | {name: READING[name] + 2 for name in ("resource", "book", "chapter")}
    | {name: READING[name] + 1 for name in ("outline", "section")},
    "instructor": {
        **READING,
        **{"home": 15, "zoomed": 17, "broad topic": 28, "topic": 27},
        **{"resource": 25, "book": 17, "chapter": 25},
        **{"dashboard": 24, "people": 5, "corrections": 10, "add": 4, "edit": 5, "delete": 5},
        **{"settings": 4, "delete the course": 4},
        **{"move": 12, "merge": 12, "split": 6, "upload": 9, "review": 16},
        **{"revisions": 6, "revision": 6, "organise": 7, "editor": 18, "logs": 6},
        **{"groups": 21, "group": 13, "ungrouped": 7, "report": 29},
        **{"team sets": 6, "teams": 11, "download teams": 9},
    },
}


def every_address(it, resource=None):
    values = {"address": it.forces.address, "number": it.force.number, "name": "force"}
    values["pk"] = (resource or it.book).pk
    return [
        (route.name, address(route.name, it.course, *map(values.get, route.pattern.converters)))
        for route in urls.in_course
    ]


def test_opening_an_address_changes_nothing(it, as_staff):
    with CaptureQueriesContext(connection) as queries:
        answers = {as_staff.get(url).status_code for _, url in every_address(it, it.friction)}
    assert answers <= {200, 403, 404, 405}
    assert all(query["sql"].startswith("SELECT") for query in queries)


def test_titles_and_labels_stay_text_on_every_page(it, as_staff):
    markup = '"><script>alert(1)</script>'
    with_class(it)
    Learner.objects.update(name=markup)
    SearchTally.objects.update(text=markup)
    TeamSet.objects.update(name=markup, names={"1": markup})
    Course.objects.update(title=markup)
    Topic.objects.update(label=markup, summary=markup)
    Keyphrase.objects.update(text=markup)
    Concept.objects.update(label=markup)
    Term.objects.update(text=markup)
    Definition.objects.update(term=markup, text=markup)
    Placement.objects.update(summary=markup, keyphrases=[markup])
    Resource.objects.update(title=markup, body=markup, url="javascript:alert(1)", section=[markup])
    for name, url in (reading_pages(it) | staff_pages(it)).items():
        page = as_staff.get(url, {"mark": markup, "q": markup}).text
        assert "&lt;script&gt;" in page, name
        assert "<script>alert" not in page, name
        assert 'href="javascript' not in page, name


@pytest.mark.parametrize("value", ["", "0", "-1", "9" * 30, "²", "\0", "é%"])
def test_an_odd_query_still_gives_the_page(it, as_staff, value):
    query = dict.fromkeys(
        ("page", "zoom", "kind", "order", "show", "mark", "q", "section", "filter", "letter"), value
    )
    for name, url in (reading_pages(it) | staff_pages(with_class(it))).items():
        assert as_staff.get(url, query).status_code == 200, name


@pytest.mark.parametrize("role", QUERIES)
@pytest.mark.parametrize("more", [0, 3])
def test_each_page_makes_a_set_number_of_queries(db, settings, role, more):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "PAGE_CACHE_BYTES": 0}
    it = with_class(filled_course(more=more), more)
    client = client_of(member(it.course, "sam", role))
    for n in range(more):
        member(it.course, f"classmate{n}", "learner")
        member(Course.objects.create(slug=f"course{n}"), "sam", role)
    pages = reading_pages(it) | (staff_pages(it) if role == "instructor" else {})
    pages["entry"] = address("concept_entry", it.course, it.force.number)
    pages["suggestions"] = address("suggestions", it.course) + "?q=fri"
    counts = {}
    for name, url in pages.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        counts[name] = len(queries)
    assert counts == QUERIES[role]


def test_a_page_that_htmx_asks_for_after_sign_out_is_reloaded_and_not_swapped_in(it, client):
    response = client.get(address("course", it.course), headers={"HX-Request": "true"})
    assert response.headers["HX-Refresh"] == "true"


class Host:
    urlpatterns = [path("lms/topics/", include("phrasemine_app.urls"))]


def test_the_pages_work_under_a_prefix_with_no_base_template_named(it, as_staff, settings):
    settings.ROOT_URLCONF, settings.PHRASEMINE = Host, {}
    for name, url in (reading_pages(it) | staff_pages(with_class(it))).items():
        page = as_staff.get(url).text
        links = re.findall(r'(?:href|action|hx-get)="(/[^"]*)', page)
        assert "standalone.css" in page
        assert all(link.startswith(("/lms/topics/", "/static/")) for link in links), name
