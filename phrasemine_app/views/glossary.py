"""The glossary, and each term's page."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import urlencode

from phrasemine_app.engine.concepts.headwords import LONGEST
from phrasemine_app.models.fields import storable
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.sharing import Shared

PAGE_SIZE = 50
MOST_LETTERS = 60
"""A script with more first characters than this has no alphabet to list."""


@course_page
def glossary(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """List the terms. `?filter=`, `?letter=` and `?show=defined` narrow the list."""
    terms = Shared(request, viewer, partial(_terms, viewer), ("filter", "show", "letter", "page"))
    return render_page(request, viewer, "glossary.html", section="glossary", terms=terms)


def _terms(viewer: Viewer, request: HttpRequest) -> dict[str, Any]:
    text = storable(request.GET.get("filter", "")[:LONGEST])
    defined = request.GET.get("show") == "defined"
    letters = selectors.glossary.letters(viewer, defined=defined)
    letter = next((each for each in letters if each == request.GET.get("letter")), "")
    headwords = selectors.glossary.headwords(viewer, text, letter=letter, defined=defined)
    page = paged(request, headwords, PAGE_SIZE)
    return {
        "filter": text,
        "defined": defined,
        "letters": letters if len(letters) <= MOST_LETTERS else [],
        "letter": letter,
        "is_empty": not (letters or defined or text),
        "page": page,
        "entries": selectors.glossary.entries(viewer, page.items),
    }


@course_page
def term(request: HttpRequest, viewer: Viewer, name: str) -> HttpResponse:
    """Show a term. The address of one that has left the glossary leads to the nearest terms."""
    name = storable(name[:LONGEST])
    if (entry := selectors.glossary.entry(viewer, name)) is None:
        query = urlencode({"filter": name.replace("-", " ")})
        address = reverse("phrasemine:glossary", args=[viewer.course.slug])
        return HttpResponseRedirect(f"{address}?{query}")
    shown = selectors.concepts.resources_in_order(viewer, [each.pk for each in entry.resources])
    return render_page(
        request,
        viewer,
        "term.html",
        section="glossary",
        entry=entry,
        rows=selectors.resources.with_homes(viewer, shown),
    )
