"""Where a course's resources are filed in its outline, as the engine takes that."""

from collections.abc import Iterable

from msgspec.structs import replace

from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.outline.names import chapter_of
from phrasemine_app.engine.outline.supporting import may_support
from phrasemine_app.models import Course, Resource
from phrasemine_app.models.bulk import among, chunks

_COLUMNS = (
    "pk",
    "position",
    "section",
    "source",
    "source_key",
    "kind",
    "title",
    "digest",
    "edited",
)
_OF_ITS_UPLOAD = ("part_of", "part_of__source_key")


def load_filings(course: Course, resource_ids: Iterable[int]) -> dict[int, Filing]:
    """Return the filing of each of these resources, or none in a course that keeps to words."""
    filings = {}
    for some in () if course.words_only else chunks(resource_ids):
        rows = Resource.objects.filter(pk__in=among(some)).order_by("pk")
        for row in rows.values_list(*_COLUMNS, *_OF_ITS_UPLOAD, named=True):
            if row.part_of:
                # A book's parts are in an order of their own, whatever it came with.
                source, path, chapter = f"#{row.part_of}", row.part_of__source_key, ""
            else:
                source, path = row.source, row.source_key
                chapter = chapter_of(path, row.title)
            section = tuple(row.section)
            filing = Filing(row.position, section, source, row.kind, path, chapter)
            is_as_imported = may_support(filing) and not (row.edited or row.part_of)
            filings[row.pk] = replace(filing, digest=row.digest) if is_as_imported else filing
    return filings
