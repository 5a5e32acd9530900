"""How large clusters may be: by a collection's size, and by the steps of `grain` asked for."""

from phrasemine_app.engine.clustering.knn_graph import KEPT, REACH
from phrasemine_app.engine.clustering.local_moving import LocalMoving

_ADMISSION = 0.06
_STRICTER_IF_GROWING = 1.07
"""Clusters that fill up an item at a time should leave room for the items to come."""
_LARGE = 2000
"""In a collection of more items than this, clusters grow with the square root of its size."""
_AMONG_FEW = 0.2
_STRICTEST = 0.24
"""Any stricter, and even close pairs would fall apart."""
_SMALLEST = 0.13
"""Of the size at which a cluster stops admitting."""
_FINER_STEP, _BROADER_STEP = 2.0, 2.5
_LEAST_REACH = 4


def reach(grain: int) -> int:
    """Among how many neighbours an item shares out its weight."""
    return min(KEPT, max(_LEAST_REACH, round(REACH / _FINER_STEP**grain)))


def tune(moving: LocalMoving, size: int, grain: int, *, bulk: bool) -> None:
    size = max(1, size)
    admission = _ADMISSION * min(1.0, (_LARGE / size) ** 0.5)
    # Among a few items each one has few others to share its weight with, so links are heavier.
    admission = max(admission, min(_AMONG_FEW, 1 / size))
    admission *= (_FINER_STEP if grain > 0 else _BROADER_STEP) ** grain
    moving.smallest = max(2, round(_SMALLEST / admission))
    moving.admission = min(admission * (1 if bulk else _STRICTER_IF_GROWING), _STRICTEST)
    moving.grain = grain
