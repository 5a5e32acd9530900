"""Whether a course export or a table holds learners' data: names, work, posts, grades or logs."""

import re

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.headings import slug

# Moodle writes most of these files in every backup, so it is the records in them that count.
_RECORDS = {
    "users.xml": rb"<user[\s>]",
    "moodle.xml": rb"<USER>",
    "files.xml": rb"<component>(?:assignsubmission_|assignfeedback_|user<|backup<)|\.mbz</filename",
    # Blackboard's archives. Canvas and Open edX export nothing of their learners.
    "imsmanifest.xml": rb"/x-bb-(?:user|coursemembership|trackingevent)\b",
}
# Every post, submission, attempt, grade and log entry of Moodle's names its user.
_OF_A_USER = rb"<(?:userid|authorid|reviewerid)>\s*[1-9]"
_MOODLE_RECORDS = re.compile(
    r"(?:activities/[^/]+|course)/(?!calendar\.xml)[^/]+\.xml"
    r"|(?:gradebook|grade_history|completion|groups)\.xml"
)
LOGGED = re.compile(r"The user with id '\d+' ")
"""How the descriptions in Moodle's log begin."""
_LOGGED_IN_PAGE = re.compile(
    rb"""(?:<td[^<>]*>|<text:p>|"[,:]\s*")The user with id (?:'|&#0?39;|&apos;)\d"""
)
_LOG_COLUMNS = (
    {"learner", "learner-id", "user", "user-id", "student", "student-id", "username"},
    {"resource", "resource-id"},
    {"time", "timestamp", "date"},
)


def is_log(rows: list[list[str]]) -> bool:
    """Whether a table that starts with these rows lists what learners did."""
    if any(LOGGED.match(cell.strip()) for cells in rows for cell in cells[1:]):
        return True
    headers = (set(map(slug, cells)) for cells in rows[:5])
    return any(all(names & header for names in _LOG_COLUMNS) for header in headers)


def is_moodle_page(data: bytes) -> bool:
    """Whether a file is Moodle's log as HTML, JSON or the XML of a spreadsheet."""
    return len(_LOGGED_IN_PAGE.findall(data)) > 2


def holds_learner_data(export: Archive) -> bool:
    """Whether an export holds learners' data, or has a file that cannot be checked."""
    try:
        return any(_holds(export, name) for name in export.members)
    except ReadError:
        return True


def _holds(export: Archive, name: str) -> bool:
    if name in _RECORDS:
        return bool(re.search(_RECORDS[name], export.read(name)))
    if _MOODLE_RECORDS.fullmatch(name):
        return bool(re.search(_OF_A_USER, export.read(name)))
    return name.lower().endswith(".mbz")
