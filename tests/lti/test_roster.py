import time
from urllib.parse import parse_qsl

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from phrasemine_app import tasks
from phrasemine_app.lti import outgoing, roster
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Identity, Membership, Platform
from testkit.lms import INSTRUCTOR, LEARNER, from_tool
from tests.views.filled import member


def page(*subjects, **fields):
    members = [{"user_id": subject, "roles": [LEARNER]} | fields for subject in subjects]
    return {"context": {"id": "not the launch's"}, "members": members}


def enrolled():
    return dict(Membership.objects.values_list("user__phrasemine_identity__subject", "role"))


@pytest.fixture
def at_once(monkeypatch):
    """Tasks run in the process that sends them."""
    monkeypatch.setitem(tasks.sweep.app.conf, "CELERY_TASK_ALWAYS_EAGER", True)


@pytest.fixture
def link(it, teacher):
    it.link.refresh_from_db()
    return it.link


def test_a_sync_follows_pages_and_matches_the_course_to_them(lms, it, teacher, at_once):
    for subject in ("stays", "left", "suspended"):
        lms.launch(Client(), {"sub": subject})
    member(it.course, "local", "learner")
    links = f'<{lms.url}/roster?since=1>; rel="differences", <{lms.url}/roster?p=2,b>; rel="next"'
    lms.serve("/roster", page("new", "new", ext_user_username="nw"), Link=links)
    lms.serve("/roster?p=2,b", page("suspended", status="Inactive"), Link="</roster?p=3>; rel=next")
    lms.serve("/roster?p=3", page("stays", roles=["Instructor"]), Link='</roster>; rel="first"')
    shown = teacher.post(it.home + "people/", follow=True).text
    assert "On the roster: 2. Added: 1. Removed: 2." in shown
    staff = {"ida": "instructor", "stays": "instructor"}
    assert enrolled() == staff | {"new": "learner", None: "learner"}
    assert Identity.objects.get(subject="stays").name == "Ada Byron"
    assert Identity.objects.get(subject="new").username == "nw"


def test_a_worker_syncs_once_while_the_page_waits(lms, it, teacher, link, monkeypatch):
    lms.serve("/roster", page("new"))
    people, polling = it.home + "people/", {"HX-Request": "true"}
    assert "no worker is running" in teacher.post(people, follow=True).text
    assert teacher.get(people + "?waiting", headers=polling).status_code == 204
    assert enrolled() == {"ida": "instructor"}
    sent = []
    monkeypatch.setattr(tasks.sync_roster, "apply_async", lambda ids, retry: sent.extend(ids))
    monkeypatch.setattr(tasks.mine_course, "apply_async", lambda ids, retry: None)
    tasks.sweep()
    tasks.sweep()
    assert sent == [link.pk, link.pk]
    for pk in sent:
        tasks.sync_roster(pk)
    assert [request.path for request in lms.asked].count("/roster") == 1
    assert enrolled() == {"ida": "instructor", "new": "learner"}
    assert teacher.get(people + "?waiting", headers=polling)["HX-Refresh"] == "true"
    assert "Added: 1." in teacher.get(people).text


def test_the_admin_lists_how_a_sync_went(link, admin_client, at_once):
    form = {"action": "sync", "_selected_action": link.pk}
    listed = admin_client.post("/admin/phrasemine_app/courselink/", form, follow=True)
    assert "answered with status 404" in listed.text


def test_the_token_is_asked_for_with_the_published_key(lms, link):
    lms.serve("/roster", page("ida", roles=[INSTRUCTOR]))
    roster.sync(link)
    *_, grant, listing = lms.asked
    form = dict(parse_qsl(grant.body))
    assertion = from_tool(form["client_assertion"], lms.url + "/token")
    assert assertion["iss"] == assertion["sub"] == "tool"
    assert form["scope"].endswith("/contextmembership.readonly")
    assert listing.headers["Authorization"] == "Bearer granted"
    assert listing.headers["Accept"] == roster.MEDIA_TYPE


def trickle():
    for _ in range(100):
        time.sleep(0.05)
        yield b" "


@pytest.mark.parametrize(
    ("content", "options", "reason"),
    [
        ({}, {"status": 500}, "status 500"),
        ({"members": "none"}, {}, "not valid"),
        (lambda: [b"<html>"], {}, "cannot be read"),
        (page(*map(str, range(100))), {}, "too large"),
        (trickle, {}, "timed out"),
        (page("more"), {"Link": '</roster>; rel="next"'}, "do not end"),
    ],
)
def test_a_bad_page_changes_nothing(lms, link, monkeypatch, content, options, reason):
    monkeypatch.setattr(roster, "PAGE_BYTES", 2000)
    monkeypatch.setattr(outgoing, "SECONDS", 0.3 if content is trickle else 10)
    lms.serve("/roster", page("new"), Link='</second>; rel="next"')
    lms.serve("/second", content, **options)
    with pytest.raises(LtiError, match=reason):
        roster.sync(link)
    assert enrolled() == {"ida": "instructor"}


ERROR_PAGE = (
    b"<title>Error</title>" + b" " * 20_000 + b'<p class="errormessage">No &lt;keys&gt;</p>'
)


@pytest.mark.parametrize(
    ("path", "content", "setting"),
    [
        (
            "/mod/lti/token.php",
            lambda: [ERROR_PAGE[:9000], ERROR_PAGE[9000:]],
            "curlsecurityblockedhosts",
        ),
        ("/token", {"error": "invalid_client", "error_description": "No <keys>"}, "key set URL"),
        ("/token", {"errors": [{"message": "No <keys>"}]}, "key set URL"),
    ],
)
def test_a_refusal_gives_the_lms_s_words_and_the_setting(
    lms, it, teacher, at_once, path, content, setting
):
    Platform.objects.update(token_url=lms.url + path)
    lms.serve(path, content, 404, **{"Content-Type": "text/html"})
    shown = teacher.post(it.home + "people/", follow=True).text
    assert "status 404. It said: “No &lt;keys&gt;”" in shown
    assert setting in shown


def test_an_empty_roster_removes_no_one(lms, it, teacher, at_once):
    lms.serve("/roster", page())
    assert "empty roster" in teacher.post(it.home + "people/", follow=True).text


def test_the_token_goes_to_no_site_that_the_registration_does_not_name(lms, link, start_lms):
    other = start_lms()
    elsewhere = other.url + "/roster"
    for options in ({"Link": f'<{elsewhere}>; rel="next"'}, {"status": 302, "Location": elsewhere}):
        lms.serve("/roster", page("new"), **options)
        with pytest.raises(LtiError):
            roster.sync(link)
    link.roster_url = elsewhere
    with pytest.raises(LtiError, match="not among"):
        roster.sync(link)
    assert other.asked == []


def test_the_command_syncs_every_course_and_reports_failures(lms, link, capsys):
    with pytest.raises(CommandError, match="not synced: 1"):
        call_command("phrasemine_lti", "sync")
    lms.serve("/roster", page("new"))
    call_command("phrasemine_lti", "sync", course=link.course.slug)
    assert "Added: 1. Removed: 1." in capsys.readouterr().out
