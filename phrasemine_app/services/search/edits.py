"""Keep edited resources findable until a worker has indexed them, by what they say now.

Their entries in the stored index are passed over, and a segment is made of them in this process.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from django.db.models import F
from django.db.models.functions import Length

from phrasemine_app.blocks import Block
from phrasemine_app.engine.search.index import GONE
from phrasemine_app.engine.search.segments import Segment
from phrasemine_app.engine.text.analysis import analyse_in
from phrasemine_app.models import Resource, ResourceText
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.caching import cached
from phrasemine_app.services.texts.present import MOST_CHARACTERS, typed_blocks
from phrasemine_app.services.texts.store import unpacked

MOST_RESOURCES = 1000

_SAME_FILE = F("text__same_file_edits")


class Wording(NamedTuple):
    """What a resource says now: its stored blocks if they still stand, or else what was typed."""

    title: str
    stored: bytes = b""
    typed: str = ""
    format: str = ""
    notes_shared: bool = False

    def blocks(self) -> list[Block]:
        if self.typed:
            return typed_blocks(self.title, self.typed, self.format, notes_shared=self.notes_shared)
        return unpacked(self.stored, list[Block]) or []


def waiting(
    viewer: Viewer, segments: Sequence[Segment], gone: Collection[int]
) -> tuple[dict[int, int], list[Segment]]:
    """Return the versions that count of the resources that wait or failed, and segments for them.

    Those that are `gone` have no part in it.
    """
    unready = (Resource.State.PENDING, Resource.State.FAILED)
    rows = Resource.objects.filter(course=viewer.course, state__in=unready, version__gt=1)
    versions = cached(viewer, "unready", lambda: dict(rows.values_list("pk", "version")))
    if not versions:
        return {}, []
    languages, indexed = {}, set()
    for contents in (segment.contents for segment in segments):
        ids, codes = contents.ids.cast("q"), list(contents.languages)
        for row in compress(count(), map(versions.__contains__, ids)):
            languages[ids[row]] = codes[contents.language_numbers[row]]
            indexed.add((ids[row], contents.versions.cast("I")[row]))
    behind = sorted(pk for pk in languages if (pk, versions[pk]) not in indexed and pk not in gone)
    said = tuple(
        (pk, versions[pk], languages[pk], wording)
        for pk, wording in wordings(behind[:MOST_RESOURCES])
    )
    # The parts of an edited upload keep their versions until it is read.
    rewritten = rows.filter(state=Resource.State.PENDING).exclude(text__version=F("version"))
    rewritten = rewritten.exclude(file__gt="", version=F("text__version") + _SAME_FILE)
    parts = Resource.objects.filter(part_of__in=rewritten.values("pk"))
    versions |= dict.fromkeys(parts.values_list("pk", flat=True), GONE)
    return versions, _segments(said) if said else []


def wordings(ids: Collection[int]) -> Iterator[tuple[int, Wording]]:
    """Yield what each resource that has not failed says now, within a bound on all their text.

    A new file, an upload with parts and whatever is past the bound give only their titles.
    """
    rows = Resource.objects.filter(pk__in=ids).exclude(state=Resource.State.FAILED).order_by("pk")
    wholes = set(Resource.objects.filter(part_of__in=ids).values_list("part_of", flat=True))
    sized = rows.annotate(typed=Length("body"), stored=Length("text__packed_blocks"))
    facts = sized.values_list(
        "pk", "title", "version", "file", "text__version", _SAME_FILE, "typed", "stored"
    )
    titles, room = {}, MOST_CHARACTERS
    typed: list[int] = []
    stored: list[int] = []
    for pk, title, version, file, read, same_file, typed_size, stored_size in facts:
        titles[pk] = title
        stands = read == version or (file and read and read + same_file == version)
        size, chosen = (stored_size, stored) if stands else (typed_size, typed)
        if pk not in wholes and (stands or not file) and size <= room:
            chosen.append(pk)
            room -= size
    bodies = filter_in(rows.values_list("pk", "body", "format", "notes_shared"), pk__in=typed)
    texts = filter_in(ResourceText.objects.values_list("pk", "packed_blocks"), pk__in=stored)
    found = {
        pk: Wording(titles[pk], b"", body, text_format, notes_shared)
        for pk, body, text_format, notes_shared in bodies
    }
    found |= {pk: Wording(titles[pk], bytes(blocks)) for pk, blocks in texts}
    return ((pk, found.get(pk) or Wording(title)) for pk, title in titles.items())


@lru_cache(maxsize=4)
def _segments(said: tuple[tuple[int, int, str, Wording], ...]) -> list[Segment]:
    from phrasemine_app.engine.search.building import Source, build

    sources = [
        Source(pk, version, analyse_in(language, wording.title, wording.blocks()))
        for pk, version, language, wording in said
    ]
    return [packed.opened() for packed in build(sources)]
