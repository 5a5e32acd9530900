"""The service token: how an admin gives and tests it, and where it never shows."""

import re
from pathlib import Path

import pytest
from django.contrib.admin.models import LogEntry
from django.core import serializers
from django.urls import reverse

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Platform
from phrasemine_app.sync import tokens
from phrasemine_app.sync.moodle import activities, connector, people, service
from testkit.moodle import error
from testkit.service import TOKEN
from tests.sync.conftest import launch, sync


@pytest.fixture
def save(admin_client):
    """Post a platform's form with these changes, and return the page that follows."""

    def saved(lms, **changes):
        fields = Platform.objects.values().get(pk=lms.platform.pk)
        empty = {"deployments-TOTAL_FORMS": 0, "deployments-INITIAL_FORMS": 0}
        url = reverse("admin:phrasemine_app_platform_change", args=[lms.platform.pk])
        return admin_client.post(url, fields | empty | {"_test": "1"} | changes, follow=True).text

    return saved


def test_a_token_is_tested_from_the_form_and_is_never_shown_or_stored_as_it_is(moodle, save):
    Platform.objects.update(sealed_token="")
    assert "has no token" in save(moodle)
    assert "does not accept the token" in save(moodle, token="wrong")
    moodle.bend("wstoken", error("accessexception"), times=2)
    assert "It may have expired" in save(moodle, token=TOKEN)
    moodle.bend("get_site_info", error("accessexception"), times=1)
    assert "could not be checked" in save(moodle, token=TOKEN)
    moodle.functions -= {"core_group_create_groups"}
    pages = [save(moodle, token=TOKEN), save(moodle), save(moodle, token=TOKEN, name="")]
    for page in pages[:2]:
        assert "The token works. It is that of Reader (College)." in page
        assert "Teams cannot be sent, as the service lacks core_group_create_groups." in page
    stored = serializers.serialize("json", [*Platform.objects.all(), *LogEntry.objects.all()])
    assert TOKEN not in "".join([*pages, stored, *(each.url for each in moodle.asked)])
    assert Platform.objects.get().sealed_token not in "".join(pages)
    moodle.functions -= {"core_courseformat_get_state"}
    assert "cannot tell of every restriction" in save(moodle)
    moodle.functions -= {"core_course_get_contents"}
    assert "No course can be read" in save(moodle)
    assert "has no token" in save(moodle, remove_token="on")


def test_canvas_names_the_tokens_account(canvas, save):
    assert "The token works. It is that of Reader." in save(canvas)


def test_a_token_goes_only_to_the_address_that_it_was_given_for(moodle, start, save):
    elsewhere, teacher = start(), launch(moodle)
    assert "Enter the token again" in save(moodle, service_url=elsewhere.url)
    assert "not an https:// address" in save(moodle, service_url="http://a.example", token=TOKEN)
    assert "A token needs this" in save(moodle, product="", token=TOKEN)

    moodle.add("resource", "Notes", files={"a.txt": b"Notes."})
    moodle.bend("pluginfile", b"", 307, Location=f"{elsewhere.url}/a.txt")
    elsewhere.bend("/a.txt", b"Notes.")
    assert sync(teacher).gaps == []
    [asked] = elsewhere.asked
    assert (asked.method, asked.body, asked.headers["Authorization"]) == ("GET", "", None)

    Platform.objects.update(service_url=elsewhere.url)
    assert "must enter it again" in sync(teacher).error
    assert len(elsewhere.asked) == 1


def test_a_token_outlives_a_change_of_secret_key_only_by_a_fallback(moodle, settings):
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    with pytest.raises(LtiError, match="must enter it again"):
        tokens.unseal(moodle.platform)
    settings.SECRET_KEY_FALLBACKS = [old]
    assert tokens.unseal(moodle.platform) == TOKEN


def test_the_docs_list_exactly_the_functions_that_moodle_is_asked_for():
    text = (Path(__file__).parents[2] / "docs/following.md").read_text()
    asked = {*connector.RULES, *connector.MATERIAL, *connector.GROUPS, connector.COMPLETION}
    asked |= {
        *map(activities.listing_function, activities.DESCRIBED),
        *(service.INFO, service.CONTENTS, people.PARTICIPANTS),
    }
    assert set(re.findall(r"`((?:core|mod)_\w+)`", text)) == asked
