"""The parts of a long upload, each a resource whose key outlives the upload's replacement."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from msgspec import json

from phrasemine_app.formats.document import Page, Part
from phrasemine_app.formats.sections import Section, shortened
from phrasemine_app.models import Resource, Tombstone
from phrasemine_app.models.bulk import filter_in, insert_records, update_rows
from phrasemine_app.models.fields import TITLE_LENGTH, fitted
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import publishing, tombstones
from phrasemine_app.services.resources.tombstones import Tombstones
from phrasemine_app.services.texts.store import Text, store_texts
from phrasemine_app.services.topics import withdrawal


def store_parts(
    upload_id: int, parts: Sequence[Part], texts: Sequence[Text], stamp: str
) -> list[int]:
    """Make the upload's parts these, and return their ids. Only new or changed ones are mined."""
    upload = Resource.objects.defer("body").get(pk=upload_id)
    keys = _keys(upload, parts)
    stored = Resource.objects.filter(part_of=upload)
    stored.exclude(key__in=keys).delete()
    filings = stored.values_list("pk", "position", "section")
    filed_before = {pk: rest for pk, *rest in filings}
    before = {
        key: (title, bytes(blocks or b""))
        for key, title, blocks in stored.values_list("key", "title", "text__packed_blocks")
    }
    _add(upload, [key for key in keys if key not in before])
    rows = {key: (pk, version) for key, pk, version in stored.values_list("key", "pk", "version")}
    described, changed = [], {}
    for index, (key, part, text) in enumerate(zip(keys, parts, texts, strict=True), 1):
        (pk, version), title = rows[key], part.title[:TITLE_LENGTH]
        described.append((title, part.place, index, shortened(part.section), upload.kind, pk))
        if before.get(key) != (title, text.blocks):
            changed[pk] = version + 1, text
    update_rows(Resource, ["title", "place", "position", "source_section", "kind"], described)
    store_pages({rows[key][0]: part.pages for key, part in zip(keys, parts, strict=True)})
    refile([upload.pk])
    update_rows(
        Resource,
        ["version", "state", "error"],
        [(version, Resource.State.PENDING, "", pk) for pk, (version, _) in changed.items()],
    )
    store_texts(changed, stamp)
    publishing.align_parts([upload.pk], published=upload.published, restricted=upload.restricted)
    queue.enqueue(upload.course_id, queue.Job.MINE, changed)
    moved = [pk for pk, *now in filings.all() if filed_before.get(pk, now) != now]
    if moved:
        withdrawal.check_sources(moved)
        queue.enqueue(upload.course_id, queue.Job.MINE)
    return [rows[key][0] for key in keys]


def store_pages(pages: Mapping[int, Sequence[Page]]) -> None:
    """Note which drawn pages show each of these resources, which are given by their ids."""
    had = filter_in(Resource.objects.values_list("pk", "pages"), pk__in=pages)
    now = ((json.decode(json.encode(pages[pk])), before, pk) for pk, before in had)
    update_rows(Resource, ["pages"], [(own, pk) for own, before, pk in now if own != before])


def refile(upload_ids: Iterable[int]) -> None:
    """Put the parts of these uploads after them, in their sections."""
    fields = ("part_of", "part_of__position", "part_of__section", "part_of__title")
    rows = Resource.objects.order_by("part_of", "position", "pk")
    found = filter_in(rows.values_list(*fields, "source_section", "pk"), part_of__in=upload_ids)
    filed = [
        (position + index, section_of(section, title, chapter), pk)
        for (_, position, section, title), own in groupby(found, lambda row: row[:4])
        for index, (*_, chapter, pk) in enumerate(own, 1)
    ]
    update_rows(Resource, ["position", "section"], filed)


def section_of(outer: list[str], title: str, chapter: Sequence[str] = ()) -> Section:
    """Return the section of a book's parts. A book in a section of its name is not named twice."""
    return shortened([*outer, "" if outer[-1:] == [title] else title, *chapter])


def _add(upload: Resource, keys: list[str]) -> None:
    """Add parts. One that the upload had before gets its old id, which corrections may name."""
    former = Tombstones(Tombstone.objects.filter(course=upload.course_id, upload_id=upload.pk))
    found = {key: former.take(tombstones.key_digest("", key)) for key in keys}
    revived = tombstones.revive([tombstone for tombstone in found.values() if tombstone])
    records = []
    for key, tombstone in found.items():
        kept_back = tombstone is not None and tombstone.approved is False
        record = {"key": key, **(revived[tombstone.pk] if tombstone else {})}
        record["approved"] = False if kept_back else None
        record["published"] = upload.published and not kept_back
        records.append(record | {"restricted": upload.restricted})
    insert_records(Resource, records, course=upload.course_id, part_of=upload.pk)


def _keys(upload: Resource, parts: Sequence[Part]) -> list[str]:
    """Name each part `book.pdf#cells`, unless it has a key already or another resource has that."""
    own = Resource.objects.filter(part_of=upload).values_list("key", flat=True)
    present = {key[at + 1 :]: key for key in own for at, sign in enumerate(key) if sign == "#"}
    keys = [present.get(part.key) or fitted(f"{upload.key}#{part.key}") for part in parts]
    others = Resource.objects.filter(course=upload.course_id, key__in=keys).exclude(part_of=upload)
    taken = set(others.values_list("key", flat=True))
    return [fitted(f"{key}#{upload.pk}") if key in taken else key for key in keys]
