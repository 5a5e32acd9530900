"""What each learner of a class has opened, set against the outline that they all see."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Max, Min

from phrasemine_app.models import Activity
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.selectors.outline import Outline


@dataclass
class Reader:
    """One learner who has done anything."""

    last_day: int = 0
    opened: dict[int, int] = field(default_factory=dict)
    """The day on which they first opened each resource."""


class ClassReading:
    """A class's activity. A long upload is read through its parts, and not its contents page."""

    def __init__(self, viewer: Viewer) -> None:
        self.outline = Outline(Viewer(viewer.course))
        parts = defaultdict(list)
        for part, upload in self.outline.upload_of.items():
            parts[upload].append(part)
        self.order = [pk for pk in self.outline.root.resource_ids() if pk not in parts]
        """The ids of the resources that count, as taught."""
        self.by_learner: dict[int, Reader] = defaultdict(Reader)
        counted = set(self.order)
        events = Activity.objects.filter(learner__in=viewer.learners().order_by())
        rows = events.values_list("learner", "resource", "kind").annotate(Min("day"), Max("day"))
        for learner, resource, kind, first, last in rows.iterator(20_000):
            reader = self.by_learner[learner]
            reader.last_day = max(reader.last_day, last)
            if resource in counted:
                reader.opened[resource] = min(first, reader.opened.get(resource, first))
            elif kind == Activity.Kind.COMPLETE:
                for part in parts.get(resource, ()):
                    reader.opened.setdefault(part, first)
        self.readers = Counter(pk for each in self.by_learner.values() for pk in each.opened)
        """By resource, how many learners have opened it."""
