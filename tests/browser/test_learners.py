"""The instructor's and the learner's flows, on the demo's course with its simulated class."""

import json

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from elearning_site.management.commands.demo import SAMPLE
from elearning_site.simulated_class import add_simulated_class
from phrasemine_app.models import Course
from tests.views.filled import address, member

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def course():
    call_command("phrasemine_import", SAMPLE, course="sample", publish=True, wait=True, verbosity=0)
    course = Course.objects.get()
    add_simulated_class(course)
    return course


@pytest.fixture
def accessible(violations):
    """Checks a page as it is, and then dark on a phone."""

    def check(page):
        for scheme, width in (("dark", 360), ("light", 1280)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            assert violations(page) == [], page.url

    return check


def test_an_instructor_looks_at_groups_and_builds_teams(course, open_page, accessible):
    page = open_page(member(course, "ida", "instructor"))
    page.goto(address("course", course))
    page.get_by_role("link", name="Groups").click()
    expect(page.get_by_text("72 learners in this course are simulated")).to_be_visible()
    accessible(page)
    page.locator("h3 a").first.click()
    expect(page.get_by_role("rowheader").first).to_contain_text("Simulated learner")
    accessible(page)
    page.get_by_role("link", name="All groups").click()
    page.get_by_role("link", name="Attention").click()
    for part in (".pm-steps .pm-current", ".pm-weeks", ".pm-beside-usual", ".pm-heat-4"):
        expect(page.locator(part).first).to_be_visible()
    for query in ("crispr", "energy worked examples"):
        expect(page.get_by_role("link", name=query)).to_be_visible()
    accessible(page)

    page.get_by_role("link", name="Teams", exact=True).click()
    page.get_by_label("Team size").fill("5")
    page.get_by_label("Mixed interests").check()
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Simulated learner 07").check()
    page.get_by_label("Move the ticked learners").select_option("14")
    accessible(page)
    page.get_by_role("button", name="Move").click()
    expect(page.get_by_text("Now in “Team 14”: Simulated learner 07.")).to_be_visible()
    page.get_by_role("button", name="Save these teams").click()
    page.get_by_role("link", name="Download for your LMS").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    lines = download.value.path().read_text().splitlines()
    assert (lines[0], len(lines)) == ("login_id,group_name", 73)
    assert "simulated-07,Project teams 14" in lines


def test_a_learner_builds_a_profile_and_erases_it(course, open_page, accessible):
    lesson = course.resources.get(key__contains="photosynthesis")
    page = open_page(member(course, "lee", "learner"))
    page.goto(address("course", course))
    expect(page.get_by_role("button", name="Follow these topics")).to_be_visible()
    accessible(page)
    page.goto(address("resource", course, lesson.pk))
    bookmark = page.get_by_role("button", name="Bookmark")
    bookmark.press("Enter")
    expect(bookmark).to_have_attribute("aria-pressed", "true")
    expect(bookmark).to_be_focused()
    accessible(page)

    page.goto(address("topic", course, lesson.placement.topic.address))
    page.get_by_role("button", name="Follow").click()
    expect(page.get_by_role("button", name="Follow", pressed=True)).to_be_visible()
    expect(page.get_by_role("link", name=lesson.title, exact=True).first).to_be_visible()
    page.get_by_role("link", name="Unread").click()
    expect(page.locator(f".pm-list a[href$='/{lesson.pk}/']")).to_have_count(0)

    strict = {"Referrer-Policy": "no-referrer", "Content-Type": "text/html"}
    page.route("**/search/?q=*", lambda it: it.fulfill(response=it.fetch(), headers=strict))
    page.goto(address("search", course) + "?q=how+leaves+use+sunlight")
    page.locator(f".pm-results a[href*='/{lesson.pk}/']").first.click()
    expect(bookmark).to_be_visible()
    assert course.searches.filter(listed=1, opened=1).count() == 1

    page.get_by_role("link", name="My interests").click()
    page.get_by_label("Add an interest").fill("inflation")
    page.get_by_role("button", name="Add", exact=True).click()
    for why in ("You typed “inflation”", "You opened 1 resource", "Matches your interest"):
        expect(page.get_by_text(why).first).to_be_visible()
    accessible(page)
    page.get_by_role("button", name="Remove").first.click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my data").click()
    events = json.loads(download.value.path().read_text())["activity"]
    assert {event["kind"] for event in events} == {"view", "bookmark"}

    page.get_by_role("link", name="Erase my data").click()
    page.get_by_role("button", name="Erase").click()
    expect(page.get_by_text("You have opted out")).to_be_visible()
    assert not course.learners.get(key="lee").activity.exists()


def test_one_topic_with_many_subtopics_does_not_make_the_list_to_pick_tall(course, open_page):
    first = course.topics.filter(parent=None).first()
    course.topics.exclude(parent=None).update(parent=first)
    page = open_page(member(course, "ada", "learner"), viewport={"width": 1280, "height": 800})
    page.goto(address("course", course))
    picks = page.locator(".pm-picks")
    boxes = [label.bounding_box() for label in picks.locator("label").all()]
    assert len(boxes) > 12
    assert picks.bounding_box()["height"] < sum(box["height"] for box in boxes) / 2
