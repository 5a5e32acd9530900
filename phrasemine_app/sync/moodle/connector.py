"""Moodle as a `Connector`. LTI's context id is its course's id, and LTI's subject a user's."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext as _

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Identity
from phrasemine_app.models.bulk import chunks
from phrasemine_app.sync.connector import Check, Completion, Teams, changes, unused_name
from phrasemine_app.sync.export import Export
from phrasemine_app.sync.moodle import activities, backup
from phrasemine_app.sync.moodle.answers import Group, Members, Statuses
from phrasemine_app.sync.moodle.service import MoodleError, Service

OUTLINE = (backup.COURSE, backup.CONTENTS, backup.STATE)
MATERIAL = (
    *map(activities.listing_function, activities.MATERIAL),
    *(activities.ENTRIES, activities.LESSON_PAGES),
)
COMPLETION = "core_completion_get_activities_completion_status"
GROUPS = tuple(
    f"core_group_{action}"
    for action in (
        *("get_course_groups", "create_groups"),
        *("get_group_members", "add_group_members", "delete_group_members"),
    )
)

_COMPLETE = (1, 2)
"""The states of an activity that is done, and done with a pass. 3 is done with a fail."""
_AT_ONCE = 200
"""Records in a request, since PHP drops the fields past its `max_input_vars`."""


class Moodle(Service):
    def check(self) -> Check:
        def lacking(*functions: str) -> str:
            return ", ".join(each for each in functions if not self.offers(each))

        if missing := lacking(*OUTLINE):
            raise LtiError(_("No course can be read, as the service lacks %s.") % missing)
        if not self.info.downloadfiles:
            raise LtiError(_("No file can be read. Tick “Can download files” in the service."))
        sentences = (
            (lacking(*MATERIAL), _("Some material will be missing, as the service lacks %s.")),
            (lacking(COMPLETION), _("Completion will not be read, as the service lacks %s.")),
            (lacking(*GROUPS), _("Teams cannot be sent, as the service lacks %s.")),
        )
        account = self.quoted(f"{self.info.fullname} ({self.info.sitename})")
        return Check(account, [text % missing for missing, text in sentences if missing])

    def write(self, export: Export) -> None:
        backup.Backup(self, export).write()

    def user_id(self, person: Identity) -> int | None:
        return int(person.subject) if re.fullmatch("[0-9]{1,18}", person.subject) else None

    def completions(self, user_id: int) -> Iterator[Completion]:
        answer = self.call(COMPLETION, Statuses, courseid=self.course_id, userid=user_id)
        for status in answer.statuses:
            if status.state in _COMPLETE:
                seconds = status.timecompleted
                time = datetime.fromtimestamp(seconds, UTC) if seconds else None
                yield Completion(f"{status.modname}_{status.cmid}", time)

    def send_teams(self, teams: Teams) -> set[int]:
        groups = self._groups(teams)
        present = self.call("core_group_get_group_members", list[Members], groupids=[*groups])
        joining, leaving = [], []
        for each in present:
            added, removed = changes(teams, groups[each.groupid], each.userids)
            joining += [{"groupid": each.groupid, "userid": user} for user in sorted(added)]
            leaving += [{"groupid": each.groupid, "userid": user} for user in sorted(removed)]
        for some in chunks(leaving, _AT_ONCE):
            self.call("core_group_delete_group_members", object, members=some)
        return {user for some in chunks(joining, _AT_ONCE) for user in self._add(some)}

    def _groups(self, teams: Teams) -> dict[int, int]:
        """Return each team's number by its group's id, making the groups that there are not."""
        groups = self.call("core_group_get_course_groups", list[Group], courseid=self.course_id)
        numbers = {f"phrasemine-{teams.id}-{number}": number for number in teams.members}
        others = {group.name for group in groups if group.idnumber not in numbers}
        teams.remote = teams.remote or unused_name(
            teams.name, lambda name: any(f"{name} {number}" in others for number in teams.members)
        )
        made = {group.idnumber for group in groups}
        new = [
            {"courseid": self.course_id, "name": f"{teams.remote} {number}", "idnumber": key}
            | {"description": ""}
            for key, number in numbers.items()
            if key not in made and number not in teams.removed
        ]
        for some in chunks(new, _AT_ONCE):
            groups += self.call("core_group_create_groups", list[Group], groups=some)
        return {group.id: numbers[group.idnumber] for group in groups if group.idnumber in numbers}

    def _add(self, members: list[dict[str, Any]]) -> list[int]:
        """Add members, and return those who have left the course. One of those undoes a request."""
        try:
            self.call("core_group_add_group_members", object, members=members)
        except MoodleError as error:
            if error.code not in ("invalidparameter", "invaliduser", "invalidrecord"):
                raise
            if len(members) == 1:
                return [members[0]["userid"]]
            half = len(members) // 2
            return self._add(members[:half]) + self._add(members[half:])
        return []
