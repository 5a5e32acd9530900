"""Follow resources that have moved in their course's outline, to another section or position."""

from collections.abc import Iterable

from phrasemine_app.models.watching import Change
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import parts
from phrasemine_app.services.topics import withdrawal


def follow_moves(course_id: int, changes: Iterable[Change]) -> None:
    """Move the resources' parts with them, and have the engine look at the outline again."""
    moved = {
        pk: (old, new)
        for pk, old, new in changes
        if old and (old.section, old.position) != (new.section, new.position)
    }
    parts.refile(moved)
    left = {pk for pk, (old, new) in moved.items() if set(old.section).difference(new.section)}
    withdrawal.check_sources({*left, *withdrawal.parts_of(left)})
    if any(new.published for _, new in moved.values()):
        queue.enqueue(course_id, queue.Job.MINE)
