"""A resource's page, its original file, and the list of a course's resources."""

from dataclasses import dataclass
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.functional import cached_property
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models import Resource
from phrasemine_app.models.resources import MOST_MARKS
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity, searches, visits
from phrasemine_app.views.lti.links import links_page
from phrasemine_app.views.page import course_page, found_or_404, render_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.parts import contents
from phrasemine_app.views.reading.pages import drawn_of
from phrasemine_app.views.reading.text import text_of
from phrasemine_app.views.sharing import Shared
from phrasemine_app.web.downloads import download
from phrasemine_app.web.embeds import embed

LISTS = {"": _("All"), "newest": _("Newest"), "unplaced": _("In no topic")}
STAFF_LISTS = {
    "drafts": _("Drafts"),
    "queued": _("Queued"),
    "failed": _("Failed"),
    "duplicates": _("Duplicates"),
}
WITHHELD = {
    "notes": _("speaker's notes"),
    "comments": _("comments"),
    "hidden": _("hidden content"),
    "solutions": _("solutions"),
}


@course_page
def resources(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    lists = LISTS | STAFF_LISTS if viewer.is_staff else LISTS
    show = request.GET.get("show", "")
    show = show if show in lists else ""
    page = paged(request, selectors.resources.named_list(viewer, show))
    return render_page(
        request,
        viewer,
        "resources.html",
        section="resources",
        lists=lists,
        show=show,
        page=page,
        rows=selectors.resources.with_homes(viewer, page.items),
    )


@course_page
def resource(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    """Show a resource. Each `?mark=` names a phrase to highlight."""
    if viewer.lapsed and (lapsed := viewer.links().filter(pk=pk)):
        return links_page(request, viewer, lapsed)
    found = found_or_404(selectors.resources.listed_among(viewer, [pk]))
    shown = _ResourcePage(viewer, found)
    dates = 0 if viewer.is_staff else selectors.renditions.picture_dates_passed(viewer, found)
    visits.note(viewer, pk)
    searches.note_opened(viewer, request.headers.get("Referer", ""))
    return render_page(
        request,
        viewer,
        "resource.html",
        section="resources",
        resource=found,
        marked=activity.marks(viewer, found),
        lms_url=selectors.lms.Addresses(viewer.course).of(found),
        reading=Shared(request, viewer, shown.reading, ("view", "page", "mark", "near"), dates),
        around=Shared(request, viewer, shown.around, ("view",)),
        **shown.for_staff() if viewer.is_staff else {},
    )


@dataclass(frozen=True)
class _ResourcePage:
    """Gathers what each part of a resource's page shows."""

    viewer: Viewer
    resource: Resource

    @cached_property
    def _whole(self) -> Resource | None:
        if upload := self.resource.part_of_id:
            return next(iter(selectors.resources.listed_among(self.viewer, [upload])), None)
        return self.resource

    @cached_property
    def _identity(self) -> dict[str, Any]:
        viewer, whole = self.viewer, self._whole
        return {
            "resource": self.resource,
            "whole": whole,
            "contents": contents(selectors.resources.parts(viewer, whole) if whole else []),
            "original": selectors.resources.original(viewer, whole),
        }

    def reading(self, request: HttpRequest) -> dict[str, Any]:
        """The resource itself: its text, its drawn pages or its recording."""
        viewer, found = self.viewer, self.resource
        marks = request.GET.getlist("mark")[:MOST_MARKS]
        recording = selectors.recordings.recording_of(viewer, found)
        # A recording's page has its captions for a text.
        written = recording.tracks[0].captions if recording and recording.tracks else found
        is_book = found == self._whole and bool(self._identity["contents"])
        drawn = drawn_of(request, viewer, found, marks, is_book=is_book)
        text = text_of(request, viewer, written, marks, drawn.outline if drawn else None)
        video = None if recording else embed(found.url)
        if video and escape(video.player) in text.html:
            video = None  # its text plays it already
        return self._identity | {
            "text": text,
            "drawn": drawn,
            "page": text.page,
            "recording": recording,
            "video": video,
            "is_watched": (recording or video) and 'data-place="t=' in text.html,
            "marks": marks,
        }

    def around(self, _request: HttpRequest) -> dict[str, Any]:
        """Its place in the course, and what it leads to."""
        viewer, found = self.viewer, self.resource
        placement = getattr(found, "placement", None)
        previous, following = selectors.outline.either_side(viewer, found)
        home, also = selectors.resources.topics_of(viewer, found)
        return self._identity | {
            "previous": previous,
            "next": following,
            "home": home,
            "also": also,
            "trail": [*selectors.topics.above(viewer, home), home]
            if home and not found.section
            else [],
            "related": selectors.resources.related(viewer, placement) if placement else [],
            "key_terms": selectors.glossary.key_terms(viewer, found),
            "concepts": selectors.concepts.concepts_in(viewer, [found.pk], limit=4),
        }

    def for_staff(self) -> dict[str, Any]:
        viewer, found, whole = self.viewer, self.resource, self._whole
        return {
            "whole": whole,
            "withheld": [WITHHELD[kind] for kind in (whole and whole.withheld) or ()],
            "revision": viewer.revisions().filter(resource=found).first(),
            "duplicate_of": selectors.staff.duplicate_of(viewer, getattr(found, "placement", None)),
            "likely_topic": selectors.staff.likely_topic(viewer, found),
            "working": selectors.staff.is_working(viewer, found.pk),
        }


@course_page
def original(request: HttpRequest, viewer: Viewer, pk: int) -> FileResponse:
    whole = selectors.resources.original(viewer, get_object_or_404(viewer.resources(), pk=pk))
    if whole is None:
        raise Http404
    return download(whole.file, whole.filename)
