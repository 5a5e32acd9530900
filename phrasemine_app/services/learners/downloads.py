"""Write groups and teams as the files that each LMS imports."""

from collections.abc import Iterable
from io import StringIO
from typing import NamedTuple

from defusedcsv import csv

from phrasemine_app.models import CourseLink, Identity, Learner, TeamSet
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import teams
from phrasemine_app.services.learners.groups import Groups

LMS_NAMES = {"canvas": "Canvas", "moodle": "Moodle", "openedx": "Open edX"}

Assignments = list[tuple[Learner, str]]
"""Each learner with the name of their group or team."""


class GroupFile(NamedTuple):
    text: str
    """CSV, in which a name that looks like a formula stays text."""
    missing: list[Learner]
    """Those left out, since nothing that the LMS knows people by is known of them."""


def defaults(viewer: Viewer) -> dict[str, str]:
    """Return the arguments of `group_file` that suit the LMS that launches the course, if any."""
    link = CourseLink.objects.filter(course=viewer.course).first()
    if link and link.product:
        return {"lms": link.product, "moodle_course": link.short_name}
    return {"lms": "openedx"} if link and link.context.startswith(("course-v1:", "ccx-v1:")) else {}


def of_groups(viewer: Viewer, *, broad: bool) -> Assignments:
    groups = Groups(viewer)
    labels = {
        inner.group.pk: each.label
        for each in (groups.broad if broad else groups.finest)
        for inner in each.finer or [each]
    }
    learners = viewer.learners().filter(group__in=labels).defer("shares", "silences")
    assignments = [(learner, labels[learner.group_id or 0]) for learner in learners]
    return sorted(assignments, key=lambda assignment: assignment[1])


def of_teams(viewer: Viewer, team_set: TeamSet) -> Assignments:
    members = teams.memberships(viewer, team_set).defer("learner__shares", "learner__silences")
    return [(member.learner, team_set.lms_name(member.team)) for member in members]


def group_file(
    viewer: Viewer, assignments: Assignments, lms: str, moodle_course: str = ""
) -> GroupFile:
    """Write an LMS's group file. Moodle's needs `moodle_course`, the course's short name there."""
    if lms == "moodle":
        known = [{"username": learner.username} for learner, _ in assignments]
        rest = [{"course1": moodle_course, "group1": name} for _, name in assignments]
    elif lms == "openedx":
        known = [{"username": each.username, "email": each.email} for each, _ in assignments]
        rest = [{"cohort": name} for _, name in assignments]
    else:
        known = list(_canvas_ids(viewer, (learner for learner, _ in assignments)))
        rest = [{"group_name": name} for _, name in assignments]
    rows = [ids | more for ids, more in zip(known, rest, strict=True) if any(ids.values())]
    missing = [
        assignment[0]
        for assignment, ids in zip(assignments, known, strict=True)
        if not any(ids.values())
    ]
    columns = [column for column in next(iter(rows), ()) if any(row[column] for row in rows)]
    out = StringIO()
    csv.writer(out).writerows([columns, *([row[column] for column in columns] for row in rows)])
    return GroupFile(out.getvalue() if rows else "", missing)


def _canvas_ids(viewer: Viewer, learners: Iterable[Learner]) -> Iterable[dict[str, str]]:
    launched = Identity.objects.filter(user__phrasemine_learners__course=viewer.course)
    ids: dict[object, list[str]] = {
        user: pair for user, *pair in launched.values_list("user", "canvas_id", "sis_id")
    }
    for learner in learners:
        canvas_id, sis_id = ids.get(learner.user_id, ("", ""))
        yield {"canvas_user_id": canvas_id, "user_id": sis_id, "login_id": learner.username}
