"""A resource's page, its original file, and the list of a course's resources."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity, visits
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.parts import contents
from phrasemine_app.views.reading.marks import MOST_MARKS
from phrasemine_app.views.reading.pages import drawn_of
from phrasemine_app.views.reading.text import text_of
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
    found = get_object_or_404(selectors.resources.listed(viewer).defer(None), pk=pk)
    placement = getattr(found, "placement", None)
    whole = viewer.resources().filter(pk=found.part_of_id).first() if found.part_of_id else found
    parts = selectors.resources.parts(viewer, whole) if whole else []
    marks = request.GET.getlist("mark")[:MOST_MARKS]
    recording = selectors.recordings.recording_of(viewer, found)
    # A recording's page has its captions for a text.
    written = recording.tracks[0].captions if recording and recording.tracks else found
    drawn = drawn_of(request, viewer, found, marks, is_book=bool(parts) and found == whole)
    text = text_of(request, viewer, written, marks, drawn.outline if drawn else None)
    video = None if recording else embed(found.url)
    if video and escape(video.player) in text.html:
        video = None  # its text plays it already
    previous, following = selectors.outline.either_side(viewer, found)
    home, also = selectors.resources.topics_of(viewer, found)
    visits.note(viewer, pk)
    return render_page(
        request,
        viewer,
        "resource.html",
        section="resources",
        resource=found,
        text=text,
        drawn=drawn,
        page=text.page,
        recording=recording,
        video=video,
        is_watched=(recording or video) and 'data-place="t=' in text.html,
        marks=marks,
        marked=activity.marks(viewer, found),
        whole=whole,
        contents=contents(parts),
        previous=previous,
        next=following,
        original=selectors.resources.original(viewer, whole),
        withheld=[WITHHELD[kind] for kind in (whole and whole.withheld) or ()],
        revision=viewer.revisions().filter(resource=found).first(),
        home=home,
        also=also,
        trail=[*viewer.ancestors(home), home] if home and not found.section else [],
        related=selectors.resources.related(viewer, placement) if placement else [],
        key_terms=selectors.glossary.key_terms(viewer, found),
        concepts=selectors.concepts.concepts_in(viewer, [pk], limit=4),
        duplicate_of=selectors.staff.duplicate_of(viewer, placement),
        likely_topic=selectors.staff.likely_topic(viewer, found),
        working=viewer.is_staff and selectors.staff.is_working(viewer, pk),
    )


@course_page
def original(request: HttpRequest, viewer: Viewer, pk: int) -> FileResponse:
    whole = selectors.resources.original(viewer, get_object_or_404(viewer.resources(), pk=pk))
    if whole is None:
        raise Http404
    return download(whole.file, whole.filename)
