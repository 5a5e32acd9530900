"""What the course's topics say of the subjects of terms and concepts.

Words alone mislead: "substitution" in genetics has the stem of "substitutes" in economics, and DNA
and Python both have "sequences". The topics were made from more than words.

>>> topics = Hierarchy({1: None, 2: 1, 3: None}, {10: 2, 11: 2, 12: 3, 13: 3})
>>> namesakes({7: {10, 11}, 8: {10, 12}}, topics)
{7: 1}
"""

from collections import Counter
from collections.abc import Mapping, Sequence, Set

import numpy as np
from scipy import sparse

from phrasemine_app.engine.structures.arrays import Sparse
from phrasemine_app.engine.structures.hierarchy import Hierarchy

_LEAST_MATCH = 0.65
"""The F-measure from which a topic's resources are much the same as a concept's."""


def subject(resource: int, topics: Hierarchy) -> int | None:
    """Return the top-level topic that a resource is under, if any."""
    return [None, *topics.lineage(topics.home.get(resource))][-1]


def lineages(resources: Sequence[int], topics: Hierarchy) -> tuple[Sparse, Sparse]:
    """Return two (resources, topics) matrices that mark each one's subject, and all its topics."""
    column = {topic: at for at, topic in enumerate(topics.parent)}
    lines = {topic: [column[t] for t in topics.lineage(topic)] for topic in topics.parent}
    rows = [lines[topics.home[each]] if each in topics.home else [] for each in resources]
    return membership([row[-1:] for row in rows], len(column) + 1), membership(
        rows, len(column) + 1
    )


def membership(groups: Sequence[Sequence[int]], width: int) -> Sparse:
    """A row for each group, with a one for each of its members."""
    bounds = np.cumsum([0, *map(len, groups)])
    members = np.array([member for group in groups for member in group], np.int32)
    ones = np.ones(len(members), np.float32)
    return sparse.csr_matrix((ones, members, bounds), (len(groups), width))


def namesakes(resources: Mapping[int, Set[int]], topics: Hierarchy) -> dict[int, int]:
    """Pair concepts, given their resources, each with a topic that has much the same ones."""
    sizes, depths = topics.sizes(), {t: len([*topics.lineage(t)]) for t in topics.parent}
    matches = []
    for concept, members in resources.items():
        shared: Counter[int] = Counter()
        for home, count in Counter(map(topics.home.get, members)).items():
            shared.update(dict.fromkeys(topics.lineage(home), count))
        for topic, count in shared.items():
            if (match := 2 * count / (len(members) + sizes[topic])) >= _LEAST_MATCH:
                matches.append((-match, depths[topic], concept, topic))
    paired: dict[int, int] = {}
    for *_, concept, topic in sorted(matches):
        if concept not in paired and topic not in paired.values():
            paired[concept] = topic
    return paired
