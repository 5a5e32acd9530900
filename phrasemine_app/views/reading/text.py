"""Put together the text that a resource's page shows."""

from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.formats.markup.parsing import body_of
from phrasemine_app.formats.markup.sheets import Sheet
from phrasemine_app.models import Resource
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.paging import paged
from phrasemine_app.views.reading import layout, marks, notices
from phrasemine_app.web.paging import Page

_DRAWN = ("drawing", "formula")
"""The kinds of notice that are about something which a drawn page does show."""


class Text(NamedTuple):
    html: SafeString
    page: Page[Sheet]
    contents: list[layout.Entry]
    notices: list[str]
    remote_pictures: int
    has_unread_scan: bool


def text_of(
    request: HttpRequest,
    viewer: Viewer,
    resource: Resource,
    phrases: list[str],
    outline: Sheet | None = None,
) -> Text:
    """Return the sheet that `?page=` asks for, or else the one with `?near=` or with a phrase.

    Where drawn pages are shown, their `outline` takes the text's place.
    """

    def address(name: str, *ids: object) -> str:
        return reverse(f"phrasemine:{name}", args=[viewer.course.slug, *ids])

    sheets, stored = selectors.renditions.shown(viewer, resource)
    if outline:
        sheets, stored = [outline], [each for each in stored if each.kind not in _DRAWN]
    near = request.GET.get("near", "")
    texts = [] if "page" in request.GET else [sheet.html for sheet in sheets]
    page = paged(request, sheets, size=1, default=marks.sheet_with(texts, phrases, near))
    root = body_of(LexborHTMLParser(f"<body>{marks.marked(page.items[0].html, phrases, near)}"))
    missing = selectors.links.resolve(viewer, resource, root, address)
    layout.link_sheets(root, sheets, page.number)
    layout.fit(root)
    return Text(
        mark_safe((root.inner_html or "").strip()),
        page,
        layout.contents(sheets, is_drawn=bool(outline)),
        notices.worded([*stored, *missing]),
        len(root.css("[data-picture]")),
        any(each.kind == "scan" for each in stored),
    )
