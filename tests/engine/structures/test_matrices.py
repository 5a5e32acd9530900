import numpy as np
import pytest
from scipy import sparse

from phrasemine_app.engine.structures import matrices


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


def test_rows_are_scaled_to_unit_length_and_empty_ones_stay_empty():
    rows = matrices.unit_rows(sparse.csr_matrix([[3.0, 4], [0, 0], [0, 2]]))
    assert rows.toarray().tolist() == [[0.6, 0.8], [0, 0], [0, 1]]
