"""A resource's revisions: list them, compare one with the present, and restore or delete it."""

from difflib import SequenceMatcher

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from phrasemine_app.formats.document import ReadError
from phrasemine_app.models import Resource, Revision
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.resources import revisions
from phrasemine_app.services.texts import documents
from phrasemine_app.views.page import chosen_ids, redirect_in, render_page, staff_action, staff_page
from phrasemine_app.views.paging import paged
from phrasemine_app.web.downloads import download

CONTEXT = 1
"""How many unchanged paragraphs are shown on each side of a change."""
PARAGRAPHS_SHOWN = 400


@staff_page
def history(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    resource = get_object_or_404(viewer.resources(), pk=pk)
    page = paged(request, viewer.revisions().filter(resource=resource))
    return render_page(
        request, viewer, "revisions.html", section="resources", resource=resource, page=page
    )


@staff_page
def revision(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    """Show what would change if the revision took the place of the present version."""
    found = get_object_or_404(viewer.revisions().defer(None), pk=pk)
    present, _error = _paragraphs(found.resource)
    proposed, error = _paragraphs(found)
    return render_page(
        request,
        viewer,
        "revision.html",
        section="resources",
        revision=found,
        resource=found.resource,
        error=error,
        page=paged(request, _differences(present, proposed), PARAGRAPHS_SHOWN),
    )


@staff_page
def original(request: HttpRequest, viewer: Viewer, pk: int) -> FileResponse:
    found = get_object_or_404(viewer.revisions().exclude(file=""), pk=pk)
    return download(found.file, found.filename)


@staff_action
def act(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    """Restore the posted `revision` of a resource, or delete it. A second click finds none."""
    resource = get_object_or_404(viewer.resources(), pk=pk)
    for found in viewer.revisions().filter(resource=pk, pk__in=chosen_ids(request, "revision")):
        if request.POST.get("action") == "restore":
            try:
                revisions.restore(found)
            except ValidationError as error:
                messages.error(request, error.messages[0])
                break
            messages.success(request, _("That version is now in place. The other is kept."))
            return redirect_in(viewer.course, "resource", resource.pk)
        if request.POST.get("action") == "delete":
            revisions.delete(viewer.revisions().filter(pk=found.pk))
            messages.success(request, _("That version is deleted."))
    return redirect_in(viewer.course, "revisions", resource.pk)


def _paragraphs(version: Resource | Revision) -> tuple[list[str], str]:
    """The text of a version, or else the reason why it cannot be read."""
    try:
        document = documents.read_version(version)
    except ReadError as error:
        return [], str(error)
    return [block.text for block in documents.all_blocks(document)], ""


def _differences(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Paragraphs after their marks: "removed", "added", "same", or "gap" for those left out."""
    rows: list[tuple[str, str]] = []
    for changes in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
        rows += [("gap", "")] if rows else []
        for change, old_start, old_end, new_start, new_end in changes:
            if change == "equal":
                rows += [("same", text) for text in old[old_start:old_end]]
            else:
                rows += [("removed", text) for text in old[old_start:old_end]]
                rows += [("added", text) for text in new[new_start:new_end]]
    return rows
