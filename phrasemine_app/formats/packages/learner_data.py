"""Whether a course export holds learners' data: names, work, posts, grades or logs."""

import re

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import ReadError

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
