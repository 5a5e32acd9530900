"""Saving over a slow or broken connection, and after signing in again."""

import pytest
from playwright.sync_api import expect

from phrasemine_app.services.resources import ingest
from tests.views.filled import address

pytestmark = pytest.mark.django_db(transaction=True)


def test_two_quick_presses_are_both_saved_and_a_failure_is_said(open_page, course, learner):
    resource = ingest.add_resource(course, body="Tides follow the moon.", published=True)
    page, held = open_page(learner), []
    page.goto(address("resource", course, resource.pk))
    done, bookmark = (page.get_by_role("button", name=name) for name in ("Done", "Bookmark"))
    page.route("**/mark/", lambda route: held.append(route))
    for button in (done, bookmark):
        with page.expect_request("**/mark/"):
            button.click()
    page.wait_for_function("true")
    for route, button in zip(held, (done, bookmark), strict=True):
        route.continue_()
        expect(button).to_have_attribute("aria-pressed", "true")

    page.route("**/mark/", lambda route: route.abort(), times=1)
    done.click()
    expect(page.get_by_role("alert")).to_contain_text("“Done” was not saved")
    page.unroute("**/mark/")
    done.click()
    expect(done).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


def test_an_upload_is_tried_again_after_signing_in_again(open_page, course, instructor, settings):
    page = open_page(instructor)
    page.goto(address("upload", course))
    cookies = [each for each in page.context.cookies() if each["name"] != settings.CSRF_COOKIE_NAME]
    page.context.clear_cookies()
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Tides."}
    page.set_input_files("#pm-files", file)
    expect(page.get_by_role("alert")).to_contain_text("still signed in")
    page.context.clear_cookies()
    page.context.add_cookies(cookies)  # the same user, with a new CSRF secret
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#pm-uploads")).to_contain_text("a.txt")
