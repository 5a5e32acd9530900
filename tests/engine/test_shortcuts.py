"""Each tuned routine beside a slow, obvious one."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from phrasemine_app.engine.clustering import agglomeration
from phrasemine_app.engine.clustering.duplicates import DuplicateTest, exact_duplicates
from phrasemine_app.engine.clustering.vectors import Vectors
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.structures import matrices
from phrasemine_app.engine.structures.arrays import bounds_of, stable_argsort
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.ragged_array import RaggedArray

seeded = settings(derandomize=True, max_examples=60, deadline=None)


def test_keys_that_differ_only_in_their_lowest_bits_are_sorted():
    chance = np.random.default_rng(1)
    keys = chance.choice([-(2**62), 0, 2**62], 3000) + chance.integers(0, 8, 3000)
    assert (stable_argsort(keys) == keys.argsort(kind="stable")).all()


@pytest.mark.parametrize(("count", "floor"), [(1, 0), (5, 0.5), (200, 0)])
def test_the_best_products_are_those_of_the_whole_product(count, floor):
    left = sparse.random(70, 30, 0.1, "csr", np.float32, 1)
    right = sparse.random(30, 90, 0.4, "csr", np.float32, 2)
    best = matrices.best_products(left, right, count, floor)
    for at, row in enumerate((left @ right).toarray()):
        columns = [column for column in np.argsort(-row) if row[column] > floor][:count]
        own = slice(*best.indptr[at : at + 2])
        assert best.indices[own].tolist() == columns
        assert best.data[own] == pytest.approx(row[columns])


def test_a_few_items_are_as_alike_as_their_dot_products():
    rows, vectors, items = sparse.random(9, 40, 0.2, "csr", np.float32, 1), Vectors(), [7, 0, 3, 4]
    vectors.learn(range(9), rows)
    exact, apart = (rows[items] @ rows[items].T).toarray(), ~np.eye(4, dtype=bool)
    assert vectors.between(items)[apart] == pytest.approx(exact[apart])
    assert matrices.gram(rows) == pytest.approx((rows @ rows.T).toarray())


def test_only_equal_rows_are_twins_and_empty_ones_are_not():
    rows = [[1, 0, 0, 1], [0, 1, 1, 0], [0] * 4, [1, 0, 0, 1], [0] * 4, [1, 0, 0, 2], [1, 0, 0, 1]]
    twins = exact_duplicates(
        [9, 8, 7, 6, 5, 4, 30], sparse.csr_matrix(rows, dtype=np.float32), DuplicateTest()
    )
    assert twins == {9: 6, 30: 6}


@seeded
@given(st.lists(st.tuples(st.integers(0, 5), st.none() | st.lists(st.integers(1, 99)))))
def test_a_shelf_holds_what_a_dictionary_does_and_nothing_that_was_dropped(steps):
    array, held = RaggedArray.of(np.int32), {}
    for item, values in steps:
        if held.pop(item, None) is not None:
            array.drop([item])
        if values is not None:
            array.put([item], bounds_of(np.array([len(values)])), np.array(values))
            held[item] = values
        array = codec.load(codec.dump(array), RaggedArray)
        sizes, gathered = array.gather(sorted(held))
        assert sizes.tolist() == [len(held[key]) for key in sorted(held)]
        assert gathered.tolist() == [value for key in sorted(held) for value in held[key]]
        assert array.columns[0].sum() == sum(map(sum, held.values()))


homes = st.dictionaries(st.integers(0, 12), st.integers(0, 6))


@seeded
@given(homes, homes, st.sets(st.integers(0, 6)))
def test_an_outline_is_read_in_part_as_it_is_whole(home, earlier, asked):
    hierarchy = Hierarchy({3: 1, 0: None, 1: 0, 2: 0, 4: 1, 5: None, 6: 4}, home)
    below = {
        t: [i for i in sorted(home) if t in hierarchy.lineage(home[i])] for t in hierarchy.parent
    }
    some = hierarchy.members(asked)
    assert {topic: sorted(some[topic]) for topic in asked} == {t: below[t] for t in asked}
    assert [hierarchy.sizes()[topic] for topic in below] == [*map(len, below.values())]
    moved = [item for item in sorted({*home, *earlier}) if home.get(item) != earlier.get(item)]
    assert hierarchy.moved_since(Hierarchy(hierarchy.parent, earlier)) == moved


@pytest.mark.parametrize("seed", range(3))
def test_subjects_merge_as_if_every_pair_were_scored_each_time(seed):
    chance = np.random.default_rng(seed)
    sums, links = chance.normal(size=(30, 8)), chance.random((30, 30)) ** 8
    units = agglomeration.ClusterSums(
        sums @ sums.T, links + links.T, chance.integers(1, 9, 30) * 1.0
    )

    def likeness(pair):
        a, b = (sums[group].sum(axis=0) for group in pair)
        m, n = (units.sizes[group].sum() for group in pair)
        cosine = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
        linked = units.links[np.ix_(*pair)].sum() / (m * n)
        return (
            cosine * (1 / m + 1 / n) ** agglomeration._SMALL_FIRST
            + agglomeration._LINK_WEIGHT * linked
        )

    groups = [[at] for at in range(30)]
    while len(groups) > 4:
        a, b = max(combinations(groups, 2), key=likeness)
        groups = [sorted(a + b), *(group for group in groups if group not in (a, b))]
    found = agglomeration._agglomerate(units, fewest=4, unlike=-1)
    assert [np.flatnonzero(found == at).tolist() for at in range(4)] == sorted(groups)
