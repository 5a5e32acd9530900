import pytest
from django.core.exceptions import ValidationError

from phrasemine_app.models import Learner
from phrasemine_app.services.learners import teams


def keys(staff, team_set):
    return [[m.learner.key for m in team.members] for team in teams.line_up(staff, team_set)]


def test_a_saved_set_changes_only_by_hand(staff, a_class, opens):
    team_set = teams.build(staff, "Projects", 4, "mixed", saved=True)
    before = keys(staff, team_set)
    assert sorted(map(len, before)) == [3, 3, 4, 4, 4]
    opens("late", "cells-1", "cells-2")
    assert keys(staff, team_set) == before
    [late] = teams.unassigned(staff, team_set)
    teams.move(team_set, late, 5)
    teams.move(team_set, Learner.objects.get(key=before[0][0]), 5)
    assert set(keys(staff, team_set)[4]) == {*before[4], "late", before[0][0]}
    with pytest.raises(ValidationError):
        teams.move(team_set, late, 6)


def test_enrolled_learners_with_no_activity_get_a_team(staff, me, opens):
    with pytest.raises(ValidationError, match="two learners"):
        teams.build(staff, "Pairs", 2, "similar")
    opens("ana", "cells-1")
    assert keys(staff, teams.build(staff, "Pairs", 2, "similar")) == [["ana", "learner"]]


def test_a_membership_that_passes_to_another_account_lists_that_one(staff, me, django_user_model):
    heir = django_user_model.objects.create_user("heir")
    staff.course.memberships.filter(user=me.user).update(user=heir)
    assert [learner.key for learner in staff.learners()] == ["heir"]


def test_a_learner_sees_no_one_else(staff, me, a_class):
    teams.build(staff, "Projects", 4, "mixed", saved=True)
    assert [*me.learners(), *me.groups(), *me.team_sets()] == []
