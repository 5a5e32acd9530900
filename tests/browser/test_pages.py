"""Drawn pages load as one scrolls, and a searched phrase is marked on them."""

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from phrasemine_app.models import Resource
from phrasemine_app.services.resources import reading
from testkit.samples import drawn, pdf, prose
from tests.views.filled import address

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_searched_phrase_comes_into_view_on_its_page(open_page, violations, course, learner):
    pages = [drawn(prose(12, n), 500) for n in range(30)]
    pages[28] += drawn("A neap tide is low.", 400) + drawn("It is the neap tide of May.", 90)
    paper = Resource.objects.create(
        course=course, file=ContentFile(pdf(pages), "tides.pdf"), published=True
    )
    reading.read_batch(course.pk)
    page = open_page(learner, color_scheme="dark", viewport={"width": 360, "height": 200})
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.route("**/pages/29/", lambda route: route.fulfill(status=429))
    page.route("**/pages/30/", lambda route: route.fulfill(status=404))
    page.goto(address("resource", course, paper.pk) + "?mark=neap&near=It+is+the+neap+tide#page=29")
    expect(page.locator("[id='page=29'] [data-waiting] img")).to_have_css("visibility", "hidden")
    page.unroute("**/pages/29/")
    marks = page.locator("[id='page=29'] .pm-paper > span:not(.pm-passage)")
    expect(marks).to_have_count(2)
    expect(page.locator(".pm-paper > .pm-passage")).to_be_in_viewport()
    expect(marks.first).to_be_in_viewport()  # each is put before those above it
    expect(page.get_by_alt_text("Page 29")).to_have_js_property("naturalWidth", 1500)
    expect(page.get_by_alt_text("Page 29")).to_be_visible()
    expect(page.locator("[id='page=30']")).to_contain_text("could not be drawn")
    assert not [url for url in asked if "/pages/15/" in url]
    assert violations(page) == []
    page.get_by_role("link", name="Read its text").click()
    expect(page.locator(".pm-prose")).to_contain_text("A neap tide is low.")
