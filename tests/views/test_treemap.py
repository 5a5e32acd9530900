from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasemine_app.views.treemap import tiles


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 20_000), min_size=1, max_size=14), st.floats(0.2, 5))
def test_tiles_fill_the_map_without_overlap_and_none_vanishes(sizes, aspect):
    laid = tiles(sizes, int, aspect)
    areas = [tile.width * tile.height for tile in laid]
    assert sum(areas) == pytest.approx(100 * 100)
    assert min(areas) > 200
    for a, b in combinations(laid, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        down = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert min(across, down) < 1e-6


def test_areas_follow_sizes():
    areas = [tile.width * tile.height for tile in tiles([10, 60, 30], int, 1.5)]
    assert areas == pytest.approx([1000, 6000, 3000])


def test_thirty_tiles_read_in_order_and_none_is_a_sliver():
    sizes = [3 + n * 7 % 30 for n in range(30)]
    laid = tiles(sizes, int, 1)
    assert [tile.item for tile in sorted(laid, key=lambda tile: (tile.y, tile.x))] == sizes
    assert all(1 / 3 < tile.width / tile.height < 3 for tile in laid)
