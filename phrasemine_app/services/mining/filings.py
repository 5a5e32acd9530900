"""Where a course's resources are filed in its outline, as the engine takes that."""

from collections.abc import Iterable

from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.models import Course, Resource
from phrasemine_app.models.bulk import chunks


def load_filings(course: Course, resource_ids: Iterable[int]) -> dict[int, Filing]:
    """Return the filing of each of these resources, or none in a course that keeps to words."""
    filings = {}
    for some in () if course.words_only else chunks(resource_ids):
        rows = Resource.objects.filter(pk__in=some).order_by("pk")
        for pk, position, section, source, upload, kind, path in rows.values_list(
            "pk", "position", "section", "source", "part_of", "kind", "source_key"
        ):
            # A book's parts are in an order of their own, whatever it came with.
            origin = f"#{upload}" if upload else source
            filings[pk] = Filing(position, tuple(section), origin, kind, path)
    return filings
