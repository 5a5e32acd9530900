"""What Canvas keeps from learners, which it records beside a Common Cartridge's own files."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from phrasemine_app.formats import xml
from phrasemine_app.formats.access import CLOSED, OPEN, Access, all_of, closed_if, period
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.markup.parsing import parse
from phrasemine_app.formats.packages import links
from phrasemine_app.formats.packages.ims.manifest import DESCRIBED, Manifest, Resource
from phrasemine_app.formats.packages.ims.targets import SYLLABUS, Targets
from phrasemine_app.formats.packages.source import Source, is_page, is_set

_COURSE = "course_settings/course_settings.xml"
_MARKER = "course_settings/canvas_export.txt"
# A "locked" discussion takes no more replies, but can be read.
_OPEN_STATES = ("", "active", "published", "available", "locked")
_OPENING_DATES = ("unlock_at", "delayed_post_at", "publish_at")
_SCHEDULED = {"post_delayed": "delayed_post_at", "unpublished": "publish_at"}
_FLAGS = ("hidden", "only_visible_to_overrides", "module_locked", "hide_from_students")
TABS = {
    "1": "syllabus",
    "2": "pages",
    "8": "topic",
    "10": "modules",
    "11": "files",
    "14": "announcement",
}


class _Content(NamedTuple):
    """What a page, or the XML of a discussion or an assignment, says of itself."""

    access: Access = OPEN
    fields: Mapping[str, str] = {}
    links: tuple[str, ...] = ()
    for_staff: tuple[str, ...] = ()
    """The URLs of its attachments that are not for learners."""


def course_id(source: Source, manifest: Manifest) -> str:
    """Return an id for a Canvas course, from its account and its number, or else ""."""
    settings = source.optional_xml(_COURSE)
    marked = (key for key, resource in manifest.resources.items() if _MARKER in resource.files)
    course = xml.attribute(settings, "identifier") or next(marked, "")
    account = xml.text(settings, "root_account_uuid") or xml.text(
        source.optional_xml("course_settings/context.xml"), "root_account_uuid"
    )
    return f"canvas:{account}/{course}" if course else ""


def is_partial(source: Source) -> bool:
    """Whether it exports only selected content, which comes without the course's settings."""
    return _MARKER in source.archive.members and _COURSE not in source.archive.members


class Canvas:
    """The limits that Canvas sets on a cartridge's resources. Other cartridges have none."""

    def __init__(self, source: Source, manifest: Manifest, *, embedded: bool = False) -> None:
        """With `embedded`, it has only the limits that keep a file from showing inside a page.

        A "hidden" file is left out of the list of files, and shows wherever a page links to it.
        """
        self._source, self._manifest = source, manifest
        self._course = {} if embedded else _fields(source.optional_xml(_COURSE))
        self._ignored = ("hidden",) if embedded else ()
        self._hidden_tabs = _hidden_tabs(self._course)
        self._modules = self._elements("module_meta.xml", "module")
        self._content = cache(self._read)
        self.limits: defaultdict[str, Access] = defaultdict(lambda: OPEN)
        """What is set on each module, item and file, by its identifier."""
        for module in self._modules:
            for identifier, access in _module_rules(module):
                self.limits[identifier] &= access
        for file in self._elements("files_meta.xml", "file"):
            self.limits[file.get("identifier", "")] &= _file_access(file, self._ignored)
        self.limits.pop("", None)

    def indents(self) -> dict[str, int]:
        """How far each item of a module is indented, by its identifier."""
        items = (item for module in self._modules for item in module.iterfind("{*}items/{*}item"))
        given = {item.get("identifier", ""): xml.text(item, "indent") for item in items}
        return {key: int(indent[:2]) if indent.isdecimal() else 0 for key, indent in given.items()}

    def rules(self) -> Iterator[tuple[str, Access]]:
        """Each limit that is set on a resource, with the resource's identifier."""
        limits = self.limits
        for entry in self._manifest.entries:
            yield entry.resource, all_of(limits[identifier] for identifier in entry.path)
        locate = self._source.archive.locate
        folders = {
            locate(folder.get("path", ""), "web_resources"): _file_access(folder, self._ignored)
            for folder in self._elements("files_meta.xml", "folder")
        }
        term = _term(self._course)
        for identifier, resource in self._manifest.resources.items():
            above = (f[: end.start()] for f in resource.files for end in re.finditer("/", f[:1000]))
            yield identifier, term & limits[identifier]
            yield identifier, all_of(folders.get(folder, OPEN) for folder in above)
            yield identifier, all_of(content.access for content in self._contents(resource))
        for media, track in self._captions():
            yield track, limits[media]

    def file_rules(self) -> Iterator[tuple[str, Access]]:
        """Yield each limit that is set on a single file, with the file's name."""
        for resource in self._manifest.resources.values():
            for name in filter(is_page, resource.files):
                yield name, self._content(name).access
            for content in self._contents(resource):
                for url in content.for_staff:
                    url = re.sub(r"^\$IMS.CC.FILEBASE\$/?", "", unquote(url))
                    for folder in ("", "web_resources", posixpath.dirname(resource.files[0])):
                        yield self._source.archive.locate(url, folder), CLOSED

    def navigated(self, own: dict[str, Access]) -> dict[str, Access]:
        """Close what a hidden tab would list, unless an open module or link leads to it."""
        if not self._hidden_tabs:
            return own
        resources = self._manifest.resources
        targets = Targets(self._source.archive, self._manifest)
        leads: defaultdict[str, list[str]] = defaultdict(list)
        for entry in self._manifest.entries:
            leads["modules"].append(entry.resource)
            for holder in entry.path:
                leads[holder].append(entry.resource)
        for media, track in self._captions():
            leads[media].append(track)
        for identifier, resource in resources.items():
            leads[identifier] += resource.dependencies
            for content in self._contents(resource):
                leads[identifier] += map(targets.identifier, content.links)
        starts = [key for key in resources if self._tab(resources[key]) not in self._hidden_tabs]
        reached = links.reachable({*starts, *({"modules"} - self._hidden_tabs)}, leads, own)
        return {identifier: reached.get(identifier, CLOSED) for identifier in resources}

    def _tab(self, resource: Resource) -> str:
        """The tab without which learners would not find it. An assignment is also in Grades."""
        first = "".join(resource.files[:1])
        fields = {k: v for content in self._contents(resource) for k, v in content.fields.items()}
        if first.startswith("wiki_content/"):
            is_home = self._course.get("default_view", "wiki") == "wiki"
            return "" if is_home and fields.get("front_page") == "true" else "pages"
        if resource.kind.startswith("imsdt"):
            return "" if "assignment" in fields else fields.get("type", "topic")
        if resource.kind.startswith("imswl"):
            return "modules"
        if first.startswith("web_resources/"):
            return "files"
        return "syllabus" if first == SYLLABUS else ""

    def _captions(self) -> Iterator[tuple[str, str]]:
        name = "course_settings/media_tracks.xml"
        # Canvas leaves this file empty when the course has no media.
        if name in self._source.archive.members and self._source.archive.members[name].size:
            for media in self._elements("media_tracks.xml", "media"):
                for track in media:
                    yield media.get("identifierref", ""), track.get("identifierref", "")

    def _elements(self, name: str, tag: str) -> list[xml.Element]:
        root = self._source.optional_xml(f"course_settings/{name}")
        return [] if root is None else list(root.iter(f"{{*}}{tag}"))

    def _contents(self, resource: Resource) -> list[_Content]:
        names = [name for name in resource.files if name.endswith("assignment_settings.xml")]
        if resource.kind.startswith(DESCRIBED):
            others = filter(None, map(self._manifest.resources.get, resource.dependencies))
            settings = (name for other in others for name in other.files if name.endswith(".xml"))
            names += *resource.files[:1], *settings
        else:
            names += (n for n in resource.files[:1] if is_page(n) or n.startswith("wiki_content/"))
        return [self._content(name) for name in names]

    def _read(self, name: str) -> _Content:
        """Read a page's or an assignment's settings. Those that cannot be read close it."""
        try:
            return self._page(name) if is_page(name) else self._described(name)
        except ReadError:
            return _Content(CLOSED)

    def _page(self, name: str) -> _Content:
        markup = self._source.text(name)
        head = re.split(r"(?i)<body\b", markup[:100_000], maxsplit=1)[0]
        fields = {
            meta.attributes.get("name") or "": meta.attributes.get("content") or ""
            for meta in parse(head).css("meta[name]")
        }
        found = links.urls(markup) if self._hidden_tabs else []
        return _Content(_access(fields), fields, tuple(found))

    def _described(self, name: str) -> _Content:
        root = self._source.xml(name)
        inner = [*root.iterfind("{*}assignment"), *root.iterfind("{*}extensions/{*}assignment")]
        rules = [_access(_fields(holder)) for holder in (root, *inner)]
        for override in root.iter("{*}override"):  # the dates that some learners have instead
            rules.append(period(override.get("unlock_at", ""), override.get("lock_at", "")))
        found = links.urls(xml.text(root, "text"))
        for_staff: list[str] = []
        for attachment in root.iter("{*}attachment"):
            shown = attachment.get("role", "All") in ("All", "Learner")
            (found if shown else for_staff).append(attachment.get("href", ""))
        return _Content(all_of(rules), _fields(root), tuple(found), tuple(for_staff))


def _fields(element: xml.Element | None) -> dict[str, str]:
    children = () if element is None else element
    return {xml.local(child): (child.text or "").strip() for child in children}


def _access(fields: Mapping[str, str]) -> Access:
    state = fields.get("workflow_state", "").strip()
    is_scheduled = fields.get(_SCHEDULED.get(state, ""), "").strip()
    return (
        closed_if(state not in _OPEN_STATES and not is_scheduled)
        & closed_if(any(is_set(fields.get(flag)) for flag in _FLAGS))
        & all_of(period(opens=fields.get(date, "")) for date in _OPENING_DATES)
        & period(closes=fields.get("lock_at", ""))
    )


def _file_access(element: xml.Element, ignored: Collection[str] = ()) -> Access:
    """Return the access to a file, folder or module, where "locked" means unpublished."""
    fields = {name: value for name, value in _fields(element).items() if name not in ignored}
    return _access(fields) & closed_if(is_set(fields.get("locked")))


def _module_rules(module: xml.Element) -> Iterator[tuple[str, Access]]:
    """The module's limits, and each item's under its own identifier and its content's."""
    conditions = [
        *module.iterfind("{*}prerequisites/*"),
        *module.iterfind("{*}assignment_overrides/*"),
    ]
    access = _file_access(module) & closed_if(conditions)
    yield module.get("identifier", ""), access
    items = module.findall("{*}items/{*}item")
    required = set()
    if is_set(xml.text(module, "require_sequential_progress")):
        required = {xml.text(r, "identifierref") for r in module.iter("{*}completionRequirement")}
    unlisted = required - {item.get("identifier") for item in items}
    for item in items:
        for identifier in (item.get("identifier", ""), xml.text(item, "identifierref")):
            yield identifier, access & _access(_fields(item))
        if unlisted or item.get("identifier") in required:  # the rest wait until this is done
            access = CLOSED


def _term(course: Mapping[str, str]) -> Access:
    """The course's own dates, if it shuts learners out before or after them."""
    if not is_set(course.get("restrict_enrollments_to_course_dates")):
        return OPEN
    start = course.get("start_at", "") if is_set(course.get("restrict_student_future_view")) else ""
    end = course.get("conclude_at", "") if is_set(course.get("restrict_student_past_view")) else ""
    return period(start, end)


def _hidden_tabs(course: Mapping[str, str]) -> set[str]:
    try:
        tabs = json.loads(course.get("tab_configuration") or "[]")
        hidden = {TABS.get(str(tab["id"]), "") for tab in tabs if is_set(tab.get("hidden"))}
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        hidden = set(TABS.values())
    return hidden - {"", course.get("default_view", "")}
