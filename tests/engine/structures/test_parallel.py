import gc
import subprocess
import sys

import numpy as np
import pytest

from phrasemine_app.engine.structures.arrays import stable_argsort, unique_inverse
from phrasemine_app.engine.structures.parallel import gc_paused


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


def test_the_collector_is_as_before_after_nested_work_that_fails():
    before = gc.get_threshold()
    with gc_paused():
        with pytest.raises(KeyError), gc_paused():
            raise KeyError
        assert gc.get_threshold()[0] > before[0]
    assert gc.get_threshold() == before


def test_splitting_sentences_loads_little_and_leaves_nltk_whole_for_the_host():
    script = """
import sys
from phrasemine_app.engine.text.sentences import split
seen = set()
sys.addaudithook(lambda event, _: event == "exec" and seen.update(sys.modules))
print(len(split("It rains, Dr. Who. We stay in.", "en")), "math" in seen, seen & {"nltk", "scipy"})
import nltk
print(nltk.wordpunct_tokenize("It rains."), len(split("It rains, Dr. Who. We stay in.", "en")))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["2 True set()", "['It', 'rains', '.'] 2"], done.stderr
