"""Activity, profiles, groups and teams."""

import pytest

from phrasemine_app.services import work
from tests.conftest import SUBJECTS


@pytest.fixture
def grouped(mined_course, staff):
    """Four learners have each read all of one subject, for each subject."""
    events = [
        {"learner": f"{subject}{n}", "resource": f"{subject}-{lesson}"}
        for subject in SUBJECTS
        for n in range(4)
        for lesson in range(5)
    ]
    assert staff.send("POST", "activity/", {"events": events}).json()["added"] == 60
    work.group(mined_course)


def test_each_event_is_accounted_for(mined_course, staff):
    event = {"learner": "ada", "resource": "cells-0", "time": "2026-01-05T10:00:00Z"}
    events = [event, event, event | {"resource": "nothing"}, event | {"learner": "instructor"}]
    receipt = staff.send("POST", "activity/", {"events": events}).json()
    assert (receipt["added"], receipt["repeated"], receipt["ignored"]) == (1, 1, 1)
    assert [each["index"] for each in receipt["refused"]] == [2]


def test_groups_hold_those_who_read_alike(grouped, staff):
    found = [
        {each["key"] for each in staff.all(f"groups/{group['id']}/learners/", page_size=3)}
        for group in staff.all("groups/")
    ]
    assert all({f"{subject}{n}" for n in range(4)} in found for subject in SUBJECTS)
    assert all(each["interests"] for each in staff.all("learners/"))
    overall, *resources = staff.all("groups/")[0]["evidence"]
    assert overall == {"resource": None, "title": "", "readers": 4, "members": 5, "others": 0}
    assert len(resources) == 5


def test_the_report_has_the_progress_and_those_who_stopped(grouped, staff):
    old = {"learner": "ada", "resource": "cells-0", "time": "2024-01-10T10:00:00Z"}
    staff.send("POST", "activity/", {"events": [old]})
    progress, [stopped] = staff.get("report/progress/"), staff.all("report/stopped/")
    assert (progress["active"], [step["worked"] for step in progress["steps"]]) == (12, [4, 4, 4])
    assert (stopped["key"], stopped["week"]) == ("ada", "2024-01-08")


def test_teams_are_built_changed_and_deleted(grouped, staff):
    made = staff.send("POST", "team-sets/", {"name": "Labs", "size": 3, "mix": "mixed"}).json()
    path = f"team-sets/{made['id']}/"
    assert staff.all("team-sets/") == [staff.get(path)]
    teams = staff.all(f"{path}teams/", page_size=3)
    assert [len({m["key"][:-1] for m in team["members"]}) for team in teams] == [3] * 4
    move = {"learner": teams[0]["members"][0]["id"], "team": 2}
    assert staff.send("POST", f"{path}moves/", move).status_code == 204
    assert staff.send("POST", f"{path}moves/", move | {"team": 5}).status_code == 400
    assert [len(team["members"]) for team in staff.all(f"{path}teams/")] == [2, 4, 3, 3]
    assert staff.send("PATCH", path, {"name": "Studios"}).json()["name"] == "Studios"
    assert staff.send("PATCH", f"{path}teams/1/", {"name": "Otters"}).json()["name"] == "Otters"
    assert [staff.send("DELETE", f"{path}teams/3/").status_code for _ in range(2)] == [204, 404]
    assert staff.send("POST", f"{path}teams/", {}).json()["number"] == 5
    staff.send("POST", f"{path}moves/", move | {"team": None})
    assert len(staff.all(f"{path}unassigned/")) == 4
    assert staff.send("DELETE", path).status_code == 204
    assert staff.all("team-sets/") == []


def test_a_learner_shapes_their_profile_and_erases_it(mined_course, student, staff, home):
    for key in ("cells-0", "cells-1"):
        event = {"resource": student.get(f"keys/{key}")["id"], "kind": "bookmark"}
        assert student.send("POST", "profile/activity/", event).status_code == 204
    assert student.get("profile/")["interests"][0]["topic"]["id"] == home("cells-0").address
    assert student.get("profile/suggestions/")[0]["resource"]["key"].startswith("cells")

    markets = home("markets-0").address
    profile = student.send("PUT", f"profile/topics/{markets}/", {"stance": "followed"}).json()
    assert [topic["id"] for topic in profile["followed"]] == [markets]
    [typed] = student.send("POST", "profile/interests/", {"text": "friction"}).json()["typed"]
    student.send("DELETE", f"profile/interests/{typed['id']}/")
    assert student.get("profile/")["typed"] == []

    assert student.send("PATCH", "profile/", {"opted_out": True}).json()["opted_out"]
    assert staff.all("learners/") == []
    assert len(student.get("profile/data/")["activity"]) == 2
    student.send("DELETE", "profile/")
    assert student.get("profile/data/")["activity"] == []
