"""The page on which staff preview organising a course again, and apply or discard that."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.topics import reorganising
from phrasemine_app.views.page import redirect_in, render_page, staff_page


@staff_page
def organise(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "POST":
        return _act(request, viewer)
    found = reorganising.current(viewer.course)
    return render_page(
        request,
        viewer,
        "organise.html",
        section="dashboard",
        state=found.state if found else "",
        comparison=selectors.previews.compare(viewer, found) if found and found.preview else None,
        lacks_sections=selectors.previews.lacks_sections(viewer),
    )


def _act(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    course = viewer.course
    match request.POST.get("action"):
        case "preview":
            reorganising.request_preview(course)
        case "discard":
            reorganising.discard(course)
            return redirect_in(course, "dashboard")
        case "apply":
            try:
                reorganising.apply(course)
            except ValidationError as error:
                messages.error(request, error.message)
            else:
                messages.success(request, _("The course is being organised again."))
                return redirect_in(course, "course")
    return redirect_in(course, "organise")
