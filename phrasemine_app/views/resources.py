"""A resource's page, its original file, and the list of a course's resources."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity, visits
from phrasemine_app.views import content
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.parts import contents
from phrasemine_app.web.downloads import download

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
    text = selectors.resources.current_text(found)
    blocks = selectors.resources.blocks(viewer, text)
    pages = content.paginate(blocks)
    marks = request.GET.getlist("mark")[: content.MOST_MARKS]
    page = paged(request, pages, size=1, default=content.first_marked(pages, marks))
    if text:
        as_written = len(pages) == 1 and not parts and all(b.kind != "note" for b in blocks)
    else:
        # Until a file has been read, its size and soundness are unknown.
        as_written = not found.file and len(found.body) <= content.PAGE_CHARACTERS
    markup = content.authored_html(found) if as_written else None
    previous, following = selectors.outline.either_side(viewer, found)
    home, also = selectors.resources.topics_of(viewer, found)
    visits.note(viewer, pk)
    return render_page(
        request,
        viewer,
        "resource.html",
        section="resources",
        resource=found,
        text=content.finished(markup or content.blocks_html(page.items[0]), marks),
        page=page,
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
        concepts=selectors.concepts.concepts_in(viewer, [pk], limit=4),
        duplicate_of=selectors.staff.duplicate_of(viewer, placement),
        likely_topic=selectors.staff.likely_topic(viewer, found, text),
        working=viewer.is_staff and selectors.staff.is_working(viewer, pk),
    )


@course_page
def original(request: HttpRequest, viewer: Viewer, pk: int) -> FileResponse:
    whole = selectors.resources.original(viewer, get_object_or_404(viewer.resources(), pk=pk))
    if whole is None:
        raise Http404
    return download(whole.file, whole.filename)
