"""A concept's heads: the one or two terms at or below it that its resources stress most."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from scipy import sparse

from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.concepts.retrieval import Retrieval
from phrasemine_app.engine.concepts.subjects import membership
from phrasemine_app.engine.dig.span import Span
from phrasemine_app.engine.structures.arrays import Bools, row_ids
from phrasemine_app.engine.structures.hierarchy import Hierarchy

Heads = tuple[int, ...]

_MOST_HEADS, _MOST_WORDS = 2, 6
_CONSIDERED = 12
_INCUMBENT = 1.5
"""A head stays until another term is this much better."""
_EMPHASISED, _PHRASE = 4, 1.3
"""What a use counts for if its author emphasised it, and if it has several words."""
_SECOND = 0.35
"""A narrow concept's second head has at least this share of the best score."""
_REPEATED = 0.3
"""What a term counts for when the concept above already shows it."""


def choose(
    hierarchy: Hierarchy, keywords: Keywords, retrieval: Retrieval, former: Mapping[int, Heads]
) -> dict[int, Heads]:
    """Choose each concept's heads. Each keeps its first, and none has just its parent's."""
    ranked = _rank(hierarchy, keywords, retrieval.retrieves(keywords))
    broad = set(hierarchy.parent.values())
    heads: dict[int | None, Heads] = {None: ()}
    for concept in hierarchy.top_down():
        above, before = heads[hierarchy.parent[concept]], former.get(concept, ())
        scores = {
            term: score * _INCUMBENT ** (term in before) * _REPEATED ** (term in above)
            for term, score in ranked[concept]
        }
        order = sorted(scores, key=scores.__getitem__, reverse=True)
        if concept not in broad:
            order = [term for term in order if scores[term] >= _SECOND * scores[order[0]]]
        lead = [term for term in before if term in retrieval.terms][:1]
        heads[concept] = _distinct(lead, order, above, retrieval, broad=concept in broad)
    return {concept: heads[concept] for concept in hierarchy.parent}


def mend(hierarchy: Hierarchy, retrieval: Retrieval, heads: dict[int, Heads]) -> None:
    """After terms have gone, change only the heads that must change."""
    members, terms, broad = hierarchy.members(), retrieval.terms, set(hierarchy.parent.values())
    for concept in hierarchy.top_down():
        parent = hierarchy.parent[concept]
        above, before = () if parent is None else heads[parent], heads[concept]
        kept = [term for term in before if term in terms]
        if len(kept) < len(before) or set(before) == set(above):
            others = sorted(members[concept], key=lambda term: -len(terms[term].resources))
            heads[concept] = _distinct(
                kept[:1], kept + others, above, retrieval, broad=concept in broad
            )


def _distinct(
    lead: list[int], order: list[int], above: Heads, retrieval: Retrieval, *, broad: bool
) -> Heads:
    chosen = varied(lead + order, retrieval)
    others = [term for term in order if term not in above]
    if set(chosen) == set(above):
        chosen = varied(lead + others, retrieval) or chosen[:1]
    if broad and len(chosen) == 1:  # so that a child with only that term can differ
        chosen = tuple(dict.fromkeys([*chosen, *others, *order]))[:2]
    return chosen


def varied(terms: list[int], retrieval: Retrieval) -> Heads:
    """Return the first few terms that have no word in common."""
    chosen: list[int] = []
    said: list[int] = []
    for term in terms:
        stems = retrieval.terms[term].stems
        if set(said).isdisjoint(stems) and len(said) + len(stems) <= _MOST_WORDS:
            chosen.append(term)
            said += stems
    return tuple(chosen[:_MOST_HEADS])


def _rank(
    hierarchy: Hierarchy, keywords: Keywords, retrieved: Bools
) -> dict[int, list[tuple[int, float]]]:
    """Each concept's best terms: strong in its resources, and more so there than elsewhere."""
    members = hierarchy.members()
    if not members:
        return {}
    rows = keywords.rows()
    merit = keywords.strength**2 * _EMPHASISED ** (keywords.counts > 2)
    merit *= _PHRASE ** (Span(keywords.span).size > 1)
    strengths = sparse.csr_matrix((merit, (rows, keywords.term)))
    listed = keywords.strength * retrieved
    shares = listed / np.bincount(rows, listed).clip(1e-9)[rows]
    holds = membership(list(members.values()), strengths.shape[1])  # concepts by terms
    belonging = holds @ sparse.csr_matrix(
        (shares[retrieved], (keywords.term[retrieved], rows[retrieved])), strengths.shape[::-1]
    )
    inside = (belonging @ strengths).multiply(holds).tocsr()
    everywhere = np.bincount(keywords.term, merit)[inside.indices]
    scores = inside.data * (inside.data / everywhere) ** 0.25
    concepts = row_ids(np.diff(inside.indptr))
    order = np.lexsort((inside.indices, -scores, concepts))
    best = list(zip(inside.indices[order].tolist(), scores[order].tolist(), strict=True))
    return {
        concept: best[start : min(end, start + _CONSIDERED)]
        for concept, (start, end) in zip(members, pairwise(inside.indptr.tolist()), strict=True)
    }
