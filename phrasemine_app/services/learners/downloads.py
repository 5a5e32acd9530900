"""Groups and teams as the files that each LMS imports."""

from collections.abc import Iterable
from io import StringIO
from typing import NamedTuple

from defusedcsv import csv

from phrasemine_app.models import Identity, Learner, TeamSet
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import teams
from phrasemine_app.services.learners.groups import Groups

LMS_NAMES = {"canvas": "Canvas", "moodle": "Moodle", "openedx": "Open edX"}

Places = list[tuple[Learner, str]]
"""Each learner with the name of their group or team."""


class GroupFile(NamedTuple):
    text: str
    """CSV, in which a name that looks like a formula stays text."""
    missing: list[Learner]
    """Those left out, since nothing that the LMS knows people by is known of them."""


def of_groups(viewer: Viewer, *, broad: bool) -> Places:
    groups = Groups(viewer)
    labels = {
        inner.group.pk: each.label
        for each in (groups.broad if broad else groups.finest)
        for inner in each.finer or [each]
    }
    learners = viewer.learners().filter(group__in=labels).defer("shares", "silences")
    places = [(learner, labels[learner.group_id or 0]) for learner in learners]
    return sorted(places, key=lambda place: place[1])


def of_teams(viewer: Viewer, team_set: TeamSet) -> Places:
    members = teams.memberships(viewer, team_set).defer("learner__shares", "learner__silences")
    return [(member.learner, f"{team_set.name} {member.team}") for member in members]


def group_file(viewer: Viewer, places: Places, lms: str, moodle_course: str = "") -> GroupFile:
    """`moodle_course` is the course's short name in Moodle, whose file names it on each line."""
    if lms == "moodle":
        known = [{"username": learner.username} for learner, _ in places]
        rest = [{"course1": moodle_course, "group1": name} for _, name in places]
    elif lms == "openedx":
        known = [{"username": each.username, "email": each.email} for each, _ in places]
        rest = [{"cohort": name} for _, name in places]
    else:
        known = list(_canvas_ids(viewer, (learner for learner, _ in places)))
        rest = [{"group_name": name} for _, name in places]
    rows = [ids | more for ids, more in zip(known, rest, strict=True) if any(ids.values())]
    missing = [place[0] for place, ids in zip(places, known, strict=True) if not any(ids.values())]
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
