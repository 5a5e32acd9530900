"""Add, edit, publish, share and delete one resource."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from phrasemine_app.models import Resource
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.resources import ingest
from phrasemine_app.views.forms import ResourceForm
from phrasemine_app.views.page import posted, redirect_in, render_page, staff_action, staff_page


@staff_page
def add(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = ResourceForm(*posted(request))
    if form.is_valid():
        resource = ingest.add_from_form(viewer.course, **form.changed_values())
        return redirect_in(viewer.course, "resource", resource.pk)
    return render_page(request, viewer, "resource_add.html", section="resources", form=form)


@staff_page
def edit(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    resource = _whole(viewer, pk)
    form = ResourceForm(*posted(request), resource=resource)
    if form.is_valid():
        try:
            ingest.edit_resource(resource, **form.changed_values())
        except ValidationError as error:
            form.add_error("file" if form.cleaned_data.get("file") else None, error.messages)
        else:
            messages.success(request, _("Your changes are saved."))
            return redirect_in(viewer.course, "resource", pk)
    return render_page(
        request, viewer, "resource_edit.html", section="resources", form=form, resource=resource
    )


@staff_action
def publish(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    # A part is published by itself only after it was unpublished with its hidden topic.
    choices = viewer.resources().filter(Q(part_of=None) | Q(part_of__published=True), origin="")
    if ingest.publish(get_object_or_404(choices, pk=pk)):
        messages.success(request, _("Published. Learners can now see it."))
    else:
        messages.error(request, _("It cannot be published until it can be read."))
    return redirect_in(viewer.course, "resource", pk)


@staff_action
def unpublish(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    ingest.unpublish(_whole(viewer, pk))
    return redirect_in(viewer.course, "resource", pk)


@staff_action
def share(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    """Share or withhold notes and the file. `notes` and `file` are each "open" or "close"."""
    choices = {"open": True, "close": False}
    notes, file = (choices.get(request.POST.get(name, "")) for name in ("notes", "file"))
    ingest.share(get_object_or_404(viewer.resources(), pk=pk, part_of=None), notes=notes, file=file)
    return redirect_in(viewer.course, "resource", pk)


@staff_action
def retry(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    ingest.retry(get_object_or_404(viewer.resources(), pk=pk))
    return redirect_in(viewer.course, "resource", pk)


@staff_page
def delete(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    resource = _whole(viewer, pk)
    if request.method == "POST":
        ingest.delete(resource)
        messages.success(request, _("“%(title)s” is deleted.") % {"title": resource})
        return redirect_in(viewer.course, "resources")
    return render_page(
        request, viewer, "resource_delete.html", section="resources", resource=resource
    )


def _whole(viewer: Viewer, pk: int) -> Resource:
    """Find a resource that can be edited: neither a part of a book nor a host's mirrored row."""
    return get_object_or_404(viewer.resources().defer(None), pk=pk, part_of=None, origin="")
