"""The concept index, and each concept's page."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.page import course_page, redirect_in, render_page
from phrasemine_app.views.paging import paged

INDEX_SIZE = 60
TERMS = 40
ENTRY_TERMS, ENTRY_RESOURCES = 12, 4
"""How many of each a concept shows when it is opened in the index."""


@course_page
def concepts(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    page = paged(request, selectors.concepts.subconcepts(viewer, None), INDEX_SIZE)
    return render_page(request, viewer, "concepts.html", section="glossary", page=page)


@course_page
def concept(request: HttpRequest, viewer: Viewer, number: int, entry: bool = False) -> HttpResponse:
    """Show a concept's page or, as `entry`, the fragment that opens in the index."""
    concept = selectors.concepts.concept_at(viewer, number)
    if concept is None:
        if entry or not selectors.concepts.is_former(viewer, number):
            raise Http404
        messages.info(request, _("That concept is no longer part of the course."))
        return redirect_in(viewer.course, "concepts")
    if concept.number != number and not entry:
        return redirect_in(viewer.course, "concept", concept.number)
    ids = selectors.concepts.retrieved(viewer, concept)
    page = paged(request, ids)
    shown = selectors.concepts.resources_in_order(
        viewer, page.items[:ENTRY_RESOURCES] if entry else page.items
    )
    return render_page(
        request,
        viewer,
        "concept_entry.html" if entry else "concept.html",
        section="glossary",
        concept=concept,
        trail=selectors.concepts.ancestors(concept),
        terms=selectors.concepts.terms(viewer, concept, ENTRY_TERMS if entry else TERMS),
        subconcepts=selectors.concepts.subconcepts(viewer, concept),
        count=len(ids),
        page=page,
        rows=selectors.resources.with_homes(viewer, shown),
        topics=selectors.concepts.taught_in(viewer, ids),
    )
