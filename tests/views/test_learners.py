import json
import threading
import uuid
from base64 import b64encode
from io import StringIO

import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.test import Client

from phrasemine_app.formats.activity.events import Person
from phrasemine_app.models import Activity, Learner
from phrasemine_app.services import api_tokens, work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import roster, teams, visits
from tests.services import actions
from tests.views.filled import address, client_of, filled_course, member


def recorded():
    for thread in threading.enumerate():
        if thread.name == "phrasemine-visits":
            thread.join()
    return Activity.objects.count()


@pytest.fixture
def view(transactional_db):
    it = filled_course()
    client = client_of(member(it.course, "lee", "learner"))
    return lambda: client.get(address("resource", it.course, it.friction.pk)).status_code


def test_a_view_is_stored_once_before_its_page_is_sent_so_a_restart_loses_none(view, monkeypatch):
    monkeypatch.setattr(visits, "threading", None)
    for _ in range(2):
        assert (view(), Activity.objects.count()) == (200, 1)


def test_a_lock_holds_up_no_page_and_loses_no_view(view):
    held, released = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic():
            Learner.objects.update(name="Lee")
            held.set()
            released.wait(30)
        connection.close()

    (holder := threading.Thread(target=hold)).start()
    held.wait(30)
    assert (view(), holder.is_alive(), Activity.objects.count()) == (200, True, 0)
    released.set()
    holder.join()
    assert recorded() == 1


def statement(it, **changes):
    return {
        "actor": {"name": "Ana", "mbox": "mailto:ana@example.org"},
        "verb": {"id": "http://adlnet.gov/expapi/verbs/completed"},
        "object": {"id": "https://here.example" + address("resource", it.course, it.friction.pk)},
        "timestamp": "2024-03-25T12:00:00.123Z",
    } | changes


def send(it, body, authorization, method="post", query="", **headers):
    data = body if isinstance(body, bytes) else json.dumps(body)
    return getattr(Client(enforce_csrf_checks=True), method)(
        address("xapi", it.course) + query,
        data,
        "application/json",
        headers={"Authorization": authorization, **headers},
    )


def test_xapi_keeps_what_it_can_and_says_why_not_of_the_rest(it):
    secret = api_tokens.issue(member(it.course, "ida", "instructor"), "LRS")
    batch = [
        statement(it),
        statement(it, verb={"id": "http://adlnet.gov/expapi/verbs/voided"}),
        statement(it, actor={"objectType": "Group", "mbox": "mailto:all@example.org"}),
        statement(it, object={"id": "https://elsewhere.example/"}),
        7,
        statement(it, actor={"account": {"homePage": "https://lms.example", "name": "bo"}}),
    ]
    answer = send(it, batch, f"Bearer {secret}").json()
    assert (answer["added"], [each["index"] for each in answer["refused"]]) == (2, [1, 2, 3, 4])
    basic = "Basic " + b64encode(f"any:{secret}".encode()).decode()
    assert send(it, statement(it), basic).json()["repeated"] == 1
    assert [send(it, body, basic).status_code for body in (b"{", b"7", b"\xff")] == [400] * 3
    assert {(a.learner.key, a.kind) for a in Activity.objects.all()} == {
        ("ana@example.org", "complete"),
        ("bo", "complete"),
    }


@pytest.fixture
def sender(it):
    """Send as a client that follows the specification does."""
    secret = api_tokens.issue(member(it.course, "ida", "instructor"), "LRS")
    version = {"X-Experience-API-Version": "1.0.3"}
    return lambda body, *how: send(it, body, f"Bearer {secret}", *how, **version)


def test_an_xapi_client_is_answered_as_the_specification_says(it, sender):
    own = str(uuid.uuid4())
    answer = sender([statement(it), statement(it, id=own), statement(it, object={"id": "x"})])
    assert [uuid.UUID(each) == uuid.UUID(own) for each in answer.json()] == [False, True, False]
    assert (answer["X-Experience-API-Version"], answer["PhraseMine-Refused"]) == ("1.0.3", "1")
    puts = [
        (statement(it, id=own), own),
        (statement(it, id=own), uuid.uuid4()),
        (statement(it), ""),
    ]
    assert [sender(s, "put", f"?statementId={pk}").status_code for s, pk in puts] == [204, 400, 400]


def test_an_xapi_batch_of_no_use_is_refused_and_a_flood_is_throttled(it, sender, settings):
    cache.clear()
    settings.PHRASEMINE = {**getattr(settings, "PHRASEMINE", {}), "API_RATE": "1/hour"}
    answer = sender([statement(it, object={"id": "x"})])
    assert (answer.status_code, "No resource has" in answer.json()["detail"]) == (400, True)
    assert sender(statement(it)).status_code == 429
    cache.clear()


EDX_UNIT = "xblock/block-v1:U+Bio+2026+type@vertical+block@cells"


@pytest.mark.parametrize(
    ("key", "page", "verb", "kind"),
    [
        ("page_4", "mod/page/view.php?id=4", "viewed", "view"),
        ("book_4/7", "mod/book/view.php?id=4&chapterid=7", "viewed", "view"),
        ("lesson_4/7", "mod/lesson/view.php?id=4#lesson", "start", "view"),
        ("vertical/cells", EDX_UNIT, "navigated", "view"),
        ("vertical/cells", EDX_UNIT, "progressed", "complete"),
    ],
)
def test_xapi_knows_the_addresses_and_verbs_of_moodle_and_open_edx(
    it, sender, key, page, verb, kind
):
    it.course.resources.filter(pk=it.friction.pk).update(key=key)
    told = {"verb": {"id": f"https://w3id.org/xapi/verbs/{verb}"}, "result": {"completion": True}}
    sender(statement(it, object={"id": f"https://lms.example/{page}"}, **told))
    assert list(Activity.objects.values_list("resource", "kind")) == [(it.friction.pk, kind)]


@pytest.mark.parametrize(("role", "status"), [("learner", 403), (None, 404)])
def test_xapi_takes_only_a_token_of_the_courses_staff(it, role, status):
    secret = api_tokens.issue(member(it.course, "sam", role), "Mine")
    assert send(it, statement(it), f"Bearer {secret}").status_code == status
    assert send(it, statement(it), "Basic ***").status_code == 401
    assert not Activity.objects.exists()


@pytest.mark.parametrize(
    ("lms", "lines", "missing"),
    [
        ("canvas", ["login_id,group_name", "ana,'=1+1 1"], "Bo, Cy"),
        ("moodle", ["username,course1,group1", "ana,SCI,'=1+1 1"], "Bo, Cy"),
        ("openedx", ["username,email,cohort", "ana,,'=1+1 1", ",bo@example.org,'=1+1 1"], "Cy"),
    ],
)
def test_a_download_says_whom_it_lacks_and_keeps_names_as_text(it, as_staff, lms, lines, missing):
    people = (
        Person.known_as("ana"),
        Person.known_as("bo@example.org", "Bo"),
        Person("moodle:5", "Cy"),
    )
    roster.learners_of(it.course, people)
    team_set = teams.build(Viewer(it.course, is_staff=True), "=1+1", 3, "mixed", saved=True)
    url, form = (
        address("teams_download", it.course, team_set.pk),
        {"lms": lms, "moodle_course": "SCI"},
    )
    assert f"<bdi>{missing}</bdi>" in as_staff.post(url, form).text
    assert as_staff.post(url, form | {"anyway": lms}).text.splitlines() == lines


def test_the_command_imports_reports_and_groups(mined_course, tmp_path):
    names = {"cells": ("<i>ana", "bo", "di", "ed"), "motion": "vwxyz"}
    rows = [f"{name},{s}-{n},2024-03-25" for s in names for name in names[s] for n in range(5)]
    path = tmp_path / "log.csv"
    path.write_text("\n".join(["learner,resource,time", *rows, "cy,nothing,2024-03-25"]))
    out, errors = StringIO(), StringIO()
    for _ in range(2):
        call_command(
            "phrasemine_activity", path, course="science", wait=True, stdout=out, stderr=errors
        )
    assert "45 events added" in out.getvalue()
    assert "0 events added, 45 known already" in out.getvalue()
    assert "line 47: No resource has the key, address or alias “nothing”" in errors.getvalue()
    with pytest.raises(CommandError, match="No such file"):
        call_command("phrasemine_activity", tmp_path / "none.csv", course="science")

    staff = client_of(member(mined_course, "ida", "instructor"))
    page = staff.get(
        address("group", mined_course, mined_course.learners.get(key="bo").group.number)
    ).text
    assert "&lt;i&gt;ana" in page
    assert "2024" not in page
    attention = staff.get(address("attention", mined_course)).context
    assert sorted(series.total for series in attention["series"]) == [0, 20, 25]
    assert len(attention["unopened"]) == 1
    file = staff.post(address("groups_download", mined_course), {"lms": "canvas"}).text
    keys = {line.split(",")[0] for line in file.splitlines()}
    assert keys == {"login_id", *names["cells"], *names["motion"]}


def test_the_groups_page_says_when_no_interests_stand_out(mined_course, instructor):
    for name in "abcdef":
        for lesson in mined_course.resources.all()[: 3 if name in "ab" else 9]:
            actions.record(mined_course, name, lesson.key)
    work.group(mined_course)
    page = client_of(instructor).get(address("groups", mined_course)).text
    assert "No interests stand out yet" in page
    assert "Ask learners to pick topics" in page
