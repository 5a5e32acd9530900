import numpy as np
import pytest

from phrasemine_app.engine.structures.arrays import stable_argsort, unique_inverse


@pytest.mark.parametrize("kind", [np.int32, np.int64])
@pytest.mark.parametrize("spread", [1, 1000, None])
@pytest.mark.parametrize("size", [0, 10, 4096, 5000])
def test_the_quick_sort_agrees_with_numpy(kind, spread, size):
    random, limits = np.random.default_rng(1), np.iinfo(kind)
    values = random.integers(*((0, spread) if spread else (limits.min, limits.max)), 700, kind)
    keys = random.choice(values, size)
    assert stable_argsort(keys).tolist() == keys.argsort(kind="stable").tolist()
    for ours, theirs in zip(
        unique_inverse(keys), np.unique(keys, return_inverse=True), strict=True
    ):
        assert ours.tolist() == theirs.tolist()
