from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError

from phrasemine_app import host
from phrasemine_app.models import Resource, Topic
from phrasemine_app.services.learners import activity, own_profile, privacy, roster
from phrasemine_app.services.learners.suggestions import suggestions
from phrasemine_app.services.learners.weighing import InterestWeights
from phrasemine_app.services.topics import curate
from tests.views.filled import address, client_of


def topics(viewer):
    return [interest.topic for interest in own_profile.profile(viewer).interests]


def suggested(viewer):
    return {each.resource.key: each.reason for each in suggestions(viewer, 20)}


def test_deliberate_signals_count_more(me, opens, home):
    opens("learner", "cells-1", "cells-2")
    opens("learner", "markets-1", kind="bookmark")
    first, second = own_profile.profile(me).interests
    assert (first.topic, first.share, first.bookmarked) == (home("markets-1"), 0.6, 1)
    assert (second.topic, second.opened) == (home("cells-1"), 2)


def test_recent_signals_count_more(me, opens, home):
    opens("learner", "cells-1", "cells-2", time=datetime(2023, 1, 1, tzinfo=UTC))
    opens("learner", "markets-1")
    assert topics(me)[0] == home("markets-1")


def test_one_click_is_too_little_and_one_follow_is_enough(me, opens, home):
    opens("learner", "cells-1")
    opens("learner", "cells-1", time=datetime(2024, 5, 1, tzinfo=UTC))
    assert not own_profile.profile(me).active
    own_profile.set_stance(me, home("motion-1"), "followed")
    assert own_profile.profile(me).active
    assert own_profile.follows(me, home("motion-1"))
    assert "which you follow" in suggested(me)["motion-1"]


def test_a_typed_interest_finds_its_topic(me, home):
    interest = own_profile.add_interest(me, " demand   curve ")
    assert own_profile.add_interest(me, "Demand Curve") == interest
    assert topics(me) == [home("markets-0")]
    assert "“demand curve”" in suggested(me)["markets-0"]
    own_profile.delete_interest(me, interest.pk)
    assert topics(me) == []
    with pytest.raises(ValidationError):
        own_profile.add_interest(me, " \0 ")


def test_a_removed_interest_stays_out_until_it_is_restored(me, opens, home):
    opens("learner", "cells-1", "markets-1")
    own_profile.set_stance(me, home("cells-1"), "removed")
    opens("learner", "cells-2")
    assert topics(me) == [home("markets-1")]
    assert {key.split("-")[0] for key in suggested(me)} == {"markets"}
    own_profile.set_stance(me, home("cells-1"), None)
    assert topics(me)[0] == home("cells-1")


def test_suggestions_are_unread_and_say_why(me, opens):
    opens("learner", "cells-0", "cells-1")
    found = suggested(me)
    assert set(list(found)[:3]) == {"cells-2", "cells-3", "cells-4"}
    assert "which you opened" in found["cells-2"]
    assert not found.keys() & {"cells-0", "cells-1"}


@pytest.mark.parametrize("withdrawal", [{"published": False}, {"restricted": True}])
def test_a_withdrawn_resource_is_no_suggestion_and_no_reason(me, opens, withdrawal):
    opens("learner", "cells-0", "markets-0")
    Resource.objects.filter(key__in=["cells-0", "markets-1"]).update(**withdrawal)
    assert {key.split("-")[0] for key in suggested(me)} == {"markets"}
    assert "markets-1" not in suggested(me)
    assert len(topics(me)) == 1


def test_a_hidden_topic_is_named_nowhere(me, opens, home):
    opens("learner", "cells-0", "cells-1")
    own_profile.set_stance(me, home("cells-0"), "followed")
    curate.hide(Topic.objects.get(pk=home("cells-0").pk))
    assert (topics(me), own_profile.profile(me).followed) == ([], [])
    assert all(each.home is None and "follow" not in each.reason for each in suggestions(me))


@pytest.fixture
def nested(mined_course, home):
    above, inside = home("cells-0"), home("markets-0")
    inside.parent, inside.path = above, above.path + inside.path
    inside.save()
    return above, inside


def test_an_interest_can_be_removed_from_inside_a_followed_topic(me, nested):
    above, inside = nested
    own_profile.set_stance(me, above, "followed")
    own_profile.set_stance(me, inside, "removed")
    [(_, weighed)] = InterestWeights(me.course).weigh([roster.own_learner(me).pk])
    assert {each.key[:-2] for each in Resource.objects.filter(pk__in=weighed.weights)} == {"cells"}
    own_profile.set_stance(me, above, "removed")
    own_profile.set_stance(me, inside, "followed")
    assert own_profile.profile(me).active


def test_a_follow_is_shown_on_its_own_topic_and_not_on_the_parent(me, opens, nested):
    above, inside = nested
    own_profile.set_stance(me, inside, "followed")
    opens("learner", *(f"cells-{n}" for n in range(5)))
    [interest] = own_profile.profile(me).interests
    assert (interest.topic, interest.followed, interest.followed_near) == (above, False, [inside])
    page = client_of(me.user).get(address("interests", me.course)).text
    assert ("You follow it" in page, f"You follow “{inside.title}”" in page) == (False, True)


@pytest.mark.parametrize("removed", [0, 1], ids=["its parent", "itself"])
def test_restoring_an_interest_restores_its_follow(me, nested, removed):
    own_profile.set_stance(me, nested[1], "followed")
    before = own_profile.profile(me)
    own_profile.set_stance(me, nested[removed], "removed")
    during = own_profile.profile(me)
    assert (during.followed, during.active, own_profile.follows(me, nested[1])) == (
        [],
        False,
        False,
    )
    own_profile.set_stance(me, nested[removed], None)
    assert (own_profile.profile(me), own_profile.follows(me, nested[1])) == (before, True)
    own_profile.set_stance(me, nested[1], None)
    assert own_profile.profile(me).followed == []


def test_a_new_learner_picks_topics_on_the_first_page(me, home):
    client, first = client_of(me.user), address("course", me.course)
    pick, topics = address("pick_topics", me.course), [home("cells-0"), home("motion-0")]
    assert f'name="topic" value="{topics[0].address}"' in client.get(first).text
    assert "Tick at least one" in client.post(pick, {"topic": ["\0", "x"]}, follow=True).text
    page = client.post(pick, {"topic": [each.address for each in topics]}, follow=True).text
    assert ("Pick a few topics" in page, "which you follow" in page) == (False, True)
    host.follow(me.course, me.user, [home("markets-0")])
    assert set(own_profile.profile(me).followed) == {*topics, home("markets-0")}


def test_one_who_has_opted_out_can_remove_a_bookmark_and_set_none(me):
    lessons, client = list(Resource.objects.all()[:2]), client_of(me.user)
    for lesson in lessons:
        activity.mark(me, lesson, "bookmark")
    privacy.opt_out(roster.own_learner(me))
    assert 'id="pm-bookmark"' in client.get(address("resource", me.course, lessons[0].pk)).text
    for value in ("off", "on"):
        client.post(address("mark", me.course, lessons[0].pk), {"bookmark": value})
    assert list(activity.bookmarks(me)) == lessons[1:]
    client.post(address("change_interests", me.course), {"unmark": lessons[1].pk})
    assert not activity.bookmarks(me)
