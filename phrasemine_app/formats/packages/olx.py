"""Open edX course exports. A unit's text is one item; problems, with their answers, stay shut."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from lxml import etree

from phrasemine_app.formats import html, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages.item import Export, Item
from phrasemine_app.formats.packages.source import Source, is_document, is_future, natural_order
from phrasemine_app.formats.reading import extension

_FOR_SOME_LEARNERS = ("split_test", "conditional", "library_content")
_READ = {"chapter", "sequential", "vertical", "videosequence", "html", "video", *_FOR_SOME_LEARNERS}
_ASSET = re.compile(r"(?:/static/|type@asset\+block@)([^\"'<>?#\\]+)")
_UNWRITTEN = "Include your long course description here"
_MAX_DEPTH = 30


@dataclass
class _Block:
    tag: str
    name: str
    element: xml.Element
    settings: dict[str, Any]

    @property
    def title(self) -> str:
        return tidy(str(self.settings.get("display_name") or ""))


@dataclass
class _Unit:
    key: str
    title: str
    hidden: bool
    texts: list[str] = field(default_factory=list)


def is_course(archive: Archive, name: str) -> bool:
    """Other things are called course.xml too."""
    try:
        root = archive.xml(name)
    except ReadError:
        return True  # `read` will say what is wrong with it
    return root.tag == "course" and bool(root.get("url_name") or root.get("org"))


def read(source: Source) -> Export:
    export = _Export(source)
    return Export(export.course.title, export.items(), export.identity)


class _Export:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.members = source.archive.members
        pointer = source.xml("course.xml")
        self.run = pointer.get("url_name", "")
        names = pointer.get("org"), pointer.get("course"), self.run
        self.identity = "openedx:{}/{}/{}".format(*names) if all(names) else ""
        self.policy = self._json(f"policies/{self.run}/policy.json")
        self.seen: set[str] = set()
        self.course = self._load(pointer, "", "course")
        self.shown = _assets(json.dumps(self.course.settings.get("pdf_textbooks", "")))
        """The files that something open to all learners links to."""

    def items(self) -> Iterator[Item]:
        if "about/overview.html" in self.members:
            overview = self.source.text("about/overview.html")
            # Studio fills a new course's overview with instructions for writing one.
            if _UNWRITTEN not in overview and html.read_blocks(overview):
                yield Item("about/overview", self.course.title, body=overview, format="html")
        yield from self._children(self.course, _Unit("course", self.course.title, False), "", 0)
        for name in sorted(self.members):
            if name.startswith("drafts/vertical/") and name.endswith(".xml"):
                pointer = etree.Element("vertical")
                stem = posixpath.basename(name).removesuffix(".xml")
                yield from self._visit(pointer, stem, _Unit("", "", True), "drafts/", 0)
        for tab in _listed(self.course.settings.get("tabs")):
            if (name := f"tabs/{tab.get('url_slug')}.html") in self.members:
                hidden = _is_on(tab.get("course_staff_only")) or _is_on(tab.get("is_hidden"))
                yield from self.source.file(name, name, tidy(str(tab.get("name", ""))), hidden)
        for name in sorted(self.members, key=natural_order):
            # Pages among the files are widgets for problems, and captions come with their videos.
            loose = extension(name) not in (".html", ".htm", ".srt", ".vtt", ".txt")
            if name.startswith("static/") and is_document(name) and loose:
                linked = _asset_id(name.removeprefix("static/")) in self.shown
                yield from self.source.file(name, name, hidden=not linked)

    def _children(self, block: _Block, unit: _Unit, prefix: str, depth: int) -> Iterator[Item]:
        others: list[Item] = []
        for position, child in enumerate(block.element, 1):
            if child.tag in _READ and depth < _MAX_DEPTH:
                name = child.get("url_name") or f"{block.name}-{position}"
                found = self._visit(child, name, unit, prefix, depth + 1)
                if block.tag == "vertical":
                    others += found  # the unit's own text goes first, and is not yet complete
                else:
                    yield from found
        if html.read_blocks(body := "\n".join(unit.texts)):
            yield Item(unit.key, unit.title, body=body, format="html", hidden=unit.hidden)
        yield from others

    def _visit(
        self, pointer: xml.Element, name: str, unit: _Unit, prefix: str, depth: int
    ) -> Iterator[Item]:
        key = f"{prefix}{pointer.tag}/{name}"
        if key in self.seen:
            return
        self.seen.add(key)
        try:
            block = self._load(pointer, prefix, name)
            hidden = unit.hidden or self._is_restricted(block)
            if block.tag == "video":
                yield from self._video(block, _Unit(key, block.title or unit.title, hidden))
            elif block.tag != "html":
                own = _Unit(key, block.title or unit.title, hidden)
                yield from self._children(block, own, prefix, depth)
            elif hidden == unit.hidden:
                unit.texts.append(self._text(block, prefix, hidden))
            else:
                body = self._text(block, prefix, hidden)
                yield Item(key, block.title or unit.title, body=body, format="html", hidden=True)
        except ReadError as error:
            yield Item(key, unit.title, hidden=True, error=str(error))

    def _load(self, pointer: xml.Element, prefix: str, name: str) -> _Block:
        """A block is written in place, or in a file of its own that `pointer` names."""
        tag, name = pointer.tag, pointer.get("url_name") or name
        element = pointer
        if not len(pointer) and not (pointer.text or "").strip():
            path = self._path(prefix, f"{tag}/{name.replace(':', '/')}.xml")
            if path in self.members or set(pointer.keys()) <= {"url_name"}:
                element = self.source.xml(path)
        settings: dict[str, Any] = {str(k): v for k, v in (*pointer.items(), *element.items())}
        for overrides in _listed([self.policy.get(f"{tag}/{name}")]):
            settings |= overrides
        return _Block(tag, name, element, settings)

    def _path(self, prefix: str, path: str) -> str:
        return prefix + path if prefix + path in self.members else path

    def _is_restricted(self, block: _Block) -> bool:
        settings = block.settings
        start = str(settings.get("start", ""))
        return (
            block.tag in _FOR_SOME_LEARNERS
            or _is_on(settings.get("visible_to_staff_only"))
            or _is_on(settings.get("hide_from_toc"))
            or _is_on(settings.get("is_time_limited"))
            or bool(re.search(r"\[\s*[\"']?\d", str(settings.get("group_access", ""))))
            or is_future(start)
        )

    def _text(self, block: _Block, prefix: str, hidden: bool) -> str:
        if filename := block.settings.get("filename"):
            text = self.source.text(self._path(prefix, f"html/{filename}.html"))
        else:
            inner = (etree.tostring(child, encoding="unicode") for child in block.element)
            text = (block.element.text or "") + "".join(inner)
        if not hidden:
            self.shown |= _assets(text)
        return f"<div>{text}</div>"

    def _video(self, block: _Block, video: _Unit) -> Iterator[Item]:
        """Its transcript in the course's language, or in the first that it has."""
        if not video.hidden:
            self.shown |= _assets(etree.tostring(block.element, encoding="unicode"))
        files = {t.get("language"): t.get("src") for t in block.element.iterchildren("transcript")}
        for transcript in block.element.iterfind("video_asset/transcripts/transcript"):
            code = transcript.get("language_code")
            files.setdefault(code, f"{block.settings.get('edx_video_id')}-{code}.srt")
        preferred = files.get(str(self.course.settings.get("language", "en")))
        for name in filter(None, (preferred, *files.values())):
            if f"static/{name}" in self.members and is_document(name):
                yield from self.source.file(f"static/{name}", video.key, video.title, video.hidden)
                return

    def _json(self, name: str) -> dict[str, Any]:
        if name not in self.members:
            return {}
        try:
            value = json.loads(self.source.text(name))
        except (ValueError, RecursionError):
            raise ReadError(f"{name} is damaged. Export the course again.") from None
        return value if isinstance(value, dict) else {}


def _assets(text: str) -> set[str]:
    return {_asset_id(unquote(name)) for name in _ASSET.findall(text)}


def _asset_id(name: str) -> str:
    return re.sub(r"[^\w.%-]", "_", name)


def _listed(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _is_on(value: object) -> bool:
    return str(value).lower() == "true"
