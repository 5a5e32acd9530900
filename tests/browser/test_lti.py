"""The app at localhost, framed by an LMS at 127.0.0.1, with third-party cookies blocked."""

import json
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest
from django.core.cache import cache
from playwright.sync_api import expect

from phrasemine_app import tasks
from phrasemine_app.lti import roster
from phrasemine_app.models import Course, Platform
from tests.browser.conftest import BROWSERS
from tests.conftest import lesson_text

CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
LMS_PYTHON = Path(__file__).parents[2] / ".venv-lms/bin/python"
BLOCK_THIRD_PARTIES = {"cookie_controls_mode": 1}

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(not LMS_PYTHON.exists(), reason="Run .ci/install-lms to get the test LMS."),
    pytest.mark.skipif(not CHROMIUM, reason="The headless shell has no cookie settings."),
]


@pytest.fixture
def lms(live_server, course):
    """The address of a registered LMS, whose course `science` is ours."""
    command = [LMS_PYTHON, Path(__file__).with_name("open_edx.py"), live_server.url + "/lti/"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url
            cache.clear()
            urls = {"login_url": "/auth", "token_url": "/token", "keys_url": "/keys", "issuer": ""}
            fields = {name: url + path for name, path in urls.items()}
            platform = Platform.objects.create(name="Open edX", client_id="tool", **fields)
            platform.deployments.create(key="1").links.create(context="science", course=course)
            yield url
        finally:
            process.terminate()


@pytest.fixture
def start_browser(browser, tmp_path):
    """A Chromium with these of its user's own settings."""
    started = []

    def start(settings):
        profile = tmp_path / "profile"
        (profile / "Default").mkdir(parents=True)
        (profile / "Default/Preferences").write_text(json.dumps({"profile": settings}))
        started.append(
            browser.browser_type.launch_persistent_context(profile, executable_path=CHROMIUM)
        )
        return started[-1]

    yield start
    for context in started:
        context.close()


def framed(context, url, **query):
    """The frame in a new tab."""
    tab = context.new_page()
    tab.goto(f"{url}?{urlencode(query)}")
    return tab.frame("tool")


def test_two_courses_work_in_frames_that_get_no_third_party_cookie(
    lms, start_browser, live_server, mined_course, home, mine, violations
):
    context = start_browser(BLOCK_THIRD_PARTIES)
    alone = context.pages[0]
    alone.goto(live_server.url + "/accounts/login/")
    alone.evaluate("document.cookie = 'first=1; SameSite=None; Secure; Path=/'")
    science = framed(context, lms + "/unit", user="Ida", course="science")
    expect(science.get_by_role("link", name="Dashboard")).to_be_visible()
    science.evaluate("document.cookie = 'third=1; SameSite=None; Secure; Path=/'")
    assert science.evaluate("document.cookie") == ""
    assert "first=1" in alone.evaluate("document.cookie")
    assert "third=1" not in alone.evaluate("document.cookie")

    history = framed(context, lms + "/unit", user="Kim", course="history")
    expect(history.locator(".pm-nav-course")).to_have_text("history")
    expect(history.get_by_role("link", name="Dashboard")).to_have_count(0)

    science.page.bring_to_front()
    science.get_by_role("searchbox").press_sequentially("cell m")
    expect(science.locator(".pm-suggestions")).to_contain_text("membrane")
    science.get_by_role("link", name="People").click()
    science.get_by_role("button", name="Sync the roster").click()
    expect(science.get_by_text("The sync is waiting")).to_be_visible()
    tasks.sync_roster(roster.due().get().pk)
    expect(science.get_by_text("On the roster: 4. Added: 3. Removed: 0.")).to_be_visible()
    expect(science.get_by_role("row", name="Kim")).to_contain_text("Learner")
    science.get_by_role("link", name="Dashboard").click()
    science.get_by_role("link", name="Add resources").click()
    science.wait_for_load_state()
    text = lesson_text("cells", 9).encode()
    file = {"name": "cells.txt", "mimeType": "text/plain", "buffer": text}
    expect(science.get_by_role("button", name="Choose files")).to_be_visible()
    science.locator("#pm-files").set_input_files(file)
    expect(science.locator("#pm-uploads")).to_contain_text("Queued")
    mine(mined_course)
    expect(science.locator("#pm-uploads")).to_contain_text(f"Would join {home('cells-0').title}")

    learning = framed(context, lms + "/unit", user="Kim", course="science")
    learning.get_by_role("searchbox").fill("tariff")
    learning.get_by_role("searchbox").press("Enter")
    learning.locator(".pm-results .pm-title").first.click()
    expect(learning.get_by_role("button", name="Bookmark")).to_be_visible()
    assert mined_course.searches.values_list("listed", "opened").get() == (1, 1)

    history.page.bring_to_front()
    history.get_by_role("link", name="Resources").click()
    expect(history.get_by_role("heading", name="Resources", exact=True)).to_be_visible()
    assert Course.objects.get(title="history").slug in history.url

    # Under another name, the same LMS is a site that is not registered.
    stranger = framed(
        context, lms.replace("127.0.0.1", "lms.localhost") + "/frame", src=science.url
    )
    assert stranger.url.startswith("chrome-error:")
    alone.goto(science.url)
    expect(alone.get_by_role("alert")).to_contain_text("only from your LMS")
    assert violations(alone) == []


def test_an_instructor_embeds_a_topic_which_a_learner_then_opens(
    lms, start_browser, mined_course, home
):
    context, topic = start_browser(BLOCK_THIRD_PARTIES), home("markets-0")
    mined_course.resources.update(url=lms + "/lesson")
    asking = {"user": "Ida", "course": "science", "message": "LtiDeepLinkingRequest"}
    picker = framed(context, lms + "/unit", **asking)
    picker.get_by_label("Find a topic by name").fill(topic.title)
    picker.get_by_role("button", name="Find", exact=True).click()
    expect(picker.locator(".pm-list li")).to_have_count(1)
    picker.get_by_role("button", name=topic.title).click()
    expect(picker.get_by_text(f"Saved {topic.title}")).to_be_visible()

    lesson = framed(context, lms + "/unit", user="Lee", course="science")
    expect(lesson.get_by_role("heading", level=1)).to_have_text(topic.title)
    lesson.get_by_role("link", name="Tariff", exact=True).first.click()
    with context.expect_page() as outside:
        lesson.locator(f'a[href="{lms}/lesson"]').first.click()
    outside.value.wait_for_url(lms + "/lesson")


def test_a_frame_with_no_cookies_at_all_offers_a_window(lms, start_browser, live_server):
    never = {f"{live_server.url},{lms}": {"setting": 2}}
    context = start_browser({"content_settings": {"exceptions": {"cookies": never}}})
    frame = framed(context, lms + "/unit", user="Lee", course="science")
    with context.expect_page() as window:
        frame.get_by_role("link", name="Open in a new window").click()
    expect(window.value.locator(".pm-nav-course")).to_have_text("Science")
