"""What Canvas keeps from learners, which it records beside a Common Cartridge's own files."""

import re

from phrasemine_app.formats import xml
from phrasemine_app.formats.packages.source import Source, is_future

_STATES = ("unpublished", "deleted", "post_delayed")
_FLAGS = ("hidden", "only_visible_to_overrides")
_META = re.compile(r"""<meta\s+name=["'](\w+)["']\s+content=["']([^"']*)""")
_COURSE = "course_settings/course_settings.xml"
_MARKER = "course_settings/canvas_export.txt"


def course_id(source: Source, manifest: xml.Element) -> str:
    """Canvas makes it from the course's number, which is unique only within its account."""
    settings = source.optional_xml(_COURSE)
    marked = (
        r.get("identifier", "") for r in manifest.iter("{*}resource") if r.get("href") == _MARKER
    )
    course = xml.attribute(settings, "identifier") or next(marked, "")
    account = xml.text(settings, "root_account_uuid") or xml.text(
        source.optional_xml("course_settings/context.xml"), "root_account_uuid"
    )
    return f"canvas:{account}/{course}" if course else ""


def is_partial(source: Source) -> bool:
    """An export of selected content comes without the course's settings."""
    return _MARKER in source.archive.members and _COURSE not in source.archive.members


class Withheld:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._ids: set[str] = set()
        self._folders: set[str] = set()
        modules = source.optional_xml("course_settings/module_meta.xml")
        for element in () if modules is None else modules.iter("{*}module", "{*}item"):
            if is_withheld(element) or element.find("{*}assignment_overrides/*") is not None:
                self._ids.add(element.get("identifier", ""))
        files = source.optional_xml("course_settings/files_meta.xml")
        for element in () if files is None else files.iter("{*}file", "{*}folder"):
            # For a file, "locked" is Canvas's word for unpublished.
            if is_withheld(element) or xml.text(element, "locked") == "true":
                if path := element.get("path"):
                    self._folders.add(source.archive.locate(path, "web_resources"))
                self._ids.add(element.get("identifier", ""))
        self._ids.discard("")

    def has_id(self, identifier: str) -> bool:
        return identifier in self._ids

    def has_file(self, name: str) -> bool:
        above = (name[: slash.start()] for slash in re.finditer("/", name[:1000]))
        return not self._folders.isdisjoint(above)

    def has_assignment(self, files: list[str]) -> bool:
        return self.by_settings([f for f in files if f.endswith("assignment_settings.xml")])

    def by_settings(self, names: list[str]) -> bool:
        roots = (self._source.optional_xml(name) for name in names if name.endswith(".xml"))
        return any(root is not None and is_withheld(root) for root in roots)


def is_withheld(settings: xml.Element) -> bool:
    inner = [*settings.iterfind("{*}assignment"), *settings.iterfind("{*}extensions/{*}assignment")]
    return any(
        _withholds(xml.local(field), (field.text or "").strip())
        for holder in (settings, *inner)
        for field in holder
    )


def is_withheld_page(head: str) -> bool:
    return any(_withholds(name, value) for name, value in _META.findall(head))


def _withholds(field: str, value: str) -> bool:
    if field == "workflow_state":
        return value in _STATES
    return is_future(value) if field == "unlock_at" else field in _FLAGS and value == "true"
