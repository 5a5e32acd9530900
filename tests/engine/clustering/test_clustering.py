from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from phrasemine_app.engine.clustering.agglomeration import WIDEST
from phrasemine_app.engine.clustering.incremental import Clustering
from phrasemine_app.engine.clustering.knn_graph import KnnGraph
from phrasemine_app.engine.clustering.local_moving import LocalMoving
from phrasemine_app.engine.clustering.protocols import Batch, Mode
from phrasemine_app.engine.clustering.vectors import Vectors
from phrasemine_app.engine.structures.hierarchy import Hierarchy


def unit_rows(rows):
    return sparse.csr_matrix(rows / np.linalg.norm(rows, axis=1, keepdims=True), dtype=np.float32)


def built_from(items, groups, noise, seed=0):
    """Item i is near the centre of group i % groups."""
    chance = np.random.default_rng(seed)
    centres = chance.random((groups, 400)) * (chance.random((groups, 400)) < 0.08)
    kept = chance.random((items, 400)) < 0.7
    stray = chance.random((items, 400)) * (chance.random((items, 400)) < noise)
    return unit_rows(centres[np.arange(items) % groups] * kept + stray)


def partition(clustering):
    homes = {}
    for item, home in clustering.hierarchy.home.items():
        homes.setdefault(home, []).append(item)
    return sorted(map(sorted, homes.values()))


@pytest.mark.parametrize("noise", [0, 0.02, 0.08])
def test_eight_clean_groups_are_found_among_a_thousand_items(noise):
    clustering = Clustering(LocalMoving())
    clustering.update(range(1000), built_from(1000, 8, noise))
    assert partition(clustering) == [list(range(group, 1000, 8)) for group in range(8)]


def test_the_same_groups_are_found_one_item_at_a_time():
    rows, clustering = built_from(1000, 8, 0.02), Clustering(LocalMoving())
    for item in range(1000):
        items = range(item + 1) if clustering.needs_refit(1) else [item]
        clustering.update(items, rows[list(items)])
    assert partition(clustering) == [list(range(group, 1000, 8)) for group in range(8)]


def test_an_item_between_two_clusters_overlaps_into_the_second():
    rows = built_from(12, 2, 0.05).toarray()
    clustering = Clustering(LocalMoving())
    clustering.update(range(13), unit_rows(np.vstack([rows, rows.sum(axis=0)])))
    homes = clustering.hierarchy.home
    assert set(clustering.also(12)) == {homes[0], homes[1]}
    assert clustering.also(0) == [homes[0]]


def test_an_edited_item_is_reassigned():
    rows, clustering = built_from(42, 4, 0.05), Clustering(LocalMoving())
    clustering.update(range(40), rows[:40])
    clustering.update([0], rows[[41]])
    assert clustering.hierarchy.home[0] == clustering.hierarchy.home[1]


@pytest.mark.parametrize("at_once", [True, False])
def test_the_tree_is_never_wide_and_has_no_chains(at_once):
    rows, clustering = built_from(240, 60, 0.02), Clustering(LocalMoving())
    order = sorted(range(240), key=lambda item: item % 60)
    for items in [order] if at_once else [order[:120], *([item] for item in order[120:])]:
        clustering.update(items, rows[items])
        widths = [len(below) for below in clustering.hierarchy.children().values()]
        assert 2 <= min(widths) <= max(widths) <= WIDEST


def test_the_index_finds_what_a_full_comparison_finds_through_any_changes():
    rows, vectors, chance = built_from(300, 5, 0.1), Vectors(), np.random.default_rng(1)
    present = []
    for item in range(300):
        vectors.learn([item], rows[[item]])
        vectors.offer([item])
        present.append(item)
        if item % 3 == 2:
            gone = present.pop(chance.integers(len(present)))
            vectors.withdraw([gone])
            vectors.forget([gone])
        exact = (rows[present] @ rows[[item]].T).toarray().ravel()
        [found] = vectors.nearest(rows[[item]], 5, 0)
        assert list(found.values()) == pytest.approx(sorted(exact[exact > 0])[::-1][:5], abs=1e-5)
        assert set(found) <= set(present)


def test_subjects_with_no_link_between_them_share_no_parent_while_the_top_has_room():
    clustering = Clustering(LocalMoving())
    clustering.update(range(160), sparse.block_diag([built_from(20, 1, 0.02)] * 8, "csr"))
    members = clustering.hierarchy.members()
    tops = sorted(sorted(members[top]) for top in clustering.hierarchy.children()[None])
    assert tops == [list(range(start, start + 20)) for start in range(0, 160, 20)]


def test_an_inherited_cluster_with_no_link_inside_is_kept():
    homes = {item: 1 + (item >= 12) for item in range(24)}
    clustering = Clustering.inheriting(
        LocalMoving(last_id=2), Hierarchy({1: None, 2: None}, homes), 2
    )
    clustering.update(range(24), unit_rows(np.vstack([np.eye(12), np.eye(12) + 0.1])))
    assert clustering.hierarchy.home == homes
    assert all(set(clustering.also(item)) <= {1, 2} for item in range(24))


@pytest.mark.parametrize("new_subjects", [True, False])
def test_the_tree_is_drawn_again_for_new_subjects_but_not_for_more_of_the_same(new_subjects):
    rows, clustering = (
        sparse.block_diag([built_from(100, 4, 0.02)] * 4, "csr"),
        Clustering(LocalMoving()),
    )
    order = sorted(range(400), key=lambda item: item if new_subjects else item % 100)
    for start, end in pairwise([0, *range(200, 401, 20)]):
        items = order[:end] if clustering.needs_refit(end - start) else order[start:end]
        clustering.update(items, rows[items])
    assert (len(clustering.built_from) > 200) == new_subjects


@pytest.mark.parametrize(("weight", "joins"), [(0.21, False), (0.22, True)])
def test_an_item_joins_a_cluster_exactly_when_its_admission_ratio_reaches_one(weight, joins):
    weights = {0: {1: 2, 2: weight}, 1: {0: 2, 2: weight}, 2: {0: weight, 1: weight}}
    graph, flat = KnnGraph(nearest=weights, weights=weights), LocalMoving(last_id=1)
    former = {0: 1, 1: 1}
    flat.update(Batch(Mode.INHERIT, 0, [0, 1, 2], former, True, False, None, graph, None))
    assert (flat.cluster_of[2] == 1) == joins
    assert flat.admission_ratio(2, 1, graph) == pytest.approx(weight / flat.admission)
    assert (flat.admission_ratio(2, 1, graph) >= 1) == joins
