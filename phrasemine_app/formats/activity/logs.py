"""Learners' activity in CSV: the columns `learner,resource,time,kind`, or Moodle's log report."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice

from phrasemine_app.formats.activity.dates import LogTimes
from phrasemine_app.formats.activity.events import Event, Person, Row
from phrasemine_app.formats.activity.moodle import Deeds
from phrasemine_app.formats.document import Limits, ReadError, check_size
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.packages import learner_data, tables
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
    "affected": ("affected-user",),
    "context": ("event-context",),
    "description": ("description",),
}
# Moodle translates the header, but not the order of the columns, nor the descriptions.
_MOODLE_COLUMNS = {"time": 0, "name": 1, "affected": 2, "context": 3, "description": 6}
_MOODLE_WIDTH = 9


def is_log(name: str, opening: bytes) -> bool:
    """Whether a file that starts so is a log, even in a form that `read` refuses."""
    if name.lower().endswith((".json", ".html", ".ods")):
        return learner_data.is_moodle_page(opening)
    rows = islice(tables.read_delimited(opening, _is_header), tables.HEADER_WITHIN)
    try:
        return learner_data.is_log([cells for _, cells in rows if isinstance(cells, list)])
    except ReadError:
        return False


def read(data: bytes, limits: Limits, order: str = "") -> Iterator[Row]:
    """Yield a log's rows. Raise `ReadError` before the first if the file cannot be read.

    `order` is that of its dates, such as "dmy", if the file may not show it.
    """
    check_size(len(data), limits.file_size)
    table = tables.read_delimited(data, _is_header)
    header = tables.find_header(table, _is_header) or []
    opening = list(islice(table, tables.HEADER_WITHIN))
    columns = _named_columns(header)
    described = [_fields(c, _MOODLE_COLUMNS) for _, c in opening if isinstance(c, list)]
    if not columns and any(learner_data.LOGGED.match(row["description"]) for row in described):
        columns = _MOODLE_COLUMNS
    if not columns:
        raise ReadError(
            "No header row names all of the columns learner, resource and time. Add those that "
            "are missing, or download Moodle's whole log as CSV or Excel."
        )
    rows = [
        (where, f"It {cells}" if isinstance(cells, str) else _fields(cells, columns))
        for where, cells in chain(opening, table)
        if isinstance(cells, str) or (cells != header and "".join(cells).strip())
    ]
    records = [fields for _, fields in rows if isinstance(fields, dict)]
    times, moodle = (fields["time"] for fields in records), "description" in columns
    if moodle or order == "ymd":
        time_of = cache(LogTimes(times, " ".join(header), order).read)
    else:
        time_of = cache(TimeReader(times, order == "dmy" if order else None).read)
    timed = ((time_of(each["time"]), each["description"]) for each in records if moodle)
    deeds = Deeds((time, text) for time, text in timed if time)
    person, keyword = cache(Person.known_as), cache(slug)
    for where, fields in rows:
        if isinstance(fields, str):
            yield where, fields
        elif (time := time_of(fields["time"])) is None:
            yield where, f"“{fields['time'][:50]}” is not a time. Write it as 2024-03-25 14:30."
        elif moodle:
            yield where, deeds.event(time, fields)
        else:
            kind = keyword(fields.get("kind", ""))
            details = fields.get("name", ""), fields.get("username", ""), fields.get("email", "")
            learner = person(fields["learner"], *details)
            yield where, Event(learner, fields["resource"], time, _KINDS.get(kind, kind))


def _fields(cells: list[str], columns: dict[str, int]) -> dict[str, str]:
    return {name: cells[at].strip() if at < len(cells) else "" for name, at in columns.items()}


def _is_header(cells: list[str]) -> int:
    """Count 2 for a header by its names, and 1 for a row that may be Moodle's in translation."""
    if _named_columns(cells):
        return 2
    return len(cells) >= _MOODLE_WIDTH and all(map(str.strip, cells[:_MOODLE_WIDTH]))


def _named_columns(header: list[str]) -> dict[str, int]:
    """Each field's column, if this is a header of either kind in English."""
    names = [slug(cell) for cell in header]
    if (ours := tables.named_columns(names, _NAMES)).keys() >= {"learner", "resource", "time"}:
        return ours
    moodle = tables.named_columns(names, _MOODLE_NAMES)
    return moodle if moodle.keys() >= {"time", "name", "context", "description"} else {}
