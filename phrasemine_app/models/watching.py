"""Notice every write to a resource, whichever way the ORM makes it.

Django's own signals miss `QuerySet.update` and `bulk_create`, and say nothing of what changed. The
two here are sent inside the write's transaction.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from django.db import models, transaction
from django.dispatch import Signal

from phrasemine_app.models.bulk import atomic_retried, chunks, filter_in
from phrasemine_app.models.mining import MiningState

R = TypeVar("R", bound=Any)
"""It is always `Resource`, whose module imports this one."""

resources_changed = Signal()
"""Sent with `changes`, a list of `Change`, after resources are added or changed."""
resources_deleting = Signal()
"""Sent with `ids` before resources are unpublished and then deleted."""


class Content(NamedTuple):
    """The fields that decide what is read from a resource."""

    title: str
    body: str
    format: str
    file: str
    url: str
    notes_shared: bool


CONTENT = Content._fields
VISIBILITY = ("published", "restricted")
FILING = ("section", "position")


class ResourceSnapshot(NamedTuple):
    """What mining needs to know of a resource's row."""

    course_id: int
    published: bool
    restricted: bool
    section: list[str]
    position: int
    content: Content | None
    """None if the write touches none of it."""


class Change(NamedTuple):
    id: int
    old: ResourceSnapshot | None
    new: ResourceSnapshot


def snapshots(
    resources: "models.QuerySet[Any]", fields: Collection[str]
) -> dict[int, ResourceSnapshot]:
    """Lock the rows and read them."""
    content = () if set(CONTENT).isdisjoint(fields) else CONTENT
    rows = resources.select_for_update().order_by("pk")
    return {
        pk: ResourceSnapshot(
            course_id,
            published,
            restricted,
            section,
            position,
            Content._make(rest) if rest else None,
        )
        for pk, course_id, published, restricted, section, position, *rest in rows.values_list(
            "pk", "course_id", *VISIBILITY, *FILING, *content
        )
    }


def announce(
    model: type, before: Mapping[int, ResourceSnapshot], after: Mapping[int, ResourceSnapshot]
) -> None:
    changes = [
        Change(pk, before.get(pk), new) for pk, new in after.items() if new != before.get(pk)
    ]
    if any(old and old.course_id != new.course_id for _, old, new in changes):
        raise ValueError("A resource cannot move to another course. Add a copy of it there.")
    if changes:
        resources_changed.send(model, changes=changes)


class ResourceQuerySet(models.QuerySet[R]):
    """Announces its writes. It locks the course before the rows, as workers do."""

    def update(self, **values: Any) -> int:
        with transaction.atomic():
            self._lock_courses()
            if not values.keys() & {*CONTENT, *VISIBILITY, *FILING, "course", "course_id"}:
                return super().update(**values)
            with self.watching(list(self.values_list("pk", flat=True)), values):
                return super().update(**values)

    @transaction.atomic
    def unpublish(self) -> int:
        """Keep these from learners until staff publish them by name, and return how many."""
        self._lock_courses()
        ids = list(self.values_list("pk", flat=True))
        for some in chunks(ids):
            self._all().filter(pk__in=some).update(published=False, approved=False)
        return len(ids)

    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        resources = list(objs)
        keys: dict[int, list[str]] = {}
        for resource in resources:
            resource.tidy()
            keys.setdefault(resource.course_id or resource.course.pk, []).append(resource.key)

        def found() -> dict[int, ResourceSnapshot]:
            # By key, since MySQL returns no ids and a conflict may update an older row.
            rows: dict[int, ResourceSnapshot] = {}
            for course_id, course_keys in keys.items():
                for some in chunks(course_keys):
                    rows |= snapshots(self._all().filter(course=course_id, key__in=some), CONTENT)
            return rows

        with transaction.atomic():
            MiningState.lock_all(keys)
            before = found()
            created = super().bulk_create(resources, *args, **kwargs)
            announce(self.model, before, found())
        return created

    @atomic_retried
    def delete(self) -> tuple[int, dict[str, int]]:
        self._lock_courses()
        # Named by id, since the receivers change what a filter may have looked at.
        ids = list(self.values_list("pk", flat=True))
        parts = filter_in(self._all().values_list("pk", flat=True), part_of__in=ids)
        ids = sorted({*ids, *parts})
        resources_deleting.send(self.model, ids=ids)
        # Their words are withdrawn while the rows still exist. It is done for all at once, so
        # that no phrase is handed on to another of them.
        with self.watching(ids, VISIBILITY):
            for some in chunks(ids):
                models.QuerySet.update(self._all().filter(pk__in=some), published=False)
        counts: Counter[str] = Counter()
        for some in chunks(ids):
            doomed = self._all().filter(pk__in=some).only("pk")
            counts.update(models.QuerySet.delete(doomed)[1])
        self._result_cache = None
        return counts.total(), dict(counts)

    # As on Django's own method: a manager must not offer it, nor a template call it.
    delete.queryset_only = True  # type: ignore[attr-defined]

    @contextmanager
    def watching(self, ids: list[int], fields: Collection[str]) -> Iterator[None]:
        """Announce the changes that the enclosed writes make to these fields of these rows."""

        def found() -> dict[int, ResourceSnapshot]:
            rows: dict[int, ResourceSnapshot] = {}
            for some in chunks(ids):
                rows |= snapshots(self._all().filter(pk__in=some), fields)
            return rows

        before = found()
        yield
        announce(self.model, before, found())

    def _lock_courses(self) -> None:
        MiningState.lock_all(self.values_list("course_id", flat=True))

    def _all(self) -> "models.QuerySet[Any]":
        return type(self)(self.model)
