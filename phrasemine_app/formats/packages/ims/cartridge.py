"""IMS content packages: Common Cartridge, and SCORM 1.2 and 2004. Quizzes are never opened."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from msgspec.structs import replace

from phrasemine_app.formats import xml
from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.packages import links, unread
from phrasemine_app.formats.packages.ims import canvas
from phrasemine_app.formats.packages.ims.access import CartridgeAccess
from phrasemine_app.formats.packages.ims.manifest import DESCRIBED, Entry, Manifest, Resource
from phrasemine_app.formats.packages.ims.outline import sections_of
from phrasemine_app.formats.packages.ims.targets import LINK, Targets
from phrasemine_app.formats.packages.item import Export, Item
from phrasemine_app.formats.packages.numbering import default_name
from phrasemine_app.formats.packages.pictures import Pictures
from phrasemine_app.formats.packages.source import (
    Source,
    as_page,
    is_decoration,
    is_document,
    is_page,
    reworded,
    web_url,
)
from phrasemine_app.formats.readers import webpage
from phrasemine_app.formats.reading import extension

_MADE_FOR_ONE_EXPORT = re.compile(r"I_[0-9A-F]{8}(?:_R)?")
"""Moodle draws new identifiers and paths each time that it writes a cartridge."""
_FEWEST_CHARACTERS = 60
"""A SCORM page with less text than this is a launcher or a frame that scripts fill."""


def read(source: Source) -> Export:
    manifest = Manifest(source)
    if _is_question_bank(manifest):
        raise ReadError(unread.QUESTIONS)
    items = _Cartridge(source, manifest).items()
    return Export(
        manifest.title, items, canvas.course_id(source, manifest), canvas.is_partial(source)
    )


def _is_question_bank(manifest: Manifest) -> bool:
    """Whether it is a QTI package, with nothing but questions and what they show."""
    quizzes = [resource for resource in manifest.resources.values() if resource.is_quiz]
    parts = {part for quiz in quizzes for part in quiz.dependencies}
    parts -= {entry.resource for entry in manifest.entries}
    return bool(quizzes) and all(
        resource.is_quiz
        or key in parts
        or (resource.files and all(map(is_decoration, resource.files)))
        for key, resource in manifest.resources.items()
    )


class _Cartridge:
    def __init__(self, source: Source, manifest: Manifest) -> None:
        self.source, self.manifest = source, manifest
        self.access = CartridgeAccess(source, manifest)
        self.seen: set[str] = set()
        self.targets = Targets(source.archive, manifest)
        self.pictures = Pictures(source.archive, access=self.access.of_picture)

    def items(self) -> Iterator[Item]:
        entries: dict[str, Entry] = {}
        for entry in self.manifest.entries:
            entries.setdefault(entry.resource, entry)
        sections = sections_of(self.manifest.contents, self.access)
        for identifier in dict.fromkeys([*entries, *self.manifest.resources]):
            resource, entry = self.manifest.resources[identifier], entries.get(identifier, Entry())
            key, section = identifier, sections[identifier] if entry.resource else ()
            if _MADE_FOR_ONE_EXPORT.fullmatch(identifier):
                name = entry.title or posixpath.basename("".join(resource.files[:1]))
                key = f"{slug(entry.module)}/{slug(name)}".lstrip("/")
                section = tuple(default_name(n) if n.isdecimal() else n for n in section)
            item = Item(key, entry.title, path=next(iter(resource.files), identifier))
            item = item.within(self.access.resources[identifier])
            try:
                for found in self._resource(resource, item, is_listed=bool(entry.resource)):
                    yield as_page(self._finished(found), entry.module).under(*section)
            except ReadError as error:
                yield replace(item, error=str(error)).under(*section)

    def _finished(self, item: Item) -> Item:
        """Return an item in one language, with its links as relative URLs, and its pictures."""
        if item.path not in self.source.archive.members:
            return item  # it is from an archive inside this one
        item = reworded(item, self.manifest.languages.resolved)
        item = links.rewritten(item, LINK, partial(self.targets.path, item.path))
        return self.pictures.illustrated(item)

    def _resource(self, resource: Resource, item: Item, *, is_listed: bool) -> Iterator[Item]:
        kind, files = resource.kind, resource.files
        if url := web_url(resource.element.get("href", "")):
            yield replace(item, title=item.title or url, url=url)
        elif not files:
            return
        elif kind.startswith(DESCRIBED):
            yield from _described(self.source.xml(files[0]), item)
        elif self.manifest.is_scorm:
            pages = self._scorm_pages(files, item)
            opening = list(islice(pages, 2))  # a lesson of several pages is a section
            name = item.title if len(opening) > 1 else ""
            yield from (page.under(name) for page in chain(opening, pages))
        elif kind == "webcontent" or (kind.startswith("associatedcontent") and is_page(files[0])):
            for name in files:
                opens = name == files[0]
                is_part = is_decoration(name) or (
                    not opens and extension(name) in (".xml", ".json")
                )
                if name in self.seen or (is_part and not (opens and is_listed)):
                    continue
                self.seen.add(name)
                if kind != "webcontent" and name not in self.source.archive.members:
                    continue  # Canvas lists a syllabus even when the course has none
                key = item.key if opens else f"{item.key}/{posixpath.basename(name)}"
                title = item.title if opens else ""
                for file in self.source.file(name, key, title, self.access.files[name]):
                    yield _as_shown(file) if is_page(file.filename) else file

    def _scorm_pages(self, files: list[str], item: Item) -> Iterator[Item]:
        """Yield every page that has text, since the manifest may name only a launcher."""
        members = self.source.archive.members
        if len(self.manifest.resources) == 1:  # many tools do not trouble to list the files
            files = list(dict.fromkeys([*files, *members]))
        for name in files:
            if name in self.seen or not is_document(name) or extension(name) == ".txt":
                continue
            self.seen.add(name)
            for file in self.source.file(name, name, "", self.access.files.get(name, item.access)):
                if not is_page(name) or file.error or self._has_prose(file):
                    yield replace(file, title=item.title if name == files[0] else "")

    def _has_prose(self, page: Item) -> bool:
        try:
            blocks = webpage.read(page.data, self.source.archive.limits).blocks
        except ReadError:
            return True  # it will fail by itself, with the reason
        return sum(len(block.text.encode()) for block in blocks) >= _FEWEST_CHARACTERS


def _described(root: xml.Element, item: Item) -> Iterator[Item]:
    """A link, a tool, or the instructor's opening text of a discussion or an assignment."""
    body = xml.text(root, "text") or xml.text(root, "description")
    url = web_url(xml.attribute(root.find("{*}url"), "href"))
    if xml.local(root) == "cartridge_basiclti_link" and not body:
        return
    plain = xml.attribute(root.find("{*}text"), "texttype") == "text/plain"
    title = item.title or tidy(xml.text(root, "title")) or url
    yield replace(item, title=title, body=body, format="text" if plain else "html", url=url)


def _as_shown(page: Item) -> Item:
    """Turn a page that is only a video or a picture into an item known by its title."""
    if page.error or len(page.data) > 20_000:
        return page
    title, content, _ = webpage.extract(decode(page.data))
    if (page.title or title) and not content.text(strip=True):
        body = (content.inner_html or "").strip()
        shown = Item(page.key, page.title or title, body=body, format="html", path=page.path)
        return shown.within(page.access)
    return page
