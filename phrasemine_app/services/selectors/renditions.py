"""The HTML, pictures and notices of a resource that a viewer may see."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple, cast

import msgspec
from django.db.models import Q, QuerySet
from django.db.models.fields.files import FieldFile
from django.utils import timezone

from phrasemine_app.formats.attachments import PICTURES
from phrasemine_app.formats.document import Asset, Notice, ReadError, TextFormat
from phrasemine_app.formats.headings import unnumbered
from phrasemine_app.formats.markup import passages, sheets
from phrasemine_app.formats.markup.documents import blocks_html, without_notes
from phrasemine_app.formats.markup.sheets import Sheet
from phrasemine_app.formats.reading import extension, show_text
from phrasemine_app.models import HeldPicture, Illustration, Rendition, Resource
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.caching import cached
from phrasemine_app.services.prepared import prepared
from phrasemine_app.services.resources import renditions
from phrasemine_app.services.resources.renditions import HELD
from phrasemine_app.services.selectors import links, resources


class Shown(NamedTuple):
    """A resource's text, whose links and pictures `links.resolve` has yet to give addresses."""

    sheets: list[Sheet]
    """At least one, which may be empty."""
    notices: list[Notice]


class Picture(NamedTuple):
    file: FieldFile
    media_type: str


def shown(viewer: Viewer, resource: Resource) -> Shown:
    """Return the stored HTML, or else make it of a typed text or of the stored blocks."""
    is_part = bool(resource.part_of_id)
    for stored in _stored(resource.pk, resource.version, is_part=is_part, staff=viewer.is_staff):
        packed = (viewer.is_staff and stored.packed_staff_sheets) or stored.packed_sheets
        if found := renditions.unpack(packed):
            return Shown(_unheaded(found, resource), _notices(stored.notices))
    if typed := _typed(viewer, resource):
        return typed
    blocks = resources.blocks(viewer, resources.current_text(resource))
    # Slides and word processors store each line of a listing apart.
    return Shown(sheets.divide(blocks_html(blocks).replace("</pre><pre>", "\n")), [])


def picture_dates_passed(viewer: Viewer, resource: Resource) -> int:
    """Count the dates so far on which a resource's pictures opened or closed, with no write."""

    def find() -> list[datetime]:
        return sorted({moment for row in _picture_dates(whole) for moment in row if moment})

    whole, now = resource.part_of_id or resource.pk, timezone.now()
    return bisect_right(cached(viewer, ("picture dates", whole), find), now)


def picture(viewer: Viewer, resource: Resource, name: str) -> Picture | None:
    """Find a picture of a visible resource, if the text that the viewer may read has it."""
    whole = resource.part_of_id or resource.pk
    if held := HeldPicture.objects.filter(resource=whole, name=name).first():
        found = {HELD + name: Picture(held.file, held.media_type)}
    else:
        found = {
            each.reference: Picture(each.file, PICTURES[extension(each.file.name or "")])
            for each in viewer.illustrations().filter(resource=whole, digest=name)
        }
    if found and not viewer.is_staff:
        in_text = _current(resource).values_list("pictures", flat=True).first()
        if in_text is None and (typed := _typed(viewer, resource)):
            in_text = renditions.pictures_in("".join(sheet.html for sheet in typed.sheets))
        found = {
            reference: each for reference, each in found.items() if reference in (in_text or ())
        }
    return next(iter(found.values()), None)


def thumbnail(viewer: Viewer, resource: Resource) -> Asset | None:
    """Return the thumbnail of a visible resource, unless its picture has since been locked."""
    cover, data = _current(resource).values_list("cover", "thumbnail").first() or ("", b"")
    if not data:
        return None
    if not cover and resources.original(viewer, resource) is None:
        return None
    if cover and not cover.startswith(HELD):
        whole = resource.part_of_id or resource.pk
        if not viewer.illustrations().filter(resource=whole, reference=cover).exists():
            return None
    data = bytes(data)
    return Asset("image/webp" if data.startswith(b"RIFF") else "image/svg+xml", data)


def notices_of(viewer: Viewer, wholes: Collection[Resource]) -> dict[int, list[Notice]]:
    """Return what each upload has that cannot be shown, with the files that did not come."""
    ids = [whole.pk for whole in wholes]
    rows = Rendition.objects.filter(
        Q(pk__in=ids) | Q(pk__in=Resource.objects.filter(part_of__in=ids).values("pk"))
    )
    found: dict[int, list[Notice]] = {}
    wanted = defaultdict[int, set[str]](set)
    linked = defaultdict[int, set[str]](set)
    fields = ("pk", "resource__part_of", "notices", "pictures", "links")
    for pk, whole, notices, pictures, urls in rows.values_list(*fields):
        linked[whole or pk].update(urls)
        found[pk] = _notices(notices)
        wanted[whole or pk] |= {each for each in pictures if not each.startswith(HELD)}
    had = viewer.illustrations().filter(resource__in=[pk for pk in wanted if wanted[pk]])
    for pk, reference in had.values_list("resource", "reference"):
        wanted[pk].discard(reference)
    for pk, missing in wanted.items():
        if missing and pk in found:
            found[pk].append(Notice("missing_picture", len(missing)))
    for whole, files in links.files_of(viewer, {each: linked[each.pk] for each in wholes}).items():
        if (dead := len(linked[whole.pk]) - len(files)) and whole.pk in found:
            found[whole.pk].append(Notice("missing_link", dead))
    return found


def _current(resource: Resource) -> QuerySet[Rendition]:
    return Rendition.objects.filter(pk=resource.pk, pk__in=resources.current(resource).values("pk"))


@prepared
def _stored(pk: int, version: int, *, is_part: bool, staff: bool) -> QuerySet[Rendition]:
    read = resources.current_by_id(pk, version, is_part=is_part).values("pk")
    unwanted = ["pictures", "thumbnail", *([] if staff else ["packed_staff_sheets"])]
    return Rendition.objects.filter(pk=pk, pk__in=read).defer(*unwanted)


@prepared
def _picture_dates(whole: int) -> QuerySet[Illustration, Any]:
    return Illustration.objects.filter(resource=whole).values_list("opens", "closes")


@prepared
def _body(pk: int) -> QuerySet[Resource, str]:
    return Resource.objects.filter(pk=pk).values_list("body", flat=True)


def _typed(viewer: Viewer, resource: Resource) -> Shown | None:
    """Show a typed text as it is now, even before a worker has read it."""
    if resource.file or resource.part_of_id:
        return None
    body = next(iter(_body(resource.pk)), "")
    if len(body) > sheets.SHEET_CHARACTERS:
        return None
    with suppress(ReadError):
        document = show_text(body, cast(TextFormat, resource.format), resource.title)
        sees_notes = viewer.is_staff or resource.notes_shared
        found = sheets.divide(document.html if sees_notes else without_notes(document.html))
        return Shown(_unheaded(found, resource), list(document.notices))
    return None


def _unheaded(found: list[Sheet], resource: Resource) -> list[Sheet]:
    """Drop the opening heading of a typed text if it only repeats its section's name."""
    first, *rest = found
    if resource.file or resource.part_of_id or not (first.html.startswith("<h") and first.headings):
        return found
    if first.headings[0].text not in map(unnumbered, resource.section):
        return found
    return [Sheet(passages.without_first_block(first.html), first.headings[1:]), *rest]


def _notices(stored: object) -> list[Notice]:
    return msgspec.convert(stored, list[Notice])
