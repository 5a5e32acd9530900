import pytest
from django.core.exceptions import ValidationError

from phrasemine_app.models import Learner
from phrasemine_app.services.learners import downloads, teams
from tests.views.filled import address, client_of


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


def test_teams_are_renamed_added_and_removed_and_a_learner_taken_out(staff, a_class):
    team_set, client = teams.build(staff, "Labs", 6, "mixed", saved=True), client_of(staff.user)
    first = teams.line_up(staff, team_set)[0].members[0].learner
    page = address("team_set", staff.course, team_set.pk)
    for form in (
        {"set_name": "Studios"},
        {"rename": 1, "name": " <i>Otters "},
        {"remove": 2},
        {"add": ""},
        {"learner": first.pk, "team": 4},
    ):
        assert "pm-error" not in client.post(page, form, follow=True).text
    for form, why in (
        ({"add": "", "name": "<I>OTTERS"}, "Another team"),
        ({"learner": first.pk, "team": 2}, "no team 2"),
        ({"rename": 1, "name": "x" * 101}, "100 characters"),
        ({"set_name": " "}, "cannot be blank"),
    ):
        shown = client.post(page, form, follow=True).text
        assert (why in shown, "<i>Otters" in shown) == (True, False)
    team_set.refresh_from_db()
    lined_up = [
        (number, name, len(members)) for number, name, members in teams.line_up(staff, team_set)
    ]
    assert lined_up == [(1, "<i>Otters", 5), (3, "Team 3", 6), (4, "Team 4", 1)]
    names = {name for _, name in downloads.of_teams(staff, team_set)}
    assert names == {"<i>Otters", "Studios 3", "Studios 4"}
    client.post(page, {"learner": first.pk, "team": "none"})
    assert teams.unassigned(staff, team_set).count() == 7


def test_a_download_first_names_those_who_are_in_no_team(staff, a_class, opens):
    team_set, client = teams.build(staff, "Labs", 6, "mixed", saved=True), client_of(staff.user)
    opens("latecomer", "cells-1")
    url = address("teams_download", staff.course, team_set.pk)
    for page in (client.get(url), client.post(url, {"lms": "canvas"})):
        assert "<bdi>latecomer</bdi>" in page.text
    assert len(client.post(url, {"lms": "canvas", "anyway": "canvas"}).text.splitlines()) == 19
