"""Operations on the rows of sparse matrices.

>>> rows = sparse.csr_matrix([[1, 0], [0.6, 0.8], [0, 1]], dtype=np.float32)
>>> best_products(rows, rows.T.tocsr(), count=2).indices.tolist()
[0, 1, 1, 2, 2, 1]
"""

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from phrasemine_app.engine.structures.arrays import (
    Floats,
    Sparse,
    row_ids,
)


def unit_rows(matrix: Sparse) -> Sparse:
    """Scale each row to unit length, in place, and return the matrix. A zero row stays zero."""
    rows = row_ids(np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2)).clip(1e-9)[rows]
    return matrix


def compact(matrix: Sparse) -> Sparse:
    """Drop the empty columns, which would cost time in any product."""
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    columns = used.nonzero()[0]
    renumbered = np.empty(len(used), np.int32)
    renumbered[columns] = np.arange(len(columns))
    shape = (matrix.shape[0], max(1, len(columns)))
    return sparse.csr_matrix((matrix.data, renumbered[matrix.indices], matrix.indptr), shape)


def gram(rows: Sparse) -> Floats:
    """Return the (rows, rows) array of dot products."""
    shared = np.bincount(rows.indices, minlength=rows.shape[1]) > max(8, rows.shape[0] // 32)
    dense, rest = rows[:, shared].toarray(), rows[:, ~shared]
    return np.asarray(dense @ dense.T + (rest @ rest.T).toarray())


def best_products(left: Sparse, right: Sparse, count: int, floor: float = 0) -> Sparse:
    """Multiply two matrices, keeping each row's `count` highest entries above the floor, sorted."""
    return sp_matmul_topn(left, right, top_n=count, threshold=floor, sort=True)
