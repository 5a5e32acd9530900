"""Serve what a resource's page loads, to those who may see that page."""

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.readers.captions import as_track
from phrasemine_app.models import Resource
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.page import course_page
from phrasemine_app.web.downloads import found_in_storage
from phrasemine_app.web.media import send_bytes, send_stored


@course_page
def picture(request: HttpRequest, viewer: Viewer, pk: int, name: str) -> HttpResponseBase:
    if found := selectors.renditions.picture(viewer, _visible(viewer, pk), name):
        return send_stored(request, *found)
    raise Http404


@course_page
def thumbnail(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponseBase:
    if found := selectors.renditions.thumbnail(viewer, _visible(viewer, pk)):
        return send_bytes(request, found.data, found.media_type)
    raise Http404


@course_page
def media(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponseBase:
    """Send the file of a resource that is a picture or a recording, for a page to show."""
    found = selectors.resources.original(viewer, _visible(viewer, pk))
    if found and found.media_type:
        return send_stored(request, found.file, found.media_type)
    raise Http404


@course_page
def track(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponseBase:
    """Send captions as WebVTT for a player, with none of their file's notes."""
    found = _visible(viewer, pk)
    is_read = found.file and selectors.resources.current(found).exists()
    if not (is_read and found.kind == Resource.Kind.CAPTIONS):
        raise Http404
    with found_in_storage(), found.file.open("rb") as file:
        captions = file.read()
    try:
        return send_bytes(request, as_track(captions).encode(), "text/vtt; charset=utf-8")
    except ReadError:
        raise Http404 from None


def _visible(viewer: Viewer, pk: int) -> Resource:
    return get_object_or_404(viewer.resources(), pk=pk)
