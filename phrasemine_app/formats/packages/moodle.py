"""Moodle backups. Only what teachers wrote for learners is taken: no users, posts or questions."""

import posixpath
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from phrasemine_app.formats import xml
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import ReadError, TextFormat
from phrasemine_app.formats.packages.item import Export, Item
from phrasemine_app.formats.packages.source import (
    Source,
    in_section,
    is_document,
    natural_order,
    visible,
    web_address,
)

_NULL = "$@NULL@$"
_FORMATS: dict[str, TextFormat] = {"2": "text", "4": "markdown"}
_WHOLLY_AUTHORED = ("page", "url", "label", "book")
"""Any other activity's file may go on to learners' work, and is read only as far as its intro."""
_FILE_AREAS = {
    ("mod_resource", "content"),
    ("mod_folder", "content"),
    ("mod_page", "content"),
    ("mod_label", "intro"),
    ("mod_book", "chapter"),
    ("mod_assign", "introattachment"),
    ("mod_scorm", "package"),
    ("mod_imscp", "backup"),
}
_CONDITIONS = re.compile(r'"c"\s*:\s*\[\s*\{')
_CONTENT_PAGE = "20"
"""The one type of a lesson's pages that is not a question."""


class _File(NamedTuple):
    path: str
    member: str
    item_id: str


def refuse_version_1(source: Source) -> Export:
    raise ReadError("This backup is from Moodle 1.9. Restore it in a newer Moodle and export that.")


def read(source: Source) -> Export:
    backup = source.xml("moodle_backup.xml")
    title = xml.text(backup, "information/original_course_fullname")
    site = _field(backup, "information/original_site_identifier_hash")
    course = _field(backup, "information/original_course_id")
    identity = f"moodle:{site}/{course}" if site and course else ""
    return Export(tidy(title), _Backup(source).items(backup), identity, _is_partial(backup))


def _is_partial(backup: xml.Element) -> bool:
    """Whether it is of one section or activity, or some were unticked when it was made."""
    return _field(backup, "information/details/detail/type") in ("section", "activity") or any(
        _field(setting, "value") == "0"
        and re.fullmatch(r"activities|files|\w+_included", _field(setting, "name"))
        for setting in backup.iterfind("information/settings/setting")
    )


class _Backup:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.files: defaultdict[str, list[_File]] = defaultdict(list)
        if "files.xml" in source.archive.members:
            for file in xml.stream(source.archive.read("files.xml"), "files.xml", "file"):
                name, digest = _field(file, "filename"), _field(file, "contenthash")
                area = _field(file, "component"), _field(file, "filearea")
                if area in _FILE_AREAS and name != ".":
                    path, member = _field(file, "filepath") + name, f"files/{digest[:2]}/{digest}"
                    entry = _File(path, member, _field(file, "itemid"))
                    self.files[_field(file, "contextid")].append(entry)

    def items(self, backup: xml.Element) -> Iterator[Item]:
        sections = {
            _field(entry, "sectionid"): self.source.xml(f"{_field(entry, 'directory')}/section.xml")
            for entry in backup.iterfind("information/contents/sections/section")
        }
        activities = defaultdict(list)
        for entry in backup.iterfind("information/contents/activities/activity"):
            activities[_field(entry, "sectionid")].append(entry)
        hidden = self._hidden_sections(backup, sections)
        for section_id in dict.fromkeys([*sections, *activities]):
            name = ""
            if (section := sections.get(section_id)) is not None:
                name = tidy(_field(section, "name"))
                heading = Item(f"section_{section_id}", name)
                yield from _written(
                    replace(heading, hidden=section_id in hidden), section, "summary"
                )
            for entry in activities[section_id]:
                folder = _field(entry, "directory")
                item = Item(posixpath.basename(folder), tidy(_field(entry, "title")), hidden=True)
                try:
                    item = replace(item, hidden=section_id in hidden or self._is_hidden(entry))
                    for found in self._activity(folder, _field(entry, "modulename"), item):
                        yield in_section(found, name)
                except ReadError as error:
                    yield replace(item, error=str(error))

    def _is_hidden(self, entry: xml.Element) -> bool:
        return _restricted(self.source.xml(f"{_field(entry, 'directory')}/module.xml"))

    def _is_locked(self, name: str, kind: str) -> bool:
        """Whether a lesson's or an assignment's own settings keep its text from learners."""

        def setting(field: str) -> int:
            found = next(xml.stream(self.source.archive.read(name), name, field), None)
            value = "" if found is None else found.text or ""
            return int(value[:20]) if value.isdecimal() else 0

        if kind == "lesson":
            guarded = setting("usepassword") or setting("dependency")
            return bool(guarded) or setting("available") > time.time()
        return (
            kind == "assign"
            and setting("allowsubmissionsfromdate") > time.time()
            and not setting("alwaysshowdescription")
        )

    def _hidden_sections(self, backup: xml.Element, sections: dict[str, xml.Element]) -> set[str]:
        """A section is hidden with the one that it is nested in."""
        by_number = {_field(section, "number"): key for key, section in sections.items()}
        modules = {
            _field(entry, "moduleid"): entry
            for entry in backup.iterfind("information/contents/activities/activity")
            if _field(entry, "moduleid")
        }
        hidden = {key for key, section in sections.items() if _restricted(section)}
        children = defaultdict(list)
        for entry in backup.iterfind("information/contents/sections/section"):
            key = _field(entry, "sectionid")
            if (holder := modules.get(_field(entry, "parentcmid"))) is not None:
                children[_field(holder, "sectionid")].append(key)
                if self._is_hidden(holder):
                    hidden.add(key)
            for option in sections[key].iterfind("course_format_options"):
                if _field(option, "name") == "parent" and _field(option, "value") != "0":
                    children[by_number.get(_field(option, "value"), "")].append(key)
        waiting = list(hidden)
        while waiting:
            nested = children.pop(waiting.pop(), [])
            hidden.update(nested)
            waiting += nested
        return hidden

    def _activity(self, folder: str, kind: str, item: Item) -> Iterator[Item]:
        name = f"{folder}/{kind}.xml"
        if kind in _WHOLLY_AUTHORED:
            activity = self.source.xml(name)
            fields = activity.find(kind)
        else:
            intro = next(xml.stream(self.source.archive.read(name), name, "intro"), None)
            if intro is None:
                return
            activity, fields = intro.getroottree().getroot(), intro.getparent()
        if fields is None:
            raise ReadError(f"{name} is damaged. Make the backup again.")
        if self._is_locked(name, kind):
            item = replace(item, hidden=True)
        files = sorted(
            self.files[activity.get("contextid", "")], key=lambda f: natural_order(f.path)
        )
        withheld: set[str] = set()
        if kind == "url":
            url = web_address(_field(fields, "externalurl"))
            yield replace(
                item, body=_field(fields, "intro"), format=_format(fields, "intro"), url=url
            )
        elif kind == "page":
            body = f"{_field(fields, 'intro')}\n\n{_field(fields, 'content')}".strip()
            yield replace(item, body=body, format=_format(fields, "content"))
        elif kind == "book":
            chapters = fields.findall("chapters/chapter")
            withheld = {c.get("id", "") for c in chapters if _field(c, "hidden") == "1"}
            for chapter in sorted(chapters, key=lambda c: natural_order(_field(c, "pagenum"))):
                part = _part(item, chapter, chapter.get("id") in withheld)
                yield from _written(part, chapter, "content")
        elif kind == "lesson":
            yield from _lesson_pages(item, xml.stream(self.source.archive.read(name), name, "page"))
        elif kind != "resource":
            yield from _written(item, fields, "intro")
        if kind in (*_WHOLLY_AUTHORED, "assign") or (kind == "resource" and len(files) > 1):
            files = [file for file in files if is_document(file.path)]
        for file in files:
            alone = kind == "resource" and len(files) == 1
            yield from self.source.file(
                file.member,
                item.key if alone else item.key + file.path,
                item.title if alone else "",
                item.hidden or file.item_id in withheld,
                posixpath.basename(file.path),
            )


def _lesson_pages(lesson: Item, pages: Iterator[xml.Element]) -> Iterator[Item]:
    """Each page names the one before it. Any that the chain misses come last."""
    written: dict[str, list[Item]] = {}
    following = {}
    for page in pages:
        is_content = _field(page, "qtype") == _CONTENT_PAGE
        items = _written(_part(lesson, page, False), page, "contents") if is_content else ()
        written[page.get("id", "")] = list(items)
        following[_field(page, "prevpageid")] = page.get("id", "")
    current = "0"
    while (current := following.get(current, "0")) in written:
        yield from written.pop(current)
    for rest in written.values():
        yield from rest


def _part(whole: Item, element: xml.Element, hidden: bool) -> Item:
    title = f"{whole.title}: {tidy(_field(element, 'title'))}"
    return Item(f"{whole.key}/{element.get('id')}", title, hidden=whole.hidden or hidden)


def _written(item: Item, element: xml.Element, field: str) -> Iterator[Item]:
    """The item, if the field has words in it: many hold only a picture or a rule."""
    body = _field(element, field)
    if re.search(r"\w", visible(body)):
        yield replace(item, body=body, format=_format(element, field))


def _restricted(element: xml.Element) -> bool:
    conditions = _field(element, "availability") + _field(element, "availabilityjson")
    return (
        "0" in (_field(element, "visible"), _field(element, "visibleoncoursepage"))
        or _field(element, "groupmembersonly") == "1"
        or bool(_CONDITIONS.search(conditions))
    )


def _format(element: xml.Element, field: str) -> TextFormat:
    return _FORMATS.get(_field(element, f"{field}format"), "html")


def _field(element: xml.Element, name: str) -> str:
    value = xml.text(element, name)
    return "" if value == _NULL else value
