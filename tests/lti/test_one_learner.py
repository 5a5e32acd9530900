"""One person is one learner, whether a launch, a roster or a log names them, and in any order."""

from datetime import UTC, datetime
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client

from phrasemine_app.formats.activity.events import Event, Person
from phrasemine_app.lti import roster
from phrasemine_app.models import Activity, Learner, Membership, Platform, TeamMember
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity, privacy, teams
from testkit.lms import INSTRUCTOR, LEARNER, LTI, ROLES

MONDAY = datetime(2024, 3, 4, 9, tzinfo=UTC)
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


@pytest.fixture
def it(lms, course):
    """A course of one lesson, which the LMS's launches lead to."""
    return SimpleNamespace(
        course=course,
        lesson=course.resources.create(
            key="cells", title="Cells", body="Cells divide.", published=True
        ),
        link=lms.deployment.links.create(context="c1", course=course),
        home=f"/lti/courses/{course.slug}/",
    )


@pytest.fixture
def log(it):
    def record(*keys):
        rows = [
            (
                "",
                Event(
                    Person(key, "Logged") if ":" in key else Person.known_as(key),
                    it.lesson.key,
                    MONDAY,
                ),
            )
            for key in keys
        ]
        return activity.record_rows(it.course, rows)

    return record


@pytest.fixture
def launch(lms, it):
    def open_as(subject, *roles):
        client = Client()
        lms.launch(
            client, {"sub": subject, "name": f"No. {subject}", LTI + "roles": roles or [LEARNER]}
        )
        return client

    return open_as


@pytest.fixture
def sync(lms, it):
    def listing(**roles):
        members = [{"user_id": name.lstrip("u"), "roles": own} for name, own in roles.items()]
        lms.serve("/roster", {"members": members})
        it.link.roster_url = lms.url + "/roster"
        roster.sync(it.link)

    return listing


def listed(it):
    return [str(learner) for learner in Viewer(it.course, is_staff=True).learners()]


@pytest.mark.parametrize("key", ["moodle:{}", "{}"])
@pytest.mark.parametrize("log_first", [True, False])
def test_the_id_in_a_log_is_the_launch_s_subject(it, log, launch, key, log_first):
    steps = [
        lambda: (launch("5"), launch("3", INSTRUCTOR)),
        lambda: log(key.format(5), key.format(3)),
    ]
    for step in steps[::-1] if log_first else steps:
        step()
    assert list(Learner.objects.values_list("name", "username")) == [("No. 5", "")]
    assert Activity.objects.get().learner.user.phrasemine_identity.subject == "5"


def test_an_id_joins_no_one_of_another_lms_and_yields_to_a_user_name(lms, it, log, launch):
    launch("5")
    lms.launch(Client(), {"sub": "6", "name": "Six", LTI + "custom": {"username": "5"}})
    log("5")
    assert Activity.objects.get().learner.name == "Six"
    other = Platform.objects.create(name="Other", issuer="https://other.example", client_id="x")
    lms.platform.identities.filter(subject="5").update(platform=other)
    log("moodle:5")
    assert Learner.objects.get(key="moodle:5").user is None


def test_those_whom_the_roster_lacks_count_only_once_they_join(it, log, launch, sync):
    log("moodle:2", "moodle:5")
    sync(u5=["Learner"])
    log("moodle:8")
    assert len(listed(it)) == 1
    launch("8")
    assert Learner.objects.get(name="No. 8").activity.count() == 1
    assert len(listed(it)) == 2


def test_an_erasure_holds_against_the_log(it, log, launch):
    launch("5")
    log("moodle:5")
    privacy.erase(Learner.objects.get())
    assert log("moodle:5", "5").ignored == 2
    assert (listed(it), Activity.objects.count()) == ([], 0)


def test_an_upgrade_joins_the_doubles_that_were_stored(it, launch):
    launch("3", INSTRUCTOR), launch("5"), launch("6")
    privacy.erase(Learner.objects.get(name="No. 6"))
    for number in (3, 5, 6, 9):
        double = it.course.learners.create(key=f"moodle:{number}", name=f"Double {number}")
        double.activity.create(resource=it.lesson, kind="view", day=MONDAY.toordinal())
    teams.build(Viewer(it.course, is_staff=True), "Labs", 5, "mixed", saved=True)
    migration = import_module("phrasemine_app.migrations.0024_join_learners_by_lms_id")
    migration.join_learners(apps, None)
    for rows in (Activity.objects, TeamMember.objects):
        assert sorted(rows.values_list("learner__name", flat=True)) == ["Double 9", "No. 5"]
    assert listed(it) == ["Double 9", "No. 5"]


def test_moodle_s_roster_does_not_demote_a_non_editing_teacher(it, launch, sync):
    launch("4", INSTRUCTOR)
    sync(u4=["Learner"])
    assert (Membership.objects.get().role, listed(it)) == ("instructor", [])
    sync(u4=[LEARNER])
    assert Membership.objects.get().role == "learner"


@pytest.mark.parametrize("roles", [[LEARNER, TEST_USER], [ROLES + "membership#Mentor"]])
def test_a_test_student_or_an_observer_sees_the_course_but_is_no_learner(it, launch, sync, roles):
    sync(u7=[LEARNER])
    sync(u7=roles, u8=roles)
    client = launch("7", *roles)
    assert client.get(f"{it.home}resources/{it.lesson.pk}/").status_code == 200
    assert client.get(it.home + "groups/").status_code == 403
    assert (listed(it), Activity.objects.count()) == ([], 0)


@pytest.mark.parametrize(("word", "role"), [("Student", "learner"), ("Instructor", "instructor")])
@pytest.mark.parametrize(
    "mark",
    [
        {LTI + "context": {"id": "course-v1:edX+Demo+2026"}},
        {LTI + "tool_platform": {"name": "edX", "guid": "c53ba7cf-2bb7-5360-8ce4-14e30c3e2f24"}},
    ],
)
def test_an_older_open_edx_means_its_school_roles_for_the_course(lms, client, mark, word, role):
    lms.launch(client, mark | {LTI + "roles": [f"{ROLES}institution/person#{word}"]})
    assert Membership.objects.get().role == role


@pytest.mark.skipif(connection.vendor == "mysql", reason="Its DDL would commit the test's rows")
def test_accounts_fit_a_unique_index_on_the_address_that_the_model_does_not_declare(lms):
    with connection.cursor() as cursor:
        connection.check_constraints()
        cursor.execute("CREATE UNIQUE INDEX one_address ON auth_user (email)")
    assert [lms.launch(Client(), {"sub": sub}).status_code for sub in "ab"] == [303, 303]
