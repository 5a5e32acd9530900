"""What the pages show of resources. Each function reads a bounded number of rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import F, QuerySet

from phrasemine_app.blocks import Block
from phrasemine_app.models import Placement, Resource, ResourceText, Topic
from phrasemine_app.services.access import Viewer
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
        found = _visible_parts(viewer, whole).only("title", "key", "file", "position")
        return sorted(found, key=lambda part: (part.position, part.pk))

    return cached(viewer, ("parts", whole.pk), find)


def topics_of(viewer: Viewer, resource: Resource) -> tuple[Topic | None, list[Topic]]:
    """Return a resource's home topic, and the other topics that it belongs in."""
    home = _home_id(resource)
    also = viewer.overlaps().filter(resource=resource).values_list("topic", flat=True)
    topics = topics_by_id(viewer, [home, *also])
    return topics.pop(home or 0, None), list(topics.values())


def related(viewer: Viewer, placement: Placement) -> list[Relation]:
    """List the most similar resources, each with the phrases that it shares with this one."""
    others = viewer.related(placement)[: explanations.RELATED]
    phrases = explanations.between(placement.pk, [other.pk for other in others])
    return [Relation(other, phrases.get(other.pk, [])) for other in others]


def nearest(viewer: Viewer, ids: Iterable[int]) -> dict[int, tuple[str, list[int]]]:
    """Give each visible, mined resource's title and the ids of its nearest, visible or not."""

    def fetch(missing: list[int]) -> dict[int, tuple[str, list[int]]]:
        rows = viewer.placements().values_list("pk", "resource__title", "related")
        return {pk: (title, related) for pk, title, related in rows.filter(pk__in=missing)}

    return cached_each(viewer, "nearest", ids, fetch)


def original(viewer: Viewer, whole: Resource | None) -> Resource | None:
    """Return the upload if it has a file and the viewer may see everything that is in the file."""
    if whole is None or not whole.file or not (viewer.is_staff or whole.file_is_open):
        return None
    unseen = whole.parts.exclude(pk__in=_visible_parts(viewer, whole).values("pk"))
    return None if cached(viewer, ("has unseen parts", whole.pk), unseen.exists) else whole


def current(resource: Resource) -> QuerySet[ResourceText]:
    """What was read from a resource, unless an edit has since changed it or its upload."""
    texts = ResourceText.objects.filter(pk=resource.pk, version=resource.version)
    if resource.part_of_id:
        texts = texts.filter(resource__part_of__text__version=F("resource__part_of__version"))
    return texts


def current_text(resource: Resource) -> ResourceText | None:
    return current(resource).defer("analysis").first()


def blocks(viewer: Viewer, text: ResourceText | None) -> list[Block]:
    """The blocks that the viewer may read: for staff, with any speaker's notes."""
    if text is None:
        return []
    return text.staff_blocks if viewer.is_staff else text.blocks


def _visible_parts(viewer: Viewer, whole: Resource) -> QuerySet[Resource]:
    # By id, since SQLite would scan the whole course where few resources have parts.
    return viewer.resources().filter(pk__in=whole.parts.values("pk"))


def _home_id(resource: Resource) -> int | None:
    placement: Placement | None = getattr(resource, "placement", None)
    return placement.topic_id if placement else None
