import random
from math import log, sqrt

import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.engine.clustering.vectors import Vectors
from phrasemine_app.engine.contract.methods import Printed
from phrasemine_app.engine.dig.graph import DIG, WEIGHTS
from phrasemine_app.engine.printed.paths import paths_in
from phrasemine_app.engine.printed.similarity import Blend, phrase_similarity, scale, tf_idf
from phrasemine_app.engine.text.analysis import Level, analyse
from tests.engine.lessons import matches


def index(*texts, title=""):
    dig = DIG()
    titles = [title, *[""] * len(texts)]
    found = dig.learn({k: analyse(titles[k], [Block(text)], "en") for k, text in enumerate(texts)})
    return dig, found


def equation_5(first, second, gamma=1.0, title=""):
    paths = paths_in(index(first, second, title=title)[0])
    assert phrase_similarity(paths(0), paths(1), gamma) == phrase_similarity(
        paths(1), paths(0), gamma
    )
    return phrase_similarity(paths(0), paths(1), gamma)


def test_one_match_of_three_words_in_sentences_of_four():
    found = equation_5("Wild river rafting trips.", "Mild river rafting trips.", gamma=1.2)
    assert found == pytest.approx((3 / 4) ** 1.2 * (1 + 1) / (4 + 4))


def test_matches_add_as_squares_and_count_each_occurrence():
    found = equation_5(
        "River rafting. Wild river rafting trips. Fishing boats.",
        "River rafting guides. Fishing boats.",
    )
    rafting, fishing = 2 / ((2 + 4 + 3) / 3) * (2 + 1), 2 / 2 * (1 + 1)
    assert found == pytest.approx(sqrt(rafting**2 + fishing**2) / (8 + 5))


def test_a_match_in_a_title_weighs_more():
    weight = WEIGHTS[Level.TITLE]
    found = equation_5("Boats.", "River rafting.", title="River rafting")
    assert found == pytest.approx((weight + 1) / (2 * weight + 1 + 2))


@pytest.mark.parametrize("other", ["Rafting river.", "River, rafting.", "", "Fishing boats."])
def test_words_that_are_not_in_a_row_are_no_match(other):
    assert equation_5("River rafting.", other) == 0


def test_shared_phrases_are_the_maximal_matches_of_the_graph():
    chance = random.Random(1)
    words = ["river", "boat", "trip", "fish", "camp", "lake", "the", ",", "."]
    dig, _ = index(*(" ".join(chance.choices(words, k=40)) for _ in range(12)))
    paths = paths_in(dig)
    for a in range(12):
        for b in range(a):
            stems = paths(a).stems
            expected = {stems[m.first : m.first + m.length] for m in matches(dig, a, b)}
            assert set(paths(a).shared_with(paths(b))) == expected


def test_the_blend_of_equation_5_and_the_cosine_of_tf_idf():
    dig, found = index("River rafting. River.", "River rafting trips.", "Boats.")
    shared, rare = log(3 / 2), log(3)
    cosine = 3 * shared**2 / (sqrt(5) * shared * sqrt(2 * shared**2 + rare**2))
    phrases = 2 / 2.5 * (1 + 1) / (3 + 3)
    expected = pytest.approx((0.7 * phrases + 0.3 * cosine) / scale(0.7), rel=1e-5)

    vectors, blend = Vectors(), Blend(dig, Printed(alpha=0.7, gamma=1))
    vectors.learn(found.documents, tf_idf(dig, found))
    assert vectors.between([0, 1])[0, 1] == pytest.approx(cosine, rel=1e-5)
    assert blend.between(vectors, [0, 1])[0, 1] == expected
    assert blend.nearest({0: {1: cosine, 2: 0.0}}, floor=0) == {0: {1: expected}}
