"""The noun phrases of titles and headings."""

import pytest

from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.noun_phrases import noun_phrases


def phrases(heading, language="en"):
    tokens = tuple(words.split(heading, language))
    return [" ".join(tokens[at.start : at.end]) for at in noun_phrases(tokens, language)]


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("3.2 The Cell Cycle (Part II)", ["Cell Cycle"]),
        ("Lecture 4: Introduction to Sorting", ["Sorting"]),
        ("Video on Tides", ["Tides"]),
        ("Video Compression", ["Video Compression"]),
        ("Unit Testing Quiz", ["Unit Testing"]),
        ("The Compromise of 1850", ["Compromise of 1850"]),
        ("Plant and Animal Cells", ["Plant and Animal Cells", "Animal Cells"]),
        ("For Loops", ["For Loops"]),
        ("The Mean", ["Mean"]),
        ("Lists", ["Lists"]),
        ("In Depth: Decision Trees", ["Decision Trees"]),
    ],
)
def test_a_heading_gives_its_whole_noun_phrases(heading, expected):
    assert phrases(heading) == expected


@pytest.mark.parametrize(
    "heading",
    [
        "How do cells divide?",
        "Install the software",
        "Design a Data Model",
        "Every value has a type.",
        "Week 3",
        "Summary and Review",
        "Unit 2 Quiz",
        "",
    ],
)
def test_a_sentence_or_a_kind_of_material_gives_none(heading):
    assert phrases(heading) == []


def test_another_language_is_split_at_its_own_small_words():
    assert phrases("Introducción a la teoría de conjuntos", "es") == [
        "teoría de conjuntos",
        "conjuntos",
    ]
