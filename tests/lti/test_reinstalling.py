"""A tool that is installed again has a new deployment id, and offers the course that it had."""

import pytest
from django.test import Client

from phrasemine_app.models import Course
from testkit.lms import INSTRUCTOR, LTI

AGAIN = {LTI + "deployment_id": "two"}
IDA = AGAIN | {"sub": "ida", LTI + "roles": [INSTRUCTOR]}


@pytest.fixture(autouse=True)
def installed_again(lms, teacher):
    lms.platform.deployments.create(key="two")


def test_its_teacher_takes_the_earlier_course_back(lms, it, teacher):
    early = lms.launch(Client(), AGAIN).url
    offer = lms.launch(teacher, IDA).url
    assert early != it.home
    assert "Carry on with it" in teacher.get(offer).text
    home = teacher.post(offer, {"link": it.link.pk}, follow=True)
    assert (home.redirect_chain[-1][0], home.status_code) == (it.home, 200)
    assert it.course.memberships.filter(user__phrasemine_identity__subject="ada").exists()
    assert lms.launch(Client(), AGAIN).url == it.home
    assert list(Course.objects.all()) == [it.course]


def test_a_new_course_with_material_is_kept_and_offered_in_turn(lms, it, teacher):
    offer = lms.launch(teacher, IDA).url
    Course.objects.exclude(pk=it.course.pk).get().resources.create(title="New", body="New words.")
    assert not lms.launch(teacher, IDA).url.endswith("/earlier/")
    teacher.post(offer, {"link": it.link.pk})
    assert "Go back to the earlier course" in teacher.get(it.home + "people/").text


def test_no_one_else_is_offered_it_or_can_take_it(lms, it):
    stranger = Client()
    home = lms.launch(stranger, IDA | {"sub": "max"}).url
    assert stranger.post(home + "earlier/", {"link": it.link.pk}).url == home
    it.link.refresh_from_db()
    assert it.link.deployment.key == "one"
