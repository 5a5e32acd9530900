import json

import pytest
from django.utils import timezone

from phrasemine_app import host, tasks
from phrasemine_app.models import Group, GroupingState, Learner, Resource
from phrasemine_app.services import work
from phrasemine_app.services.export import export_course
from phrasemine_app.services.jobs import heartbeat
from phrasemine_app.services.learners import (
    activity,
    downloads,
    grouping,
    own_profile,
    privacy,
    roster,
    teams,
)
from phrasemine_app.services.learners.groups import Groups
from phrasemine_app.services.learners.suggestions import suggestions
from phrasemine_app.services.topics import curate
from tests.views.filled import address, client_of

SUBJECTS = ("cells", "markets", "motion")


@pytest.fixture
def groups(staff, a_class):
    """Brings the groups up to date, and gives their learners by id."""

    def found(*, catch_up=True):
        if catch_up:
            work.group(staff.course)
        return {each["id"]: set(each["learners"]) for each in export_course(staff)["groups"]}

    return found


def group_of(groups, key):
    return next((number for number, keys in groups.items() if key in keys), None)


def test_readers_of_a_subject_make_a_group_named_for_it(groups, staff, home):
    assert sorted(map(sorted, groups().values())) == [
        [f"{s}{n}" for n in range(6)] for s in SUBJECTS
    ]
    shown = Groups(staff)
    portrait = shown.by_number[int(group_of(groups(), "cells0"))]
    assert portrait.label == home("cells-0").title
    assert portrait.keyphrases
    assert portrait.overall == (None, 6, 4, 0)
    assert {each.resource.key for each in portrait.findings} == {f"cells-{n}" for n in range(5)}
    assert [each.label for each in host.groups(staff.course, staff.user)].count(portrait.label) == 1
    [member, *_] = shown.members(shown.learners(portrait), portrait)
    assert (member.shared, member.other) == ([home("cells-0")], [])


def test_one_click_is_listed_as_too_little_and_shows_no_topic(groups, staff, opens):
    opens("shy", "cells-1")
    assert group_of(groups(), "shy") is None
    shown = Groups(staff)
    [(learner, *topics)] = shown.members(shown.ungrouped(active=False))
    assert (learner.key, topics) == ("shy", [[], []])


def test_newcomers_join_and_groups_keep_their_numbers(groups, opens):
    expected = groups()
    for number, subject in enumerate(SUBJECTS):
        opens(f"new{number}", f"{subject}-{number}", f"{subject}-{number + 2}")
        expected[group_of(expected, f"{subject}0")].add(f"new{number}")
        assert groups() == expected


def test_views_wake_no_worker_and_wait_for_the_next_batch(
    groups, me, home, wake_ups, django_capture_on_commit_callbacks
):
    roster.own_learner(me)
    groups()
    GroupingState.objects.update(rested=timezone.now())
    with django_capture_on_commit_callbacks(execute=True):
        for resource in Resource.objects.filter(key__startswith="cells"):
            activity.record_view(me, resource.pk)
    assert (wake_ups, work.courses_owed_work()) == ([], [])
    GroupingState.objects.update(next_batch=timezone.now())
    assert work.courses_owed_work() == [me.course.pk]
    work.take_turn(me.course.pk)
    assert group_of(groups(catch_up=False), "learner")

    GroupingState.objects.update(rested=timezone.now())
    own_profile.set_stance(me, home("motion-0"), "followed")
    assert work.courses_owed_work() == [me.course.pk]


@pytest.mark.parametrize("site", ["eager", "no worker", "worker"])
def test_staff_get_current_groups_on_a_site_where_no_sweep_comes(staff, a_class, monkeypatch, site):
    monkeypatch.setitem(tasks.mine_course.app.conf, "CELERY_TASK_ALWAYS_EAGER", site == "eager")
    if site != "no worker":
        heartbeat.beat()
    page = client_of(staff.user).get(address("groups", staff.course)).context
    assert (len(page["broad"]), page["behind"]) == ((0, True) if site == "worker" else (3, False))


def test_a_worker_groups_when_woken_and_the_sweep_finds_what_is_owed(groups, course):
    assert work.courses_owed_work() == [course.pk]
    work.take_turn(course.pk)
    assert len(groups(catch_up=False)) == 3
    assert work.courses_owed_work() == []


def test_activity_that_comes_during_a_grouping_is_not_lost(groups, opens, course, monkeypatch):
    groups()
    opens("late", "cells-1")
    commit = grouping._commit
    monkeypatch.setattr(grouping, "_commit", lambda *a: opens("late", "cells-2") and commit(*a))
    grouping.group_batch(course.pk)
    monkeypatch.undo()
    assert group_of(groups(), "late")


def test_an_opting_out_during_a_grouping_stands(groups, course, monkeypatch):
    commit = grouping._commit

    def interrupted(*args):
        privacy.erase(Learner.objects.get(key="cells0"))
        return commit(*args)

    monkeypatch.setattr(grouping, "_commit", interrupted)
    assert grouping.group_batch(course.pk) is None
    assert (Learner.objects.get(key="cells0").shares, Group.objects.count()) == ([], 0)


@pytest.mark.parametrize("leave", [privacy.opt_out, privacy.erase])
def test_leaving_shows_at_once_and_stops_the_recording(groups, staff, me, opens, home, leave):
    opens("learner", "cells-0", "cells-1")
    assert group_of(groups(), "learner")
    team_set = teams.build(staff, "Projects", 3, "similar", saved=True)
    leave(roster.own_learner(me))
    assert group_of(groups(catch_up=False), "learner") is None
    assert "learner" not in [each.learner.key for each in teams.memberships(staff, team_set)]
    assert not Groups(staff).ungrouped(active=False)
    assert Group.objects.filter(evidence=[], favourites=[]).count() == 1
    assert opens("learner", "cells-2").ignored == 1
    own_profile.set_stance(me, home("cells-0"), "followed")
    data = privacy.own_data(me)
    assert (len(data["activity"]), data["stated"]) == (2 * (leave is privacy.opt_out), [])
    assert (suggestions(me), group_of(groups(), "learner")) == ([], None)


def test_an_old_log_does_not_bring_back_what_was_erased(me, opens):
    opens("learner", "cells-0")
    privacy.erase(roster.own_learner(me))
    privacy.opt_in(roster.own_learner(me))
    assert opens("learner", "cells-0").ignored == 1


def test_deleting_an_account_deletes_its_data(groups, me, opens):
    opens("learner", "cells-0", "cells-1")
    groups()
    me.user.delete()
    assert not Learner.objects.filter(key="learner").exists()
    assert len(groups()) == 3


def test_a_hidden_topic_and_withdrawn_resources_label_no_group(groups, staff, home):
    groups()
    titles = [home(key).title for key in ("cells-0", "markets-0")]
    curate.hide(home("cells-0"))
    Resource.objects.filter(key__startswith="markets").update(restricted=True)
    shown = json.dumps([(p.label, p.keyphrases) for p in Groups(staff).finest])
    assert not any(title in shown for title in titles)
    assert group_of(groups(), "markets0") is None


def test_stray_clicks_do_not_name_the_readers_of_a_hidden_topic(groups, staff, opens, home):
    for number in range(2):
        opens(f"cells{number}", "motion-0")
    number = group_of(groups(), "cells0")
    curate.hide(home("cells-0"))
    for _ in ("before", "after a regrouping"):
        named = {each.key: name for each, name in downloads.of_groups(staff, broad=False)}
        assert named["cells0"] == f"Group {number}"
        groups()
    team_set = teams.build(staff, "Labs", 3, "mixed")
    page = client_of(staff.user).get(address("team_set", staff.course, team_set.pk)).text
    assert page.count("An interest in no visible topic") == 6


def test_a_course_with_nothing_published_has_no_groups(groups):
    groups()
    Resource.objects.update(published=False)
    assert groups() == {}


@pytest.mark.parametrize(("mix", "subjects"), [("similar", 1), ("mixed", 3)])
def test_teams_have_similar_or_mixed_interests(groups, staff, mix, subjects):
    groups()
    for team in teams.line_up(staff, teams.build(staff, "Projects", 3, mix)):
        assert len({member.learner.key[:-1] for member in team.members}) == subjects
