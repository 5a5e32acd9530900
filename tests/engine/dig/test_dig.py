from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.shared_phrases import shared_phrases
from phrasemine_app.engine.dig.similarity import blended
from tests.engine.lessons import entry, matches

WORDS = ["river", "raft", "wild", "trip"]
clauses = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7), max_size=4)


def analysis(text):
    return entry("", text).analysis


def written(text):
    """With stop words between, which a path passes over, and commas, at which it ends."""
    return analysis(", ".join(" the ".join(clause) for clause in text))


def brute_force(a, b):
    found = []
    for x, first in enumerate(a):
        for y, second in enumerate(b):
            for i in range(len(first)):
                for j in range(len(second)):
                    length = 0
                    while first[i + length : i + length + 1] == (
                        second[j + length : j + length + 1] or None
                    ):
                        length += 1
                    if length > 1 and not (i and j and first[i - 1] == second[j - 1]):
                        found.append((sum(map(len, a[:x])) + i, sum(map(len, b[:y])) + j, length))
    return sorted(found)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(clauses, clauses)
def test_matches_are_those_of_a_brute_force_matcher(a, b):
    dig = DIG()
    dig.learn({1: written(a)})
    dig.learn({2: written(b)})
    assert sorted(matches(dig, 1, 2)) == brute_force(a, b)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.none() | clauses), max_size=10))
def test_document_frequencies_follow_adds_edits_and_deletes(steps):
    dig = DIG()
    for document, text in steps:
        if text is None:
            dig.forget([document])
        else:
            dig.learn({document: written(text)})
    expected = Counter()
    for document in dig.texts:
        tokens = dig.paths(document)
        stems = tokens.stem.tolist()
        edges = [(stems[at - 1], stems[at]) for at in np.flatnonzero(tokens.follows)]
        expected.update({*stems, *edges})
    counts = dig.features.counts
    assert sorted(counts[counts != 0].tolist()) == sorted(expected.values())


def similarities(texts, blend):
    dig = DIG()
    rows = blended(dig, dig.learn(dict(enumerate(map(analysis, texts)))), blend)
    return (rows @ rows.T).toarray()


def test_word_order_counts_only_when_phrases_are_blended_in():
    texts = ["wild river rafting trips", "wild river rafting, trips", "trips rafting river wild"]
    assert similarities(texts, 0)[0] == pytest.approx(1)
    same, partly, reversed_ = similarities(texts, 0.45)[0]
    assert same == pytest.approx(1)
    assert same > partly > reversed_ > 0


def test_a_rare_shared_phrase_counts_for_more_than_a_common_one():
    texts = ["net force, red giant", "red giant, bee hive", "net force, ant hill"]
    matrix = similarities([*texts, *(f"net force, w{n}x" for n in range(5))], 1)
    assert matrix[0, 1] > 2 * matrix[0, 2]


def test_related_resources_are_explained_by_phrases_and_not_by_their_licence():
    licence = "Made by Acme University, and free for classroom copying or online sharing."
    a = entry("Inertia", f"The laws of motion concern net force. A net force pushes. {licence}")
    b = entry("Friction", f"Laws of motion again: friction lowers the net force. {licence}")
    assert shared_phrases(a.analysis, b.analysis, 5) == ["net force", "laws of motion"]


def test_a_short_sentence_that_ends_every_page_explains_nothing():
    a = entry("Inertia", "A net force pushes. Do you find this page useful?")
    b = entry("Friction", "Friction lowers the net force. Do you find this page useful?")
    assert shared_phrases(a.analysis, b.analysis, 5) == ["net force"]
