"""When Moodle lets learners see a course, a section or an activity."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from phrasemine_app.formats import xml
from phrasemine_app.formats.access import (
    CLOSED,
    OPEN,
    Access,
    all_of,
    any_of,
    closed_if,
    inherited,
    period,
)
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages.source import Source, is_set

_NULL = "$@NULL@$"
# The dates of a quiz, a forum, a wiki or a workshop limit taking part. Its description still shows.
_PERIODS = {
    "lesson": ("available", "deadline"),
    "scorm": ("timeopen", "timeclose"),
    "data": ("timeavailablefrom", "timeavailableto"),
}
_NOT_LEARNERS = ("manager", "coursecreator", "editingteacher", "teacher", "guest", "frontpage")
_VIEWING = re.compile(r"mod/(\w+):(?:view|read|viewdiscussion|viewpage|viewentry)")


def field(element: xml.Element | None, name: str) -> str:
    """Return the text of a child element, with Moodle's mark for NULL as ""."""
    value = xml.text(element, name)
    return "" if value == _NULL else value


class BackupAccess:
    def __init__(
        self, source: Source, backup: xml.Element, sections: dict[str, xml.Element]
    ) -> None:
        self._source = source
        roles = source.optional_xml("roles.xml")
        self._staff_roles = {
            role.get("id")
            for role in (() if roles is None else roles)
            if field(role, "archetype") in _NOT_LEARNERS
        }
        self._barred = self._barred_kinds("course")
        course = source.optional_xml("course/course.xml")
        self._course = _shown(course)
        self.course_format = field(course, "format")
        self.parents: dict[str, str] = {}
        """For each section that is nested in another, the id of that one."""
        self._sections = self._nested(backup, sections, field(course, "numsections"))

    def section(self, key: str) -> Access:
        return self._course & self._sections.get(key, OPEN)

    def activity(self, entry: xml.Element) -> Access:
        return self.section(field(entry, "sectionid")) & self._module(entry)

    def settings(self, name: str, kind: str, fields: xml.Element) -> Access:
        """What an activity's own settings allow, with those that it has for particular groups."""
        if kind not in ("assign", *_PERIODS) or is_set(field(fields, "alwaysshowdescription")):
            return OPEN
        opens, closes = _PERIODS.get(kind, ("allowsubmissionsfromdate", ""))
        guarded = is_set(field(fields, "usepassword")) or is_set(field(fields, "dependency"))
        return closed_if(guarded) & self._dates(name, fields, opens, closes)

    def submitting(self, name: str, fields: xml.Element) -> Access:
        """When learners can open an assignment's submission page without starting a timer."""
        dates = self._dates(name, fields, "allowsubmissionsfromdate", "cutoffdate")
        return closed_if(is_set(field(fields, "timelimit"))) & dates

    def _dates(self, name: str, fields: xml.Element, opens: str, closes: str) -> Access:
        overrides = xml.stream(self._source.archive.read(name), name, "override")
        return _period(fields, opens, closes) & all_of(
            _period(override, opens, closes) for override in overrides
        )

    def _module(self, entry: xml.Element) -> Access:
        folder = field(entry, "directory")
        barred = field(entry, "modulename") in self._barred | self._barred_kinds(folder)
        return _restrictions(self._source.xml(f"{folder}/module.xml")) & closed_if(barred)

    def _barred_kinds(self, folder: str) -> set[str]:
        """The kinds of activity that a learner's role has lost the permission to view."""
        roles = self._source.optional_xml(f"{folder}/roles.xml")
        return {
            viewing[1]
            for override in (() if roles is None else roles.iter("override"))
            if field(override, "permission").startswith("-")
            and field(override, "roleid") not in self._staff_roles
            and (viewing := _VIEWING.fullmatch(field(override, "capability")))
        }

    def _nested(
        self, backup: xml.Element, sections: dict[str, xml.Element], last: str
    ) -> dict[str, Access]:
        """Return the access to each section, narrowed by the sections that it is nested in."""
        by_number = {field(section, "number"): key for key, section in sections.items()}
        modules = {
            field(entry, "moduleid"): entry
            for entry in backup.iterfind("information/contents/activities/activity")
        }
        found = {key: _section(section, last) for key, section in sections.items()}
        children = defaultdict(list)
        for entry in backup.iterfind("information/contents/sections/section"):
            key = field(entry, "sectionid")
            if is_set(holder := field(entry, "parentcmid")):
                children[field(modules.get(holder), "sectionid")].append(key)
                try:
                    found[key] &= self._module(modules[holder])
                except (KeyError, ReadError):
                    found[key] = CLOSED
            for option in sections[key].iterfind("course_format_options"):
                if field(option, "name") == "parent" and field(option, "value") != "0":
                    children[by_number.get(field(option, "value"), "")].append(key)
        self.parents = {key: parent for parent, keys in children.items() for key in keys}
        return inherited(found, children)


def closed_chapters(chapters: list[xml.Element]) -> Iterator[str]:
    """The ids of a book's hidden chapters and of their subchapters, given them all in order."""
    under_hidden = False
    for chapter in chapters:
        hidden = is_set(field(chapter, "hidden"))
        if not is_set(field(chapter, "subchapter")):
            under_hidden = hidden
        if hidden or under_hidden:
            yield chapter.get("id", "")


def _section(section: xml.Element, last: str) -> Access:
    """Return a section's own access. Until Moodle 3.3, those past `last` were not shown."""
    number = field(section, "number")
    counted = re.fullmatch(r"\d{1,9} \d{1,9}", f"{number} {last}") and not field(
        section, "component"
    )
    orphaned = counted and int(number) > int(last)
    return _restrictions(section) & closed_if(orphaned or is_set(field(section, "groupingid")))


def _shown(element: xml.Element | None) -> Access:
    flags = (field(element, "visible"), field(element, "visibleoncoursepage"))
    return closed_if(any(flag not in ("", "1") for flag in flags))


def _restrictions(element: xml.Element) -> Access:
    # Until Moodle 2.7, each condition was a record, and the dates were fields.
    records = any(len(found) for found in element.iter("availability", "availability_field"))
    return (
        _shown(element)
        & closed_if(records or is_set(field(element, "groupmembersonly")))
        & _period(element, "availablefrom", "availableuntil")
        & _availability(field(element, "availability"))
        & _availability(field(element, "availabilityjson"))
    )


def _availability(text: str) -> Access:
    try:
        return _rule(json.loads(text), False) if text else OPEN
    except (ValueError, RecursionError, TypeError, KeyError):
        return CLOSED


def _rule(rule: Any, negated: bool) -> Access:
    """Evaluate an availability tree. Any condition but a date closes, even when negated."""
    if "type" in rule:
        if rule["type"] != "date":
            return CLOSED
        is_start = {">=": True, "<": False}[rule["d"]] != negated
        date = _date(str(rule["t"])) or "1970-01-01"
        return period(opens=date) if is_start else period(closes=date)
    if rule["c"] == []:
        return OPEN
    negates, needs_all = {"&": (0, 1), "|": (0, 0), "!&": (1, 1), "!|": (1, 0)}[rule["op"]]
    negated = negated != negates
    parts = [_rule(part, negated) for part in rule["c"]]
    return all_of(parts) if needs_all != negated else any_of(parts)


def _period(element: xml.Element, opens: str, closes: str) -> Access:
    end = field(element, closes) if closes else ""
    return period(_date(field(element, opens)), _date(end))


def _date(seconds: str) -> str:
    """Convert Moodle's Unix time to an ISO date, and its 0 for no date to ""."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(int(seconds), UTC).isoformat() if int(seconds) else ""
    return seconds
