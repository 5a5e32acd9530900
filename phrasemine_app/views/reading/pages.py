"""Show a PDF's pages or a deck's slides as pictures, and say where phrases stand on them."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from phrasemine_app.formats import pages as layout
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.markup.sheets import Heading, Sheet
from phrasemine_app.models import Resource
from phrasemine_app.models.resources import MOST_MARKS
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.texts import drawings
from phrasemine_app.views.page import View, course_page
from phrasemine_app.views.reading.marks import (
    LONGEST,
    LONGEST_PASSAGE,
    first_with,
    runs,
)
from phrasemine_app.web.media import send_bytes

logger = logging.getLogger(__name__)


class Leaf(NamedTuple):
    """One page in the viewer. Its numbers are strings, which a template does not localise."""

    number: str
    name: str
    width: str
    height: str
    withheld: bool
    closed: bool


class Drawn(NamedTuple):
    """What `reading/pages.html` and `reading/views.html` show."""

    leaves: list[Leaf]
    """Empty in the text view."""
    unit: str
    """`page` or `slide`, as in the places that the text has."""
    address: str
    """The URL under which each page is found by its number."""
    marked: str = ""
    """The number of the first page with a marked phrase."""
    outline: Sheet | None = None
    """What stands in for the text beside the pages: only its headings, which link to them."""
    all_closed: bool = False


def drawn_of(
    request: HttpRequest, viewer: Viewer, resource: Resource, phrases: list[str], is_book: bool
) -> Drawn | None:
    """Lay out a resource's pages, unless `?view=text` asks for its text. None if it has none."""
    pages = selectors.pages.of(viewer, resource)
    if pages is None:
        return None
    blocks = selectors.resources.blocks(viewer, selectors.resources.current_text(resource))
    if is_book and not blocks:  # it has only its cover
        return None
    unit = "slide" if drawings.is_deck(pages.file) else "page"
    all_closed = len(pages.closed) == len(pages.all)
    if all_closed or request.GET.get("view") == "text":
        return Drawn([], unit, "", all_closed=all_closed)
    name = _("Slide %(number)s") if unit == "slide" else _("Page %(number)s")
    leaves = [
        Leaf(
            str(page.number),
            name % {"number": page.number},
            str(page.width),
            str(page.height),
            page.number in pages.withheld,
            page.number in pages.closed,
        )
        for page in pages.all
    ]
    shown = [block for block in blocks if block.kind != "note"]
    first = first_with([block.text for block in shown], phrases)
    marked = "" if first is None else str(layout.number_of(shown[first].place))
    headings = [Heading(b.text, b.depth + 1, b.place) for b in shown if b.kind == "heading"]
    first_page = reverse("phrasemine:drawn_page", args=[viewer.course.slug, resource.pk, 1])
    return Drawn(leaves, unit, first_page.removesuffix("1/"), marked, Sheet("", headings))


def _drawing(view: Callable[[HttpRequest, str, int], HttpResponseBase]) -> View:
    """Give a view the file and number of a page that the viewer may see: by default the cover."""

    @course_page
    @wraps(view)
    def checked(
        request: HttpRequest, viewer: Viewer, pk: int, number: int | None = None
    ) -> HttpResponseBase:
        with_whole = viewer.resources().select_related("part_of").defer("part_of__body")
        resource = get_object_or_404(with_whole, pk=pk)
        number = selectors.pages.cover(resource) if number is None else number
        pages = selectors.pages.of(viewer, resource)
        if not (number and pages and number in {page.number for page in pages.all} - pages.closed):
            raise Http404
        try:
            return view(request, pages.file, number)
        except drawings.Busy:
            # Django would report a 503 to the site's admins as an error.
            return HttpResponse(status=429, headers={"Retry-After": "2"})
        except (ReadError, FileNotFoundError) as error:
            logger.warning("Page %s of resource %s could not be drawn: %s", number, pk, error)
            raise Http404 from None

    return checked


@_drawing
def page(request: HttpRequest, file: str, number: int) -> HttpResponseBase:
    picture = drawings.picture(file, number, drawings.PAGE_WIDTH)
    return send_bytes(request, picture.data, picture.media_type)


@_drawing
def thumbnail(request: HttpRequest, file: str, number: int) -> HttpResponseBase:
    picture = drawings.picture(file, number, drawings.THUMBNAIL_WIDTH)
    return send_bytes(request, picture.data, picture.media_type)


@_drawing
def marks(request: HttpRequest, file: str, number: int) -> HttpResponseBase:
    """List the boxes of each `?mark=` on a page, and of the passage `?near=`, in percentages."""
    lettering = drawings.lettering(file, number)

    def boxes(phrases: list[str]) -> list[list[float]]:
        found = layout.marked(lettering, phrases)
        return [[edge * 100 / layout.GRID for edge in box] for box in found]

    phrases = [phrase[:LONGEST] for phrase in request.GET.getlist("mark")[:MOST_MARKS]]
    # A passage may run on to the next page, or hold a formula that is drawn otherwise.
    near = request.GET.get("near", "")[:LONGEST_PASSAGE]
    return JsonResponse({"marks": boxes(phrases), "near": boxes([near]) or boxes(runs(near))})
