import random
from itertools import combinations

import numpy as np
import pytest

from phrasemine_app.engine.concepts.dendrogram import Dendrogram
from phrasemine_app.engine.concepts.ihtc import IHTC
from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.concepts.space_saving import SpaceSaving
from phrasemine_app.engine.contract import codec


def single_link(similarities):
    """Slow and obvious: merge the two nearest clusters, and note where each two terms met."""
    cluster = {term: {term} for pair in similarities for term in pair}
    met = {}
    for (a, b), similarity in sorted(similarities.items(), key=lambda link: -link[1]):
        if cluster[a] is not cluster[b]:
            met |= {frozenset((x, y)): similarity for x in cluster[a] for y in cluster[b]}
            merged = cluster[a] | cluster[b]
            cluster |= dict.fromkeys(merged, merged)
    return met


def meeting(dendrogram, first, second):
    """The similarity at which two terms first meet, or 0 if they never do."""
    lowest = 1
    while first != second and lowest:
        similarity, joined = dendrogram.joins.get(max(first, second), (0, 0))
        first, second, lowest = min(first, second), joined, min(lowest, similarity)
    return lowest


def assert_is_single_link(dendrogram, similarities, terms):
    expected = single_link(similarities)
    for pair in combinations(range(terms), 2):
        assert meeting(dendrogram, *pair) == expected.get(frozenset(pair), 0)


def keywords(resources, restricted=()):
    rows = [(resource, term) for resource, terms in resources.items() for term in terms]
    resource, term = np.array(rows, np.int64).reshape(-1, 2).T
    ones = np.ones(len(rows), np.int8)
    public = ~np.isin(resource, restricted)
    return Keywords(resource, term.astype(np.int32), ones, ones.astype(np.float32), ones, public)


def edges_of(ihtc):
    return {(pair >> 32, pair & 0xFFFFFFFF): best for pair, best in ihtc.edges.items()}


@pytest.mark.parametrize("seed", range(10))
def test_the_dendrogram_is_single_link_after_every_link(seed):
    rng, dendrogram, best = random.Random(seed), Dendrogram(), {}
    for _ in range(40):
        pair, similarity = tuple(rng.sample(range(12), 2)), rng.randint(1, 10) / 10
        dendrogram.link(*pair, similarity)
        best[pair] = max(similarity, best.get(pair, 0))
        assert_is_single_link(dendrogram, best, terms=12)


def test_many_links_at_once_give_the_same_dendrogram():
    pairs = list(combinations(range(60), 2))
    similarities = np.random.default_rng(1).integers(1, 300, len(pairs)) / 300
    dendrogram = Dendrogram()
    dendrogram.link_all(*np.array(pairs).T, similarities)
    assert_is_single_link(dendrogram, dict(zip(pairs, similarities, strict=True)), terms=60)


@pytest.mark.parametrize("seed", range(10))
def test_clusters_are_subtrees_that_part_the_terms(seed):
    rng, dendrogram = random.Random(seed), Dendrogram()
    for _ in range(60):
        dendrogram.link(*rng.sample(range(30), 2), rng.randint(1, 6) / 6)
    terms = {*dendrogram.joins, *(other for _, other in dendrogram.joins.values())}
    clusters = dendrogram.clusters(lambda left, right, _: left + right <= 5)
    assert sorted(term for cluster in clusters for term in cluster) == sorted(terms)
    assert 1 < max(map(len, clusters)) <= 5
    for cluster in clusters:
        inside = min((meeting(dendrogram, *p) for p in combinations(cluster, 2)), default=1)
        assert all(meeting(dendrogram, cluster[0], t) <= inside for t in terms - set(cluster))


@pytest.mark.parametrize("capacity", [12, 1000])
@pytest.mark.parametrize("seed", range(5))
def test_any_adds_edits_and_deletes_leave_a_supported_graph_and_its_dendrogram(seed, capacity):
    rng, held = random.Random(seed), {}
    ihtc, most_edges = IHTC(counters=SpaceSaving(capacity)), 0
    for _ in range(60):
        touched = rng.sample(range(14), rng.randint(1, 3))
        withdrawn = [resource for resource in touched if held.pop(resource, None)]
        new = {r: rng.sample(range(15), rng.randint(1, 5)) for r in touched if rng.random() < 0.7}
        held |= new
        ihtc.update(keywords(new, restricted=[0, 1]), withdrawn)
        if rng.random() < 0.2:
            ihtc = codec.load(codec.dump(ihtc), IHTC)

        edges = edges_of(ihtc)
        public = [set(terms) for resource, terms in held.items() if resource > 1]
        assert all(any(terms >= set(pair) for terms in public) for pair in edges)
        assert set(ihtc.terms) == {term for pair in edges for term in pair}
        assert len(edges) <= 1.5 * capacity
        if rng.random() < 0.5:  # so that some deletes pile up unread
            assert_is_single_link(ihtc.dendrogram(), edges, terms=15)
        most_edges = max(most_edges, len(edges))
    assert most_edges > 3


def test_recurring_pairs_are_edges_weighed_by_shared_neighbours():
    ihtc = IHTC()
    ihtc.update(keywords({1: [0, 1, 2], 2: [0, 1, 2, 9], 3: [2, 3], 4: [2, 3]}), [])
    assert edges_of(ihtc) == {(0, 1): 1, (0, 2): 3 / 4, (1, 2): 3 / 4, (2, 3): 2 / 4}


def test_an_edit_does_not_count_as_a_second_resource():
    ihtc = IHTC()
    ihtc.update(keywords({1: [0, 1]}), [])
    ihtc.update(keywords({1: [0, 1]}), [1])
    assert not ihtc.edges
