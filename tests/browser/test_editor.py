"""The topic editor by keyboard, by mouse and without JavaScript."""

import pytest
from playwright.sync_api import expect

from phrasemine_app.models import Topic
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.topics import curate
from tests.views.filled import add_topic, address

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def editor(mined_course, instructor, open_page):
    def opened(**options):
        page = open_page(instructor, **options)
        page.goto(address("editor", mined_course))
        return page

    return opened


def names(page):
    return page.locator(".pm-name").evaluate_all("all => all.map(field => field.value)")


def said(page, words):
    expect(page.locator("#pm-said")).to_contain_text(words)


def tab_to(page, selector):
    for _ in range(60):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {selector}")


def test_a_course_is_rearranged_by_keyboard_alone(editor, course, home, mine, violations):
    page = editor()
    keys, (_, second, third) = page.keyboard, names(page)
    tab_to(page, "#pm-filter")
    keys.press("ArrowDown")
    keys.type("Life\n")
    said(page, "to “Life”")
    keys.press("Alt+ArrowDown")
    keys.press("Alt+ArrowDown")
    said(page, "Moved “Life” to place 3 of 3")
    assert names(page) == [second, third, "Life"]
    keys.press("Control+z")
    said(page, "Undone")
    assert names(page) == [second, "Life", third]
    expect(page.get_by_label("Name: Life")).to_be_focused()

    keys.press("Alt+Enter")
    expect(page.locator("#pm-summary")).to_be_visible()
    tab_to(page, "#pm-summary")
    keys.press("Control+a")
    keys.type("What cells are made of.")
    tab_to(page, "#pm-under")
    said(page, "Wrote a summary")
    keys.type(third[:5])
    keys.press("Tab")
    keys.press("Enter")
    said(page, f"Moved “Life” under “{third}”")
    expect(page.locator("#pm-move-it")).to_be_focused()

    tab_to(page, "#pm-sub")
    keys.type("Revision\n")
    said(page, "Added the topic “Revision” under “Life”")
    tab_to(page, "#pm-words")
    keys.type("tariff\n")
    expect(page.locator("#pm-found")).to_contain_text("1 resource")
    tab_to(page, "#pm-candidates [type=checkbox]")
    keys.press("Space")
    keys.press("Enter")
    said(page, "Put “Tariff” in “Revision”")
    tab_to(page, "#pm-hide")
    keys.press("Enter")
    said(page, "Hid “Revision”")
    assert violations(page) == []
    keys.press("Enter")
    said(page, "Undone: Hid")
    keys.press("Escape")
    expect(page.locator(".pm-drawer")).to_have_count(0)
    expect(page.get_by_label("Name: Revision")).to_be_focused()

    mine(course)
    assert [t.title for t in Viewer(course).topics()] == [second, third, "Life", "Revision"]
    assert home("cells-0").description == "What cells are made of."


def test_a_long_tree_keeps_its_scroll_and_what_is_typed(editor, course, home):
    for number in range(300):
        add_topic(course, f"Subject {number}", position=10 + number)
    page = editor()
    page.locator("#pm-new").fill("Half a na")
    field = page.get_by_label("Name: Subject 200", exact=True)
    field.fill("Optics")
    field.evaluate("field => field.scrollIntoView({block: 'center'})")
    scroll = page.evaluate("scrollY")
    field.press("Enter")
    said(page, "to “Optics”")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("Wav")

    Topic.objects.filter(label="Subject 199").update(label="From the worker")
    course.pending.all().delete()
    expect(page.get_by_label("Name: From the worker")).to_be_visible()
    page.keyboard.type("es")
    expect(page.locator(":focus")).to_have_value("Waves")
    expect(page.locator("#pm-new")).to_have_value("Half a na")
    assert page.evaluate("scrollY") == scroll > 0

    page.locator("#pm-filter").fill("optic")
    expect(page.locator(".pm-name:visible")).to_have_count(1)


def test_a_double_click_moves_a_topic_one_place(editor, course):
    page = editor()
    first, second, third = names(page)
    page.get_by_label(f"Move down: {first}").dblclick(delay=150)
    said(page, "place 2 of 3")
    assert (names(page), course.corrections.count()) == ([second, first, third], 1)


def test_another_name_is_a_click_away(editor, course, home):
    Topic.objects.filter(pk=home("cells-0").pk).update(alternatives=["Cell Biology"])
    page = editor()
    page.get_by_role("link", name=f"Edit : {home('cells-0').title}").click()
    page.get_by_role("button", name="Cell Biology").click()
    expect(page.get_by_label("Name: Cell Biology")).to_have_value("Cell Biology")


def test_a_button_does_what_it_said_though_the_page_changes_before_its_turn(editor, home):
    cells, motion = home("cells-0"), home("motion-0")
    Topic.objects.filter(pk=cells.pk).update(alternatives=["Cytology", "Cell Biology"])
    page = editor()
    page.click(f"#more-{cells.address}")
    at_once = "ids => ids.forEach(each => document.querySelector(each).click())"
    expect(page.locator("#pm-hide")).to_be_visible()
    page.evaluate(at_once, ["[value='rename Cell Biology']", "[value='rename Cytology']"])
    said(page, "Renamed “Cell Biology” to “Cytology”")
    page.evaluate(at_once, [f"#more-{motion.address}", "#pm-hide"])
    said(page, "Hid “Cytology”")


def test_a_change_that_is_not_saved_says_so_and_keeps_the_text(editor):
    page = editor()
    page.context.set_offline(True)
    page.locator(".pm-name").first.fill("Life")
    page.keyboard.press("Enter")
    said(page, "not saved")
    assert names(page)[0] == "Life"


def test_it_works_as_plain_forms(editor, course, home):
    page = editor(java_script_enabled=False)
    page.locator(".pm-name").first.fill("Life")
    page.keyboard.press("Enter")
    page.get_by_label("Move down: Life").click()
    page.get_by_role("link", name="Edit : Life").click()
    page.get_by_label("Merge into").select_option(home("motion-0").address)
    page.get_by_role("button", name="Merge").click()
    said(page, "Merged “Life”")
    page.locator("#pm-undo").click()
    said(page, "Undone")
    kinds = course.corrections.filter(undone=False).values_list("kind", flat=True)
    assert list(kinds) == ["rename", "reorder"]


@pytest.mark.parametrize("typing", [True, False])
def test_a_waiting_page_reloads_unless_someone_is_typing(
    mined_course, instructor, open_page, home, mine, typing
):
    curate.ban(mined_course, "tariff")
    page = open_page(instructor)
    page.goto(address("corrections", mined_course))
    if typing:
        page.get_by_label("Phrase").fill("net fo")
    mine(mined_course)
    expect(page.get_by_text("being updated")).to_have_count(0)
    expect(page.get_by_label("Phrase")).to_have_value("net fo" if typing else "")
    expect(page.get_by_role("link", name="Reload the page")).to_have_count(int(typing))
