"""Send a picture or a recording for a page to show, in a way that lets it run and fetch nothing."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import IO

from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response

from phrasemine_app.conf import options
from phrasemine_app.formats.markup.pictures import picture
from phrasemine_app.web.downloads import found_in_storage

_INERT = {
    "X-Content-Type-Options": "nosniff",
    # It holds when an SVG picture is opened by itself. In an `img` it has no script anyway.
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
    ),
}
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_CHUNK = 256 * 1024
_OPEN_RANGE = 2 * 1024 * 1024
"""The most that is sent for a range with no end. A player reads only as fast as it plays, so the
whole of a recording would hold one of the server's threads for as long as it lasts."""


def send_bytes(request: HttpRequest, data: bytes, media_type: str) -> HttpResponseBase:
    headers = {**_INERT, "ETag": _tag(data)}
    return _unchanged(request, headers) or HttpResponse(data, media_type, headers=headers)


def send_stored(request: HttpRequest, stored: FieldFile, media_type: str) -> HttpResponseBase:
    """Send a stored file, or the range of its bytes that a player asks for in order to seek."""
    # A stored file never changes, so its name is enough to tell it by.
    headers = {**_INERT, "ETag": _tag((stored.name or "").encode())}
    if unchanged := _unchanged(request, headers):
        return unchanged
    with found_in_storage():
        size, file = stored.size, stored.open("rb")
        file.seek(0)  # a remote storage is read only now, which must be before the answer starts
    if media_type == "image/svg+xml":
        with file:
            drawing = picture(file.read()) if size <= options().limits.text_size else None
        if drawing is None:
            raise Http404
        return HttpResponse(drawing.data, drawing.media_type, headers=headers)
    is_same = request.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
    asked = _asked(request.headers.get("Range", ""), size) if is_same else None
    if asked is not None and not asked:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    sent = asked or range(size)
    headers |= {"Accept-Ranges": "bytes", "Content-Length": str(len(sent))}
    if asked:
        headers["Content-Range"] = f"bytes {sent[0]}-{sent[-1]}/{size}"
    status = 206 if asked else 200
    return StreamingHttpResponse(_Stretch(file, sent), media_type, status, headers=headers)


class _Stretch:
    """Some of a file's bytes in chunks. A response closes it, even if it never starts to send."""

    def __init__(self, file: IO[bytes], offsets: range) -> None:
        self._file, self._offsets, self.close = file, offsets, file.close

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(self._offsets.start)
        for start in self._offsets[::_CHUNK]:
            yield self._file.read(min(_CHUNK, self._offsets.stop - start))


def _asked(header: str, size: int) -> range | None:
    """Return the offsets in a `Range` header, or None for one that may be ignored (RFC 9110)."""
    if not (found := _RANGE.fullmatch(header)) or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(size, int(last) + 1 if last else int(first) + _OPEN_RANGE))


def _tag(data: bytes) -> str:
    return f'"{sha256(data).hexdigest()[:32]}"'


def _unchanged(request: HttpRequest, headers: dict[str, str]) -> HttpResponseBase | None:
    """Answer that the browser's copy is good. The headers go too, as they replace those it has."""
    response = get_conditional_response(request, etag=headers["ETag"])
    for name, value in headers.items() if response else ():
        response[name] = value  # type: ignore[index]
    return response
