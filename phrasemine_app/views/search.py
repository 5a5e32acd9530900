"""The search page, and the suggestions under the search box."""

from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from phrasemine_app.engine.search.query import MOST_CHARACTERS
from phrasemine_app.models import Topic
from phrasemine_app.models.fields import storable
from phrasemine_app.services import search as searching
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.reading.layout import place_name
from phrasemine_app.views.reading.marks import MOST_MARKS

PAGE_SIZE = 20
TOPICS_SHOWN = 12
AROUND = 24
"""Characters on each side of a match, by which its page tells it from the others."""


class Result(NamedTuple):
    hit: searching.Hit
    address: str
    place: str


@course_page
def search(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    asked = _asked(request)
    results = searching.search(viewer, asked)
    page = paged(request, results, PAGE_SIZE)
    subjects = [] if results else viewer.topics().filter(parent=None)[:TOPICS_SHOWN]
    return render_page(
        request,
        viewer,
        "search.html",
        asked=asked,
        count=len(results),
        capped=results.capped,
        page=page,
        groups=_by_topic(viewer, page.items),
        subjects=subjects,
    )


@course_page
def suggestions(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    phrases, resources = searching.suggest(viewer, _asked(request))
    return render_page(request, viewer, "suggestions.html", phrases=phrases, resources=resources)


def _asked(request: HttpRequest) -> str:
    return " ".join(storable(request.GET.get("q", "")[:MOST_CHARACTERS]).split())


def _by_topic(
    viewer: Viewer, hits: Iterable[searching.Hit]
) -> list[tuple[Topic | None, list[Result]]]:
    """Group hits by their home topic, in the order of each topic's best hit."""
    groups: dict[Topic | None, list[Result]] = {}
    for hit in hits:
        result = Result(hit, _url_of(viewer, hit), place_name(hit.snippet.place))
        groups.setdefault(hit.home, []).append(result)
    return list(groups.items())


def _url_of(viewer: Viewer, hit: searching.Hit) -> str:
    """Build the URL that opens a hit at its snippet, with its matches highlighted."""
    hit.resource.course = viewer.course
    url = hit.resource.get_absolute_url()
    marks = list(dict.fromkeys(piece.text for piece in hit.snippet.pieces if piece.matches))
    if hit.resource.host_url or not marks:
        return url
    pieces = hit.snippet.pieces
    start = sum(len(piece.text) for piece in takewhile(lambda piece: not piece.matches, pieces))
    near = hit.snippet.text[max(0, start - AROUND) : start + len(marks[0]) + AROUND]
    query = {"mark": marks[:MOST_MARKS], "near": near.strip(" …")}
    return f"{url}?{urlencode(query, doseq=True)}#{hit.snippet.place or 'marked'}"
