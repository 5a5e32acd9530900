"""The concept index, and each concept's page."""

from django.http import Http404, HttpRequest, HttpResponse

from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.paging import paged

INDEX_SIZE = 60
ENTRY_RESOURCES = 4
"""How many of its resources a concept shows when it is opened in the index."""


@course_page
def concepts(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    page = paged(request, selectors.concepts.subconcepts(viewer, None), INDEX_SIZE)
    return render_page(request, viewer, "concepts.html", section="concepts", page=page)


@course_page
def concept(request: HttpRequest, viewer: Viewer, number: int, entry: bool = False) -> HttpResponse:
    """Show a concept's page or, as `entry`, the fragment that opens in the index."""
    found = selectors.concepts.concept_at(viewer, number)
    if found is None:
        raise Http404
    concept, trail = found
    terms = selectors.concepts.terms(viewer, concept)
    ids = selectors.concepts.retrieved(viewer, terms)
    page = paged(request, ids)
    shown = selectors.concepts.resources_in_order(
        viewer, page.items[:ENTRY_RESOURCES] if entry else page.items
    )
    return render_page(
        request,
        viewer,
        "concept_entry.html" if entry else "concept.html",
        section="concepts",
        concept=concept,
        trail=trail,
        terms=terms,
        subconcepts=selectors.concepts.subconcepts(viewer, concept),
        count=len(ids),
        page=page,
        rows=selectors.resources.with_homes(viewer, shown),
        topics=selectors.concepts.taught_in(viewer, ids),
    )
