"""Each check of profiles and groups can fail, and a rebuild mends what it finds."""

import io
import random

import pytest
from django.core.management import call_command
from django.db.models import F

from phrasemine_app.models import Activity, Group, Learner, Resource
from phrasemine_app.services import courses, work
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.learners import own_profile, privacy
from phrasemine_app.services.resources import ingest
from tests.conftest import SUBJECTS


def one():
    return Learner.objects.filter(key="cells0")


def faults(course):
    return "\n".join(map(str, integrity.faults(course)))


DAMAGE = [
    ("opted out but", lambda: one().update(opted_out=True)),
    ("have no learners", lambda: Group.objects.create(course=one().get().course, number=99)),
    ("have no evidence", lambda: Group.objects.update(evidence=[])),
    ("lie too deep", lambda: Group.objects.update(parent=F("pk"))),
    ("does not follow", lambda: one().update(shares=[[0, 1]])),
    ("does not follow", lambda: one().update(active=False)),
    ("does not follow", lambda: Activity.objects.filter(learner__in=one()).delete()),
]


@pytest.mark.parametrize(("message", "damage"), DAMAGE, ids=[row[0] for row in DAMAGE])
def test_damage_is_named_and_a_rebuild_mends_it(a_class, course, message, damage):
    work.group(course)
    damage()
    assert message in faults(course)
    call_command("phrasemine_rebuild", "--all", "--wait", stdout=io.StringIO())
    assert faults(course) == ""
    assert course.groups.count() == 3


def test_no_ordinary_change_is_a_fault_before_or_after_its_grouping(a_class, me, opens, home):
    course, chance = me.course, random.Random(0)
    lessons = [f"{subject}-{number}" for subject in SUBJECTS for number in range(5)]
    changes = [
        lambda: own_profile.set_stance(me, home("cells-0"), "followed"),
        lambda: own_profile.add_interest(me, "tariff"),
        *[lambda: opens(f"new{chance.randrange(6)}", *chance.sample(lessons, 3))] * 8,
        lambda: courses.unenrol(course, me.user),
        lambda: ingest.unpublish(Resource.objects.filter(key="cells-1")),
        lambda: courses.enrol(course, "learner"),
        lambda: privacy.erase(one().get()),
    ]
    for change in changes:
        change()
        assert faults(course) == ""
        work.group(course)
        assert faults(course) == ""
