"""Keeps learners in broad groups with finer ones inside, one changed learner at a time.

`co_reading` decides who belongs together. `Clustering` finds those sets again among the profiles,
builds the broad groups above them and keeps the groups' numbers.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple, Self

import msgspec

from phrasemine_app.engine.clustering.average_link import mean_within
from phrasemine_app.engine.clustering.duplicates import DuplicateTest
from phrasemine_app.engine.clustering.incremental import Clustering, Options
from phrasemine_app.engine.clustering.local_moving import LocalMoving
from phrasemine_app.engine.learners.interest_model import Resources, Space
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.engine.structures.arrays import sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import Identities
from phrasemine_app.engine.structures.matrices import compact

GROUPING_VERSION = "2"
"""Raise it when an update would replay differently. A change of the schema is noticed without."""

Update = Mapping[int, Weights]
"""Learners' whole weights over resources, by id. With none, a learner is taken out."""

_SAME = 0.9999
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

    space: Space
    hierarchy: Hierarchy
    """The result. It has two levels at most, and learners' homes are its leaves."""
    identities: Identities
    clustering: Clustering[LocalMoving] = msgspec.field(
        default_factory=lambda: Clustering(LocalMoving())
    )
    weights: dict[int, Weights] = {}

    @classmethod
    def fit(
        cls, resources: Resources, learners: Update, before: Hierarchy, last_number: int
    ) -> Self:
        """Group everyone anew. A group much like one `before` inherits its number."""
        space = Space.fit(resources, list(learners.values()))
        grouping = cls(space, before, Identities(last_number, {-n: n for n in before.parent}))
        grouping.update(learners)
        return grouping

    def needs_refit(self, changes: int) -> bool:
        """Whether so much will have changed that co-reading should be fitted again."""
        return self.clustering.needs_refit(changes)

    def can_place(self, weights: Weights) -> bool:
        """Whether a learner has weight on any resource that was known at the last re-fit."""
        return not self.space.column.keys().isdisjoint(weights)

    def update(self, learners: Update) -> None:
        arriving = {pk: each for pk, each in learners.items() if self.can_place(each)}
        removed = [pk for pk in learners if pk in self.weights and pk not in arriving]
        for pk in removed:
            del self.weights[pk]
        self.weights |= arriving
        profiles = self.space.profiles(list(arriving.values()))
        # A learner alone may have copies. If not, `_two_levels` drops the cluster.
        options = Options(
            duplicates=DuplicateTest(_SAME), broad=self.space.broad, stands_alone=lambda _: True
        )
        self.clustering.update(list(arriving), profiles, removed, options)
        self.hierarchy = self.identities.name(
            _two_levels(self.clustering.hierarchy), self.hierarchy
        )

    def stats(self, groups: Iterable[int]) -> dict[int, GroupStats]:
        members = self.hierarchy.members()
        return {group: self._stats(sorted(members[group])) for group in groups}

    def _stats(self, members: list[int]) -> GroupStats:
        own = compact(
            self.space.own([self.weights[pk] for pk in sample(members, _COHESION_SAMPLE)])
        )
        readers = Counter(r for pk in sample(members, _FAVOURITES_SAMPLE) for r in self.weights[pk])
        favourites = nlargest(_FAVOURITES, readers, key=readers.__getitem__)
        return GroupStats(
            mean_within((own @ own.T).toarray()),
            [resource for resource in favourites if readers[resource] >= _FEWEST_READERS],
        )


def _two_levels(tree: Hierarchy) -> Hierarchy:
    """Return the clusters of two learners or more, each straight under its top-level one."""
    sizes = Counter(tree.home.values())
    flat = Hierarchy(home={pk: home for pk, home in tree.home.items() if sizes[home] > 1})
    for cluster in (cluster for cluster, size in sizes.items() if size > 1):
        *_, top = tree.lineage(cluster)
        flat.parent |= {cluster: top, top: None}
    flat.prune()
    return flat
