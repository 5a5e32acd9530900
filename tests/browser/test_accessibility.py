"""WCAG 2.2 AA on every page, and a design that keeps to itself."""

import pytest

from phrasemine_app.models import Course
from tests.views.filled import (
    add_topic,
    address,
    filled_course,
    member,
    reading_pages,
    staff_pages,
    with_class,
)

pytestmark = pytest.mark.django_db(transaction=True)

LOOKS = {
    "light desktop": {"color_scheme": "light", "viewport": {"width": 1280, "height": 800}},
    "dark phone": {"color_scheme": "dark", "viewport": {"width": 360, "height": 740}},
}
EVERY_COLOUR = ("home", "outline", "topic", "resource", "failed", "dashboard", "move", "delete")
"""Enough for the second look, which changes colours and layout but no markup."""


@pytest.mark.parametrize("look", LOOKS)
def test_axe_finds_nothing_on_any_page(open_page, violations, look):
    it = filled_course()
    for n in range(28):  # every hue, on a crowded map
        add_topic(it.course, f"Pneumonoultramicroscopicsilicovolcanoconiosis {n}", size=1)
    user = member(it.course, "ida", "instructor", is_staff=True)
    empty = Course.objects.create(slug="empty", title="Empty")
    member(empty, "ida", "instructor")
    others = {
        "failed": address("resource", it.course, it.failed.pk),
        "empty": address("course", empty),
        "copy": address("copy", it.course),
        "new course": "/new-course/",
        "sign-in": "/accounts/login/",
        "not found": "/nowhere/",
    }
    pages = reading_pages(it) | staff_pages(with_class(it)) | others
    if look == "light desktop":
        pages = {name: pages[name] for name in EVERY_COLOUR}
    page = open_page(user, **LOOKS[look])
    found = {}
    for name, url in pages.items():
        page.goto(url)
        page.evaluate("document.querySelectorAll('.pm-tools details').forEach(d => d.open = true)")
        if faults := violations(page):
            found[name] = faults
    assert found == {}


def test_every_rule_of_the_apps_styles_is_under_its_one_class(open_page):
    it = filled_course()
    page = open_page(member(it.course, "lee", "learner"))
    selectors = set()
    for name in ("course", "concepts", "outline"):
        page.goto(address(name, it.course))
        selectors.update(
            page.evaluate(
                """[...document.styleSheets].filter(sheet => sheet.href.includes("/phrasemine/"))
                    .flatMap(sheet => [...sheet.cssRules].map(rule => rule.selectorText))"""
            )
        )
    assert selectors == {".phrasemine"}
