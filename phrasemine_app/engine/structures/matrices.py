"""Products of sparse matrices, by dense blocks where those are quicker.

>>> rows = sparse.csr_matrix([[1, 0], [0.6, 0.8], [0, 1]], dtype=np.float32)
>>> best_products(rows, rows.T.tocsr(), count=2).indices.tolist()
[0, 1, 1, 2, 2, 1]
"""

from functools import partial
from itertools import pairwise, starmap

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from phrasemine_app.engine.structures.arrays import (
    Floats,
    Ints,
    Sparse,
    best_of_each,
    bounds_of,
    row_ids,
)
from phrasemine_app.engine.structures.parallel import thread_map

_BLOCK = 1_000_000
"""Multiplications and cells together, so that a block stays in a processor's cache."""
_CELLS_PER_MULTIPLICATION = 8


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
    """The dot product of each row with each."""
    shared = np.bincount(rows.indices, minlength=rows.shape[1]) > max(8, rows.shape[0] // 32)
    dense, rest = rows[:, shared].toarray(), rows[:, ~shared]
    return np.asarray(dense @ dense.T + (rest @ rest.T).toarray())


def best_products(left: Sparse, right: Sparse, count: int, floor: float = 0) -> Sparse:
    """`left @ right`, with up to `count` entries above the floor in a row, highest first.

    Where most rows and columns have something in common, dense blocks take a third of the time.
    """
    lengths = right.indptr[left.indices + 1] - right.indptr[left.indices]
    multiplications = np.append(0, lengths.cumsum(dtype=np.int64))[left.indptr]  # before each row
    cells = np.arange(len(left.indptr), dtype=np.int64) * right.shape[1]
    if multiplications[-1] < max(_BLOCK, cells[-1] / _CELLS_PER_MULTIPLICATION):
        return sp_matmul_topn(left, right, top_n=count, threshold=floor, sort=True)
    starts = np.unique((multiplications + cells)[:-1] // _BLOCK, return_index=True)[1]
    blocks = [*starmap(slice, pairwise([*starts.tolist(), left.shape[0]]))]
    found = thread_map(partial(_in_dense_block, left, right, count, floor), blocks)
    sizes, columns, values = map(np.concatenate, zip(*found, strict=True))
    shape = (left.shape[0], right.shape[1])
    return sparse.csr_matrix((values, columns, bounds_of(sizes)), shape)


def _in_dense_block(
    left: Sparse, right: Sparse, count: int, floor: float, block: slice
) -> tuple[Ints, Ints, Floats]:
    """How many entries each row keeps, and their columns and values."""
    bounds = left.indptr[block.start : block.stop + 1]
    entries, height = slice(bounds[0], bounds[-1]), len(bounds) - 1
    terms = right[left.indices[entries]]
    terms.data *= left.data[entries].repeat(np.diff(terms.indptr))
    groups = 6 * count
    width = -(-right.shape[1] // groups) * groups
    # Terms in one row and column are summed as the block is made dense.
    by_row = (terms.data, terms.indices, terms.indptr[bounds - bounds[0]])
    sums = sparse.csr_matrix(by_row, (height, width)).toarray()
    # So many groups of columns have an entry this high, and so nothing lower is wanted.
    least = np.partition(sums.reshape(height, -1, groups).max(axis=1), -count)[:, -count]
    least = np.maximum(least, np.nextafter(floor, np.inf, dtype=np.float32))
    at = np.flatnonzero(sums >= least[:, None])
    at = at[best_of_each(at // width, sums.take(at), count)]
    return np.bincount(at // width, minlength=height), at % width, sums.take(at)
