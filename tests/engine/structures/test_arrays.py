import numpy as np
import pytest

from phrasemine_app.engine.structures.arrays import falling_order, numbered, stable_order


def keys_up_to(highest, count):
    chance = np.random.default_rng(count)
    return chance.choice(np.append(chance.integers(0, highest, 50), highest), count)


@pytest.mark.parametrize("count", [0, 7, 4096])
@pytest.mark.parametrize("highest", [3, 2**50 - 1, 2**50, 2**63 - 1])
def test_keys_of_any_width_are_ordered_as_numpy_orders_them(highest, count):
    keys = keys_up_to(highest, count)
    assert stable_order(keys).tolist() == keys.argsort(kind="stable").tolist()


@pytest.mark.parametrize("count", [0, 7, 4096])
@pytest.mark.parametrize("lowest", [0, -(2**62)])
def test_distinct_keys_are_numbered_as_numpy_numbers_them(lowest, count):
    keys = keys_up_to(2**40, count) + lowest
    expected = np.unique(keys, return_inverse=True)
    assert [each.tolist() for each in numbered(keys)] == [each.tolist() for each in expected]


def test_equal_values_of_a_group_keep_their_order():
    groups, values = keys_up_to(9, 4096), keys_up_to(20, 4097)[1:] / 8
    assert falling_order(groups, values).tolist() == np.lexsort((-values, groups)).tolist()
