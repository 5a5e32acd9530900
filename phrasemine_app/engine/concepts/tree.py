"""From IHTC's dendrogram to a tree that people can browse.

The paper shows the dendrogram itself. Its small subtrees are tight groups of terms, and they are
the narrow concepts here. Above them single-link chains, a term at a time and hundreds of levels
deep, so broader concepts are made by average-link over the words and the topics of the narrow ones'
resources.

>>> alike = np.kron(np.eye(3), np.ones((5, 5)))  # three groups of five narrow concepts each
>>> [part.tolist() for part in _divide(alike, room=10)]
[[0, 1, 2, 3, 4], [5, 6, 7, 8, 9], [10, 11, 12, 13, 14]]
"""

from collections.abc import Callable, Sequence
from itertools import compress, count, pairwise

import numpy as np
from scipy import sparse

from phrasemine_app.engine.concepts.dendrogram import Dendrogram
from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.concepts.subjects import lineages, membership
from phrasemine_app.engine.contract.changes import CONCEPT_DEPTH
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse, row_ids, run_starts
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.matrices import best_products, compact, gram, unit_rows

Words = Callable[[list[int]], Sparse]
"""Gives a unit vector of words for each of some resources."""

WIDTH, DEPTH = 10, CONCEPT_DEPTH
"""The most concepts under one or at the top, and the most levels."""
FEWEST_TERMS, _MOST_TERMS = 3, 12
"""In a subtree that becomes a concept. Terms in smaller ones join the nearest concept."""
_LOOSE, _TIGHT = 0.3, 0.65
_FEWEST_PARTS = 4
_SLIVER = 0.04
"""A part with less than this share of a concept joins its nearest sibling."""
_SAME_SUBJECT = 0.75
"""The cosine, over the top-level topics, below which a term is a stray in its group."""
_NEAR, _CANDIDATES = 0.35, 8
"""The cosine over all topics from which a lone term may join a group, and how many it tries."""
_BY_TOPICS = 0.5
"""What topics count for, beside words, in the similarity of two concepts."""
_PROFILE_KEYWORDS, _TYPICAL_RESOURCES, _CENTROID_WORDS = 100, 10, 200


def arrange(
    dendrogram: Dendrogram,
    terms: Sequence[int],
    keywords: Keywords,
    weights: Floats,
    words: Words,
    topics: Hierarchy,
) -> tuple[Hierarchy, Sparse]:
    """Arrange the terms in a hierarchy, with nodes numbered from 0, narrowest first.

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
    ids = keywords.resource[run_starts(keywords.resource)]
    subjects, lines = lineages(ids.tolist(), topics)  # resources by topics
    groups = _of_one_subject(groups, unit_rows(strengths.power(2) @ subjects)) or groups

    presence = membership(groups, strengths.shape[0]) @ strengths  # groups by resources
    leftovers = sorted(wanted.difference(*groups))
    for leftover, group in _nearest(strengths[leftovers], presence, lines).items():
        groups[group].append(leftovers[leftover])

    presence = membership(groups, strengths.shape[0]) @ strengths
    resources = unit_rows(sparse.csr_matrix((weights, cells[::-1])))
    profiles = unit_rows(best_products(presence, resources, _PROFILE_KEYWORDS))
    similarity = _similarity(presence, ids, words)
    similarity += _BY_TOPICS * (gram(unit_rows(presence.power(2) @ lines)) - similarity)
    home = {term: at for at, group in enumerate(groups) for term in group}
    return Hierarchy(_parents(similarity), home), profiles


def _of_one_subject(groups: list[list[int]], subjects: Sparse) -> list[list[int]]:
    """Take out of each group the terms of other subjects, given a (terms, subjects) matrix."""
    usual = unit_rows(membership(groups, subjects.shape[0]) @ subjects)
    terms = [term for group in groups for term in group]
    own = subjects[terms]
    likeness = own.multiply(usual[row_ids(np.array([*map(len, groups)]))]).sum(1)
    is_stray = (np.asarray(likeness).ravel() < _SAME_SUBJECT) & (np.diff(own.indptr) > 0)
    strays = set(compress(terms, is_stray))
    kept = ([term for term in group if term not in strays] for group in groups)
    return [group for group in kept if len(group) >= FEWEST_TERMS]


def _nearest(terms: Sparse, groups: Sparse, lines: Sparse) -> dict[int, int]:
    """Find each term a group that shares its resources and its subject, or else its topics.

    `terms` and `groups` have a column for each resource, and `lines` a row.
    """
    own, theirs = (unit_rows(each.power(2) @ lines) for each in (terms, groups))
    by_topics = best_products(own, theirs.T.tocsr(), 1).tocoo()
    nearest = dict(zip(by_topics.row.tolist(), by_topics.col.tolist(), strict=True))
    shared = best_products(terms, unit_rows(groups.copy()).T.tocsr(), _CANDIDATES).tocoo()
    likeness = np.asarray(own[shared.row].multiply(theirs[shared.col]).sum(1)).ravel()
    is_fit = (likeness >= _NEAR) | ~np.isin(shared.row, by_topics.row)
    best_last = np.flatnonzero(is_fit)[np.argsort(shared.data[is_fit], kind="stable")]
    pairs = zip(shared.row[best_last].tolist(), shared.col[best_last].tolist(), strict=True)
    return nearest | dict(pairs)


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


def _parents(similarity: Floats) -> dict[int, int | None]:
    """Build a tree over the narrow concepts, and return each node's parent."""
    parents: dict[int, int | None] = {}
    numbers = count(len(similarity))
    pending: list[tuple[int | None, Ints, int]] = [(None, np.arange(len(similarity)), DEPTH - 1)]
    for parent, narrow, levels in pending:
        if len(narrow) <= WIDTH:
            parents.update(dict.fromkeys(narrow.tolist(), parent))
            continue
        for part in _divide(similarity[np.ix_(narrow, narrow)], room=WIDTH**levels):
            node = int(narrow[part[0]]) if len(part) == 1 else next(numbers)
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
    least, most = max(2, _SLIVER * size), min(WIDTH, int((2 * size) ** 0.5))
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
