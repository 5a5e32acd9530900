"""Look up the ids of rows by the engine's numbers."""

from collections.abc import Iterable

from phrasemine_app.models import Concept, Resource, Term, Topic
from phrasemine_app.models.bulk import (
    select_rows,
    select_values,
)


def ids_of(
    model: type[Topic | Concept | Term], course_id: int, numbers: Iterable[int | None]
) -> dict[int | None, int]:
    """Map numbers to the ids of their rows. Numbers that have no row are left out."""
    wanted = set(numbers) - {None}
    return dict(select_rows(model, ["number", "pk"], course=course_id, number__in=wanted))


def surviving(resource_ids: Iterable[int | None]) -> set[int]:
    """Return the ids of those resources that were not deleted while the engine worked."""
    return select_values(Resource, "pk", pk__in=set(resource_ids) - {None})
