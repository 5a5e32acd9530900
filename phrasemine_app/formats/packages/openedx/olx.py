"""Open edX course exports. A unit's text is one item, and problems are never read."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from typing import Any
from urllib.parse import unquote

from lxml import etree
from msgspec.structs import replace

from phrasemine_app.formats import xml
from phrasemine_app.formats.access import CLOSED, OPEN, Access
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages import links
from phrasemine_app.formats.packages.item import Export, Item
from phrasemine_app.formats.packages.openedx.access import (
    FOR_SOME_LEARNERS,
    INHERITED,
    block_access,
    decoded,
)
from phrasemine_app.formats.packages.pictures import Pictures
from phrasemine_app.formats.packages.source import (
    Source,
    is_decoration,
    is_document,
    is_set,
    natural_order,
)
from phrasemine_app.formats.readers import html
from phrasemine_app.formats.reading import extension
from phrasemine_app.formats.sections import Section

_READ = {"chapter", "sequential", "vertical", "videosequence", "html", "video", *FOR_SOME_LEARNERS}
_SECTIONS = ("chapter", "sequential", "videosequence")
_ASSET = re.compile(r"(?:/static/|type@asset\+block@)([^\"'<>?#\\]+)")
_LINK = re.compile(
    r"""(?<=["'])(?:/static/|/asset-v1:[^"'<>/@]{1,300}@asset\+block[@/]|/c4x/[\w./-]{1,200}/asset/"""
    r"""|(?P<block>/jump_to_id/))(?P<name>[^"'<>?#\\]{1,500})"""
)
_YOUTUBE_ID = re.compile(r"[\w-]{11}")
_HANDOUTS = "info/handouts.html"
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
    access: Access
    inherited: dict[str, Any] = field(default_factory=dict)
    section: Section = ()
    texts: list[str] = field(default_factory=list)

    def item(self, body: str) -> Item:
        item = Item(self.key, self.title, body=body, format="html", path=self.key)
        return item.within(self.access).under(*self.section)


def is_course(archive: Archive, name: str) -> bool:
    """Whether a file called course.xml is the root of an Open edX course."""
    if not archive.members[name].size:
        return False
    try:
        root = archive.xml(name)
    except ReadError:
        return True  # `read` will say what is wrong with it
    return root.tag == "course" and bool(
        root.get("url_name") or root.get("org") or root.findall("chapter[@url_name]")
    )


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
        self.sections: dict[str, Section] = {}
        """Of the chapters and subsections that have been read, by their ids."""
        self.course = self._load(pointer, "", "course")
        self.linked: dict[str, Access] = {}
        """For each file, when something that links to it is open."""
        self.paths: dict[str, str] = {}
        """For each block, the path of the item that shows it, or of the first that it holds."""
        self.assets = {
            _asset_id(name.removeprefix("static/")): name
            for name in self.members
            if name.startswith("static/")
        }

    def items(self) -> Iterator[Item]:
        pictures = Pictures(self.source.archive)
        for item in list(self._pages()):  # a link may lead to a later one
            yield pictures.illustrated(links.rewritten(item, _LINK, self._target))
        for name in sorted(self.assets.values(), key=natural_order):
            access = self.linked.get(_asset_id(name.removeprefix("static/")))
            # Pages among the files are widgets for problems, and captions come with their videos.
            if is_decoration(name) or extension(name) in (
                ".html",
                ".htm",
                ".srt",
                ".vtt",
                ".sjson",
            ):
                continue
            # The files that only problems use include their graders and their data.
            if access is not None or (is_document(name) and extension(name) != ".txt"):
                yield from self.source.file(name, name, access=access or CLOSED)

    def _target(self, link: re.Match[str]) -> str:
        name = unquote(link["name"])
        if link["block"]:
            return self.paths.get(name, f"block/{name}")
        return self.assets.get(_asset_id(name), f"static/{name}")

    def _pages(self) -> Iterator[Item]:
        course = self._inside(_Unit("", "", OPEN), self.course, "course")
        self._link([json.dumps(self.course.settings.get("pdf_textbooks", ""))], course.access)
        if "about/overview.html" in self.members:  # it is shown before the course starts
            overview = self._page("about/overview.html", OPEN)
            # Studio fills a new course's overview with instructions for writing one.
            if _UNWRITTEN not in overview and html.read_blocks(overview):
                yield _Unit("about/overview", self.course.title, OPEN).item(overview)
        if html.read_blocks(handouts := self._page(_HANDOUTS, course.access)):
            yield _Unit("info/handouts", "Handouts", course.access).item(handouts)
        yield from self._children(self.course, course, "", 0)
        for name in sorted(self.members):
            if name.startswith("drafts/vertical/") and name.endswith(".xml"):
                pointer = etree.Element("vertical")
                stem = posixpath.basename(name).removesuffix(".xml")
                yield from self._visit(pointer, stem, _Unit("", "", CLOSED), "drafts/", 0)
        for tab in _listed(decoded(self.course.settings.get("tabs"))):
            if (name := f"tabs/{tab.get('url_slug')}.html") in self.members:
                hidden = is_set(tab.get("course_staff_only")) or is_set(tab.get("is_hidden"))
                access = CLOSED if hidden else course.access
                self._page(name, access)
                yield from self.source.file(name, name, tidy(str(tab.get("name", ""))), access)

    def _page(self, name: str, access: Access) -> str:
        """The text of a page outside the course's units, if it is there. Its links are noted."""
        with suppress(ReadError):
            self._link(links.urls(text := self.source.text(name)), access)
            return text
        return ""

    def _link(self, urls: Iterable[str], access: Access) -> None:
        for url in urls:
            for name in _ASSET.findall(url):
                asset = _asset_id(unquote(name))
                self.linked[asset] = self.linked.get(asset, CLOSED) | access

    def _inside(self, outer: _Unit, block: _Block, key: str) -> _Unit:
        settings = outer.inherited | block.settings
        access = outer.access & block_access(block.tag, settings, self.course.settings)
        inherited = {name: settings[name] for name in INHERITED if name in settings}
        section = outer.section
        if block.tag in _SECTIONS:
            section = self.sections[block.name] = (*section, block.title)
        elif parent := str(block.settings.get("parent_url", "")):  # only a draft has one
            section = self.sections.get(re.split("[@/]", parent)[-1], section)
        return _Unit(key, block.title or outer.title, access, inherited, section)

    def _children(self, block: _Block, unit: _Unit, prefix: str, depth: int) -> Iterator[Item]:
        others: list[Item] = []
        for position, child in enumerate(block.element, 1):
            if block.tag == "vertical":
                self.paths[child.get("url_name", "")] = unit.key
            if child.tag in _READ and depth < _MAX_DEPTH:
                name = child.get("url_name") or f"{block.name}-{position}"
                found = list(self._visit(child, name, unit, prefix, depth + 1))
                if found:
                    self.paths[name] = found[0].path
                if block.tag == "vertical":
                    others += found  # the unit's own text goes first, and is not yet complete
                else:
                    yield from found
        if html.read_blocks(body := "\n".join(unit.texts)):
            yield unit.item(body)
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
            own = self._inside(unit, block, key)
            if block.tag == "video":
                youtube = _youtube_id(block)
                if youtube and own.access == unit.access:
                    player = f"https://www.youtube.com/embed/{youtube}"
                    unit.texts.append(
                        f'<iframe src="{player}" title="{escape(own.title)}"></iframe>'
                    )
                url = youtube and f"https://www.youtube.com/watch?v={youtube}"
                for item in self._video(block, own):
                    yield replace(item, url=url, path=key).under(*own.section)
            elif block.tag != "html":
                yield from self._children(block, own, prefix, depth)
            elif own.access == unit.access:
                unit.texts.append(self._text(block, prefix, own.access))
            else:
                yield own.item(self._text(block, prefix, own.access))
        except ReadError as error:
            yield Item(key, unit.title, hidden=True, error=str(error)).under(*unit.section)

    def _load(self, pointer: xml.Element, prefix: str, name: str) -> _Block:
        """Load a block, which is written inline or in the file that `pointer` names."""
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

    def _text(self, block: _Block, prefix: str, access: Access) -> str:
        if filename := block.settings.get("filename"):
            text = self.source.text(self._path(prefix, f"html/{filename}.html"))
        else:
            inner = (etree.tostring(child, encoding="unicode") for child in block.element)
            text = (block.element.text or "") + "".join(inner)
        self._link(links.urls(text), access)
        return f"<div>{text}</div>"

    def _video(self, block: _Block, video: _Unit) -> Iterator[Item]:
        """Yield a video's transcript in the course's language, or else in its first."""
        self._link([etree.tostring(block.element, encoding="unicode")], video.access)
        files = {t.get("language"): t.get("src") for t in block.element.iterchildren("transcript")}
        for transcript in block.element.iterfind("video_asset/transcripts/transcript"):
            code = transcript.get("language_code")
            stem = f"{block.settings.get('edx_video_id')}-{code}"
            suffix = "sjson" if f"static/{stem}.sjson" in self.members else "srt"
            files.setdefault(code, f"{stem}.{suffix}")
        if isinstance(named := decoded(block.settings.get("transcripts")), dict):
            files = {code: str(name) for code, name in named.items()} | files
        # Older courses keep the English one as JSON, named for the video.
        for setting in ("sub", "youtube_id_1_0"):
            name = f"subs_{block.settings.get(setting)}.srt.sjson"
            if f"static/{name}" in self.members:
                files.setdefault("en", name)
        # The link lets the transcript's page play the video.
        url = (
            f"https://www.youtube.com/watch?v={youtube}" if (youtube := _youtube_id(block)) else ""
        )
        preferred = files.get(str(self.course.settings.get("language", "en")))
        for name in filter(None, (preferred, *files.values())):
            if (path := f"static/{name}") not in self.members:
                continue
            if name.endswith(".sjson"):
                data = _captions(self._json(path), path)
                yield Item(video.key, video.title, f"{name}.vtt", data, url=url).within(
                    video.access
                )
                return
            if is_document(name):
                for item in self.source.file(path, video.key, video.title, video.access):
                    yield replace(item, url=url)
                return

    def _json(self, name: str) -> dict[str, Any]:
        if name not in self.members:
            return {}
        try:
            value = json.loads(self.source.text(name))
        except (ValueError, RecursionError):
            raise ReadError(f"{name} is damaged. Export the course again.") from None
        return value if isinstance(value, dict) else {}


def _youtube_id(video: _Block) -> str:
    """The id of a video at its normal speed. Older courses list one for each speed."""
    by_speed = re.search(r"\b1\.0+:([\w-]+)", str(video.settings.get("youtube", "")))
    given = str(video.settings.get("youtube_id_1_0") or (by_speed[1] if by_speed else ""))
    return given if _YOUTUBE_ID.fullmatch(given) else ""


def _captions(transcript: dict[str, Any], name: str) -> bytes:
    """WebVTT, from Open edX's own lists of texts and of their times in milliseconds."""

    def clock(time: float) -> str:
        minutes, rest = divmod(int(time), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"

    try:
        cues = zip(transcript["start"], transcript["end"], transcript["text"], strict=False)
        lines = (f"{clock(a)} --> {clock(b)}\n{tidy(text or '')}" for a, b, text in cues)
        return "\n\n".join(["WEBVTT", *lines]).encode(errors="replace")
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise ReadError(f"{name} is damaged. Export the course again.") from None


def _asset_id(name: str) -> str:
    return re.sub(r"[^\w.%-]", "_", name)


def _listed(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []
