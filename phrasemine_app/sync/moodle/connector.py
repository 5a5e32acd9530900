"""Moodle as a `Connector`. LTI's context id is its course's id, and LTI's subject a user's."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from django.utils.translation import gettext as _

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Identity
from phrasemine_app.sync.connector import Check, Completion, Teams
from phrasemine_app.sync.export import Export
from phrasemine_app.sync.moodle import activities, backup, people, restrictions
from phrasemine_app.sync.moodle.answers import Statuses
from phrasemine_app.sync.moodle.service import CONTENTS, INFO, Service

COMPLETION = "core_completion_get_activities_completion_status"
RULES = (backup.COURSE, restrictions.STATE, restrictions.REDRAW)
MATERIAL = (
    *map(activities.listing_function, activities.MATERIAL),
    *(activities.ENTRIES, activities.LESSON_PAGES),
)
GROUPS = (people.GROUPS, people.CREATE, people.MEMBERS, people.ADD, people.REMOVE, people.RENAME)

_COMPLETE = (1, 2)
"""The states of an activity that is done, and done with a pass. 3 is done with a fail."""


class Moodle(Service):
    def check(self) -> Check:
        def lacking(*functions: str) -> str:
            return ", ".join(each for each in functions if not self.offers(each))

        if self.info is None:
            self.try_token()
            text = _("The service lacks %s, so its other functions could not be checked.")
            return Check(_("an unnamed account"), [text % INFO])
        if missing := lacking(CONTENTS):
            raise LtiError(_("No course can be read, as the service lacks %s.") % missing)
        if not self.info.downloadfiles:
            raise LtiError(_("No file can be read. Tick “Can download files” in the service."))
        rules = _(
            "Moodle cannot tell of every restriction, as the service lacks %s. Add what is missing "
            "before any course restricts a section."
        )
        sentences = (
            (lacking(*RULES), rules),
            (lacking(*MATERIAL), _("Some material will be missing, as the service lacks %s.")),
            (lacking(COMPLETION), _("Completion will not be read, as the service lacks %s.")),
            (lacking(people.PARTICIPANTS), _("Roles will not be read, as the service lacks %s.")),
            (
                lacking(people.CREATE, people.ADD),
                _("Teams cannot be sent, as the service lacks %s."),
            ),
            (lacking(people.REMOVE), _("No one can change teams, as the service lacks %s.")),
            (lacking(people.RENAME), _("No group can be renamed, as the service lacks %s.")),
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

    def teachers(self) -> set[str]:
        return people.teachers(self)

    def send_teams(self, teams: Teams) -> set[int]:
        return people.send_teams(self, teams)
