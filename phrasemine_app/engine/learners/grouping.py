"""Keeps learners in broad groups with finer ones inside, one changed learner at a time.

The learners whose main interest is the same co-reading cluster are a group.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple, Self

import msgspec

from phrasemine_app.engine.clustering.agglomeration import WIDEST
from phrasemine_app.engine.clustering.average_link import mean_within
from phrasemine_app.engine.learners.interest_model import InterestModel, Resources
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.engine.structures.arrays import sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import Identities

GROUPING_VERSION = "3"
"""Raise it when an update would replay differently. A change of the schema is noticed without."""

Update = Mapping[int, Weights]
"""Learners' whole weights over resources, by id. With none, a learner is taken out."""

_REFIT_AFTER = 0.25
"""The share of the class that may change before the model is fitted again."""
_FAVOURITES = 30
_FEWEST_READERS = 3
"""A resource that fewer members share could tell one of them what another has read."""
_COHESION_SAMPLE, _FAVOURITES_SAMPLE = 40, 200


class GroupStats(NamedTuple):
    """The mean similarity of a group's members, and the resources that most of them read."""

    cohesion: float
    favourites: list[int]


class Grouping(msgspec.Struct):
    """A course's groups. The same updates in the same order always give the same groups."""

    model: InterestModel
    hierarchy: Hierarchy
    """The result. It has two levels at most, and learners' homes are its leaves."""
    identities: Identities
    weights: dict[int, Weights] = {}
    main_cluster: dict[int, int] = {}
    changes_left: float = 0
    """Until a re-fit."""

    @classmethod
    def fit(
        cls, resources: Resources, learners: Update, before: Hierarchy, last_number: int
    ) -> Self:
        """Group everyone anew. A group much like one `before` inherits its number."""
        model = InterestModel.fit(resources, list(learners.values()))
        grouping = cls(model, before, Identities(last_number, {-n: n for n in before.parent}))
        grouping.update(learners)
        grouping.changes_left = _REFIT_AFTER * len(grouping.weights)
        return grouping

    def needs_refit(self, changes: int) -> bool:
        """Whether so much will have changed that co-reading should be fitted again."""
        return changes > self.changes_left

    def can_place(self, weights: Weights) -> bool:
        """Whether a learner has weight on any resource that was known at the last re-fit."""
        return not self.model.column.keys().isdisjoint(weights)

    def update(self, learners: Update) -> None:
        arriving = {pk: each for pk, each in learners.items() if self.can_place(each)}
        removed = [pk for pk in learners if pk in self.weights and pk not in arriving]
        for pk in removed:
            del self.weights[pk], self.main_cluster[pk]
        self.changes_left -= len(arriving) + len(removed)
        self.weights |= arriving
        clusters = self.model.main_clusters(list(arriving.values()))
        self.main_cluster.update(zip(arriving, clusters, strict=True))
        self.hierarchy = self.identities.name(self._nodes(), self.hierarchy)

    def stats(self, groups: Iterable[int]) -> dict[int, GroupStats]:
        members = self.hierarchy.members()
        return {group: self._stats(sorted(members[group])) for group in groups}

    def _nodes(self) -> Hierarchy:
        """Return the clusters of two learners or more, under broad groups if they are many."""
        sizes, broad = Counter(self.main_cluster.values()), self.model.broad
        homes = {pk: cluster for pk, cluster in self.main_cluster.items() if sizes[cluster] > 1}
        nodes = Hierarchy(dict.fromkeys(homes.values()), homes)
        if len(nodes.parent) > WIDEST:
            for cluster in list(nodes.parent):
                top = len(broad) + int(broad[cluster])
                nodes.parent |= {cluster: top, top: None}
            nodes.prune()
        return nodes

    def _stats(self, members: list[int]) -> GroupStats:
        own = self.model.profiles([self.weights[pk] for pk in sample(members, _COHESION_SAMPLE)])
        readers = Counter(r for pk in sample(members, _FAVOURITES_SAMPLE) for r in self.weights[pk])
        favourites = nlargest(_FAVOURITES, readers, key=readers.__getitem__)
        return GroupStats(
            mean_within((own @ own.T).toarray()),
            [resource for resource in favourites if readers[resource] >= _FEWEST_READERS],
        )
