"""What the descriptions in Moodle's log say that people did. They are in English on every site."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

from phrasemine_app.formats.activity.events import ANY_MODULE, MOODLE_USER, Event, Person

NOT_ACTIVITY = "It is not a view or a completion."
OF_STAFF = "It is a teacher's."

_BY = r"The user with id '(?P<user>\d+)' "
_VIEW = re.compile(
    _BY + r"(?:has )?(?:viewed|started|ended|launched|resumed their previous incomplete attempt on"
    r"|downloaded a zip archive containing all the files from) "
    r"(?:the (?:(?:chapter|content page) with id '(?P<part>\d+)'"
    r"|(?:glossary entry|page|sco|discussion) with id '\d+'|submission status page) (?:for|in) )?"
    r"the '?(?P<module>\w+)'? (?:activity )?with (?:the )?course module id '(?P<id>\d+)'"
)
_COMPLETION = re.compile(
    _BY + r"(?:updated the completion state|overrode the completion state to '[12]') "
    r"for the course module with id '(?P<id>\d+)' for the user with id '(?P<learner>\d+)'"
)
_IN_MODULE = re.compile(_BY + r".*course module id '(?P<id>\d+)'")
_TEACHING = re.compile(
    _BY + r"(?:viewed the (?:(?:live )?log|course participation) report|viewed the grading "
    r"|(?:updated|deleted) section number|(?:created|updated|deleted) the '\w+' activity"
    r"|has graded the sub|overrode the completion)"
)
"""The log gives no roles, but by default only staff may do these."""
_AT_ONCE = [timedelta(seconds=seconds) for seconds in (-2, -1, 0, 1, 2)]


class Deeds:
    """Turns a log's rows into events, with what the whole log shows of its people and modules."""

    def __init__(self, rows: Iterable[tuple[datetime, str]]) -> None:
        """Each row is a time and a description."""
        self._staff: set[str] = set()
        self._modules: dict[str, str] = {}
        visits, ticks = set(), []
        for time, text in rows:
            if found := _TEACHING.match(text):
                self._staff.add(found["user"])
            elif found := _COMPLETION.match(text):
                ticks += [(found["user"], found["id"], time)] * (found["user"] == found["learner"])
            elif found := _IN_MODULE.match(text):
                visits.add((found["user"], found["id"], time))
                if found["id"] not in self._modules and (view := _VIEW.match(text)):
                    self._modules[view["id"]] = _module(view)
        # The log does not say which way a completion changed. One that comes with no visit is a
        # click on "Mark as done", and every second click takes the mark off again.
        clicks = Counter(
            (user, module)
            for user, module, time in ticks
            if not any((user, module, time + gap) in visits for gap in _AT_ONCE)
        )
        self._unticked = {pair for pair, count in clicks.items() if count % 2 == 0}

    def event(self, time: datetime, fields: dict[str, str]) -> Event | str:
        """Return a row's event, or why it has none. Its key is the one that a backup gives."""
        if found := _VIEW.match(fields["description"]):
            user, name, kind = found["user"], fields["name"], "view"
            key = "/".join(filter(None, [f"{_module(found)}_{found['id']}", found["part"]]))
        elif found := _COMPLETION.match(fields["description"]):
            user, name, kind = found["learner"], fields.get("affected", ""), "complete"
            key = f"{self._modules.get(found['id'], ANY_MODULE)}_{found['id']}"
            if (user, found["id"]) in self._unticked:
                return "It was marked as done, and then unmarked."
        else:
            return NOT_ACTIVITY
        if user in self._staff:
            return OF_STAFF
        title = re.split(r": |：", fields["context"], maxsplit=1)[-1]
        return Event(Person(MOODLE_USER + user, name), key, time, kind, title)


def _module(view: re.Match[str]) -> str:
    return "assign" if view["module"] == "assignment" else view["module"]
