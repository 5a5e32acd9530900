"""Each tuned routine beside a slow, obvious one."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from phrasemine_app.engine.clustering import agglomeration
from phrasemine_app.engine.clustering.duplicates import DuplicateTest, exact_duplicates
from phrasemine_app.engine.clustering.vectors import Vectors
from phrasemine_app.engine.structures import matrices


def test_a_few_items_are_as_alike_as_their_dot_products():
    rows, vectors, items = sparse.random(9, 40, 0.2, "csr", np.float32, 1), Vectors(), [7, 0, 3, 4]
    vectors.learn(range(9), rows)
    exact, apart = (rows[items] @ rows[items].T).toarray(), ~np.eye(4, dtype=bool)
    assert vectors.between(items)[apart] == pytest.approx(exact[apart])
    assert matrices.gram(rows) == pytest.approx((rows @ rows.T).toarray())


def test_only_equal_rows_are_duplicates_and_empty_ones_are_not():
    rows = [[1, 0, 0, 1], [0, 1, 1, 0], [0] * 4, [1, 0, 0, 1], [0] * 4, [1, 0, 0, 2], [1, 0, 0, 1]]
    duplicates = exact_duplicates(
        [9, 8, 7, 6, 5, 4, 30], sparse.csr_matrix(rows, dtype=np.float32), DuplicateTest()
    )
    assert duplicates == {9: 6, 30: 6}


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
