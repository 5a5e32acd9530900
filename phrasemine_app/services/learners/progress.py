"""A learner's own progress through sections and topics. No one else is shown it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from phrasemine_app.models import Activity, Learner
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.selectors.outline import Outline, Section
from phrasemine_app.services.selectors.topics import placed

Kind = Activity.Kind


@dataclass(frozen=True)
class Progress:
    """How many of `total` resources the learner has `opened`, which includes those `done`."""

    opened: int
    done: int
    total: int


@dataclass(frozen=True)
class History:
    """The ids of the resources that a learner has opened, and of those that they have done."""

    opened: dict[int, int]
    """Each with a number that is higher for one opened later."""
    done: set[int]


def own_history(viewer: Viewer) -> History | None:
    """Fetch the viewer's history, or None if nothing is recorded of them."""
    if not viewer.learns:
        return None
    history = History({}, set())
    for at, (opted_out, pk, kind) in enumerate(_events(viewer)):
        if opted_out:
            return None
        if kind in (Kind.VIEW, Kind.COMPLETE):
            history.opened[pk] = at
        if kind == Kind.COMPLETE:
            history.done.add(pk)
    return history


def add_to_topics(viewer: Viewer, history: History | None, topics: Sequence[Any]) -> None:
    """Give each of these topics, which come from `Viewer.topics`, the learner's `progress`."""
    for topic in topics:
        topic.progress = Progress(0, 0, topic.count) if history else None
    if not (history and history.opened and topics):
        return
    paths, is_done = {}, set()
    for pk, units in placed(viewer, history.opened).items():
        for unit in units:
            # The parts of an upload count once it is done, and not when it is only opened.
            if not unit.is_concealed and (unit.id == pk or pk in history.done):
                paths[unit.id] = unit.path
                if pk in history.done:
                    is_done.add(unit.id)
    opened, done = Counter[str](), Counter[str]()
    for pk, path in paths.items():
        (done if pk in is_done else opened).update(path.split("/"))
    for topic in topics:
        key = str(topic.pk)
        topic.progress = Progress(opened[key] + done[key], done[key], topic.count)


class OutlineProgress:
    """A history set against an outline. A long upload counts through its parts."""

    def __init__(self, outline: Outline, history: History) -> None:
        self._uploads = set(outline.upload_of.values())
        self._when = history.opened
        parts = {pk for pk, upload in outline.upload_of.items() if upload in history.done}
        self.done = history.done | parts
        self.opened = self.done | history.opened.keys()

    def of(self, section: Section) -> Progress:
        ids = self._counted(section)
        return Progress(
            len(self.opened.intersection(ids)), len(self.done.intersection(ids)), len(ids)
        )

    def next_in(self, section: Section) -> int | None:
        """Choose where to continue: the first unopened resource after the latest opened.

        Past the end it starts over. With all opened, it takes the first that is not done.
        """
        ids = self._counted(section)
        latest = max(range(len(ids)), key=lambda at: self._when.get(ids[at], -1), default=0)
        onward = [*ids[latest:], *ids[:latest]]
        return _first_outside(onward, self.opened) or _first_outside(ids, self.done)

    def _counted(self, section: Section) -> list[int]:
        return [pk for pk in section.resource_ids() if pk not in self._uploads]


@prepared_for_viewer
def _events(viewer: Viewer) -> QuerySet[Learner, Any]:
    rows = viewer.own_learner().order_by("activity__day", "activity__pk")
    return rows.values_list("opted_out", "activity__resource", "activity__kind")


def _first_outside(ids: Sequence[int], passed: set[int]) -> int | None:
    return next((pk for pk in ids if pk not in passed), None)
