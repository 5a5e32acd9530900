"""From IHTC's dendrogram to a tree that people can browse.

The paper shows the dendrogram itself. Its small subtrees are tight groups of terms, and they are
the narrow concepts here. Above them single-link chains, a term at a time and hundreds of levels
deep, so broader concepts are made by average-link over the words of the narrow ones' resources.

>>> alike = np.kron(np.eye(3), np.ones((5, 5)))  # three groups of five narrow concepts each
>>> [part.tolist() for part in _divide(alike, room=10)]
[[0, 1, 2, 3, 4], [5, 6, 7, 8, 9], [10, 11, 12, 13, 14]]
"""

from collections.abc import Callable, Sequence
from itertools import count, pairwise

import numpy as np
from scipy import sparse

from phrasemine_app.engine.concepts.dendrogram import Dendrogram
from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse, run_starts
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.matrices import best_products, compact, gram, unit_rows

Words = Callable[[list[int]], Sparse]
"""Gives a unit vector of words for each of some resources."""

WIDTH, DEPTH = 10, 5
"""The most concepts under one or at the top, and the most levels."""
FEWEST_TERMS, _MOST_TERMS = 3, 12
"""In a subtree that becomes a concept. Terms in smaller ones join the nearest concept."""
_LOOSE, _TIGHT = 0.3, 0.65
_FEWEST_PARTS = 4
_SLIVER = 0.04
"""A part with less than this share of a concept joins its nearest sibling."""
_PROFILE_KEYWORDS, _TYPICAL_RESOURCES, _CENTROID_WORDS = 100, 10, 200


def arrange(
    dendrogram: Dendrogram,
    terms: Sequence[int],
    keywords: Keywords,
    weights: Floats,
    words: Words,
    first: int,
) -> tuple[Hierarchy, Sparse]:
    """Arrange the terms in a hierarchy, with nodes numbered from `first`, narrowest first.

    `weights` says how informative each keyword is. The matrix has a profile for each narrow node: a
    unit vector of the keywords that are usual in its resources.
    """
    wanted = set(terms)
    subtrees = ([t for t in each if t in wanted] for each in dendrogram.clusters(_one_concept))
    groups = [group for group in subtrees if len(group) >= FEWEST_TERMS]
    if not groups:
        return Hierarchy(), sparse.csr_matrix((0, 0))
    cells = (keywords.term, keywords.rows())
    strengths = sparse.csr_matrix((keywords.strength, cells))  # terms by resources

    presence = unit_rows(membership(groups, strengths.shape[0]) @ strengths)  # groups by resources
    leftovers = sorted(wanted.difference(*groups))
    nearest = best_products(strengths[leftovers], presence.T.tocsr(), 1).tocoo()
    for leftover, group in zip(nearest.row.tolist(), nearest.col.tolist(), strict=True):
        groups[group].append(leftovers[leftover])

    presence = membership(groups, strengths.shape[0]) @ strengths
    resources = unit_rows(sparse.csr_matrix((weights, cells[::-1])))
    profiles = unit_rows(best_products(presence, resources, _PROFILE_KEYWORDS))
    similarity = _similarity(presence, keywords.resource[run_starts(keywords.resource)], words)
    home = {term: first + at for at, group in enumerate(groups) for term in group}
    return Hierarchy(_parents(similarity, first), home), profiles


def membership(groups: Sequence[Sequence[int]], width: int) -> Sparse:
    """A row for each group, with a one for each of its members."""
    bounds = np.cumsum([0, *map(len, groups)])
    members = np.array([member for group in groups for member in group], np.int32)
    ones = np.ones(len(members), np.float32)
    return sparse.csr_matrix((ones, members, bounds), (len(groups), width))


def _one_concept(left: int, right: int, similarity: float) -> bool:
    """Decide whether two subtrees merge. Two that could each be a concept must be closer."""
    least = _TIGHT if min(left, right) >= FEWEST_TERMS else _LOOSE
    return left + right <= _MOST_TERMS and similarity >= least


def _similarity(presence: Sparse, resources: Ints, words: Words) -> Floats:
    """Return (concepts, concepts) cosines of the words of each one's typical resources."""
    identity = sparse.identity(len(resources), np.float32, "csr")
    typical = best_products(presence.power(2), identity, _TYPICAL_RESOURCES)
    used = np.unique(typical.indices)
    vectors = compact(words(resources[used].tolist())).astype(np.float32)
    centroids = unit_rows(best_products(typical[:, used], vectors, _CENTROID_WORDS))
    return gram(centroids)


def _parents(similarity: Floats, first: int) -> dict[int, int | None]:
    """Build a tree over the narrow concepts, and return each node's parent."""
    parents: dict[int, int | None] = {}
    numbers = count(first + len(similarity))
    pending: list[tuple[int | None, Ints, int]] = [(None, np.arange(len(similarity)), DEPTH - 1)]
    for parent, narrow, levels in pending:
        if len(narrow) <= WIDTH:
            parents.update(dict.fromkeys((first + narrow).tolist(), parent))
            continue
        for part in _divide(similarity[np.ix_(narrow, narrow)], room=WIDTH**levels):
            node = first + int(narrow[part[0]]) if len(part) == 1 else next(numbers)
            parents[node] = parent
            if len(part) > 1:
                pending.append((node, narrow[part], levels - 1))
    return parents


def _divide(similarity: Floats, room: int) -> list[Ints]:
    """Divide concepts by average link into parts of at most `room` members."""
    # Slow to load, and a save seldom needs it.
    from scipy.cluster.hierarchy import leaves_list, linkage

    size = len(similarity)
    merges = linkage((1 - similarity[~np.tri(size, dtype=bool)]).clip(0), "average")
    order = leaves_list(merges)
    for cut in _cuts(merges, order):
        part_of = np.array([similarity[part].mean(0) for part in cut]).argmax(0)
        for at, part in enumerate(cut):
            part_of[part] = at
        if np.bincount(part_of).max() <= room:
            return sorted((np.flatnonzero(part_of == at) for at in range(len(cut))), key=min)
    return np.array_split(order, max(2, -(-size // room)))


def _cuts(merges: Floats, order: Ints) -> list[list[Ints]]:
    """Ways to cut a linkage into parts, slivers left out. The best ends at the widest gap."""
    size = len(order)
    least, most = max(2, _SLIVER * size), min(WIDTH, int(size**0.5))
    sizes = [1] * size + merges[:, 3].astype(int).tolist()
    starts = {2 * size - 2: 0}  # of each part's members in the order
    cuts: list[tuple[float, list[Ints]]] = []
    while starts and len(cuts) < most:
        node = max(starts)
        start, (left, right) = starts.pop(node), merges[node - size, :2].astype(int).tolist()
        halves = {left: start, right: start + sizes[left]}
        starts |= {half: at for half, at in halves.items() if sizes[half] >= least}
        if len(starts) > len(cuts) + 1:
            parts = [order[at : at + sizes[part]] for part, at in starts.items()]
            cuts.append((max(1 - merges[node - size, 2], 1e-3), parts))
    if cuts and len(cuts) < most:  # nothing more comes apart, so the last cut has no gap
        cuts.append(cuts[-1])
    merits = [
        (len(parts) >= min(_FEWEST_PARTS, most), finer / similarity, at)
        for at, ((similarity, parts), (finer, _)) in enumerate(pairwise(cuts))
    ]
    return [cuts[at][1] for *_, at in sorted(merits, reverse=True)]
