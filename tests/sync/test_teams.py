"""Teams go to the LMS as groups."""

import pytest

from phrasemine_app.models import Platform
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import teams as building
from phrasemine_app.sync import teams
from tests.sync.conftest import attend, launch


def seated(lms, subjects):
    """Save two teams: the first two of these learners, and the rest."""
    teacher = launch(lms)
    for subject in subjects:
        attend(lms, subject)
    team_set = building.build(
        Viewer(teacher.course, is_staff=True), "Labs", 2, "similar", saved=True
    )
    for at, learner in enumerate(learners := list(teacher.course.learners.order_by("pk"))):
        building.move(team_set, learner, 1 if at < 2 else 2)
    return teacher, team_set, learners


def send(teacher, team_set):
    teacher.post(f"teams/{team_set.pk}/send/")
    assert teacher.get(f"teams/{team_set.pk}/send/").status_code == 204
    teams.send_if_due(teams.due().get().pk)
    return teacher.get(f"teams/{team_set.pk}/").text


def members(lms):
    return {group["name"]: sorted(group["members"]) for group in lms.groups}


def test_moodle_gets_a_group_for_each_team_and_sending_again_changes_the_same_ones(moodle):
    teacher, team_set, learners = seated(moodle, "5678")
    moodle.enrolled = {5, 6, 7}
    moodle.groups = [{"id": 99, "name": "Labs 1", "idnumber": "", "members": [5]}]
    moodle.functions.remove("core_group_create_groups")
    assert "lacks core_group_create_groups" in send(teacher, team_set)

    moodle.functions.add("core_group_create_groups")
    assert "1 learner was left out" in send(teacher, team_set)
    assert members(moodle) == {"Labs 1": [5], "Labs (2) 1": [5, 6], "Labs (2) 2": [7]}

    moodle.groups[1]["members"].append(4)  # a tutor, whom the teacher has added there
    building.move(team_set, learners[0], 2)
    send(teacher, team_set)
    assert members(moodle) == {"Labs 1": [5], "Labs (2) 1": [4, 6], "Labs (2) 2": [5, 7]}

    for team in (1, building.add_team(team_set)):
        building.remove_team(team_set, team)
    building.move(team_set, learners[0], building.add_team(team_set))
    send(teacher, team_set)
    assert list(members(moodle).items())[1:] == [
        ("Labs (2) 1", [4]),
        ("Labs (2) 2", [7]),
        ("Labs (2) 4", [5]),
    ]


def test_canvas_gets_one_set_of_groups_even_if_the_first_try_breaks_off(canvas):
    teacher, team_set, learners = seated(canvas, "abcd")
    canvas.users = {"a": 1, "b": 2, "c": 3, "d": 4}
    canvas.add(canvas.group_categories, name="Labs")
    canvas.bend("members", b"", 500, times=1)
    assert "could not all be sent" in send(teacher, team_set)
    assert "Sent to Canvas" in send(teacher, team_set)
    assert members(canvas) == {"Labs 1": [1, 2], "Labs 2": [3, 4]}
    building.move(team_set, learners[0], 2)
    send(teacher, team_set)
    assert members(canvas) == {"Labs 1": [2], "Labs 2": [1, 3, 4]}
    building.remove_team(team_set, building.add_team(team_set))
    send(teacher, team_set)
    assert members(canvas).keys() == {"Labs 1", "Labs 2"}
    assert [each["name"] for each in canvas.group_categories] == ["Labs", "Labs (2)"]


@pytest.mark.parametrize("product", ["moodle", "canvas"])
def test_a_group_has_its_teams_own_name_and_is_renamed_with_it(request, db, product):
    lms = request.getfixturevalue(product)
    teacher, team_set, _ = seated(lms, "5678")
    lms.enrolled, lms.users = {5, 6, 7, 8}, {str(n): n for n in range(5, 9)}
    building.rename_team(team_set, 1, "Owls")
    send(teacher, team_set)
    assert members(lms) == {"Owls": [5, 6], "Labs 2": [7, 8]}
    building.rename_team(team_set, 1, "")
    building.rename_team(team_set, 2, "Larks")
    send(teacher, team_set)
    assert members(lms) == {"Labs 1": [5, 6], "Larks": [7, 8]}


def test_with_no_token_the_file_is_by_default_the_launching_lmss(moodle):
    Platform.objects.update(sealed_token="", product="")
    teacher, team_set, _ = seated(moodle, "5678")
    assert "Send to Moodle" not in teacher.get(f"teams/{team_set.pk}/").text
    form = teacher.get(f"teams/{team_set.pk}/download/").context["form"]
    assert (form["lms"].value(), form["moodle_course"].value()) == ("moodle", "BIO101")
