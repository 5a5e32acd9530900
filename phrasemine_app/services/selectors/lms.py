"""Where a course's resources are in its LMS, and how its following of that LMS stands."""

import re
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from django.db.models import Count, Q
from django.utils import timezone
from msgspec import Struct

from phrasemine_app.conf import options
from phrasemine_app.models import Course, CourseLink, Following, Resource
from phrasemine_app.models.lti import Product
from phrasemine_app.services.access import Viewer

GRACE = timedelta(minutes=3)
"""How much longer than `SYNC_SECONDS` it may be since a good sync before staff are warned."""

_MOODLE_KEY = re.compile(r"([a-z0-9]+)_([0-9]+)(?:/([0-9]+)(?:/|$))?")
_CANVAS_KEY = re.compile(r"([a-z]+)_([0-9]+)(?:/|$)")
_CANVAS_PAGES = {
    "page": "pages/page_id:",
    "file": "files/",
    "assignment": "assignments/",
    "discussion": "discussion_topics/",
    "link": "modules/items/",
}


class Standing(NamedTuple):
    """What staff are told of a course's LMS."""

    link: CourseLink
    following: Following | None
    open: int
    closed: int
    """How many of the LMS's resources it shows to learners, and how many it does not."""

    @property
    def is_late(self) -> bool:
        last = self.following and self.following.succeeded
        allowed = timedelta(seconds=options().sync_seconds) + GRACE
        return bool(last and timezone.now() - last > allowed)

    @property
    def has_lapsed(self) -> bool:
        return self.link.course.copies_have_expired


class SyncStatus(Struct):
    """How a course follows its LMS. `lms` is null unless Moodle or Canvas launches it.

    `syncing` is true until a sync that was asked for is done, and `error` says why the last one
    failed. `gaps` name what could not be brought up to date, and `doubts` why material stays a
    draft until staff settle them. While `lapsed`, learners are not shown the copies.
    """

    lms: str | None
    following: bool = False
    syncing: bool = False
    last_good_sync: datetime | None = None
    error: str = ""
    gaps: list[str] = []
    doubts: list[str] = []
    lapsed: bool = False


def link_of(course: Course) -> CourseLink | None:
    """The course's link, if a launch has shown it to be with Moodle or Canvas."""
    links = CourseLink.objects.filter(course=course).exclude(export_id="")
    return links.select_related("course", "deployment__platform", "following").first()


def followed_link(course: Course) -> CourseLink | None:
    """The course's link, if the course follows that LMS."""
    link = link_of(course)
    return link if link and hasattr(link, "following") and not link.following.stopped else None


def sync_status(course: Course) -> SyncStatus:
    if not (link := followed_link(course)):
        return SyncStatus(getattr(link_of(course), "product", None))
    following = link.following
    return SyncStatus(
        link.product,
        following=True,
        syncing=following.asked is not None,
        last_good_sync=following.succeeded,
        error=following.error,
        gaps=following.gaps,
        doubts=[doubt.value for doubt in following.open_doubts],
        lapsed=link.course.copies_have_expired,
    )


def standing(viewer: Viewer) -> Standing | None:
    if not (viewer.is_staff and (link := link_of(viewer.course))):
        return None
    theirs = viewer.resources().filter(source_course=link.source_course, part_of=None)
    shut = Q(held=True) | Q(gone=True)
    counts = theirs.aggregate(open=Count("pk", filter=~shut), closed=Count("pk", filter=shut))
    return Standing(link, getattr(link, "following", None), **counts)


class Addresses:
    """The URLs at which a course's LMS shows its resources. It takes two queries at most."""

    def __init__(self, course: Course) -> None:
        self._course = course

    def of(self, resource: Resource) -> str:
        """Return a resource's URL, or "" if the LMS does not have it. A part has its document's."""
        is_exported = resource.source_course or resource.part_of_id
        link = getattr(self._course, "lti_link", None) if is_exported else None
        if not (link and link.lms_url):
            return ""
        whole = self._divided.get(resource.part_of_id or 0, resource)
        if whole.source_course != link.source_course or whole.gone:
            return ""
        in_lms = _in_moodle if link.product == Product.MOODLE else _in_canvas
        return f"{link.lms_url}/{in_lms(link, whole)}"

    @cached_property
    def _divided(self) -> dict[int, Resource]:
        resources = self._course.resources
        wholes = resources.filter(pk__in=resources.exclude(part_of=None).values("part_of"))
        return wholes.only("course", "source_course", "source_key", "source_path", "gone").in_bulk()


def _in_moodle(link: CourseLink, resource: Resource) -> str:
    course = f"course/view.php?id={quote(link.context, safe='')}"
    if not (key := _MOODLE_KEY.match(resource.source_key)):
        return course
    kind, number, inner = key.groups()
    if kind == "section":
        return f"{course}&sectionid={number}"
    if kind == "label":
        return f"{course}#module-{number}"
    # A lesson is entered by its start, where Moodle begins the attempt.
    chapter = f"&chapterid={inner}" if kind == "book" and inner else ""
    return f"mod/{kind}/view.php?id={number}{chapter}"


def _in_canvas(link: CourseLink, resource: Resource) -> str:
    """An uploaded cartridge has digests for ids, so only its pages and files can be named."""
    if (key := _CANVAS_KEY.match(resource.source_key)) and key[1] in _CANVAS_PAGES:
        return _CANVAS_PAGES[key[1]] + key[2]
    folder, _, name = resource.source_path.partition("/")
    if folder == "wiki_content":
        return f"pages/{quote(name.removesuffix('.html'))}"
    if folder == "web_resources" and "/" not in resource.source_key:
        return f"file_contents/{quote(f'course files/{name}')}"
    return "assignments/syllabus" if name == "syllabus.html" else "modules"
