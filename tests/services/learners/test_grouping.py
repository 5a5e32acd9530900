import json

import pytest

from phrasemine_app.models import Learner, LoggedUpdate, Resource, SnapshotPart
from phrasemine_app.services import work
from phrasemine_app.services.export import export_course
from phrasemine_app.services.learners import grouping, own_profile, privacy, roster, teams
from phrasemine_app.services.learners.groups import Groups
from phrasemine_app.services.learners.suggestions import suggestions
from phrasemine_app.services.topics import curate
from testkit.processes import eventually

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
    assert 0.5 < portrait.group.cohesion < 1
    [member, *_] = shown.members(shown.learners(portrait), portrait)
    assert (member.shared, member.other) == ([home("cells-0")], [])


def test_one_click_is_listed_as_too_little_and_shows_no_topic(groups, staff, opens):
    opens("shy", "cells-1")
    assert group_of(groups(), "shy") is None
    shown = Groups(staff)
    [(learner, *topics)] = shown.members(shown.ungrouped(active=False))
    assert (learner.key, topics) == ("shy", [[], []])


@pytest.mark.parametrize("cold", [False, True])
def test_newcomers_join_and_groups_keep_their_numbers(groups, opens, cold):
    expected = groups()
    logged = 0
    for number in range(9):  # enough to pass through updates and a regrouping
        subject = SUBJECTS[number % 3]
        opens(f"new{number}", f"{subject}-{number % 5}", f"{subject}-{(number + 2) % 5}")
        expected[group_of(expected, f"{subject}0")].add(f"new{number}")
        if cold:
            grouping.store.forget_all()
        assert groups() == expected
        logged += LoggedUpdate.objects.filter(kind="grouping").exists()
    assert 0 < logged < 9


def test_a_worker_groups_when_woken_and_the_sweep_finds_what_is_owed(groups, course):
    assert work.courses_owed_work() == [course.pk]
    work.take_turn(course.pk)
    assert len(groups(catch_up=False)) == 3
    assert work.courses_owed_work() == []


def test_a_damaged_grouping_is_remade_with_the_same_numbers(groups, opens):
    before = groups()
    SnapshotPart.objects.filter(kind="grouping").update(data=b"damaged")
    grouping.store.forget_all()
    opens("cells0", "cells-0")
    assert groups() == before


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
    assert (
        Learner.objects.get(key="cells0").shares,
        SnapshotPart.objects.filter(kind="grouping").count(),
    ) == ([], 0)


@pytest.mark.parametrize("leave", [privacy.opt_out, privacy.erase])
def test_leaving_shows_at_once_and_stops_the_recording(groups, staff, me, opens, home, leave):
    opens("learner", "cells-0", "cells-1")
    assert group_of(groups(), "learner")
    team_set = teams.build(staff, "Projects", 3, "similar", saved=True)
    leave(roster.own_learner(me))
    assert group_of(groups(catch_up=False), "learner") is None
    assert "learner" not in [each.learner.key for each in teams.memberships(staff, team_set)]
    assert not Groups(staff).ungrouped(active=False)
    assert not SnapshotPart.objects.filter(kind="grouping").exists()
    assert opens("learner", "cells-2").ignored == 1
    own_profile.set_stance(me, home("cells-0"), "followed")
    data = privacy.own_data(me)
    assert (len(data["activity"]), data["stated"]) == (2 * (leave is privacy.opt_out), [])
    assert (suggestions(me), group_of(groups(), "learner")) == ([], None)


def test_a_worker_lets_go_of_a_grouping_that_it_is_not_using(groups, course, monkeypatch):
    groups()
    assert Learner.objects.get(key="cells0").pk in grouping.store._cache[course.pk].value.weights
    monkeypatch.setattr(grouping.store, "kept_seconds", 0)
    grouping.store.keep(course.grouping, grouping.store.take(course.grouping))
    eventually(lambda: course.pk not in grouping.store._cache)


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
    assert not SnapshotPart.objects.filter(kind="grouping").exists()
    assert len(groups()) == 3


def test_a_hidden_topic_and_withdrawn_resources_label_no_group(groups, staff, home):
    groups()
    titles = [home(key).title for key in ("cells-0", "markets-0")]
    curate.hide(home("cells-0"))
    Resource.objects.filter(key__startswith="markets").update(restricted=True)
    shown = json.dumps([(p.label, p.keyphrases) for p in Groups(staff).finest])
    assert not any(title in shown for title in titles)
    assert group_of(groups(), "markets0") is None


def test_a_course_with_nothing_published_has_no_groups(groups):
    groups()
    Resource.objects.update(published=False)
    assert groups() == {}


@pytest.mark.parametrize(("mix", "subjects"), [("similar", 1), ("mixed", 3)])
def test_teams_have_similar_or_mixed_interests(groups, staff, mix, subjects):
    groups()
    for team in teams.line_up(staff, teams.build(staff, "Projects", 3, mix)):
        assert len({member.learner.key[:-1] for member in team.members}) == subjects
