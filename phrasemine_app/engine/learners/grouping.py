"""Groups a class by its learners' main interests, and gives the evidence for each group."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from phrasemine_app.engine.clustering.agglomeration import WIDEST, ClusterSums, divide
from phrasemine_app.engine.clustering.embeddings import unpack
from phrasemine_app.engine.learners import interest_model
from phrasemine_app.engine.learners.co_reading import Likeness, membership
from phrasemine_app.engine.learners.interest_model import FEWEST_MEMBERS, Activity, Interests
from phrasemine_app.engine.learners.interests import Evidence, History, Weights
from phrasemine_app.engine.learners.likelihood import Choices
from phrasemine_app.engine.learners.opens import Opens
from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints, Sparse
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import Identities
from phrasemine_app.engine.structures.matrices import unit_rows

_MEANING = 0.3
"""The embedding's part in the likeness of two resources."""
_FAVOURITES, _EVIDENCE, _SUBJECT = 30, 10, 200
_FAR_MORE = 1.5
_NO_STRAY = 2.5
"""The weight from which choices in one cluster, outside a group's, are a learner's own interest."""


class Resource(NamedTuple):
    """What mining and the outline say of a resource."""

    id: int
    topics: Sequence[int]
    """From the top down to its home, if it has one."""
    section: Sequence[str] = ()
    related: Sequence[int] = ()
    """Its nearest resources, by words and meaning."""
    embedding: bytes = b""


class GroupFacts(NamedTuple):
    """What sets a group apart. Only `subject` has a resource that fewer than three have opened."""

    subject: list[tuple[int, float]]
    """Resources, each with its share of what the members choose beyond the rest of the class."""
    evidence: list[Evidence]
    """First for the interest as a whole, and then for the resources that stand out most."""
    favourites: list[int]


class Grouping(NamedTuple):
    hierarchy: Hierarchy
    """It has two levels at most, and learners' homes are its leaves."""
    facts: dict[int, GroupFacts]
    """Of each finest group."""
    interests: dict[int, Weights]
    """By learner: the part of their profile that is neither coursework nor a stray click."""


def group(
    resources: Sequence[Resource], learners: Mapping[int, History], before: Hierarchy, last: int
) -> Grouping:
    """Group a class, given its resources in the order of the outline.

    A group much like one `before` inherits its number, and new ones are numbered after `last`.
    """
    ids = [resource.id for resource in resources]
    activity = _activity(list(learners.values()), {pk: at for at, pk in enumerate(ids)})
    if not (resources and activity.active.any()):
        return Grouping(Hierarchy(), {}, {})
    homes = [resource.topics[-1] if resource.topics else -resource.id for resource in resources]
    likeness = _likeness(resources)
    found = interest_model.find(activity, likeness, np.unique(homes, return_inverse=True)[1])
    main = {pk: at for pk, at in zip(learners, found.main.tolist(), strict=True) if at >= 0}
    identities = Identities(last, {-number: number for number in before.parent})
    hierarchy = identities.name(_nodes(main, found.cluster, likeness), before)
    tallies = _Tallies.of(activity, found)
    facts = {identities.number_of[at]: tallies.facts(at, ids) for at in set(main.values())}
    return Grouping(hierarchy, facts, dict(_interests(learners, found, ids)))


def _interests(
    learners: Mapping[int, History], found: Interests, ids: list[int]
) -> Iterator[tuple[int, Weights]]:
    """Keep what each learner chose in their group's interest, and whatever else is no stray."""
    cluster = dict(zip(ids, found.cluster.tolist(), strict=True))
    chosen, own = found.chosen.tolil().rows, found.own.tolil().rows
    for row, (pk, history) in enumerate(learners.items()):
        totals: Weights = defaultdict(float)
        for resource in (ids[at] for at in own[row]):
            totals[cluster[resource]] += history.weights.get(resource, 0)
        kept = {found.main[row], *(at for at, total in totals.items() if total >= _NO_STRAY)}
        resources = (ids[at] for at in chosen[row] if ids[at] in history.weights)
        yield pk, {each: history.weights[each] for each in resources if cluster[each] in kept}


def _activity(histories: list[History], column: dict[int, int]) -> Activity:
    shape = len(histories), len(column)

    def table(lists: list[list[tuple[int, float]]]) -> tuple[Ints, Ints, Floats]:
        rows = [
            (at, column[pk], x) for at, each in enumerate(lists) for pk, x in each if pk in column
        ]
        learner, resource, values = np.array(rows, float).reshape(-1, 3).T
        return learner.astype(np.int64), resource.astype(np.int64), values

    def dated(lists: list[list[tuple[int, int]]]) -> Opens:
        learner, resource, day = table(lists)  # type: ignore[arg-type]
        opens = Opens(learner, day.astype(np.int64), resource, shape)
        return opens.only(np.lexsort((resource, day, learner)))

    def weighed(weights: list[Weights]) -> Choices:
        return Choices(*table([list(each.items()) for each in weights]), shape)

    return Activity(
        dated([each.opens for each in histories]),
        dated([each.bookmarks for each in histories]),
        weighed([each.stated for each in histories]),
        np.array([bool(each.weights) for each in histories], bool),
    )


def _likeness(resources: Sequence[Resource]) -> Likeness:
    """Describe each resource by its topics, its sections, its nearest resources and its meaning."""
    columns: dict[object, int] = {}
    cells = [
        (row, columns.setdefault(feature, len(columns)))
        for row, (pk, topics, section, related, _) in enumerate(resources)
        for feature in (
            *(-topic for topic in topics),
            *(tuple(section[: depth + 1]) for depth in range(len(section))),
            *(pk, *related),
        )
    ]
    features = sparse.csr_matrix((np.ones(len(cells), np.float32), np.transpose(cells)))
    features.data *= np.log((1 + len(resources)) / features.getnnz(axis=0))[features.indices]
    vectors = {at: unpack(each.embedding) for at, each in enumerate(resources) if each.embedding}
    meaning = np.zeros((len(resources), max(map(len, vectors.values()), default=0)), np.float32)
    if vectors:
        known = np.array(list(vectors.values()))
        known -= known.mean(axis=0)
        meaning[list(vectors)] = known / np.linalg.norm(known, axis=1, keepdims=True).clip(1e-6)
    share = (_MEANING * meaning.any(axis=1)).astype(np.float32)
    return Likeness(
        sparse.diags(np.sqrt(1 - share)) @ unit_rows(features), np.sqrt(share)[:, None] * meaning
    )


def _nodes(main: dict[int, int], cluster: Ints, likeness: Likeness) -> Hierarchy:
    """Return the interests with their learners, under broad groups if they are many."""
    sizes = Counter(main.values())
    nodes = Hierarchy(dict.fromkeys(sizes), main)
    if len(sizes) > WIDEST:
        inside = sparse.csr_matrix(membership(cluster).T)[list(sizes)]
        products, learners = likeness.products(inside, inside), np.array([*sizes.values()], float)
        scale = learners / np.sqrt(products.diagonal())
        sums = ClusterSums(products * np.outer(scale, scale), np.zeros(products.shape), learners)
        for interest, broad in zip(sizes, divide(sums, top=True).tolist(), strict=True):
            nodes.parent |= {interest: len(cluster) + broad, len(cluster) + broad: None}
        nodes.prune()
    return nodes


class _Tallies(NamedTuple):
    """What the learners who have done enough did. Each matrix is (learners, resources)."""

    cluster: Ints
    main: Ints
    opened: Sparse
    stated: Sparse
    chosen: Sparse

    @classmethod
    def of(cls, activity: Activity, found: Interests) -> "_Tallies":
        active = activity.active
        matrices = activity.opens.counts(), activity.stated.matrix(), found.chosen
        return cls(found.cluster, found.main[active], *(each[active] for each in matrices))

    def facts(self, interest: int, ids: list[int]) -> GroupFacts:
        members, inside = self.main == interest, np.flatnonzero(self.cluster == interest)
        ours, theirs = _means(self.chosen, members)
        excess = (ours - theirs)[inside].clip(0)
        subject = [
            (ids[inside[at]], float(excess[at] / excess.sum())) for at in _top(excess, _SUBJECT)
        ]

        readers = self.opened[members].getnnz(axis=0)
        ours, theirs = _means(self.opened, members)
        telling = (readers >= FEWEST_MEMBERS) & (ours >= _FAR_MORE * theirs)
        whole = Evidence(
            None,
            int(np.count_nonzero(self.opened[members][:, inside].getnnz(axis=1))),
            float(ours[inside].sum()),
            float(theirs[inside].sum()),
        )
        evidence = [
            Evidence(ids[at], int(readers[at]), float(ours[at]), float(theirs[at]))
            for at in inside[_top((telling * (ours - theirs))[inside], _EVIDENCE)]
        ]
        choosers = self.chosen[members].getnnz(axis=0)
        favourites = _top(choosers * (choosers >= FEWEST_MEMBERS), _FAVOURITES)
        return GroupFacts(subject, [whole, *evidence], [ids[at] for at in favourites])


def _means(matrix: Sparse, members: Bools) -> tuple[Floats, Floats]:
    """Return the mean row of the members, and that of the rest."""
    ours, theirs = (
        side.astype(float) @ matrix / max(1, side.sum()) for side in (members, ~members)
    )
    return ours, theirs


def _top(values: Floats | Ints, count: int) -> Ints:
    """Return where the highest values are, of those above 0."""
    order = np.argsort(-values, kind="stable")[:count]
    return order[values[order] > 0]
