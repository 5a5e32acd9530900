"""What Moodle closes to some learners is not published, whatever the token is told of it."""

import pytest

from phrasemine_app.services.learners.teams import rename_team
from testkit.moodle import IGNORES_RULES, SEES_RULES, error
from tests.sync.conftest import attend, launch, shown, sync
from tests.sync.test_moodle import page
from tests.sync.test_teams import members, seated, send

DATE = "<strong>8 June 2012</strong>"
BOTH = "Not available unless: <ul><li>It is on or after {}</li><li>{}</li></ul>"
TEACHERS = SEES_RULES | IGNORES_RULES
GROUP = {"id": 99, "name": "Evening", "idnumber": "", "members": [3]}
FEWEST = {
    *("core_course_get_contents", "core_enrol_get_enrolled_users", "mod_assign_get_assignments"),
    *("mod_page_get_pages_by_courses", "mod_url_get_urls_by_courses"),
    *("mod_glossary_get_entries_by_letter", "core_completion_get_activities_completion_status"),
    *("core_group_create_groups", "core_group_add_group_members"),
}


@pytest.mark.parametrize("is_teacher", [False, True])
def test_a_restricted_section_opens_only_if_its_conditions_are_dates_that_hold(moodle, is_teacher):
    moodle.sees_hidden, moodle.capabilities = True, TEACHERS if is_teacher else None
    conditions = {
        "Past": f"Available from {DATE}",
        "Between": BOTH.format(DATE, f"It is before end of {DATE}") + "<button>Show less</button>",
        "Unseen": f"Available from {DATE} (hidden otherwise)",
        "Not in a group": "Not available unless: You do not belong to <strong>It is after</strong>",
        "Date and group": BOTH.format(DATE, "You belong to <strong>A</strong>"),
        "Another language": f"Verfügbar ab {DATE}",
        "Future": f"Available from {DATE}",
    }
    for name, words in conditions.items():
        section = moodle.add_section(name)
        section.conditions, section.is_met = words, name != "Future"
        page(moodle, name, name)
    stands = sync(teacher := launch(moodle))
    assert stands.doubts == ["permissions"] * is_teacher
    if is_teacher:
        assert shown(teacher) == []
        teacher.post("lms/", do="publish", doubt="permissions")
        sync(teacher)
    # Moodle does not tell a teacher whether a hidden condition holds.
    opened = ["Past", "Between"] if is_teacher else ["Past", "Between", "Unseen"]
    assert shown(teacher) == opened
    section.is_met = True
    sync(teacher)
    assert shown(teacher) == [*opened, "Future"]
    moodle.functions.remove("core_course_edit_section")
    sync(teacher)
    assert shown(teacher) == []


def test_an_account_that_passes_restrictions_without_seeing_them_is_refused(moodle):
    moodle.sees_hidden, moodle.capabilities = True, IGNORES_RULES
    page(moodle, "Osmosis")
    assert "moodle/course:viewhiddensections" in sync(teacher := launch(moodle)).error
    assert shown(teacher) == []


def test_with_groups_lessons_and_assignments_wait_for_staffs_word(moodle):
    moodle.sees_hidden = True
    page(moodle, "Osmosis")
    essay = moodle.add("assign", "Essay", record={"intro": "Write on cells."})
    moodle.add("lesson", "Walk", inner=[("Start", "<p>Begin.</p>", 20)])
    sync(teacher := launch(moodle))
    everything = ["Osmosis", "Essay", "Walk: Start"]
    assert shown(teacher) == everything
    moodle.groups = [GROUP]
    sync(teacher)
    assert shown(teacher) == ["Osmosis"]
    assert "No group has its own dates: publish" in teacher.get().text

    teacher.post("lms/", do="hold", doubt="group_dates")
    sync(teacher)
    assert (shown(teacher), "dates: publish" in teacher.get().text) == (["Osmosis"], False)

    assert attend(moodle).post("lms/", do="publish", doubt="group_dates").status_code == 403
    teacher.post("lms/", do="publish", doubt="group_dates")
    sync(teacher)
    assert shown(teacher) == everything
    assert "dates: publish" not in teacher.get().text
    essay.visible = False
    sync(teacher)
    assert shown(teacher) == ["Osmosis", "Walk: Start"]
    teacher.post("lms/", do="unsettle")
    sync(teacher)
    assert shown(teacher) == ["Osmosis"]


@pytest.mark.parametrize("sees_hidden", [False, True])
def test_a_service_with_the_fewest_functions_is_followed_until_groups_appear(moodle, sees_hidden):
    moodle.functions, moodle.sees_hidden = FEWEST, sees_hidden
    page(moodle, "Osmosis")
    page(moodle, "Hidden", visible=False)
    moodle.add("resource", "Notes", files={"a.txt": b"Notes."})
    moodle.add("book", "Guide", inner=[("One", "<p>Open.</p>", 0), ("Two", "<p>No.</p>", 1)])
    moodle.add("glossary", "Terms", inner=[("Pore", "A hole.", True)])
    moodle.add("assign", "Essay", record={"intro": "Write on cells."})
    moodle.add("lesson", "Walk", inner=[("Start", "<p>It may have a password.</p>", 20)])
    moodle.add_section("Later").is_met = False
    page(moodle, "Later", "<p>Not yet.</p>")
    [gap] = sync(teacher := launch(moodle)).gaps
    assert "Walk: The token's service lacks mod_lesson_get_lessons_by_courses" in gap
    opened = ["Osmosis", "Notes", "Guide: One", "Terms", "Essay"]
    assert shown(teacher) == opened
    assert teacher.course.resources.get(title="Osmosis").section == ["Cells"]

    moodle.groups = [GROUP]
    assert sync(teacher).doubts == ["group_dates", "restrictions"]
    assert shown(teacher) == []
    teacher.post("lms/", do="publish", doubt="restrictions")
    sync(teacher)
    assert shown(teacher) == opened[:-1]


def test_a_token_that_cannot_list_groups_is_not_taken_to_have_found_none(moodle):
    page(moodle, "Osmosis")
    for function in ("get_course_groups", "get_enrolled_users"):
        moodle.bend(function, error("nopermissions"))
    assert sync(teacher := launch(moodle)).doubts == ["restrictions"]
    assert shown(teacher) == []


def test_a_token_that_fails_during_a_sync_is_not_taken_for_a_smaller_service(moodle):
    page(moodle, "Osmosis")
    sync(teacher := launch(moodle))
    for words in ("get_state", "excludemodules"):
        moodle.bend(words, error("accessexception"))
    assert "does not accept the token" in sync(teacher).error
    assert shown(teacher) == ["Osmosis"]


def test_the_fewest_functions_send_teams_which_close_no_section(moodle):
    moodle.functions, moodle.enrolled = FEWEST, {5, 6, 7, 8}
    page(moodle, "Osmosis")
    teacher, team_set, _ = seated(moodle, "5678")
    rename_team(team_set, 1, "Owls")
    for _ in range(2):
        assert "Sent to Moodle" in send(teacher, team_set)
        assert members(moodle) == {"Owls": [5, 6], "Labs 2": [7, 8]}
    sync(teacher)
    assert shown(teacher) == ["Osmosis"]
