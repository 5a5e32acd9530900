from datetime import UTC, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from phrasemine_app.models import Activity, Learner, Membership, Resource
from phrasemine_app.services.access import viewer_for
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.learners import activity, names, own_profile, roster
from tests.services import actions


def test_an_event_sent_twice_or_a_page_reloaded_counts_once(opens):
    assert opens("ana", "cells-1", "cells-1").added == 1
    again = opens("ana", "cells-1", time=datetime(2024, 3, 4, 17, tzinfo=UTC))
    assert (again.added, again.repeated, Activity.objects.count()) == (0, 1, 1)


def test_unusable_rows_are_reported_and_the_rest_kept(opens):
    receipt = opens("ana", "cells-1", "no-such\0lesson", "cells-2")
    assert receipt.added == 2
    assert ["no-suchlesson" in refusal.reason for refusal in receipt.refused] == [True]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"learner": " "}, "no learner"),
        ({"learner": "a" * 300}, "255 characters"),
        ({"learner": "a\0b"}, "plain text"),
        ({"kind": "liked"}, "view, bookmark or complete"),
        ({"time": datetime(9999, 12, 31)}, "future"),
        ({"time": datetime(1, 1, 1)}, "1970"),
    ],
)
def test_a_refusal_says_what_is_wrong(mined_course, fault, reason):
    receipt = actions.record(mined_course, **{"learner": "ana", "resource": "cells-1"} | fault)
    assert reason in receipt.refused[0].reason
    assert not Learner.objects.exists()


def test_a_resource_is_known_by_key_address_alias_or_its_own_page(course, add_lesson):
    lesson = add_lesson("cells", 0, url="https://lms.example/view?id=3&a=1")
    names.add_aliases(lesson, ["block-v1:cells", "https://old.example/cells/"])
    known = [
        "cells-0",
        "http://LMS.example/view/?a=1&id=3&utm_source=mail#top",
        "block-v1:cells",
        "https://old.example/cells",
        f"https://here.example/courses/science/resources/{lesson.pk}/",
    ]
    unknown = ["https://lms.example/view?id=4", "/courses/science/resources/999999/", "http://["]
    assert names.by_name(course, known + unknown) == dict.fromkeys(known, lesson.pk)


def test_a_page_with_too_large_a_number_costs_only_its_own_row(opens, course):
    page = "https://lms.example" + reverse("phrasemine:resource", args=[course.slug, 10**30])
    receipt = opens("ana", page, "cells-0")
    assert (receipt.added, len(receipt.refused)) == (1, 1)


def test_a_hosts_page_is_known_by_its_whole_address(course, add_lesson):
    lesson = add_lesson("cells", 0, host_url="/lessons/7/")
    asked = ["https://school.example/lessons/7", "https://school.example/lessons/8"]
    assert names.by_name(course, asked) == {asked[0]: lesson.pk}


def test_an_admin_adds_an_alias(admin_client, course, add_lesson):
    lesson = add_lesson("cells", 0)
    admin_client.post("/admin/phrasemine_app/alias/add/", {"resource": lesson.pk, "name": "old"})
    assert names.by_name(course, ["old"]) == {"old": lesson.pk}


def test_opening_a_book_counts_towards_its_parts(me, opens, add_lesson, home):
    book = add_lesson("cells", 9)
    Resource.objects.filter(key__in=["cells-0", "cells-1"]).update(part_of=book)
    opens("learner", book.key)
    assert [each.topic for each in own_profile.profile(me).interests] == [home("cells-0")]


def test_a_copied_course_keeps_its_aliases(mined_course):
    names.add_aliases(Resource.objects.get(key="cells-0"), ["urn:cells"])
    copy = copy_course(mined_course, "next", "Next term")
    assert names.by_name(copy, ["urn:cells"]) == {"urn:cells": copy.resources.get(key="cells-0").pk}


def test_staff_activity_does_not_count(opens, staff, admin_user):
    assert opens("instructor", "cells-1").ignored == opens("admin", "cells-1").ignored == 1
    previewing = viewer_for(staff.user, staff.course, as_learner=True)
    activity.record_view(previewing, Resource.objects.first().pk)
    assert not Learner.objects.exists()


def test_a_members_name_and_address_both_lead_to_their_one_profile(opens, me):
    opens("Lee@example.org", "cells-1")
    opens("learner", "cells-2")
    me.user.email = "lee@example.org"
    me.user.save()
    opens("Lee@example.org", "cells-3")
    assert Learner.objects.get() == roster.own_learner(me)
    assert Learner.objects.get().activity.count() == 3


def test_an_outsider_gets_nothing_by_taking_a_learners_address(opens, outsider):
    outsider.email = "lee@example.org"
    outsider.save()
    opens("lee@example.org", "cells-1")
    assert Learner.objects.get().user is None


def test_one_who_leaves_or_becomes_staff_is_no_longer_listed(opens, me, staff):
    opens("learner", "cells-1")
    assert staff.learners().count() == 1
    Membership.objects.filter(user=me.user).update(role="instructor")
    assert staff.learners().count() == 0
    Membership.objects.filter(user=me.user).delete()
    assert staff.learners().count() == 0


def test_events_expire_from_their_arrival_but_marks_stay(opens, me, monkeypatch, settings):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "ACTIVITY_DAYS": 30}
    opens("learner", "cells-1", time=timezone.now() - timedelta(days=900))
    activity.mark(me, Resource.objects.get(key="cells-2"), "bookmark")
    arrival = activity.today()
    for days, left in ((29, ["bookmark", "view"]), (30, ["bookmark"])):
        monkeypatch.setattr(activity, "today", lambda days=days: arrival + days)
        activity.expire()
        assert sorted(Activity.objects.values_list("kind", flat=True)) == left


def test_marks_are_set_and_cleared_and_read_in_one_query(me, django_assert_num_queries):
    lesson = Resource.objects.get(key="cells-2")
    assert activity.marks(me, lesson) == (False, False, False)
    for kind in ("bookmark", "complete", "complete"):
        activity.mark(me, lesson, kind)
    activity.mark(me, lesson, "bookmark", on=False)
    with django_assert_num_queries(1):
        assert activity.marks(me, lesson) == (False, True, False)
