"""The outline and a learner's progress, on the pages and in the API."""

import pytest
from django.urls import reverse

from phrasemine_app.models import Activity, Learner, Resource
from phrasemine_app.services.resources import parts
from phrasemine_app.services.selectors.outline import section_id
from phrasemine_app.views import outline
from tests.views.filled import add_placed, add_read, add_topic, address, client_of, member
from tests.views.test_reading import texts


@pytest.fixture
def lessons(course):
    """Lessons by title, in two units of which the second has a lab, and a secret third."""
    cells, motion = add_topic(course, "Cells", size=2), add_topic(course, "Motion", size=3)
    rows = [
        add_placed(course, "Welcome", None),
        add_placed(course, "Membranes", cells, section=["Unit 1"]),
        add_placed(course, "Organelles", cells, section=["Unit 1"]),
        add_read(course, "Key", section=["Answers"], published=False),
        add_read(course, "Resit", section=["Unit 1", "Resits"], restricted=True),
        add_placed(course, "Speed", motion, section=["Unit 2"]),
        add_placed(course, "Ramps", motion, section=["Unit 2", "Lab"]),
        add_placed(course, "Friction", motion, section=["Unit 2"]),
    ]
    return {row.title: row for row in rows}


@pytest.fixture
def lee(learner):
    return client_of(learner)


def did(user, *resources, kind="view"):
    for resource in resources:
        Activity.objects.create(
            learner=Learner.objects.get(user=user), resource=resource, kind=kind, day=1
        )


def api(client, name, course, *args):
    return client.get(reverse(f"phrasemine:api:{name}", args=[course.slug, *args]))


def test_sections_nest_in_order_with_each_resources_topic(course, lessons, lee):
    page = lee.get(address("outline", course))
    assert texts(page, ".pm-section-name, .pm-title") == [
        *("Welcome", "Unit 1", "Membranes", "Organelles"),
        *("Unit 2", "Speed", "Lab", "Ramps", "Friction"),
    ]
    assert texts(page, "details details .pm-entry a") == ["Ramps", "Topic: Motion"]


def test_a_section_with_nothing_visible_does_not_exist(course, lessons, lee, instructor):
    for names in (["Answers"], ["Unit 1", "Resits"]):
        query = {"section": section_id(names)}
        assert names[-1] not in lee.get(address("outline", course), query).text
        assert names[-1] not in api(lee, "outline", course).text
        assert api(lee, "section_resources", course, section_id(names)).status_code == 404
        assert texts(client_of(instructor).get(address("outline", course), query), "h1") == [
            names[-1]
        ]


def test_progress_is_the_learners_own_in_each_section_and_topic(course, lessons, lee, learner):
    did(member(course, "cam", "learner"), lessons["Friction"], kind="complete")
    did(learner, lessons["Membranes"], lessons["Organelles"], lessons["Key"], kind="complete")
    did(learner, lessons["Ramps"])
    did(learner, lessons["Speed"], kind="bookmark")
    page = lee.get(address("outline", course))
    assert texts(page, ".pm-onward .pm-progress") == ["3 of 6 opened, 2 done"]
    assert texts(page, "summary .pm-progress") == ["All done", "1 of 3 opened", "1 of 1 opened"]
    by_topic = ["All done", "1 of 3 opened"]
    assert texts(page, ".pm-by-topic .pm-progress") == by_topic
    assert texts(lee.get(address("course", course)), ".pm-progress") == by_topic
    whole, _, second, lab = api(lee, "outline", course).json()["results"]
    assert (whole["progress"], whole["parent"]) == ({"opened": 3, "done": 2, "total": 6}, None)
    assert (lab["parent"], second["next"]) == (second["id"], lessons["Friction"].pk)
    entries = api(lee, "section_resources", course, second["id"]).json()["results"]
    opened = [(each["resource"]["title"], each["opened"]) for each in entries]
    assert opened == [("Speed", False), ("Ramps", True), ("Friction", False)]
    assert [t["progress"]["opened"] for t in api(lee, "topics", course).json()["results"]] == [2, 1]


def test_continue_goes_on_from_the_latest_and_then_back_for_the_rest(course, lessons, lee, learner):
    def onward():
        return lee.get(address("outline", course)).context["onward"]

    assert onward() == lessons["Welcome"]
    did(learner, lessons["Ramps"], lessons["Membranes"])
    for title in ("Organelles", "Speed", "Friction", "Welcome"):
        assert onward() == lessons[title]
        did(learner, lessons[title], kind="complete")
    assert onward() == lessons["Membranes"]
    did(learner, lessons["Membranes"], lessons["Ramps"], kind="complete")
    assert onward() is None


def test_a_book_counts_through_its_parts(course, lee, learner):
    book, topic = add_read(course, "Book"), add_topic(course, "Cells")
    for title in ("One", "Two"):
        add_placed(course, title, topic, part_of=book)
    did(learner, book)
    assert texts(lee.get(address("outline", course)), ".pm-progress") == ["0 of 2 opened"] * 2
    did(learner, book, kind="complete")
    assert texts(lee.get(address("outline", course)), ".pm-progress") == ["All done"] * 2


@pytest.mark.parametrize("outer", [[], ["Unit 1"], ["Book"]])
def test_a_book_is_listed_inside_the_section_that_its_parts_make(course, lee, outer):
    book = add_read(course, "Book", section=outer)
    add_placed(course, "Part", None, part_of=book, source_section=["Chapter"])
    parts.refile([book.pk])
    page = lee.get(
        address("outline", course), {"section": section_id(parts.section_of(outer, "Book"))}
    )
    assert texts(page, ".pm-section-name, .pm-title") == ["Book", "Chapter", "Part"]
    assert texts(page, ".pm-entry .pm-badge") == ["Whole document"]


def test_there_is_no_progress_for_staff_or_after_opting_out(course, lessons, lee, instructor):
    Learner.objects.update(opted_out=True)
    for client in (lee, client_of(instructor)):
        assert texts(client.get(address("outline", course)), ".pm-progress, .pm-onward") == []
        assert api(client, "outline", course).json()["results"][0]["progress"] is None


def test_a_large_course_gives_each_section_a_page(course, lessons, lee, monkeypatch):
    monkeypatch.setattr(outline, "MOST_UNFOLDED", 4)
    url = address("outline", course)
    assert texts(lee.get(url), ".pm-section-name, .pm-title") == ["Welcome", "Unit 1", "Unit 2"]
    link = f"?section={section_id(['Unit 2'])}"
    assert f'href="{link}"' in lee.get(url).text
    assert texts(lee.get(url + link), ".pm-title") == ["Speed", "Ramps", "Friction"]


@pytest.mark.parametrize("tied", [False, True])
def test_previous_and_next_pass_through_all_that_is_visible(course, lessons, lee, tied):
    if tied:
        Resource.objects.update(position=0)
    seen = [None, *(row for title, row in lessons.items() if title not in ("Key", "Resit")), None]
    for before, resource, after in zip(seen, seen[1:], seen[2:], strict=False):
        context = lee.get(address("resource", course, resource.pk)).context
        assert (context["previous"], context["next"]) == (before, after)


def test_previous_and_next_find_what_a_later_upload_added_to_a_section(course, lessons, lee):
    late = add_placed(course, "Osmosis", None, section=["Unit 1"])
    context = lee.get(address("resource", course, late.pk)).context
    assert (context["previous"], context["next"]) == (lessons["Organelles"], lessons["Speed"])
    assert lee.get(address("resource", course, lessons["Organelles"].pk)).context["next"] == late
    assert lee.get(address("resource", course, lessons["Friction"].pk)).context["next"] is None


def test_rows_results_and_a_resources_page_show_the_section(it, as_learner):
    for url in (address("resources", it.course), address("search", it.course) + "?q=friction"):
        assert texts(as_learner.get(url), ".pm-filed") == ["Section: Week 2 › Lab"]
    page = as_learner.get(address("resource", it.course, it.friction.pk))
    assert texts(page, ".pm-crumbs a") == ["Outline", "Week 2", "Lab"]


def test_a_unit_leads_to_the_units_that_share_its_subject(course, lee):
    first, second, third, fourth = (add_topic(course, f"Unit {n}") for n in range(4))
    stray = add_placed(course, "Stray", second)
    far = add_placed(course, "Far", add_topic(course, "Within the last", fourth))
    inner = add_topic(course, "Within the first", first)
    for related in ([far, stray], [far], []):
        add_placed(course, "Near", inner, related)
    assert lee.get(address("topic", course, first.address)).context["related"] == [fourth]
    assert lee.get(address("topic", course, second.address)).context["beside"] == (first, third)
