from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasemine_app.models import Topic
from phrasemine_app.services.selectors.topics import Branch
from phrasemine_app.views.treemap import HEADING, SUBTOPIC, TOPIC, WIDTHS, Size, tiles, topic_maps


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 20_000), min_size=1, max_size=14), st.floats(0.2, 5))
def test_tiles_fill_the_map_without_overlap_and_none_vanishes(sizes, aspect):
    laid = tiles(sizes, int, Size(aspect, 1))
    areas = [tile.width * tile.height for tile in laid]
    assert sum(areas) == pytest.approx(100 * 100)
    assert min(areas) > 200
    for a, b in combinations(laid, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        down = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert min(across, down) < 1e-6


def test_areas_follow_sizes():
    areas = [tile.width * tile.height for tile in tiles([10, 60, 30], int, Size(3, 2))]
    assert areas == pytest.approx([1000, 6000, 3000])


def test_thirty_tiles_read_in_order_and_none_is_a_sliver():
    sizes = [3 + n * 7 % 30 for n in range(30)]
    laid = tiles(sizes, int, Size(1, 1))
    assert [tile.item for tile in sorted(laid, key=lambda tile: (tile.y, tile.x))] == sizes
    assert all(1 / 3 < tile.width / tile.height < 3 for tile in laid)


def topic(pk, count):
    made = Topic(pk=pk)
    made.count = count
    return made


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(st.integers(1, 500), max_size=25), min_size=1, max_size=40))
def test_every_tile_has_room_for_its_label_and_every_subtopic_is_shown_or_counted(counts):
    branches = [
        Branch(topic(n, sum(below) + 1), [topic(*each) for each in enumerate(below, 100)])
        for n, below in enumerate(counts)
    ]
    for drawn in topic_maps(branches):
        assert sum(tile.width * tile.height for tile, _, _ in drawn.areas) == pytest.approx(10_000)
        for tile, cells, more in drawn.areas:
            width, height = WIDTHS[drawn.width] * tile.width / 100, drawn.height * tile.height / 100
            assert min(width - TOPIC.width, height - TOPIC.height) > -1e-6
            for cell in cells:
                assert (width - HEADING.width) * cell.width / 100 > SUBTOPIC.width - 1e-6
                assert (height - HEADING.height) * cell.height / 100 > SUBTOPIC.height - 1e-6
            if cells:
                assert sum(cell.width * cell.height for cell in cells) == pytest.approx(10_000)
                assert sum(1 for cell in cells if cell.item) + more == len(tile.item.subtopics)
