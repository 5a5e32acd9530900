"""The average-link test, by which two clusters of one tight group merge however large they are."""

from collections.abc import Sequence

from phrasemine_app.engine.clustering.protocols import Batch
from phrasemine_app.engine.structures.arrays import Floats, sample

_SHARE, _SHARE_IF_LARGE, _SHARE_STEP = 0.8, 0.7, 0.1
_SAMPLE = 24
_FRAGMENT = 4


def mean_within(similarities: Floats) -> float:
    """Return the mean of an (items, items) matrix of similarities, without its diagonal."""
    size = len(similarities)
    return float(similarities.sum() - similarities.trace()) / max(1, size * (size - 1))


def are_one_group(smaller: Sequence[int], larger: Sequence[int], batch: Batch) -> bool:
    """Whether the mean similarity between two clusters is nearly that inside the tighter one.

    Comparing with the looser one would snowball, so that is done only for a fragment of a large
    cluster: a few items chosen for being close are always tighter than the group around them.
    """
    fragment = len(smaller) <= _FRAGMENT and len(larger) > _SAMPLE
    share = (_SHARE_IF_LARGE if 2 * len(larger) > _SAMPLE else _SHARE) + _SHARE_STEP * batch.grain
    a, b, nearest = sample(smaller, _SAMPLE), sample(larger, _SAMPLE), batch.graph.nearest

    def three_nearest(item: int) -> float:
        return sum(list(nearest[item].values())[:3]) / max(1, min(3, len(nearest[item])))

    def at_most(rows: Sequence[int], columns: Sequence[int]) -> float:
        """Bound a mean similarity by taking any that the graph lacks to equal its lowest."""
        total, pairs = 0.0, 0
        for row in rows[:6]:
            last = next(reversed(nearest[row].values()), 0.0)
            total += sum([nearest[row].get(column, last) for column in columns if column != row])
            pairs += len(columns) - (rows is columns)
        return total / pairs if pairs else three_nearest(rows[0])

    # Remembered neighbours rule out nearly all pairs of clusters, at a small part of the cost.
    if not fragment:
        across = at_most(a, b)
        if across < share * at_most(a, a) or min(across, at_most(b, a)) < share * at_most(b, b):
            return False
    matrix, split = batch.measure.between(batch.vectors, [*a, *b]), len(a)
    first = mean_within(matrix[:split, :split]) if len(a) > 1 else three_nearest(a[0])
    second = mean_within(matrix[split:, split:]) if len(b) > 1 else three_nearest(b[0])
    inside = second if fragment else max(first, second)
    return float(matrix[:split, split:].mean()) >= share * inside
