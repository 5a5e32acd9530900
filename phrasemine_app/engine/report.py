"""What has been reported of a course's topics and resources, and so what is news."""

from collections.abc import Collection, Iterable
from itertools import chain, islice

import msgspec

from phrasemine_app.engine.clustering.histogram import Histogram
from phrasemine_app.engine.clustering.incremental import Clustering
from phrasemine_app.engine.contract.changes import Changes, ResourceState, TopicState
from phrasemine_app.engine.curation import Curated
from phrasemine_app.engine.labelling.naming import Naming
from phrasemine_app.engine.structures.arrays import sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import successor

_RELATED = 8
_MOST_ALSO = 2
_HISTOGRAM_SAMPLE = 20
_LEAD_SAMPLE = 24


class Report(msgspec.Struct):
    hierarchy: Hierarchy = msgspec.field(default_factory=Hierarchy)
    sizes: dict[int, int] = {}
    """How many resources are at or below each topic."""
    corrected: set[int] = set()
    """The topics that are named or hidden."""
    kept_out: set[int] = set()
    """As `Hiding` last had them."""
    topics: dict[int, TopicState] = {}
    resources: dict[int, ResourceState] = {}

    def recount(
        self, hierarchy: Hierarchy, moved: Collection[int], withdrawn: Iterable[int]
    ) -> dict[int, int]:
        """Bring the sizes up to date.

        Returns that of each topic that holds or held any of the resources, or of every topic if
        the tree has a new shape.
        """
        if hierarchy.parent != self.hierarchy.parent or not self.sizes:
            self.sizes = dict.fromkeys(hierarchy.parent, 0) | hierarchy.sizes()
            return self.sizes.copy()
        topics = {topic for r in withdrawn for topic in hierarchy.lineage(hierarchy.home.get(r))}
        for each, step in ((self.hierarchy, -1), (hierarchy, 1)):
            for topic in chain.from_iterable(each.lineage(each.home.get(r)) for r in moved):
                self.sizes[topic] += step
                topics.add(topic)
        return {topic: self.sizes[topic] for topic in topics}

    def on_resources(
        self,
        changes: Changes,
        touched: Iterable[int],
        moved: list[int],
        curated: Curated,
        clustering: Clustering,
    ) -> None:
        """Add those of the touched and the moved resources that differ now."""
        hierarchy = curated.hierarchy
        for resource in changes.removed:
            del self.resources[resource]
        present = clustering.vectors.rows
        due = dict.fromkeys(filter(present.__contains__, [*touched, *moved]))
        if len(due) < len(present):
            due.update(
                (n, None) for item in moved if item in present for n in clustering.weights(item)
            )
            due.update(
                (c, None) for c, original in clustering.original_of.items() if original in due
            )
        if gone := self.hierarchy.parent.keys() - hierarchy.parent.keys():
            due.update(
                (r, None) for r, state in self.resources.items() if not gone.isdisjoint(state.also)
            )
        for resource in due:
            state = _resource_state(resource, curated, clustering)
            if state != self.resources.get(resource) or resource in changes.keyphrases:
                self.resources[resource] = state
                changes.resources.append(state)

    def on_topics(
        self,
        changes: Changes,
        disturbed: Iterable[int],
        reviewed: Collection[int],
        curated: Curated,
        clustering: Clustering,
        naming: Naming,
        restricted: Collection[int],
    ) -> None:
        """Add the topics that differ now, and those that have gone."""
        hierarchy = curated.hierarchy
        if gone := [topic for topic in self.hierarchy.parent if topic not in hierarchy.parent]:
            members = self.hierarchy.members(gone)
            for topic in gone:
                self.topics.pop(topic, None)
                changes.last_members[topic] = members[topic]
                heir = curated.current(topic)
                changes.retired[topic] = (
                    heir if heir in hierarchy.parent else successor(members[topic], hierarchy)
                )
        withdrawn = {*changes.removed, *changes.keyphrases}
        moved = {state.id for state in changes.resources}
        reshaped = hierarchy.parent != self.hierarchy.parent

        def holds(topic: int, resource: int) -> bool:
            return topic in hierarchy.lineage(hierarchy.home.get(resource))

        def left(old: TopicState) -> bool:
            suspect = reshaped or old.lead in moved
            return suspect and old.lead is not None and not holds(old.number, old.lead)

        due = {*disturbed, *reviewed, *self.corrected, *curated.names, *curated.hidden}
        self.corrected, self.kept_out = {*curated.names, *curated.hidden}, curated.hiding.kept_out
        for topic in filter(due.__contains__, hierarchy.parent):
            parent, old = hierarchy.parent[topic], self.topics.get(topic)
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
        self.hierarchy = hierarchy


def _resource_state(resource: int, curated: Curated, clustering: Clustering) -> ResourceState:
    hierarchy = curated.hierarchy
    home = hierarchy.home.get(resource)
    also = dict.fromkeys(map(curated.current, clustering.also(resource)))
    homes, weights = hierarchy.home, clustering.weights(resource) if home is not None else {}
    inside = sum([weight for other, weight in weights.items() if homes.get(other) == home])
    return ResourceState(
        id=resource,
        home=home,
        also=tuple(topic for topic in also if topic != home and topic in hierarchy.parent)[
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
