import pytest
from django.contrib.auth.models import AnonymousUser

from phrasemine_app.services import access, courses
from phrasemine_app.services.topics import curate


class Generous(access.Policy):
    def granted(self, user, course):
        return course.resources.filter(key="cells-1")


def keys(viewer):
    return set(viewer.resources().values_list("key", flat=True))


def test_only_members_and_superusers_see_a_course(course, learner, outsider, admin_user):
    for user, sees in (
        (learner, True),
        (admin_user, True),
        (outsider, False),
        (AnonymousUser(), False),
    ):
        assert (access.viewer_for(user, course) is not None) == sees
        assert (course in access.courses_for(user)) == sees
    assert access.viewer_for(admin_user, course).is_staff


def test_drafts_and_restricted_resources_are_for_staff(course, add_lesson, learner, instructor):
    add_lesson("cells", 0)
    add_lesson("cells", 1, restricted=True)
    add_lesson("cells", 2, published=False)
    assert keys(access.viewer_for(learner, course)) == {"cells-0"}
    assert keys(access.viewer_for(instructor, course, as_learner=True)) == {"cells-0"}
    assert len(keys(access.viewer_for(instructor, course))) == 3


def test_a_host_may_grant_restricted_resources(course, add_lesson, learner, monkeypatch):
    monkeypatch.setattr(access, "Policy", Generous)
    add_lesson("cells", 1, restricted=True)
    add_lesson("cells", 2, restricted=True)
    assert keys(access.viewer_for(learner, course)) == {"cells-1"}


def test_enrolling_by_list_accounts_for_every_name(course, instructor, django_user_model):
    for name, email in (("ada", "Ada@example.org"), ("b", "x@example.org"), ("c", "x@example.org")):
        django_user_model.objects.create_user(name, email)
    outcome = courses.enrol(course, "ada@example.org, b;instructor\nx@example.org nobody ada")
    assert outcome == courses.Enrolment(
        added=["ada@example.org", "b"],
        already=["instructor", "ada"],
        unknown=["nobody"],
        ambiguous=["x@example.org"],
    )
    assert access.viewer_for(instructor, course).is_staff
    assert courses.enrol(course, ["b"], "instructor").changed == ["b"]


def test_a_granted_resource_is_counted_where_it_is_listed(
    mined_course, learner, mine, home, settings
):
    settings.PHRASEMINE = {"ACCESS_POLICY": f"{__name__}.Generous"}
    mined_course.resources.filter(key__startswith="cells").update(restricted=True)
    mine(mined_course)
    viewer, others = access.viewer_for(learner, mined_course), access.Viewer(mined_course)
    assert viewer.topics().get(pk=home("cells-1").pk).own_count == 1
    assert not others.topics().filter(pk=home("cells-1").pk).exists()
    for topic in viewer.topics():
        below = viewer.topics().filter(path__startswith=topic.path)
        assert topic.count == viewer.placements().filter(topic__in=below).count()
        assert topic.own_count == viewer.members(topic).count()

    curate.hide(home("cells-1"))
    tops = access.viewer_for(learner, mined_course).topics().filter(parent=None)
    assert sum(topic.count for topic in tops) == 10


@pytest.mark.parametrize(
    "pasted",
    [
        "Ann Lee <ann@example.org>, Bo de Ray <bo@example.org>, cy",
        '"Lee, Ann" <ann@example.org>, "Ray; Bo" <bo@example.org>,cy',
        "Lee, Ann <ann@example.org>; Ray, Bo <mailto:bo@example.org>; cy",
        "ann@example.org Bo O'Ray <bo@example.org>\r\ncy",
        ["Ann Lee <ann@example.org>", "<bo@example.org>", "cy"],
    ],
)
def test_the_names_that_a_mail_program_adds_are_not_taken_for_people(course, pasted):
    assert courses.enrol(course, pasted).unknown == ["ann@example.org", "bo@example.org", "cy"]
