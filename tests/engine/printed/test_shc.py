from itertools import combinations, count
from math import floor

import numpy as np
import pytest

from phrasemine_app.engine.printed.shc import Clusters, lowest_close

BINS = 50


def cluster(arrivals, min_ratio=0.5, epsilon=0.4):
    """Item i is close to those in `arrivals[i]`."""
    clusters, ids = Clusters(min_ratio, epsilon), count(1)
    for item, close in enumerate(arrivals):
        clusters.learn(item, close, ids.__next__)
    return clusters


def line_by_line(similarities, threshold, min_ratio, epsilon):
    def histogram_ratio(members):
        pairs = [similarities[pair] for pair in combinations(members, 2)]
        counts, _ = np.histogram(pairs, BINS, (0, 1))
        return sum(counts[floor(threshold * BINS) :]) / sum(counts) if sum(counts) else 1

    clusters = []
    for document in range(len(similarities)):
        added = False
        for members in clusters:
            old, new = histogram_ratio(members), histogram_ratio([*members, document])
            if new >= old or (new > min_ratio and old - new < epsilon):
                members.append(document)
                added = True
        if not added:
            clusters.append([document])
    return clusters


@pytest.mark.parametrize(
    ("min_ratio", "epsilon", "members"),
    [(0.6, 0.34, [[0, 1, 2]]), (0.6, 0.33, [[0, 1], [2]]), (0.67, 0.34, [[0, 1], [2]])],
)
def test_a_ratio_may_fall_from_1_to_two_thirds_if_both_limits_allow(min_ratio, epsilon, members):
    assert list(cluster([[], [0], [0]], min_ratio, epsilon).members.values()) == members


def test_an_item_joins_every_cluster_that_admits_it():
    assert cluster([[], [], [0, 1]]).clusters_of[2] == [1, 2]


def test_a_large_cluster_admits_a_stranger():
    clusters = cluster([*(range(item) for item in range(9)), []], epsilon=0.25)
    assert clusters.members == {1: list(range(10))}  # 36 close pairs of 45


def test_a_cluster_that_loses_what_held_it_together_sheds_members():
    clusters = cluster([[], [0], [0]])
    assert clusters.forget([0]) == [1]
    assert clusters == Clusters(0.5, 0.4, {1: [2]}, {1: 0}, {2: [1]}, {2: set()})


@pytest.mark.parametrize("seed", range(5))
def test_counting_close_pairs_gives_what_the_histograms_give(seed):
    values = np.random.default_rng(seed).random((30, 30))
    similarities = np.minimum(values, values.T)
    close = np.tril(similarities, -1) >= lowest_close(0.31, BINS)
    found = cluster([np.flatnonzero(row).tolist() for row in close], 0.55, 0.21)
    assert list(found.members.values()) == line_by_line(similarities, 0.31, 0.55, 0.21)


def test_the_admission_ratio_reaches_one_for_the_clusters_that_admit_an_item():
    chance, clusters, ids, seen = np.random.default_rng(1), Clusters(0.51, 0.13), count(1), set()
    for item in range(25):
        clusters.introduce(item, np.flatnonzero(chance.random(item) < 0.5).tolist())
        ratios = {each: clusters.admission_ratio(item, each) for each in clusters.members}
        admitting = clusters.offer(item)
        assert {each for each, ratio in ratios.items() if ratio >= 1} == set(admitting)
        assert all(clusters.admission_ratio(item, each) == ratios[each] for each in admitting)
        seen |= {ratio >= 1 for ratio in ratios.values()}
        if not admitting:
            clusters.add(item, next(ids))
    assert seen == {True, False}
