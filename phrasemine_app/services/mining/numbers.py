"""Look up the ids of rows by the engine's numbers."""

from collections.abc import Iterable

from phrasemine_app.models import Concept, Resource, Term, Topic
from phrasemine_app.models.bulk import filter_in


def ids_of(
    model: type[Topic | Concept | Term], course_id: int, numbers: Iterable[int | None]
) -> dict[int | None, int]:
    """Map numbers to the ids of their rows. Numbers that have no row are left out."""
    rows = model.objects.filter(course=course_id).values_list("number", "pk")
    return dict(filter_in(rows, number__in=set(numbers) - {None}))


def surviving(resource_ids: Iterable[int | None]) -> set[int]:
    """Return the ids of those resources that were not deleted while the engine worked."""
    ids = Resource.objects.values_list("pk", flat=True)
    return set(filter_in(ids, pk__in=set(resource_ids) - {None}))
