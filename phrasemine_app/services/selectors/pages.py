"""The drawn pages of a PDF or a deck that a viewer may see."""

from collections import Counter
from typing import NamedTuple

import msgspec
from django.db.models import F, Q

from phrasemine_app.formats.document import Page
from phrasemine_app.models import Resource
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.selectors import resources
from phrasemine_app.services.texts import drawings


class Pages(NamedTuple):
    file: str
    """The name in storage of the file that they are drawn from."""
    all: list[Page]
    withheld: set[int]
    """The numbers of those that learners do not get for what is on them."""
    closed: set[int]
    """The numbers of those that this viewer does not get, for that reason or for another part's."""


def of(viewer: Viewer, resource: Resource) -> Pages | None:
    """Return the pages of a visible resource, if its present file has been read and can be drawn.

    Select a part together with `part_of`, so that its pages and their file are of one version.
    """
    if not resource.pages:
        return None
    whole = resource.part_of or resource
    file = whole.file.name or ""
    is_read = file and whole.withheld is not None and resources.current(resource).exists()
    if not (is_read and drawings.can_draw(file)):
        return None
    pages = _pages(resource.pages)
    withheld = {
        page.number
        for page in pages
        if page.withheld == "solutions" or (page.withheld and not whole.file_is_open)
    }
    closed = set() if viewer.is_staff else withheld | _shared_with_unseen(viewer, whole, pages)
    return Pages(file, pages, withheld, closed)


def cover(resource: Resource) -> int | None:
    """Return the number of the page that stands for a resource in lists. It makes no query."""
    file = resource.file.name or ""
    if not resource.pages or (file and (resource.withheld is None or not drawings.is_quick(file))):
        return None
    # A part's first page often opens with the end of the part before.
    first = [page for page in _pages(resource.pages[:4]) if not page.withheld]
    own = (page for page in first if file or page.holders == 1)
    return next(own, first[0]).number if first else None


def _shared_with_unseen(viewer: Viewer, whole: Resource, pages: list[Page]) -> set[int]:
    """Find the pages that also show a part that is a draft, restricted, rewritten or deleted."""
    shared = [page for page in pages if page.holders > 1]
    if not shared:
        return set()
    family = Resource.objects.filter(Q(pk=whole.pk) | Q(part_of=whole)).values("pk")
    seen = viewer.resources().filter(pk__in=family, text__version=F("version"))
    holders = Counter(page[0] for own in seen.values_list("pages", flat=True) for page in own)
    return {page.number for page in shared if holders[page.number] < page.holders}


def _pages(stored: object) -> list[Page]:
    return msgspec.convert(stored, list[Page])
