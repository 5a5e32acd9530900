"""Learners' activity in CSV: the columns `learner,resource,time,kind`, or Moodle's log report."""

import re
from collections.abc import Iterator
from functools import cache

from phrasemine_app.formats.activity.events import Event, Person, Row
from phrasemine_app.formats.document import Limits, ReadError, check_size
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.packages import tables
from phrasemine_app.formats.times import TimeReader

# The names that each field goes by, the most exact first.
_NAMES = {
    "learner": ("learner", "learner-id", "user", "user-id", "student", "student-id", "username"),
    "resource": ("resource", "resource-id", "url"),
    "time": ("time", "timestamp", "date"),
    "kind": ("kind", "action", "verb"),
    "name": ("name", "full-name"),
    "username": ("username",),
    "email": ("email", "e-mail"),
}
_KINDS = {
    **dict.fromkeys(("", "viewed", "open", "opened"), "view"),
    **dict.fromkeys(("completed", "done"), "complete"),
    "bookmarked": "bookmark",
}
_MOODLE_NAMES = {
    "time": ("time",),
    "name": ("user-full-name",),
    "context": ("event-context",),
    "description": ("description",),
}
# Moodle translates the header, but not the order of the columns, nor the descriptions.
_MOODLE_COLUMNS = {"time": 0, "name": 1, "context": 3, "description": 6}
_MOODLE_WIDTH = 9
_MOODLE_VIEW = re.compile(
    r"The user with id '(?P<user>\d+)' (?:has )?viewed (?:the chapter with id '(?P<chapter>\d+)' "
    r"for )?the '?(?P<module>\w+)'? (?:activity )?with (?:the )?course module id '(?P<id>\d+)'"
)
_MOODLE_TEACHING = re.compile(
    r"The user with id '(\d+)' (?:viewed the log report|updated section number|has graded the sub)"
)
"""The log gives no roles, but by default only staff may do these."""


def read(data: bytes, limits: Limits, *, day_first: bool | None = None) -> Iterator[Row]:
    """Yield a log's rows. Raise `ReadError` before the first if the file cannot be read."""
    check_size(len(data), limits.file_size)
    table = tables.read_delimited(data, _is_header)
    header = tables.find_header(table, _is_header)
    if header is None:
        raise ReadError(
            "No header row names all of the columns learner, resource and time. Add those that "
            "are missing, or download Moodle's whole log as CSV."
        )
    columns = _columns(header)
    moodle = "description" in columns
    rows = [
        (where, cells if isinstance(cells, str) else cells + [""] * (len(header) - len(cells)))
        for where, cells in table
        if isinstance(cells, str) or (cells != header and "".join(cells).strip())
    ]
    times = (cells[columns["time"]] for _, cells in rows if isinstance(cells, list))
    # Moodle puts the day first unless its language says otherwise.
    clock = TimeReader(times, day_first, usually_day_first=moodle)
    descriptions = (
        cells[columns["description"]] for _, cells in rows if moodle and isinstance(cells, list)
    )
    teachers = {
        found[1] for text in descriptions if (found := _MOODLE_TEACHING.match(text.strip()))
    }
    person, keyword = cache(Person.known_as), cache(slug)
    for where, cells in rows:
        if isinstance(cells, str):
            yield where, f"It {cells}"
            continue
        fields = {name: cells[at].strip() for name, at in columns.items()}
        if (time := clock.read(fields["time"])) is None:
            yield where, f"“{fields['time'][:50]}” is not a time. Write it as 2024-03-25 14:30."
        elif not moodle:
            kind = keyword(fields.get("kind", ""))
            details = fields.get("name", ""), fields.get("username", ""), fields.get("email", "")
            learner = person(fields["learner"], *details)
            yield where, Event(learner, fields["resource"], time, _KINDS.get(kind, kind))
        elif not (view := _MOODLE_VIEW.match(fields["description"])):
            yield where, "It is not a view of a resource or an activity."
        elif view["user"] in teachers:
            yield where, "It is a teacher's view."
        else:
            # These are the keys that importing the course's backup gives.
            key = "/".join(filter(None, [f"{view['module']}_{view['id']}", view["chapter"]]))
            title = fields["context"].partition(": ")[2]
            learner = Person(f"moodle:{view['user']}", fields["name"])
            yield where, Event(learner, key, time, title=title)


def _is_header(cells: list[str]) -> bool:
    return bool(_columns(cells))


def _columns(header: list[str]) -> dict[str, int]:
    """Each field's column, if this is a header of either kind."""
    names = [slug(cell) for cell in header]
    if (ours := tables.named_columns(names, _NAMES)).keys() >= {"learner", "resource", "time"}:
        return ours
    if (moodle := tables.named_columns(names, _MOODLE_NAMES)).keys() == _MOODLE_NAMES.keys():
        return moodle
    return _MOODLE_COLUMNS if len(names) == _MOODLE_WIDTH and "ip" in names[-1].split("-") else {}
