"""The upload page: take files, folders and packages, and show how each is getting on."""

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from phrasemine_app.conf import options
from phrasemine_app.formats.packages.item import ARCHIVES
from phrasemine_app.services import selectors, uploads
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.page import redirect_in, render_page, staff_action, staff_page
from phrasemine_app.views.paging import paged
from phrasemine_app.web.downloads import download


@staff_page
def upload(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """List uploads, and take new ones. The page's script posts a folder as one archive."""
    if request.method == "POST":
        files = request.FILES.getlist("files")
        asked = {name: name in request.POST for name in ("publish", "restore_deleted")}
        for file in files:
            uploads.receive(viewer.course, file, folder=request.POST.get("folder", ""), **asked)
        if not request.accepts("text/html"):
            return HttpResponse(status=204 if files else 400)
        if not files:
            messages.error(request, _("Choose one or more files first."))
        return redirect_in(viewer.course, "upload")
    # Asked first, so that the last answer to a poll cannot show unfinished work.
    work = selectors.staff.work_progress(viewer)
    page = paged(request, selectors.uploads.uploads(viewer))
    lists = selectors.uploads.review_lists(viewer)
    return render_page(
        request,
        viewer,
        "upload.html",
        section="resources",
        page=page,
        rows=selectors.uploads.progress_of_uploads(viewer, page.items),
        work=work,
        stalled=work and selectors.staff.is_stalled(viewer),
        drafts=lists["drafts"].count(),
        changed=lists["changed"].count(),
        has_deleted=viewer.course.tombstones.exclude(source="").exists(),
        limits=options().limits,
        archives=ARCHIVES,
    )


@staff_action
def retry(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    uploads.retry(get_object_or_404(viewer.uploads(), pk=pk))
    return redirect_in(viewer.course, "upload")


@staff_action
def discard(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    found = viewer.uploads().filter(pk=pk)
    is_log = found.filter(is_log=True).exists()
    uploads.discard(found)
    if is_log:
        return redirect_in(viewer.course, "logs")
    messages.success(request, _("The upload is discarded. Any resources from it stay."))
    return redirect_in(viewer.course, "upload")


@staff_page
def original(request: HttpRequest, viewer: Viewer, pk: int) -> FileResponse:
    found = get_object_or_404(viewer.uploads().exclude(file=""), pk=pk)
    return download(found.file, f"{found.name}.tar" if found.is_folder else found.name)
