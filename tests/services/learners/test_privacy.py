"""A learner's data may lie under several keys, and their say reaches all of it."""

import pytest
from django.core.management import CommandError, call_command

from phrasemine_app.models import Activity, Learner, Membership
from phrasemine_app.services import work
from phrasemine_app.services.learners import privacy, roster

ADDRESS = "lee@example.org"


def give_address(user):
    user.email = ADDRESS
    user.save()


@pytest.fixture
def under_two_keys(me, opens):
    """The account got its address after activity had come under it."""
    opens("learner", "cells-0")
    opens(ADDRESS, "cells-1", "cells-2")
    give_address(me.user)


@pytest.mark.parametrize(("leave", "kept"), [(privacy.opt_out, 3), (privacy.erase, 0)])
def test_leaving_reaches_what_came_under_an_address(under_two_keys, me, staff, leave, kept):
    leave(roster.own_learner(me))
    assert (list(staff.learners()), Activity.objects.count()) == ([], kept)


def test_a_copy_of_ones_data_has_what_came_under_an_address(under_two_keys, me):
    assert len(privacy.own_data(me)["activity"]) == 3


@pytest.mark.parametrize("key", ["lee", "LEE", ADDRESS])
def test_deleting_an_account_deletes_what_came_before_it(opens, course, django_user_model, key):
    opens(key, "cells-1", "cells-2")
    work.group(course)
    user = django_user_model.objects.create_user("lee", ADDRESS)
    Membership.objects.create(course=course, user=user, role="learner")
    user.delete()
    assert not Learner.objects.exists()


@pytest.mark.parametrize("key", [ADDRESS, "outsider"])
def test_deleting_an_outsider_leaves_the_learner_whose_name_they_took(opens, outsider, key):
    opens(key, "cells-1")
    give_address(outsider)
    outsider.delete()
    assert Activity.objects.count() == 1


def test_what_was_erased_does_not_come_back_from_another_key(me, opens):
    opens(ADDRESS, "cells-1")
    privacy.erase(roster.own_learner(me))
    privacy.opt_in(roster.own_learner(me))
    give_address(me.user)
    opens(ADDRESS, "cells-1")
    assert not Activity.objects.exists()


def test_a_learner_with_no_account_is_erased_by_the_command(opens, course, staff):
    for key in ("s1", "s2"):
        opens(key, "cells-1")
    with pytest.raises(CommandError, match="s3"):
        call_command("phrasemine_erase", "s1", "s3", course=course.slug)
    assert Activity.objects.count() == 2
    call_command("phrasemine_erase", "s1", course=course.slug, verbosity=0)
    assert opens("s1", "cells-1").ignored == 1
    assert [learner.key for learner in staff.learners()] == ["s2"]
    assert Activity.objects.count() == 1


def test_an_erasure_stands_when_its_key_turns_out_to_be_an_accounts(me, opens, course):
    roster.own_learner(me)
    opens(ADDRESS, "cells-1")
    call_command("phrasemine_erase", ADDRESS, course=course.slug, verbosity=0)
    give_address(me.user)
    assert opens(ADDRESS, "cells-1").ignored == 1
