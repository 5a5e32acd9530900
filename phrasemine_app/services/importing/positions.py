"""Keep a course's other resources in their places while a package is imported again."""

from bisect import bisect_right
from collections.abc import Collection

from django.db import transaction

from phrasemine_app.models import Course, MiningState, Resource
from phrasemine_app.models.bulk import update_rows
from phrasemine_app.models.resources import MIRRORS, POSITION_STEP
from phrasemine_app.models.watching import FILING


def positions_in(course: Course) -> dict[int, int]:
    """Return the positions that an import may change, by resource."""
    wholes = course.resources.filter(part_of=None).exclude(MIRRORS)
    return dict(wholes.values_list("pk", "position"))


@transaction.atomic
def keep_places(course: Course, before: dict[int, int], own: Collection[int], end: int) -> None:
    """Move what stood among a package's `own` resources with the one before it.

    What followed the package is moved to `end`, if the package has grown as far as that.
    """
    MiningState.lock(course.pk)
    now = positions_in(course)
    anchors = sorted((before[pk], now[pk] - before[pk]) for pk in own if pk in now and pk in before)
    if not anchors:
        return
    others = {pk: at for pk, at in before.items() if pk not in own and now.get(pk) == at}
    old_end = anchors[-1][0] + POSITION_STEP
    growth = max(0, end - min((at for at in others.values() if at >= old_end), default=end))
    starts, shifts = zip((-1, 0), *anchors, (old_end, growth), strict=True)
    moved = {
        pk: at + shift
        for pk, at in others.items()
        if (shift := shifts[bisect_right(starts, at) - 1])
    }
    with Resource.objects.all().watching(list(moved), FILING):
        update_rows(Resource, ["position"], [(at, pk) for pk, at in moved.items()])
