"""Meaning joins texts that share no word."""

import numpy as np
from msgspec.structs import replace

from phrasemine_app.engine.clustering.embeddings import Embeddings
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.pipeline import Engine, Update
from tests.engine.outline.courses import entries, f_measure, lessons, mined


def with_meaning(own):
    chance = np.random.default_rng(1)
    centres, given = chance.normal(size=(9, 32)), {}
    for item, entry in entries(lessons(), own=own).items():
        vector = centres[item // 100] + 0.5 * chance.normal(size=32)
        packed = (vector / np.linalg.norm(vector)).astype("<f2").tobytes()
        given[item] = replace(entry, filing=None, embedding=packed)
    return given


def test_embeddings_find_subjects_that_the_words_do_not_show():
    given = with_meaning(own=0)
    assert f_measure(mined(given)) > 0.9
    assert f_measure(mined({k: replace(e, embedding=b"") for k, e in given.items()})) < 0.6


def test_a_resource_with_no_embedding_is_placed_by_its_words():
    given = with_meaning(own=0.5)
    given |= {item: replace(given[item], embedding=b"") for item in given if item % 3 == 0}
    assert f_measure(mined(given)) == 1


def test_a_restored_engine_goes_on_as_the_live_one_does():
    live, restored = Engine(), Engine()
    for item, entry in with_meaning(own=0.2).items():
        update = Update({item: entry}, [item - 1] if item % 7 == 0 else [])
        restored = codec.load(codec.dump(restored), Engine)
        assert restored.update(update) == live.update(update)


def test_the_tree_compares_clusters_by_the_sums_of_their_embeddings():
    vectors = {1: [1, 0], 2: [1, 0], 3: [-1, 0], 4: [-1, 0]}
    embeddings = Embeddings()
    embeddings.update({k: np.array(v, "<f2").tobytes() for k, v in vectors.items()}, ())
    products = embeddings.products([[1, 2], [3], [5]])
    assert (products / products[1, 1]).tolist() == [[4, -2, 0], [-2, 1, 0], [0, 0, 0]]
