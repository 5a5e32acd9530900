"""Moodle backups. Only what teachers wrote for learners is taken: no users, posts or questions."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from html import escape

from lxml import etree
from msgspec.structs import replace

from phrasemine_app.formats import references, xml
from phrasemine_app.formats.access import CLOSED, Access, closed_if
from phrasemine_app.formats.attachments import PICTURES
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import ReadError, TextFormat
from phrasemine_app.formats.packages.item import Export, Item
from phrasemine_app.formats.packages.moodle import files
from phrasemine_app.formats.packages.moodle.access import BackupAccess, closed_chapters, field
from phrasemine_app.formats.packages.moodle.outline import section_paths
from phrasemine_app.formats.packages.multilang import Multilang
from phrasemine_app.formats.packages.pictures import Pictures
from phrasemine_app.formats.packages.source import (
    Source,
    as_page,
    is_decoration,
    is_page,
    is_set,
    natural_order,
    visible,
    web_url,
)
from phrasemine_app.formats.packages.tooling import is_tooling
from phrasemine_app.formats.readers import h5p
from phrasemine_app.formats.reading import extension
from phrasemine_app.formats.sections import MAX_DEPTH

_FORMATS: dict[str, TextFormat] = {"2": "text", "4": "markdown"}
_WHOLLY_AUTHORED = ("page", "url", "label", "book")
"""Any other activity's file may go on to learners' work, and only its settings are read whole."""
_COLLECTIONS = ("book", "lesson", "folder", "scorm", "imscp")
"""The activities that are sections of their own."""
_CONTENT_PAGE = "20"
"""The one type of a lesson's pages that is not a question."""


def read(source: Source) -> Export:
    reader = _Backup(source)
    backup = reader.resolved(source.xml("moodle_backup.xml"))
    title = xml.text(backup, "information/original_course_fullname")
    site = field(backup, "information/original_site_identifier_hash")
    course = field(backup, "information/original_course_id")
    identity = f"moodle:{site}/{course}" if site and course else ""
    return Export(tidy(title), reader.items(backup), identity, _is_partial(backup))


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
        self.files = files.by_context(source)
        self.languages = Multilang(field(source.optional_xml("course/course.xml"), "lang"))
        self.entries: dict[str, xml.Element] = {}
        """The activities, by the id that links give them."""
        self._openings: dict[str, str] = {}

    def items(self, backup: xml.Element) -> Iterator[Item]:
        sections = {
            field(entry, "sectionid"): self.resolved(
                self.source.xml(f"{field(entry, 'directory')}/section.xml")
            )
            for entry in backup.iterfind("information/contents/sections/section")
        }
        activities = defaultdict(list)
        for entry in backup.iterfind("information/contents/activities/activity"):
            activities[field(entry, "sectionid")].append(entry)
            self.entries[field(entry, "moduleid")] = entry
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
                heading = Item(f"section_{key}", name, path=f"section_{key}")
                found = self._summary(heading.within(access.section(key)), sections[key])
                yield from (item.under(*path) for item in found)
            for entry in activities[key]:
                for item in self._entry(entry, name, access):
                    yield item.under(*path)
                if inner := held.get(field(entry, "moduleid")):
                    yield from contents(inner, depth + 1)

        target = partial(self._target, access)
        for key in sorted(waiting, key=set(held.values()).__contains__):
            yield from (files.with_course_links(item, target) for item in contents(key))

    def _summary(self, heading: Item, section: xml.Element) -> Iterator[Item]:
        own = [file._replace(text="") for file in self.files[""] if file.text == heading.key]
        if _has_content((text := _with_text(heading, section, "summary")).body):
            yield as_page(self._illustrated(text, text.key, own), "")
            yield from self._files_of_texts(text, own, {"": text})

    def _entry(self, entry: xml.Element, section: str, access: BackupAccess) -> Iterator[Item]:
        kind, item = field(entry, "modulename"), _named(entry)
        try:
            item = item.within(access.activity(entry))
            for found in self._activity(entry, item, access):
                yield as_page(found, section).under(item.title if kind in _COLLECTIONS else "")
        except ReadError as error:
            yield replace(item.within(CLOSED), error=str(error))

    def _activity(self, entry: xml.Element, item: Item, access: BackupAccess) -> Iterator[Item]:
        kind = field(entry, "modulename")
        name = f"{field(entry, 'directory')}/{kind}.xml"
        activity = self.source.xml(name) if kind in _WHOLLY_AUTHORED else self._settings(name)
        if (fields := self.resolved(activity).find("*")) is None:
            raise ReadError(f"{name} is damaged. Make the backup again.")
        item = item.within(access.settings(name, kind, fields))
        stored = self.files[activity.get("contextid", "-")]
        texts = {}
        for text in self._texts(name, kind, item, fields, access):
            texts[text.key.removeprefix(item.key)] = text
            is_whole = text.key == item.key and kind in ("page", "url")
            is_plate = text.key != item.key and "<img" in text.body
            if is_whole or is_plate or _has_content(text.body):
                yield self._illustrated(text, item.key, stored)
        yield from self._offered_files(kind, item, fields, stored)
        yield from self._files_of_texts(item, stored, texts)

    def _texts(
        self, name: str, kind: str, item: Item, fields: xml.Element, access: BackupAccess
    ) -> Iterator[Item]:
        """Yield an activity's description, and then its chapters, pages or entries."""
        intro = _with_text(item, fields, "intro")
        if kind == "url":
            yield replace(intro, url=web_url(field(fields, "externalurl")))
        elif kind == "page":
            content = _with_text(item, fields, "content")
            yield replace(content, body=f"{intro.body}\n\n{content.body}".strip())
        elif kind == "hvp":
            yield _with_h5p(intro, fields)
        elif kind != "resource":
            yield intro
        if kind == "book":
            chapters = fields.findall("chapters/chapter")
            chapters.sort(key=lambda chapter: natural_order(field(chapter, "pagenum")))
            closed = set(closed_chapters(chapters))
            for chapter in chapters:
                part = _part(item, chapter).within(closed_if(chapter.get("id") in closed))
                yield _with_text(part, chapter, "content")
        elif kind == "lesson":
            yield from _lesson_pages(item, self._records(name, "page"))
        elif kind == "glossary":
            yield _glossary(item, self._records(name, "entry"))
        elif kind == "assign":
            instructions = _at(item, "instructions").within(access.submitting(name, fields))
            yield _with_text(instructions, fields, "activity")

    def _illustrated(self, text: Item, key: str, stored: list[files.File]) -> Item:
        """Return a text of the activity `key` with the pictures that it shows."""
        own = (file for file in stored if file.owner == text.key.removeprefix(key))
        members = {f"{key}{file.text}{file.path}": file.member for file in own}
        return Pictures(self.source.archive, members).illustrated(text)

    def _offered_files(
        self, kind: str, item: Item, fields: xml.Element, stored: list[files.File]
    ) -> Iterator[Item]:
        offered = [file for file in stored if file.text is None]
        pictures = Pictures(self.source.archive, {item.key + f.path: f.member for f in offered})
        closed = set(_closed_files(kind, fields, offered))
        if kind == "resource" and len(offered) > 1:
            offered = [file for file in offered if file.is_main or not is_decoration(file.path)]
        elif kind != "resource" and any(is_page(file.path) for file in offered):
            offered = [file for file in offered if not is_tooling(file.path)]
        shown = pictures.shown_among(item.key + file.path for file in offered)
        alone = kind in ("resource", "h5pactivity") and len(offered) == 1
        for file in offered:
            if (path := item.key + file.path) in shown:
                continue
            key = item.key if alone and kind == "resource" else path
            access = CLOSED if file in closed else item.access
            folders = file.path.split("/")[:-1] if kind == "folder" else ()
            title = item.title if alone else ""
            for each in self._file(file, key, title, access, path):
                yield (pictures.illustrated(each) if each.path == path else each).under(*folders)

    def _files_of_texts(
        self, item: Item, stored: list[files.File], texts: dict[str, Item]
    ) -> Iterator[Item]:
        """Yield the files that texts link to. Deleting a link leaves its file, which is closed."""
        linked = cache(lambda name: files.linked(texts[name]))
        for file in stored:
            name, path = file.owner, f"{item.key}{file.text}{file.path}"
            if name not in texts or extension(file.path) in PICTURES:
                continue
            if path in linked(name):
                yield from self._file(file, item.key + file.path, "", texts[name].access, path)
            elif name != "/entries" and not is_decoration(file.path):  # an entry may be a learner's
                yield from self._file(file, item.key + file.path, "", CLOSED, path)

    def _file(
        self, file: files.File, key: str, title: str, access: Access, path: str
    ) -> Iterator[Item]:
        """The items of a stored file. H5P content that is only questions has none."""
        for item in self.source.file(file.member, key, title, access, path):
            try:
                if extension(item.filename) == ".h5p" and not item.error:
                    h5p.read(item.data, self.source.archive.limits)
            except h5p.OnlyQuestionsError:
                continue
            except ReadError:
                pass  # it will fail by itself, with the reason
            yield item

    def _target(self, access: BackupAccess, link: str, ids: list[str]) -> str:
        """The path of what one of Moodle's links leads to, or "" for a page that lists things."""
        if link == "COURSESECTIONBYID":
            inside = (k for k, entry in self.entries.items() if [field(entry, "sectionid")] == ids)
            return self._opening(next(inside, ""), access)
        if not (ids and re.search("(?:VIEW|EMBED)BYID", link)) or link.startswith("COURSE"):
            return ""
        if len(ids) > 1 and ids[0] in self.entries:  # a book's chapter, or a lesson's page
            return f"{_named(self.entries[ids[0]]).key}/{ids[1]}"
        return self._opening(ids[0], access)

    def _opening(self, module: str, access: BackupAccess) -> str:
        """The path of an activity's first item. For one that has none, no item has this path."""
        if module not in self._openings:
            self._openings[module] = f"activity_{module}"
            if module in self.entries:
                with suppress(ReadError, StopIteration):
                    entry = self.entries[module]
                    self._openings[module] = next(self._activity(entry, _named(entry), access)).path
        return self._openings[module]

    def resolved(self, tree: xml.Element) -> xml.Element:
        """Leave one language in each text of a tree."""
        for element in tree.iter():
            if element.text:
                element.text = self.languages.resolved(element.text)
        return tree

    def _records(self, name: str, tag: str) -> Iterator[xml.Element]:
        return map(self.resolved, xml.stream(self.source.archive.read(name), name, tag))

    def _settings(self, name: str) -> xml.Element:
        """An activity's file as far as its first record, which may be a learner's."""
        activity = etree.Element("activity")
        fields = etree.SubElement(activity, "fields")
        for element in xml.stream(self.source.archive.read(name), name, "*"):
            *inner, root = element, *element.iterancestors()
            activity.set("contextid", root.get("contextid", ""))
            if len(inner) != 2:
                break
            etree.SubElement(fields, element.tag).text = element.text
        return activity


def _closed_files(kind: str, fields: xml.Element, offered: list[files.File]) -> list[files.File]:
    """The files that an activity stores but does not offer to learners who open it."""
    if kind == "resource" and any(file.is_main and not is_page(file.path) for file in offered):
        return [file for file in offered if not file.is_main]
    if kind == "imscp" and (revision := field(fields, "revision")):
        return [file for file in offered if file.item_id != revision]
    return offered if is_set(field(fields, "submissionattachments")) else []


def _with_h5p(intro: Item, fields: xml.Element) -> Item:
    """Add the text of the H5P plug-in's content, which it keeps in its settings."""
    folder = references.relative(intro.path, intro.key)
    parameters = h5p.parse(field(fields, "json_content") or "{}")
    content = h5p.Content(field(fields, "machine_name"), parameters, f"{folder}/{{}}".format)
    body = files.as_html(intro.body, intro.format) + content.markup
    return replace(intro, body=body, format="html") if content.markup else intro


def _glossary(glossary: Item, entries: Iterator[xml.Element]) -> Item:
    """The entries that teachers wrote, as one definition list."""
    whole = _at(glossary, "entries")
    pieces = []
    for entry in entries:
        if field(entry, "teacherentry") == "1" and field(entry, "approved") != "0":
            text = _with_text(whole, entry, "definition", f"{whole.key}/{entry.get('id')}")
            definition = files.as_html(text.body, text.format)
            pieces.append(f"<dt>{escape(field(entry, 'concept'))}</dt><dd>{definition}</dd>")
    return replace(whole, body=f"<dl>{''.join(pieces)}</dl>" if pieces else "", format="html")


def _lesson_pages(lesson: Item, pages: Iterator[xml.Element]) -> Iterator[Item]:
    """Yield a lesson's content pages in their linked order, and then any unlinked ones."""
    written: dict[str, list[Item]] = {}
    following = {}
    for page in pages:
        is_content = field(page, "qtype") == _CONTENT_PAGE
        text = _with_text(_part(lesson, page), page, "contents")
        written[page.get("id", "")] = [text] if is_content else []
        following[field(page, "prevpageid")] = page.get("id", "")
    current = "0"
    while (current := following.get(current, "0")) in written:
        yield from written.pop(current)
    for rest in written.values():
        yield from rest


def _named(entry: xml.Element) -> Item:
    key = posixpath.basename(field(entry, "directory"))
    return Item(key, tidy(field(entry, "title")), path=key)


def _at(whole: Item, step: str) -> Item:
    return replace(whole, key=f"{whole.key}/{step}", path=f"{whole.key}/{step}")


def _part(whole: Item, element: xml.Element) -> Item:
    title = f"{whole.title}: {tidy(field(element, 'title'))}"
    return replace(_at(whole, element.get("id", "")), title=title)


def _with_text(item: Item, element: xml.Element, name: str, folder: str = "") -> Item:
    """Give an item a field as its text, whose files are in `folder` or else under its key."""
    body = files.with_own_links(field(element, name), item.path, folder or item.key)
    return replace(item, body=body, format=_format(element, name))


def _has_content(text: str) -> bool:
    """Whether a text has words or a player, and not only a picture or a rule."""
    return bool(re.search(r"\w", visible(text)) or re.search(r"<(?:iframe|video|audio)\b", text))


def _format(element: xml.Element, name: str) -> TextFormat:
    return _FORMATS.get(field(element, f"{name}format"), "html")
