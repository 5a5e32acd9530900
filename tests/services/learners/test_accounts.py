"""An activity key joins only a member of its course, whatever its letter case."""

import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from phrasemine_app.models import Activity, Course, Learner, Membership, Role
from phrasemine_app.services import access, api_tokens, courses
from phrasemine_app.services.learners import privacy, roster
from tests.services import actions


@pytest.fixture
def account(course, django_user_model):
    def make(name, email="", course=course):
        user = django_user_model.objects.create_user(name, email)
        Membership.objects.create(course=course, user=user)
        return user

    return make


@pytest.fixture(params=["python", "csv", "api", "xapi"])
def report(request, mined_course, instructor, client, tmp_path):
    """Report that a key opened a lesson, by each route."""

    def post(path, body):
        bearer = {"Authorization": f"Bearer {api_tokens.issue(instructor, 'test')}"}
        answer = client.post(path, body, content_type="application/json", headers=bearer)
        assert answer.status_code == 200

    def csv(key):
        log = tmp_path / "log.csv"
        log.write_text(f"learner,resource,time\n{key},cells-1,2024-03-25 14:30\n", "utf-8")
        call_command("phrasemine_activity", log, course="science", stdout=io.StringIO())

    def xapi(key):
        statement = {
            "actor": {"account": {"homePage": "https://lms.example", "name": key}},
            "verb": {"id": "http://id.tincanapi.com/verb/viewed"},
            "object": {"id": "cells-1"},
        }
        post("/courses/science/xapi/statements", statement)

    return {
        "python": lambda key: actions.record(mined_course, key, "cells-1"),
        "csv": csv,
        "api": lambda key: post(
            "/api/v1/courses/science/activity/",
            {"events": [{"learner": key, "resource": "cells-1"}]},
        ),
        "xapi": xapi,
    }[request.param]


def test_a_key_joins_a_member_in_any_case_and_no_one_else(report, account, course):
    ana, emile = account("Ana", "Ana@Example.org"), account("Émile")
    account("lee", "lee@example.org", Course.objects.create(slug="other"))
    for key in ("ANA", "ana", "ana@example.ORG", "émile", "lee", "Lee@example.org"):
        report(key)
    joined = course.learners.filter(activity__isnull=False).values_list("key", "user")
    assert set(joined) == {
        ("Ana", ana.pk),
        ("Émile", emile.pk),
        ("lee", None),
        ("Lee@example.org", None),
    }
    assert course.learners.get(key="lee").email != "lee@example.org"


@pytest.mark.skipif(connection.vendor == "mysql", reason="No two user names differ only in case")
def test_case_tells_two_members_apart(opens, account):
    upper, lower = account("KIM"), account("kim")
    for number, key in enumerate(("KIM", "kim", "Kim")):
        opens(key, f"cells-{number}")
    joined = Activity.objects.order_by("resource__key").values_list("learner__user", flat=True)
    assert list(joined) == [upper.pk, lower.pk, None]


def test_what_came_in_another_case_joins_on_enrolment(opens, account):
    opens("ANA", "cells-1")
    opens("ana", "cells-2")
    user = account("Ana")
    assert (Learner.objects.get().user, Activity.objects.count()) == (user, 2)


def test_another_case_does_not_get_round_an_erasure_or_a_departure(opens, account, course):
    ana, lee = account("ana"), account("lee")
    privacy.erase(course.learners.get(user=ana))
    courses.unenrol(course, lee)
    assert [opens(key, "cells-1").ignored for key in ("ANA", "lee", "LEE")] == [1, 1, 1]
    assert roster.find(course, ["LEE"])["LEE"].user == lee


class ByName(access.Policy):
    def role(self, user, course):
        return Role.LEARNER if user.username.startswith("in") else None


def test_a_hosts_policy_says_who_is_a_member(opens, course, django_user_model, settings):
    settings.PHRASEMINE = {"ACCESS_POLICY": f"{__name__}.ByName"}
    inside, _ = map(django_user_model.objects.create_user, ("inside", "outside"))
    for key in ("INSIDE", "outside"):
        opens(key, "cells-1")
    assert dict(course.learners.values_list("key", "user")) == {
        "inside": inside.pk,
        "outside": None,
    }


def test_an_upgrade_parts_outsiders_from_the_activity_that_they_were_given(
    course, learner, outsider
):
    outsider.email, outsider.first_name = "out@example.org", "Olive"
    outsider.save()
    Learner.objects.create(course=course, key="outsider", user=outsider, name="Olive", email="x@y")
    import_module("phrasemine_app.migrations.0003_unlink_outsiders").unlink_outsiders(apps, None)
    assert set(course.learners.values_list("key", "user", "name", "email")) == {
        ("learner", learner.pk, "", ""),
        ("outsider", None, "", "x@y"),
    }
