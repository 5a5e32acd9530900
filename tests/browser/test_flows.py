"""What people come to do, from the first click to the last."""

import re

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from elearning_site.management.commands.demo import SAMPLE
from elearning_site.worker import embedded_worker
from phrasemine_app import tasks
from phrasemine_app.models import Course
from tests.views.filled import address, filled_course, member

pytestmark = pytest.mark.django_db(transaction=True)

ELASTICITY = """# Price Ceilings and the Demand Curve

When the price of a good rises, the quantity demanded falls and the quantity supplied rises. The
demand curve and the supply curve cross at the equilibrium price. A price ceiling below the
equilibrium price causes a shortage, since buyers want more than sellers offer in the market. A
price floor above the equilibrium price causes a surplus.
"""


def link(page, name):
    return page.get_by_role("link", name=name).first


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def heading(page):
    return page.get_by_role("heading", level=1)


def tab_to(page, name):
    """Press Tab until the focus is on something that reads `name`, and then Enter."""
    for _ in range(60):
        page.keyboard.press("Tab")
        if name in page.evaluate("document.activeElement.innerText"):
            page.keyboard.press("Enter")
            return
    pytest.fail(f"The keyboard does not reach {name}.")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_learner_searches_by_keyboard_and_lands_on_the_words(open_page, violations, scripts):
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"), java_script_enabled=scripts)
    page.goto(address("course", it.course))
    page.get_by_role("searchbox").press_sequentially("net for")
    if scripts:
        expect(page.get_by_role("list", name="Suggestions")).to_contain_text("net force")
        assert violations(page) == []
        box, suggested = page.get_by_role("searchbox"), page.locator(".pm-suggestions a")
        for key, focused in [("ArrowDown", suggested.first), ("ArrowUp", box), ("Escape", box)]:
            page.keyboard.press(key)
            expect(focused).to_be_focused()
        expect(suggested.first).to_be_hidden()
        expect(box).to_have_value("net for")
        page.keyboard.press("ArrowUp")
        expect(suggested.last).to_be_focused()
        box.focus()
        tab_to(page, "net force")
    else:
        page.keyboard.type("ce\n")
    expect(heading(page)).to_have_text("net force")
    tab_to(page, "Chapter one")
    expect(page).to_have_url(re.compile("#page=4$"))
    expect(page.locator("#marked")).to_be_in_viewport()
    expect(page.locator("#marked mark").first).to_have_text("net force")


def test_an_upload_appears_under_the_right_topic_with_no_restart(open_page, tmp_path, monkeypatch):
    subjects = [SAMPLE / "economics", SAMPLE / "biology"]
    call_command("phrasemine_import", *subjects, course="sample", publish=True, wait=True)
    course = Course.objects.get()
    upload = tmp_path / "ceilings.md"
    upload.write_text(ELASTICITY)
    page = open_page(member(course, "ida", "instructor"))

    monkeypatch.setattr(tasks, "wake_worker", tasks.Waker())
    with embedded_worker():
        page.goto(address("course", course))
        link(page, "Add resources").click()
        link(page, "Write a text").click()
        page.get_by_label("File").set_input_files(upload)
        page.get_by_label("Published").check()
        press(page, "Add to the course")
        # The page reloads by itself, and its breadcrumbs then end in the topic.
        trail = page.get_by_role("navigation", name="Breadcrumbs").get_by_role("link")
        expect(trail.last).not_to_have_text("All topics")

    trail.last.click()
    expect(link(page, "Price Ceilings and the Demand Curve")).to_be_visible()
    home = course.resources.get(title__startswith="Price Ceilings and the").placement.topic
    others = home.placements.exclude(resource__source="")
    assert set(others.values_list("resource__source", flat=True)) == {"economics"}


def test_a_learner_goes_from_the_map_to_highlighted_phrases_by_keyboard(open_page):
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"))
    page.goto(address("course", it.course))
    page.evaluate("window.notReloaded = true")

    tab_to(page, "Zoom in")
    expect(page.get_by_role("heading", name="Physics", level=2)).to_be_focused()
    assert page.evaluate("window.notReloaded")
    tab_to(page, "Forces")
    expect(heading(page)).to_have_text("Forces")
    tab_to(page, "Friction")
    expect(heading(page)).to_have_text("Friction")
    tab_to(page, "Highlight")
    expect(page.locator("mark").first).to_be_in_viewport()


def test_going_back_zooms_out(open_page):
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"))
    page.goto(address("course", it.course))
    link(page, "Zoom in: Physics").click()
    expect(page).to_have_url(re.compile(it.physics.address))
    page.go_back()
    expect(page.get_by_role("heading", name="Topic map")).to_be_visible()


def test_the_pages_fit_and_work_inside_a_narrow_frame(open_page, settings):
    settings.X_FRAME_OPTIONS = "SAMEORIGIN"
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"))
    page.goto("/")
    url = address("course", it.course)
    page.set_content(f'<iframe src="{url}" width="360" height="700"></iframe>')
    frame = page.frame_locator("iframe")
    link(frame, "Zoom in: Physics").click()
    expect(link(frame, "Open this topic")).to_be_visible()
    assert frame.locator("html").evaluate("html => html.scrollWidth") <= 360


def test_the_concept_index_opens_level_by_level(open_page, violations):
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"))
    page.goto(address("concepts", it.course))
    page.locator("summary").click()
    expect(link(page, "Inertia")).to_be_visible()
    page.locator("summary", has_text="net force").click()
    expect(page.get_by_role("link", name="Friction")).to_have_count(2)
    assert violations(page) == []


def test_the_glossary_is_filtered_as_one_types(open_page, violations):
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"))
    page.goto(address("glossary", it.course))
    page.get_by_label("Filter the terms").press_sequentially("net")
    expect(page.locator("dt")).to_have_text(["net force"])
    expect(page.get_by_label("Filter the terms")).to_be_focused()
    assert violations(page) == []


def test_every_reading_page_is_reached_without_javascript(open_page):
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"), java_script_enabled=False)
    page.goto("/")
    for name in ("Science", "Zoom in: Physics", "Forces", "Friction", "Glossary", "By concept"):
        link(page, name).click()
    page.locator("summary").click()
    link(page, "Open this concept").click()
    expect(heading(page)).to_have_text("Force")


def test_an_instructor_renames_undoes_merges_and_views_as_a_learner(open_page):
    it = filled_course()
    page = open_page(member(it.course, "ida", "instructor"))
    page.goto(address("topic", it.course, it.energy.address))
    page.locator("summary", has_text="Rename").click()
    page.get_by_label("New name").fill("Work and Power")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Work and Power")
    press(page, "Undo")
    expect(heading(page)).to_have_text("Energy")

    page.locator("summary", has_text="Merge or split").click()
    link(page, "Merge into another topic").click()
    press(page, re.compile("Merge here.*Mechanics"))
    expect(heading(page)).to_have_text("Mechanics")

    link(page, "Dashboard").click()
    press(page, "View as learner")
    expect(page.get_by_text("as a learner sees it")).to_be_visible()
    expect(link(page, "Answer key")).to_be_hidden()


def test_an_admin_signs_in_creates_a_course_and_enrols_a_class(open_page, django_user_model):
    django_user_model.objects.create_superuser("root", password="right horse")
    django_user_model.objects.create_user("lee")
    page = open_page()
    page.goto("/")
    page.get_by_label("Username").fill("root")
    page.get_by_label("Password").fill("right horse")
    press(page, "Sign in")
    link(page, "Create a course").click()
    page.get_by_label("Title").fill("Astronomy")
    press(page, "Create the course")
    link(page, "People").click()
    page.get_by_label("User names").fill("lee")
    press(page, "Enrol")
    expect(page.get_by_role("row", name="lee Learner")).to_be_visible()
    press(page, "Sign out")
    expect(heading(page)).to_have_text("Sign in")
