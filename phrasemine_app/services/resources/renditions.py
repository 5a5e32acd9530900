"""Make and store what a resource's page shows: its HTML, pictures, thumbnail and notices."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from html import unescape
from io import BytesIO
from mimetypes import guess_extension
from typing import IO, NamedTuple

import msgspec
import zstandard

from phrasemine_app.conf import options
from phrasemine_app.formats import references
from phrasemine_app.formats.attachments import is_picture
from phrasemine_app.formats.document import Document, Notice, ReadError
from phrasemine_app.formats.isolation.parent import thumbnail_isolated
from phrasemine_app.formats.markup import sheets, thumbnails
from phrasemine_app.formats.markup.documents import without_notes
from phrasemine_app.formats.reading import extension
from phrasemine_app.models import HeldPicture, Illustration, Rendition, Resource
from phrasemine_app.models.bulk import delete_rows, filter_in, insert_rows, set_rows
from phrasemine_app.services import storage
from phrasemine_app.services.resources import files

HELD = "asset:"
QUICK_CHARACTERS = 30_000
"""The longest typed text whose HTML is made each time that its page is opened."""

_RICH = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"<(?:img|svg|iframe|video|audio|embed|object|canvas)",
        r"!\[",
        r"\\[a-z]",
        r"=(?:(?<=href=)|(?<=href =)) ?[\"']?+(?![a-z]+:|#|//)",
        r"\][(:] ?+<?+(?![a-z]+:|#|//)",
    )
]
"""What may give a typed text a picture or a notice, which lists and the review page show.

Each pattern opens with one sign, for which a text is scanned many times faster than for several.
"""
_REFERENCE = re.compile(
    r'<(img|a)\b((?: [\w-]+="[^"]*")*?) (?:src|href)="([^"]*)"((?:[^>"]|"[^"]*")*+)>'
)
_PLACE = re.compile(r' data-place="([^"]*)"')
_MOST_COVERS = 3
"""Pictures that are tried for a thumbnail."""
_MOST_REPEATS = 2
"""A picture that a page shows more often is a logo or a signpost."""


class Packed(NamedTuple):
    """The fields of a `Rendition`."""

    packed_sheets: bytes
    packed_staff_sheets: bytes | None
    pictures: list[str]
    links: list[str]
    notices: list[Notice]
    cover: str
    thumbnail: bytes


class Held(NamedTuple):
    """The fields of a `HeldPicture`."""

    name: str
    media_type: str
    file: str


class Rendered(NamedTuple):
    """What is to be stored of one document."""

    pages: Sequence[Packed] = ()
    """Its own, and then those of its parts. None at all if it is made when it is wanted."""
    held: Sequence[Held] = ()


class Renderer:
    """Renders one batch of documents, and saves their pictures' files ahead of the rows."""

    def __init__(self, course_id: int, resource_ids: Collection[int]) -> None:
        self._course_id = course_id
        self.stored_files: list[str] = []
        self._held: dict[tuple[int, str], str] = {}
        self._illustrations: dict[int, dict[str, Illustration]] = {}
        rows = HeldPicture.objects.values_list("resource", "name", "file")
        for pk, name, file in filter_in(rows, resource__in=resource_ids):
            self._held[pk, name] = file
        for each in filter_in(Illustration.objects.all(), waiting=False, resource__in=resource_ids):
            self._illustrations.setdefault(each.resource_id, {})[each.reference] = each

    def render(self, pk: int, document: Document, file: str, *, notes_shared: bool) -> Rendered:
        if document.kind == "picture":
            return Rendered(
                [Packed(pack(""), None, [], [], [], "", _thumbnail(storage.read(file)))]
            )
        pictures = _Pictures(document, self._illustrations.get(pk, {}))
        pages = [pictures.packed(document.html, document.notices, notes_shared)]
        for part in document.parts:
            places = set(_PLACE.findall(part.html))
            notices = [notice for notice in document.notices if notice.place in places]
            pages.append(pictures.packed(part.html, notices, notes_shared))
        held = [
            Held(name, asset.media_type, self._file(pk, name, asset.media_type, asset.data))
            for name, asset in document.assets.items()
        ]
        return Rendered(pages, held)

    def _file(self, pk: int, name: str, media_type: str, data: bytes) -> str:
        if (kept := self._held.get((pk, name))) and files.exists(kept):
            return kept
        filename = f"picture{guess_extension(media_type) or ''}"
        self.stored_files.append(files.store(self._course_id, filename, data))
        return self.stored_files[-1]


class _Pictures:
    """The pictures that one document may show, by the references that `pictures_in` gives."""

    def __init__(self, document: Document, illustrations: Mapping[str, Illustration]) -> None:
        self._assets = {HELD + name: asset for name, asset in document.assets.items()}
        self._illustrations = illustrations
        self._size = cache(self._measure)

    def packed(self, html: str, notices: Iterable[Notice], notes_shared: bool) -> Packed:
        html = _REFERENCE.sub(self._sized, html)
        shown = html if notes_shared else without_notes(html)
        for_staff = None if shown == html else pack(html)
        return Packed(
            pack(shown),
            for_staff,
            pictures_in(shown),
            _links_in(shown),
            [*notices],
            *self._cover(shown),
        )

    def _sized(self, tag: re.Match[str]) -> str:
        """Give a picture its size, so that the text does not move when the picture arrives."""
        size = self._size(_reference(tag[3])) if tag[1] == "img" else None
        given = _given_size(tag)
        if size is None or len(given) == len(size) or not all(map(str.isdecimal, given.values())):
            return tag[0]
        own = dict(zip(("width", "height"), size, strict=True))
        scale = next((int(value) / own[name] for name, value in given.items()), 1)
        added = (
            f' {name}="{max(1, round(own[name] * scale))}"' for name in own if name not in given
        )
        return f"{tag[0][:-1]}{''.join(added)}>"

    def _cover(self, html: str) -> tuple[str, bytes]:
        """Choose the first picture that is no ornament, and return it with its thumbnail."""
        tags = [tag for tag in _REFERENCE.finditer(html) if tag[1] == "img"]
        counts = Counter(_reference(tag[3]) for tag in tags)
        tries = _MOST_COVERS
        for tag in tags:
            illustration = self._illustrations.get(reference := _reference(tag[3]))
            if illustration and (illustration.held or illustration.closes):
                continue
            size = [int(side) for side in _given_size(tag).values() if side.isdecimal()]
            is_figure = len(size) == 2 and thumbnails.is_figure(*size) and self._size(reference)
            if is_figure and counts[reference] <= _MOST_REPEATS:
                with suppress(OSError), self._open(reference) as file:
                    if small := _thumbnail(file.read()):
                        return reference, small
                if not (tries := tries - 1):
                    break
        return "", b""

    def _measure(self, reference: str) -> thumbnails.Size | None:
        with suppress(OSError), self._open(reference) as file:
            return thumbnails.measure(file)
        return None

    def _open(self, reference: str) -> IO[bytes]:
        if asset := self._assets.get(reference):
            return BytesIO(asset.data)
        if illustration := self._illustrations.get(reference):
            return BytesIO(storage.read(illustration.file.name or ""))
        raise FileNotFoundError(reference)


def is_quick(body: str, format: str) -> bool:
    """Whether a typed text needs no stored rendition."""
    if len(body) > QUICK_CHARACTERS:
        return False
    return format == "text" or not any(pattern.search(body) for pattern in _RICH)


def pictures_in(html: str) -> list[str]:
    """List the pictures that HTML shows or links to, as `asset:NAME` or as relative paths."""
    found = ((tag[1], _reference(tag[3])) for tag in _REFERENCE.finditer(html))
    wanted = (each for tag, each in found if tag == "img" or is_picture(extension(each)))
    return list(filter(None, dict.fromkeys(wanted)))


def pack(html: str) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(sheets.divide(html)), 1)


def unpack(data: bytes | memoryview) -> list[sheets.Sheet] | None:
    """Return what `pack` was given as sheets, or None if the bytes are damaged."""
    try:
        return msgspec.msgpack.decode(zstandard.decompress(data), type=list[sheets.Sheet])
    except (zstandard.ZstdError, msgspec.DecodeError):
        return None


def store(pages: Mapping[int, Packed | None], held: Mapping[int, Sequence[Held]]) -> None:
    """Replace resources' renditions and their uploads' pictures, which are given by their ids."""
    delete_rows(Rendition, pk__in=pages)
    made = {pk: page for pk, page in pages.items() if page}
    insert_rows(Rendition, ["resource", *Packed._fields], ((pk, *row) for pk, row in made.items()))
    covered = {pk for pk, page in made.items() if page.thumbnail}
    set_rows(Resource, {"has_thumbnail": True}, pk__in=covered)
    set_rows(Resource, {"has_thumbnail": False}, has_thumbnail=True, pk__in=pages.keys() - covered)
    former = filter_in(HeldPicture.objects.values_list("pk", "file"), resource__in=held)
    files.discard(file for _, file in former)
    delete_rows(HeldPicture, pk__in=[pk for pk, _ in former])
    rows = ((pk, *picture) for pk, own in held.items() for picture in own)
    insert_rows(HeldPicture, ["resource", *Held._fields], rows)


def _links_in(html: str) -> list[str]:
    """List the relative URLs of the files that HTML links to, other than pictures."""
    urls = (
        unescape(tag[3]).partition("#")[0] for tag in _REFERENCE.finditer(html) if tag[1] == "a"
    )
    paths = {url: references.normalised(url) for url in urls}
    return [url for url, path in paths.items() if path and not is_picture(extension(path))]


def _given_size(tag: re.Match[str]) -> dict[str, str]:
    return dict(re.findall(r' (width|height)="([^"]*)"', tag[2] + tag[4]))


def _reference(url: str) -> str:
    return url if url.startswith(HELD) else references.normalised(unescape(url))


def _thumbnail(data: bytes) -> bytes:
    try:
        return thumbnail_isolated(data, options().limits).data
    except ReadError:
        return b""
