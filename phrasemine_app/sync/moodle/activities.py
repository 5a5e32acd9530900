"""Fetch each activity of a Moodle course, and write it as a backup's file for that activity."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from html import escape
from io import BytesIO
from typing import Any
from urllib.parse import quote

import msgspec
from django.utils.translation import gettext as _

from phrasemine_app.conf import options
from phrasemine_app.formats import xml
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.sync.export import Export, element
from phrasemine_app.sync.moodle import answers
from phrasemine_app.sync.moodle.answers import Chapter, File, Module, Record, Settings
from phrasemine_app.sync.moodle.areas import Area, Areas
from phrasemine_app.sync.moodle.service import LackingError, MoodleError, Service

MATERIAL = {
    "page": "pages",
    "url": "urls",
    "label": "labels",
    "resource": "resources",
    "folder": "folders",
    "book": "books",
    "glossary": "glossaries",
    "lesson": "lessons",
    "assign": "assignments",
}
"""The kinds of activity that hold material, each with the word for it in Moodle's functions."""
DESCRIBED = {
    "scorm": "scorms",
    "h5pactivity": "h5pactivities",
    "forum": "forums",
    "quiz": "quizzes",
    "choice": "choices",
    "feedback": "feedbacks",
    "wiki": "wikis",
    "workshop": "workshops",
}
"""The kinds of which only a description or a package is read."""
_IN_THE_OUTLINE = ("label", "resource", "folder", "book", "glossary", *DESCRIBED)
"""The kinds that can do without their list, and then have the course page's description."""
ENTRIES, LESSON_PAGES = "mod_glossary_get_entries_by_letter", "mod_lesson_get_pages"
ENTRIES_AT_ONCE = 500

_CHAPTER_TITLES = re.compile(r"<h3>.*?</h3>(?:<h4>.*?</h4>)?", re.DOTALL)
_WHOLE_PAGE = re.compile(r"\s*<(?:!doctype|html)\b", re.IGNORECASE)
_FRAMED = re.compile(r'<div class="(?:no-overflow|text_to_html)">(.*)</div>', re.DOTALL)


def listing_function(kind: str) -> str:
    if kind == "assign":
        return "mod_assign_get_assignments"
    return f"mod_{kind}_get_{(MATERIAL | DESCRIBED)[kind]}_by_courses"


def assignments_by_course(service: Service, *capabilities: str) -> list[dict[str, Any]]:
    """List the course with its assignments, or nothing if the account lacks these capabilities."""
    asked = {"courseids": [service.course_id], "capabilities": [*capabilities]}
    answer = service.call(
        listing_function("assign"), dict[str, Any], includenotenrolledcourses=1, **asked
    )
    return service.parsed(answer.get("courses"), list[dict[str, Any]])


class Activities:
    def __init__(self, service: Service, export: Export, areas: Areas, modules: list[Module]):
        self._service, self._export, self._areas, self._modules = service, export, areas, modules
        self._listings: dict[str, dict[int, Record] | LtiError] = {}

    def written(self, module: Module) -> xml.Element | None:
        """Return an activity's file, or None if learners cannot open it and Moodle withholds it.

        Raises `LtiError` if Moodle does not give all of it.
        """
        record, kind = self._record(module), module.modname
        if kind == "lesson" and record.intro is None:
            return None
        area = partial(Area, module.contextid, f"mod_{kind}")
        fields = {name: getattr(record, name) for name in Settings.__struct_fields__}
        # An assignment's description is given only while learners may read it.
        fields["alwaysshowdescription"] = kind == "assign" and record.intro is not None
        for name, own, listed in (
            ("intro", area("intro"), record.introfiles),
            ("content", area("content"), record.contentfiles),
            ("activity", area("activityattachment"), record.activityattachments),
        ):
            if text := fields[name]:
                fields[name] = self._areas.text(own, text, listed)
        if kind in ("resource", "folder"):
            self._areas.add(area("content"), module.contents)
        self._areas.add(area("introattachment"), record.introattachments)
        self._areas.add(area("package"), _packages(record))
        inner: Iterable[xml.Element] = ()
        if kind == "book":
            inner = [element("chapters", *self._chapters(module))]
        elif kind == "glossary":
            inner = [element("entries", *self._entries(module))]
        elif kind == "lesson":
            inner = [element("pages", *self._lesson_pages(module))]
        return element("activity", element(kind, *inner, fields=fields), contextid=module.contextid)

    def _record(self, module: Module) -> Record:
        kind = module.modname
        described = Record(intro=module.description, introfiles=None)
        if kind not in MATERIAL | DESCRIBED:
            return described
        if kind not in self._listings:
            try:
                self._listings[kind] = {each.id: each for each in self._listed(kind)}
            except LtiError as error:
                self._listings[kind] = error
        if isinstance(listing := self._listings[kind], LtiError):
            if kind in _IN_THE_OUTLINE and isinstance(listing, LackingError):
                return described
            raise listing
        record = listing.get(module.instance)
        if record is None or (kind == "page" and record.content is None):
            raise LtiError(_("Moodle left it out of its answer."))
        return record

    def _listed(self, kind: str) -> list[Record]:
        service, function = self._service, listing_function(kind)
        arguments: dict[str, Any] = {"courseids": [service.course_id]}
        if kind == "forum":
            return service.call(function, list[Record], **arguments)
        if kind == "assign":
            listed = [each.get("assignments") for each in assignments_by_course(service)]
            return [each for some in service.parsed(listed, list[list[Record]]) for each in some]

        def fetch() -> list[Record]:
            answer = service.call(function, dict[str, Any], **arguments)
            return service.parsed(answer.get((MATERIAL | DESCRIBED)[kind]), list[Record])

        return self._pages(fetch) if kind == "page" else fetch()

    def _pages(self, fetch: Callable[[], list[Record]]) -> list[Record]:
        """Moodle gives all pages in one answer, which is kept until the outline shows a change."""
        pages = [each for each in self._modules if each.modname == "page" and each.uservisible]
        version = ("pages", [(each.id, each.contents) for each in pages])
        kept = self._export.text(version, lambda: msgspec.json.encode(fetch()).decode())
        records = msgspec.json.decode(kept, type=list[Record])
        if {each.instance for each in pages} - {r.id for r in records if r.content is not None}:
            self._export.forget(version)
        return records

    def _chapters(self, module: Module) -> Iterator[xml.Element]:
        structure = next((each for each in module.contents if each.filename == "structure"), None)
        if structure is None:
            raise LtiError(_("Moodle left its chapters out of its answer."))
        tops = self._service.decoded(structure.content, list[Chapter])
        chapters = (each for top in tops for each in (top, *top.subitems) if each.href)
        for number, chapter in enumerate(chapters, 1):
            key = chapter.href.partition("/")[0]
            own = [
                msgspec.structs.replace(each, filepath=path.removeprefix(f"/{key}"))
                for each in module.contents
                if (path := each.filepath or "").startswith(f"/{key}/")
            ]
            if not own:
                raise LtiError(_("Moodle left its chapters out of its answer."))
            page, *files = own
            version = (page.fileurl, page.timemodified)
            text = self._export.text(version, partial(self._chapter, page))
            for file in files:  # Moodle has made their URLs relative
                path = f"{file.filepath}{file.filename}"
                for spelling in {quote(path[1:]), escape(path[1:])}:
                    text = text.replace(f'="{spelling}', f'="@@PLUGINFILE@@/{spelling}')
            area = Area(module.contextid, "mod_book", "chapter", key)
            fields = {
                "pagenum": number,
                "subchapter": chapter.level,
                "hidden": chapter.hidden,
                "title": chapter.title,
                "content": self._areas.text(area, text, files),
            }
            yield element("chapter", fields=fields, id=key)

    def _chapter(self, page: File) -> str:
        """Fetch a chapter's text, without the headings and the frame that Moodle adds to it."""
        content = BytesIO()
        self._service.download(page.fileurl or "", content, options().limits.text_size)
        text = content.getvalue().decode(errors="replace")
        titles = _CHAPTER_TITLES.match(text)
        text = text[titles.end() :] if titles else text
        if _WHOLE_PAGE.match(text):  # such as a proxy's page for signing in
            raise LtiError(_("Moodle sent something other than the chapter that it lists."))
        return _unframed(text)

    def _entries(self, module: Module) -> Iterator[xml.Element]:
        """Yield a glossary's entries. Those of learners are dropped unread, with their files."""
        done, count = 0, 1
        while done < count:
            paging = {"from": done, "limit": ENTRIES_AT_ONCE}
            some = self._service.call(
                ENTRIES, answers.Entries, id=module.instance, letter="ALL", **paging
            )
            done, count = done + len(some.entries), some.count
            if done < count and not some.entries:
                raise LtiError(_("Moodle left some of its entries out of its answer."))
            for entry in (each for each in some.entries if each.teacherentry):
                area = Area(module.contextid, "mod_glossary", "entry", str(entry.id))
                text = self._areas.text(area, entry.definition, entry.definitioninlinefiles)
                fields = {name: getattr(entry, name) for name in entry.__struct_fields__}
                fields |= {"definition": text, "definitioninlinefiles": None}
                yield element("entry", fields=fields, id=entry.id)

    def _lesson_pages(self, module: Module) -> Iterator[xml.Element]:
        try:
            listed = self._service.call(LESSON_PAGES, answers.LessonPages, lessonid=module.instance)
        except MoodleError as error:
            if error.code == "lessonnotready2":  # it has no page yet
                return
            raise
        for page in (each.page for each in listed.pages):
            area = Area(module.contextid, "mod_lesson", "page_contents", str(page.id))
            text = self._areas.text(area, _unframed(page.contents), None, page.timemodified)
            yield element(
                "page", fields=msgspec.structs.asdict(page) | {"contents": text}, id=page.id
            )


def _unframed(text: str) -> str:
    """Take off the elements that Moodle puts around a text that it formats."""
    while framed := _FRAMED.fullmatch(text):
        text = framed[1]
    return text


def _packages(record: Record) -> list[File]:
    """The file of an H5P activity, or of a SCORM package."""
    if not record.packageurl:
        return record.package
    size, digest = record.packagesize, record.sha1hash or ""
    return [File(record.reference, "/", record.packageurl, size, content=digest)]
