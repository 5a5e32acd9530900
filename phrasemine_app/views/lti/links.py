"""The page that learners get in place of a course's copies while those are out of date."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from phrasemine_app.models import Resource
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.page import render_page
from phrasemine_app.views.paging import paged

SHOWN = 200


def links_page(request: HttpRequest, viewer: Viewer, resources: QuerySet[Resource]) -> HttpResponse:
    """List some of `viewer.links`, each by its title alone."""
    page = paged(request, resources, SHOWN)
    in_lms = selectors.lms.Addresses(viewer.course)
    links = [
        {"section": " › ".join(each.section), "resource": each, "url": url}
        for each in page.items
        if (url := in_lms.of(each))
    ]
    return render_page(request, viewer, "lms/links.html", section="course", page=page, links=links)
