"""What has been reported of a course's topics and resources, and so what is news."""

from collections.abc import Collection, Iterable
from itertools import islice

import msgspec

from phrasemine_app.engine.changes import Changes, ResourceState, TopicState
from phrasemine_app.engine.clustering import Clustering
from phrasemine_app.engine.curation import Curated
from phrasemine_app.engine.histogram import Histogram, sample
from phrasemine_app.engine.identity import successor
from phrasemine_app.engine.naming import Naming
from phrasemine_app.engine.outline import Outline

_RELATED = 8
_MOST_ALSO = 2
_HISTOGRAM_SAMPLE = 20
_LEAD_SAMPLE = 24


class Report(msgspec.Struct):
    outline: Outline = msgspec.field(default_factory=Outline)
    topics: dict[int, TopicState] = {}
    resources: dict[int, ResourceState] = {}

    def disturbed(self, outline: Outline, resources: Collection[int]) -> Collection[int]:
        """The topics that hold or held any of the resources, or all if the tree has a new shape."""
        if outline.parent != self.outline.parent:
            return outline.parent
        homes = {each.home.get(r) for each in (outline, self.outline) for r in resources}
        return {topic for home in homes for topic in outline.lineage(home)}

    def on_resources(
        self,
        changes: Changes,
        touched: Iterable[int],
        moved: list[int],
        curated: Curated,
        clustering: Clustering,
    ) -> None:
        """Add those of the touched and the moved resources that differ now."""
        outline = curated.outline
        for resource in changes.removed:
            del self.resources[resource]
        present = clustering.vectors.rows
        due = dict.fromkeys([*touched, *moved])
        if len(due) < len(present):
            due.update(
                (n, None) for item in moved if item in present for n in clustering.weights(item)
            )
            due.update(
                (c, None) for c, original in clustering.original_of.items() if original in due
            )
        if gone := self.outline.parent.keys() - outline.parent.keys():
            due.update(
                (r, None) for r, state in self.resources.items() if not gone.isdisjoint(state.also)
            )
        for resource in due:
            if resource in present:
                state = _resource_state(resource, curated, clustering)
                if state != self.resources.get(resource) or resource in changes.keyphrases:
                    self.resources[resource] = state
                    changes.resources.append(state)

    def on_topics(
        self,
        changes: Changes,
        reviewed: Collection[int],
        curated: Curated,
        clustering: Clustering,
        naming: Naming,
        restricted: Collection[int],
    ) -> None:
        """Add the topics that differ now, and those that have gone."""
        outline = curated.outline
        if gone := [topic for topic in self.outline.parent if topic not in outline.parent]:
            members = self.outline.members(gone)
            for topic in gone:
                self.topics.pop(topic, None)
                heir = curated.current(topic)
                changes.retired[topic] = (
                    heir if heir in outline.parent else successor(members[topic], outline)
                )
        withdrawn = {*changes.removed, *changes.keyphrases}
        moved = {state.id for state in changes.resources}
        reshaped = outline.parent != self.outline.parent

        def holds(topic: int, resource: int) -> bool:
            return topic in outline.lineage(outline.home.get(resource))

        def left(old: TopicState) -> bool:
            suspect = reshaped or old.lead in moved
            return suspect and old.lead is not None and not holds(old.number, old.lead)

        for topic, parent in outline.parent.items():
            old = self.topics.get(topic)
            given, hidden = curated.names.get(topic, ""), topic in curated.hidden
            if old is None or topic in reviewed or old.lead in withdrawn or left(old):
                name = naming.names[topic]
                members_now = name.members
                if topic not in reviewed:
                    members_now = [member for member in members_now if holds(topic, member)]
                usable = [member for member in members_now if member not in restricted]
                if len(usable) > _LEAD_SAMPLE:
                    # Nothing is central to a broad topic, but some resource is about its label.
                    named = {source for part in name.parts for source in part.sources}
                    usable = [member for member in usable if member in named] or usable
                lead = _lead(usable, old, clustering)
                pairs = clustering.vectors.between(sample(members_now, _HISTOGRAM_SAMPLE))
                histogram = Histogram.within(pairs).counts
                state = TopicState(
                    topic, parent, name.shown(), name.keyphrases, given, hidden, lead, histogram
                )
            elif (old.parent, old.name, old.hidden) != (parent, given, hidden):
                state = msgspec.structs.replace(old, parent=parent, name=given, hidden=hidden)
            else:
                continue
            if state != old:
                self.topics[topic] = state
                changes.topics.append(state)
        self.outline = outline


def _resource_state(resource: int, curated: Curated, clustering: Clustering) -> ResourceState:
    outline = curated.outline
    home = outline.home.get(resource)
    also = dict.fromkeys(map(curated.current, clustering.also(resource)))
    homes, weights = outline.home, clustering.weights(resource) if home is not None else {}
    inside = sum([weight for other, weight in weights.items() if homes.get(other) == home])
    return ResourceState(
        id=resource,
        home=home,
        also=tuple(topic for topic in also if topic != home and topic in outline.parent)[
            :_MOST_ALSO
        ],
        centrality=round(inside, 1),
        related=tuple(islice(clustering.neighbours(resource), _RELATED)),
        duplicate_of=clustering.original_of.get(resource),
    )


def _lead(members: list[int], old: TopicState | None, clustering: Clustering) -> int | None:
    """The member with most link weight to the others. The last one stays while it comes close."""
    inside, former = set(members), old.lead if old else None

    def pull(member: int) -> float:
        weight = sum(w for other, w in clustering.weights(member).items() if other in inside)
        return weight * 1.25 if member == former else weight

    candidates = [*sample(members, _LEAD_SAMPLE), *inside.intersection([former])]
    return max(candidates, key=pull, default=None)
