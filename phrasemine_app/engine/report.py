"""Compares a course's topics and resources with what was last reported, to list the changes."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from heapq import nlargest, nsmallest
from itertools import chain, filterfalse, islice
from typing import Any, NamedTuple

import msgspec

from phrasemine_app.engine.clustering.incremental import Clustering
from phrasemine_app.engine.contract.changes import (
    RATIO_BIN_WIDTH,
    RATIO_BINS,
    Changes,
    ResourceState,
    TopicState,
)
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.curation import Curated
from phrasemine_app.engine.labelling.naming import Name
from phrasemine_app.engine.structures.arrays import sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import successor

_RELATED = 8
_MOST_ALSO = 2
_LEAD_SAMPLE = 24
_CENTRAL_LEADS, _EARLY_LEADS = 5, 3


class Mined(NamedTuple):
    """A course as an update has left it."""

    curated: Curated
    clustering: Clustering[Any]
    names: Mapping[int, Name]
    restricted: Collection[int]
    filings: Mapping[int, Filing]


class Report(msgspec.Struct):
    """The topics and resources as they were last reported."""

    hierarchy: Hierarchy = msgspec.field(default_factory=Hierarchy)
    corrected: set[int] = set()
    """The topics that are named or hidden."""
    kept_out: set[int] = set()
    """`Hiding.kept_out` from the last update."""
    topics: dict[int, TopicState] = {}
    resources: dict[int, ResourceState] = {}

    def disturbed(self, now: Hierarchy, moved: list[int], edited: Set[int]) -> dict[int, int]:
        """Return the size of each topic that holds or held these resources, or a topic that moved.

        In the first report, that is every topic.
        """
        sizes, before = now.sizes(), self.hierarchy
        if not self.topics:
            return {topic: sizes[topic] for topic in now.parent}
        rehung = {topic for topic, _ in now.parent.items() ^ before.parent.items()}
        starts = {*map(now.home.get, [*edited, *moved]), *map(before.home.get, moved), *rehung}
        above = {
            topic
            for tree in (now, before)
            for start in starts & tree.parent.keys()
            for topic in tree.lineage(start)
        }
        return {topic: sizes[topic] for topic in now.parent if topic in above}

    def add_resources(
        self, changes: Changes, mined: Mined, touched: Iterable[int], moved: list[int]
    ) -> set[int]:
        """Add the resources that have changed. Returns the homes of all that were looked at."""
        hierarchy, index = mined.curated.hierarchy, mined.clustering.index
        for resource in changes.removed:
            del self.resources[resource]
        present = index.vectors.rows
        due = dict.fromkeys(filter(present.__contains__, [*touched, *moved]))
        due.update((n, None) for item in moved if item in present for n in index.weights(item))
        due.update(dict.fromkeys(index.followers_of(due)))
        if gone := self.hierarchy.parent.keys() - hierarchy.parent.keys():
            due.update(
                (r, None) for r, state in self.resources.items() if not gone.isdisjoint(state.also)
            )
        for resource in due:
            state = _resource_state(resource, mined)
            if state != self.resources.get(resource) or resource in changes.keyphrases:
                self.resources[resource] = state
                changes.resources.append(state)
        return {hierarchy.home[resource] for resource in due if resource in hierarchy.home}

    def add_topics(
        self, changes: Changes, mined: Mined, disturbed: Set[int], reviewed: Set[int]
    ) -> None:
        """Add the topics that have changed or gone. Naming has looked at those `reviewed`."""
        curated, hierarchy = mined.curated, mined.curated.hierarchy
        self._add_retired(changes, curated)
        withdrawn = {*changes.removed, *changes.keyphrases}
        corrected = {*curated.names, *curated.hidden}
        due = {*disturbed, *reviewed, *self.corrected, *corrected} & hierarchy.parent.keys()
        histograms = _histograms(due, hierarchy, mined.clustering)
        for topic in filter(due.__contains__, hierarchy.parent):
            state = old = self.topics.get(topic)
            if (
                state is None
                or topic in reviewed
                or not withdrawn.isdisjoint(state.leads)
                or not all(_holds(hierarchy, topic, lead) for lead in state.leads)
            ):
                name, (leads, earliest) = mined.names[topic], _leads(topic, old, mined)
                state = TopicState(
                    topic,
                    None,
                    name.shown(),
                    name.keyphrases,
                    leads=leads,
                    earliest=earliest,
                    alternatives=name.alternatives,
                )
            state = msgspec.structs.replace(
                state,
                parent=hierarchy.parent[topic],
                name=curated.names.get(topic, ""),
                hidden=topic in curated.hidden,
                histogram=histograms.get(topic, ()),
            )
            if state != old:
                self.topics[topic] = state
                changes.topics.append(state)
        self.hierarchy, self.corrected, self.kept_out = (
            hierarchy,
            corrected,
            curated.hiding.kept_out,
        )

    def _add_retired(self, changes: Changes, curated: Curated) -> None:
        hierarchy = curated.hierarchy
        gone = [topic for topic in self.hierarchy.parent if topic not in hierarchy.parent]
        members = self.hierarchy.members(gone) if gone else {}
        for topic in gone:
            self.topics.pop(topic, None)
            changes.last_members[topic] = members[topic]
            heir = curated.current(topic)
            changes.retired[topic] = (
                heir
                if heir in hierarchy.parent
                else successor(members[topic], hierarchy, curated.hidden)
            )


def _holds(hierarchy: Hierarchy, topic: int, resource: int) -> bool:
    return topic in hierarchy.lineage(hierarchy.home.get(resource))


def _histograms(
    topics: Set[int], hierarchy: Hierarchy, clustering: Clustering[Any]
) -> dict[int, tuple[int, ...]]:
    """Count the members of each topic that is a flat cluster, by their admission ratios."""
    clusters, histograms = clustering.flat_ids(), {}
    for topic, members in hierarchy.members(topics & clusters.keys()).items():
        if topic in clusters and len({*map(clustering.index.stand_in, members)}) > 1:
            ratios = [clustering.admission_ratio(member, clusters[topic]) for member in members]
            counts = Counter(min(int(ratio / RATIO_BIN_WIDTH), RATIO_BINS - 1) for ratio in ratios)
            histograms[topic] = tuple(counts[at] for at in range(RATIO_BINS))
    return histograms


def _resource_state(resource: int, mined: Mined) -> ResourceState:
    hierarchy, index = mined.curated.hierarchy, mined.clustering.index
    home = hierarchy.home.get(resource)
    also = dict.fromkeys(map(mined.curated.current, mined.clustering.also(resource)))
    others = [topic for topic in also if topic != home and topic in hierarchy.parent]
    weights = index.weights(resource) if home is not None else {}
    inside = sum([weight for other, weight in weights.items() if hierarchy.home.get(other) == home])
    lead = [index.lead_of[resource]] if index.is_supporting(resource) else []
    return ResourceState(
        id=resource,
        home=home,
        also=tuple(others[:_MOST_ALSO]),
        centrality=round(inside, 1),
        related=tuple(islice(chain(lead, index.nearest(resource)), _RELATED)),
        duplicate_of=index.original_of.get(resource),
    )


def _leads(topic: int, old: TopicState | None, mined: Mined) -> tuple[tuple[int, ...], ...]:
    """Return a topic's most central and earliest members, and then the earliest alone.

    A central member has most link weight to the others. Those chosen last time are favoured.
    """
    name, former = mined.names[topic], old.leads if old else ()
    members = [
        member
        for member in name.members
        if member not in mined.restricted and _holds(mined.curated.hierarchy, topic, member)
    ]
    members = [*filterfalse(mined.clustering.index.is_supporting, members)] or members
    filed = filter(mined.filings.__contains__, members)
    early = nsmallest(_EARLY_LEADS, filed, key=lambda member: mined.filings[member].position)
    if len(members) > _LEAD_SAMPLE:
        # Nothing is central to a broad topic, but some resource is about its label.
        named = {source for part in name.parts for source in part.sources}
        members = [member for member in members if member in named] or members
    inside = set(members)

    def centrality(member: int) -> float:
        links = mined.clustering.index.weights(member)
        weight = sum(weight for other, weight in links.items() if other in inside)
        return weight * 1.25 if member in former else weight

    candidates = dict.fromkeys(
        [*filter(inside.__contains__, former), *sample(members, _LEAD_SAMPLE)]
    )
    central = nlargest(_CENTRAL_LEADS, candidates, key=centrality)
    return tuple(dict.fromkeys([*central, *early])), tuple(early)
