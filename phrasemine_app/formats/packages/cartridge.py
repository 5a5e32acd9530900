"""IMS content packages: Common Cartridge, and SCORM 1.2 and 2004. Quizzes are never opened."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from phrasemine_app.formats import webpage, xml
from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.packages import canvas
from phrasemine_app.formats.packages.item import Export, Item
from phrasemine_app.formats.packages.source import Source, in_section, is_document, web_address
from phrasemine_app.formats.reading import READERS, extension

_MADE_FOR_ONE_EXPORT = re.compile(r"I_[0-9A-F]{8}(?:_R)?")
"""Moodle draws new identifiers and paths each time that it writes a cartridge."""
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_FEWEST_CHARACTERS = 60
"""A SCORM page with less text than this is a launcher or a frame that scripts fill."""


class _Entry(NamedTuple):
    """A resource's place in the course's table of contents."""

    title: str = ""
    module: str = ""
    hidden: bool = False


def read(source: Source) -> Export:
    manifest = source.xml("imsmanifest.xml")
    organisations = manifest.findall("{*}organizations/{*}organization")
    default = xml.attribute(manifest.find("{*}organizations"), "default")
    organisations.sort(key=lambda organisation: organisation.get("identifier") != default)
    title = xml.text(manifest, "metadata/lom/general/title/string")
    if organisations and not title:
        title = xml.text(organisations[0], "title")
    items = _Cartridge(source, manifest).items(organisations)
    return Export(tidy(title), items, canvas.course_id(source, manifest), canvas.is_partial(source))


class _Cartridge:
    def __init__(self, source: Source, manifest: xml.Element) -> None:
        self.source = source
        self.resources = {
            resource.get("identifier", ""): resource for resource in manifest.iter("{*}resource")
        }
        self.scorm = any(
            xml.attribute(resource, "scormType") or xml.attribute(resource, "scormtype")
            for resource in self.resources.values()
        )
        self.withheld = canvas.Withheld(source)
        self.seen: set[str] = set()

    def items(self, organisations: list[xml.Element]) -> Iterator[Item]:
        entries: dict[str, _Entry] = {}
        for organisation in organisations:
            for identifier, entry in self._contents(organisation, _Entry()):
                first = entries.setdefault(identifier, entry)
                entries[identifier] = first._replace(hidden=first.hidden or entry.hidden)
        hidden = {
            identifier
            for identifier, resource in self.resources.items()
            if entries.get(identifier, _Entry()).hidden or _for_staff(resource)
        }
        for identifier in list(hidden):  # and so are their attachments
            hidden.update(self._dependencies(self.resources[identifier]))
        for identifier in dict.fromkeys([*entries, *self.resources]):
            if (resource := self.resources.get(identifier)) is None:
                continue
            entry = entries.get(identifier, _Entry())
            key = identifier
            if _MADE_FOR_ONE_EXPORT.fullmatch(identifier):
                name = entry.title or posixpath.basename("".join(self._files(resource)[:1]))
                key = f"{slug(entry.module)}/{slug(name)}".lstrip("/")
            withheld = identifier in hidden and (identifier in entries or not self.scorm)
            item = Item(key, entry.title, hidden=withheld or self.withheld.has_id(identifier))
            try:
                for found in self._resource(resource, item):
                    yield in_section(found, entry.module)
            except ReadError as error:
                yield replace(item, error=str(error))

    def _contents(self, parent: xml.Element, outer: _Entry) -> Iterator[tuple[str, _Entry]]:
        for item in parent.iterchildren("{*}item"):
            hidden = item.get("isvisible") in ("false", "0")
            hidden = hidden or outer.hidden or self.withheld.has_id(item.get("identifier", ""))
            entry = _Entry(tidy(xml.text(item, "title")), outer.title, hidden)
            if identifier := item.get("identifierref"):
                yield identifier, entry
            yield from self._contents(item, entry)

    def _dependencies(self, resource: xml.Element) -> list[str]:
        return [link.get("identifierref", "") for link in resource.iterchildren("{*}dependency")]

    def _files(self, resource: xml.Element) -> list[str]:
        """Its members, the one that it opens with first."""
        bases = [element.get(_XML_BASE, "") for element in (resource, *resource.iterancestors())]
        folder = posixpath.join(*reversed(bases))
        addresses = [element.get("href") for element in (resource, *resource.iter("{*}file"))]
        local = (address for address in addresses if address and not web_address(address))
        return list(dict.fromkeys(self.source.archive.locate(a, folder) for a in local))

    def _resource(self, resource: xml.Element, item: Item) -> Iterator[Item]:
        kind, files = resource.get("type", ""), self._files(resource)
        if url := web_address(resource.get("href", "")):
            yield replace(item, title=item.title or url, url=url)
        elif not files:
            return
        elif kind.startswith(("imswl", "imsdt", "assignment", "imsbasiclti")):
            yield from self._described(resource, self.source.xml(files[0]), item)
        elif self.scorm:
            yield from self._scorm_pages(files, item)
        elif kind == "webcontent" or (kind.startswith("associatedcontent") and _is_page(files[0])):
            withheld = item.hidden or self.withheld.has_assignment(files)
            for name in files:
                opens = name == files[0]
                if name in self.seen or not (opens or is_document(name)):
                    continue
                self.seen.add(name)
                if kind != "webcontent" and name not in self.source.archive.members:
                    continue  # Canvas lists a syllabus even when the course has none
                hidden = withheld or self.withheld.has_file(name)
                key = item.key if opens else f"{item.key}/{posixpath.basename(name)}"
                for file in self.source.file(name, key, item.title if opens else "", hidden):
                    yield _as_shown(file) if _is_page(file.filename) else file

    def _described(self, resource: xml.Element, root: xml.Element, item: Item) -> Iterator[Item]:
        """A link, a tool, or the instructor's opening text of a discussion or an assignment."""
        body = xml.text(root, "text") or xml.text(root, "description")
        url = web_address(xml.attribute(root.find("{*}url"), "href"))
        if xml.local(root) == "cartridge_basiclti_link" and not body:
            return
        settings = [self.resources.get(identifier) for identifier in self._dependencies(resource)]
        files = [name for other in settings if other is not None for name in self._files(other)]
        plain = xml.attribute(root.find("{*}text"), "texttype") == "text/plain"
        yield replace(
            item,
            title=item.title or tidy(xml.text(root, "title")) or url,
            body=body,
            format="text" if plain else "html",
            url=url,
            hidden=item.hidden or canvas.is_withheld(root) or self.withheld.by_settings(files),
        )

    def _scorm_pages(self, files: list[str], item: Item) -> Iterator[Item]:
        """Its manifest may name only a launcher, so every page that has text is an item."""
        members = self.source.archive.members
        if len(self.resources) == 1:  # many tools do not trouble to list the files
            files = list(dict.fromkeys([*files, *members]))
        for name in files:
            if name in self.seen or not is_document(name) or extension(name) == ".txt":
                continue
            self.seen.add(name)
            for file in self.source.file(name, name, "", item.hidden):
                if not _is_page(name) or file.error or self._has_prose(file):
                    yield replace(file, title=item.title if name == files[0] else "")

    def _has_prose(self, page: Item) -> bool:
        try:
            blocks = webpage.read(page.data, self.source.archive.limits).blocks
        except ReadError:
            return True  # it will fail by itself, with the reason
        return sum(len(block.text.encode()) for block in blocks) >= _FEWEST_CHARACTERS


def _is_page(name: str) -> bool:
    return READERS.get(extension(name)) == "webpage"


def _for_staff(resource: xml.Element) -> bool:
    roles = {xml.text(role, "value") for role in resource.iter("{*}intendedEndUserRole")}
    return (bool(roles) and "Learner" not in roles) or resource.get("intendeduse") == "lessonplan"


def _as_shown(page: Item) -> Item:
    """A page of an LMS may be only a video or a picture: it is then known by its title."""
    head = page.data[:4096].decode(errors="replace")
    hidden = page.hidden or canvas.is_withheld_page(head)
    if page.error or len(page.data) > 20_000:
        return replace(page, hidden=hidden)
    title, content = webpage.extract(decode(page.data))
    if (page.title or title) and not (content and content.text(strip=True)):
        body = (content.inner_html or "").strip() if content else ""
        return Item(page.key, page.title or title, body=body, format="html", hidden=hidden)
    return replace(page, hidden=hidden)
