"""Moodle backups. Only what teachers wrote for learners is taken: no users, posts or questions."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree
from msgspec.structs import replace

from phrasemine_app.formats import xml
from phrasemine_app.formats.access import CLOSED, closed_if
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import ReadError, TextFormat
from phrasemine_app.formats.packages import links
from phrasemine_app.formats.packages.item import Export, Item
from phrasemine_app.formats.packages.moodle.access import BackupAccess, closed_chapters, field
from phrasemine_app.formats.packages.moodle.outline import section_paths
from phrasemine_app.formats.packages.source import (
    Source,
    as_page,
    is_document,
    is_page,
    is_set,
    natural_order,
    visible,
    web_url,
)
from phrasemine_app.formats.readers import markdown
from phrasemine_app.formats.sections import MAX_DEPTH

_FORMATS: dict[str, TextFormat] = {"2": "text", "4": "markdown"}
_WHOLLY_AUTHORED = ("page", "url", "label", "book")
"""Any other activity's file may go on to learners' work, and only its settings are read whole."""
_COLLECTIONS = ("book", "lesson", "folder", "scorm", "imscp")
"""The activities that are sections of their own."""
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
_CONTENT_PAGE = "20"
"""The one type of a lesson's pages that is not a question."""


class _File(NamedTuple):
    path: str
    member: str
    item_id: str
    is_main: bool


def read(source: Source) -> Export:
    backup = source.xml("moodle_backup.xml")
    title = xml.text(backup, "information/original_course_fullname")
    site = field(backup, "information/original_site_identifier_hash")
    course = field(backup, "information/original_course_id")
    identity = f"moodle:{site}/{course}" if site and course else ""
    return Export(tidy(title), _Backup(source).items(backup), identity, _is_partial(backup))


def _is_partial(backup: xml.Element) -> bool:
    """Whether it is of one section or activity, or some were unticked when it was made."""
    return field(backup, "information/details/detail/type") in ("section", "activity") or any(
        field(setting, "value") == "0"
        and re.fullmatch(r"activities|files|\w+_included", field(setting, "name"))
        for setting in backup.iterfind("information/settings/setting")
    )


class _Backup:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.files: defaultdict[str, list[_File]] = defaultdict(list)
        if "files.xml" in source.archive.members:
            for file in xml.stream(source.archive.read("files.xml"), "files.xml", "file"):
                name, digest = field(file, "filename"), field(file, "contenthash")
                area = field(file, "component"), field(file, "filearea")
                if area in _FILE_AREAS and name != ".":
                    path, member = field(file, "filepath") + name, f"files/{digest[:2]}/{digest}"
                    entry = _File(
                        path, member, field(file, "itemid"), is_set(field(file, "sortorder"))
                    )
                    self.files[field(file, "contextid")].append(entry)

    def items(self, backup: xml.Element) -> Iterator[Item]:
        sections = {
            field(entry, "sectionid"): self.source.xml(f"{field(entry, 'directory')}/section.xml")
            for entry in backup.iterfind("information/contents/sections/section")
        }
        activities = defaultdict(list)
        for entry in backup.iterfind("information/contents/activities/activity"):
            activities[field(entry, "sectionid")].append(entry)
        access = BackupAccess(self.source, backup, sections)
        paths = section_paths(sections, access)
        # A subsection comes where its activity stands, though the backup lists it last.
        held = {
            field(entry, "parentcmid"): field(entry, "sectionid")
            for entry in backup.iterfind("information/contents/sections/section")
            if is_set(field(entry, "parentcmid"))
        }
        waiting = dict.fromkeys([*sections, *activities], True)

        def contents(key: str, depth: int = 0) -> Iterator[Item]:
            if depth > MAX_DEPTH or not waiting.pop(key, False):
                return
            name, path = tidy(field(sections.get(key), "name")), paths.get(key, ())
            if key in sections:
                heading = Item(f"section_{key}", name).within(access.section(key))
                yield from _written(heading.under(*path), sections[key], "summary")
            for entry in activities[key]:
                for item in self._entry(entry, name, access):
                    yield item.under(*path)
                if inner := held.get(field(entry, "moduleid")):
                    yield from contents(inner, depth + 1)

        for key in sorted(waiting, key=set(held.values()).__contains__):
            yield from contents(key)

    def _entry(self, entry: xml.Element, section: str, access: BackupAccess) -> Iterator[Item]:
        folder, kind = field(entry, "directory"), field(entry, "modulename")
        item = Item(posixpath.basename(folder), tidy(field(entry, "title")))
        try:
            item = item.within(access.activity(entry))
            for found in self._activity(f"{folder}/{kind}.xml", kind, item, access):
                yield as_page(found, section).under(item.title if kind in _COLLECTIONS else "")
        except ReadError as error:
            yield replace(item.within(CLOSED), error=str(error))

    def _activity(self, name: str, kind: str, item: Item, access: BackupAccess) -> Iterator[Item]:
        activity = self.source.xml(name) if kind in _WHOLLY_AUTHORED else self._settings(name)
        if (fields := activity.find("*")) is None:
            raise ReadError(f"{name} is damaged. Make the backup again.")
        item = item.within(access.settings(name, kind, fields))
        # The texts that files can be attached to, by the id that those files have.
        texts: dict[str, Item] = {}
        if kind == "url":
            url = web_url(field(fields, "externalurl"))
            yield replace(_with_text(item, fields, "intro"), url=url)
        elif kind == "page":
            body = f"{field(fields, 'intro')}\n\n{field(fields, 'content')}".strip()
            texts["0"] = replace(item, body=body, format=_format(fields, "content"))
            yield texts["0"]
        elif kind == "book":
            chapters = fields.findall("chapters/chapter")
            chapters.sort(key=lambda chapter: natural_order(field(chapter, "pagenum")))
            closed = set(closed_chapters(chapters))
            for chapter in chapters:
                part = _part(item, chapter).within(closed_if(chapter.get("id") in closed))
                texts[chapter.get("id", "")] = _with_text(part, chapter, "content")
                yield from _written(part, chapter, "content")
        elif kind == "lesson":
            yield from _lesson_pages(item, self._records(name, "page"))
        elif kind != "resource":
            texts["0"] = _with_text(item, fields, "intro")
            yield from _written(item, fields, "intro")
        if kind == "glossary":
            yield from _glossary(item, self._records(name, "entry"))
        files = sorted(
            self.files[activity.get("contextid", "")], key=lambda f: natural_order(f.path)
        )
        closed_files = set(_closed_files(kind, fields, files, texts))
        if kind in (*_WHOLLY_AUTHORED, "assign") or (kind == "resource" and len(files) > 1):
            files = [file for file in files if is_document(file.path)]
        for file in files:
            alone = kind == "resource" and len(files) == 1
            found = self.source.file(
                file.member,
                item.key if alone else item.key + file.path,
                item.title if alone else "",
                CLOSED if file in closed_files else texts.get(file.item_id, item).access,
                posixpath.basename(file.path),
            )
            folders = file.path.split("/")[:-1] if kind == "folder" else ()
            yield from (each.under(*folders) for each in found)

    def _records(self, name: str, tag: str) -> Iterator[xml.Element]:
        return xml.stream(self.source.archive.read(name), name, tag)

    def _settings(self, name: str) -> xml.Element:
        """An activity's file as far as its first record, which may be a learner's."""
        activity = etree.Element("activity")
        fields = etree.SubElement(activity, "fields")
        for element in self._records(name, "*"):
            *inner, root = element, *element.iterancestors()
            activity.set("contextid", root.get("contextid", ""))
            if len(inner) != 2:
                break
            etree.SubElement(fields, element.tag).text = element.text
        return activity


def _closed_files(
    kind: str, fields: xml.Element, files: list[_File], texts: dict[str, Item]
) -> list[_File]:
    """The files that an activity stores but does not offer to learners who open it."""
    if kind in _WHOLLY_AUTHORED:  # deleting a link leaves its file behind
        linked = {(key, path) for key, text in texts.items() for path in _linked_files(text)}
        return [file for file in files if (file.item_id or "0", file.path) not in linked]
    if kind == "resource" and any(file.is_main and not is_page(file.path) for file in files):
        return [file for file in files if not file.is_main]
    if kind == "imscp" and (revision := field(fields, "revision")):
        return [file for file in files if file.item_id != revision]
    return files if is_set(field(fields, "submissionattachments")) else []


def _linked_files(text: Item) -> Iterator[str]:
    for url in links.urls(_as_html(text.body, text.format)):
        if found := re.match(r"@@PLUGINFILE@@(/[^?#]*)", url.replace("%40", "@")):
            yield unquote(found[1])


def _as_html(text: str, format: TextFormat) -> str:
    if format == "markdown":
        return markdown.to_html(text)
    return escape(text) if format == "text" else text


def _glossary(glossary: Item, entries: Iterator[xml.Element]) -> Iterator[Item]:
    """The entries that teachers wrote, as one text."""
    body = "".join(
        f"<h3>{escape(field(entry, 'concept'))}</h3>"
        f"<div>{_as_html(field(entry, 'definition'), _format(entry, 'definition'))}</div>"
        for entry in entries
        if field(entry, "teacherentry") == "1" and field(entry, "approved") != "0"
    )
    if body:
        yield replace(glossary, key=f"{glossary.key}/entries", body=body, format="html")


def _lesson_pages(lesson: Item, pages: Iterator[xml.Element]) -> Iterator[Item]:
    """Yield a lesson's content pages in their linked order, and then any unlinked ones."""
    written: dict[str, list[Item]] = {}
    following = {}
    for page in pages:
        is_content = field(page, "qtype") == _CONTENT_PAGE
        items = _written(_part(lesson, page), page, "contents") if is_content else ()
        written[page.get("id", "")] = list(items)
        following[field(page, "prevpageid")] = page.get("id", "")
    current = "0"
    while (current := following.get(current, "0")) in written:
        yield from written.pop(current)
    for rest in written.values():
        yield from rest


def _part(whole: Item, element: xml.Element) -> Item:
    title = f"{whole.title}: {tidy(field(element, 'title'))}"
    return replace(whole, key=f"{whole.key}/{element.get('id')}", title=title)


def _with_text(item: Item, element: xml.Element, name: str) -> Item:
    return replace(item, body=field(element, name), format=_format(element, name))


def _written(item: Item, element: xml.Element, name: str) -> Iterator[Item]:
    """Yield the item with a field as its text, unless that has only a picture or a rule."""
    if re.search(r"\w", visible(field(element, name))):
        yield _with_text(item, element, name)


def _format(element: xml.Element, name: str) -> TextFormat:
    return _FORMATS.get(field(element, f"{name}format"), "html")
