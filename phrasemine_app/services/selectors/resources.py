"""What the pages show of resources. Each function reads a bounded number of rows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from phrasemine_app.blocks import Block
from phrasemine_app.models import Overlap, Placement, Resource, ResourceText, Topic
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.caching import cached, cached_each
from phrasemine_app.services.selectors.topics import topics_by_id
from phrasemine_app.services.texts import explanations


class Row(NamedTuple):
    """A resource in a list, with its home topic if it has one that the viewer may see."""

    resource: Resource
    home: Topic | None


@dataclass(frozen=True)
class Relation:
    """A related resource, and why."""

    resource: Resource
    phrases: list[str]


def listed(viewer: Viewer) -> QuerySet[Resource]:
    """Resources with what `components/resource_row.html` shows of each."""
    return viewer.resources().select_related("placement")


@prepared_for_viewer
def listed_among(viewer: Viewer, ids: Collection[int]) -> QuerySet[Resource]:
    """Fetch those of the `listed` resources that have these ids."""
    return listed(viewer).filter(pk__in=ids)


def with_homes(viewer: Viewer, resources: Iterable[Resource]) -> list[Row]:
    """Pair resources, which must come from `listed` or from a placement, with their home topics."""
    homes = [(resource, _home_id(resource)) for resource in resources]
    topics = topics_by_id(viewer, (home for _, home in homes))
    return [Row(resource, topics.get(home or 0)) for resource, home in homes]


def named_list(viewer: Viewer, name: str) -> QuerySet[Resource]:
    """Return one of the lists that pages offer, by name, or else all in reading order."""
    every, state = listed(viewer), Resource.State
    mined = viewer.mined().select_related("placement")
    match name:
        case "newest":
            # A book counts once, and not once for each chapter.
            wholes = every.exclude(part_of__gt=0).exclude(state=state.FAILED)
            return wholes.order_by("-created", "pk")  # an import's rows share one time
        case "unplaced":
            return mined.filter(placement__topic=None).order_by("placement__pk")
        case "duplicates":
            copies = mined.filter(placement__duplicate_of__gt=0)
            return copies.order_by("placement__duplicate_of_id", "placement__pk")
        case "drafts":
            # Spelled with `in`, which lets SQLite go straight to them by the index on state.
            drafts = every.filter(state__in=state.values, published__in=[False])
            return drafts.order_by("state", "pk")
        case "queued" | "failed":
            wanted = state.PENDING if name == "queued" else state.FAILED
            return every.filter(state=wanted).order_by("published", "pk")
    return every.order_by("position", "pk")


def parts(viewer: Viewer, whole: Resource) -> list[Resource]:
    def find() -> list[Resource]:
        return sorted(_named_parts(viewer, whole.pk), key=lambda part: (part.position, part.pk))

    return cached(viewer, ("parts", whole.pk), find)


def topics_of(viewer: Viewer, resource: Resource) -> tuple[Topic | None, list[Topic]]:
    """Return a resource's home topic, and the other topics that it belongs in."""
    home = _home_id(resource)
    topics = topics_by_id(viewer, [home, *_also_in(viewer, resource.pk)])
    return topics.pop(home or 0, None), list(topics.values())


def related(viewer: Viewer, placement: Placement) -> list[Relation]:
    """List the most similar resources, each with the phrases that it shares with this one."""
    others = viewer.related(placement)[: explanations.RELATED]
    phrases = explanations.between(placement.pk, [other.pk for other in others])
    return [Relation(other, phrases.get(other.pk, [])) for other in others]


def nearest(viewer: Viewer, ids: Iterable[int]) -> dict[int, tuple[str, list[int]]]:
    """Give each visible, mined resource's title and the ids of its nearest, visible or not."""

    def fetch(missing: list[int]) -> dict[int, tuple[str, list[int]]]:
        return {pk: (title, related) for pk, title, related in _nearest(viewer, missing)}

    return cached_each(viewer, "nearest", ids, fetch, read_only=True)


def original(viewer: Viewer, whole: Resource | None) -> Resource | None:
    """Return the upload if it has a file and the viewer may see everything that is in the file."""
    if whole is None or not whole.file or not (viewer.is_staff or whole.file_is_open):
        return None
    unseen = cached(viewer, ("unseen part", whole.pk), lambda: _unseen_part(viewer, whole.pk))
    return None if unseen else whole


def current(resource: Resource) -> QuerySet[ResourceText]:
    """What was read from a resource, unless an edit has since changed it or its upload."""
    return current_by_id(resource.pk, resource.version, is_part=bool(resource.part_of_id))


def current_by_id(pk: int, version: int, *, is_part: bool) -> QuerySet[ResourceText]:
    """The same as `current`, in the form that a prepared query takes."""
    texts = ResourceText.objects.filter(pk=pk, version=version)
    if is_part:
        texts = texts.filter(resource__part_of__text__version=F("resource__part_of__version"))
    return texts


def current_text(resource: Resource) -> ResourceText | None:
    return current(resource).defer("analysis").first()


def blocks(viewer: Viewer, text: ResourceText | None) -> list[Block]:
    """The blocks that the viewer may read: for staff, with any speaker's notes."""
    if text is None:
        return []
    return text.staff_blocks if viewer.is_staff else text.blocks


def _visible_parts(viewer: Viewer, whole: int) -> QuerySet[Resource]:
    # By id, since SQLite would scan the whole course where few resources have parts.
    return viewer.resources().filter(pk__in=Resource.objects.filter(part_of=whole).values("pk"))


@prepared_for_viewer
def _named_parts(viewer: Viewer, whole: int) -> QuerySet[Resource]:
    return _visible_parts(viewer, whole).only("title", "key", "file", "position")


@prepared_for_viewer
def _unseen_part(viewer: Viewer, whole: int) -> QuerySet[Resource, int]:
    parts = Resource.objects.filter(part_of=whole).values_list("pk", flat=True)
    return parts.exclude(pk__in=_visible_parts(viewer, whole).values("pk"))[:1]


@prepared_for_viewer
def _also_in(viewer: Viewer, resource: int) -> QuerySet[Overlap, int]:
    return viewer.overlaps().filter(resource=resource).values_list("topic", flat=True)


@prepared_for_viewer
def _nearest(viewer: Viewer, ids: Collection[int]) -> QuerySet[Placement, Any]:
    return viewer.placements().filter(pk__in=ids).values_list("pk", "resource__title", "related")


def _home_id(resource: Resource) -> int | None:
    placement: Placement | None = getattr(resource, "placement", None)
    return placement.topic_id if placement else None
