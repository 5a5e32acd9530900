from collections import Counter

import numpy as np
import pytest

from phrasemine_app.engine.concepts.space_saving import SpaceSaving


@pytest.mark.parametrize("batch", [1, 7, 400])
def test_true_counts_lie_within_the_bounds(batch):
    stream = np.random.default_rng(batch).zipf(1.3, 1200)
    counters, seen = SpaceSaving(capacity=20), Counter()
    for elements in np.array_split(stream, len(stream) // batch):
        frequent = counters.add(elements, least=3)
        seen.update(elements.tolist())
        assert all(seen[element] >= 3 for element in frequent.tolist())
        assert len(counters.keys) <= 24
        true = np.array([seen[key] for key in counters.keys.tolist()])
        assert (counters.counts - counters.errors <= true).all()
        assert (true <= counters.counts).all()
        assert all(seen[key] <= counters.floor for key in seen.keys() - set(counters.keys.tolist()))
    assert {key for key, _ in seen.most_common(3)} <= set(counters.keys.tolist())


def test_the_oldest_of_the_lowest_counters_goes_first():
    counters = SpaceSaving(capacity=2)
    for element in (5, 9, 1):
        counters.add(np.array([element]), least=2)
    assert counters.keys.tolist() == [1, 9]


def test_an_element_that_was_taken_back_does_not_count():
    counters, element = SpaceSaving(capacity=5), np.array([3])
    counters.add(element, least=2)
    counters.remove(element)
    assert counters.add(element, least=2).tolist() == []
    assert counters.add(element, least=2).tolist() == [3]
