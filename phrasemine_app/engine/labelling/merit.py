"""Weighs the evidence for a label: how it fits each of a topic's resources, and its own form.

docs/topics.md says how the weights were chosen.
"""

from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.structures.arrays import Floats

_BEST_FITTED = 0.6
"""The share of the documents that count for less, the better a label fits them."""


class Fit(NamedTuple):
    """The kinds of evidence that a phrase suits one resource. Each runs from 0 to 1."""

    prominence: float
    """The mean prominence of its words."""
    least_prominence: float
    held: float
    """It has several words, and the resource has them in a row."""
    headed: float
    in_title: float
    """The resource's title has any of its words."""
    subtopic: float
    """It names the subtopic that the resource is in."""
    cosine: float
    """Of their embeddings. It is 0 with no sentence model."""


class Form(NamedTuple):
    """The kinds of evidence about a phrase itself."""

    keyness: float = 0
    title_words: float = 0
    """The share of its words that are in some title."""
    coordinated: float = 0
    """It joins two things, as "Acids and Bases" does, and over a quarter of the texts say it."""
    more_words: float = 0
    """The number of words after the second."""
    vague: float = 0
    """It is only a word such as "laws", or starts with one such as "higher"."""
    agent: float = 0
    """It seems to name people, and no title has it."""
    gerund: float = 0
    """It starts with one. That costs nothing, but keeps a longer phrase out of lists."""
    elsewhere: float = 0
    """Its prominence in the rest of the course, where "Python" is everywhere in one on Python."""
    introduction: float = 0
    """It is offered as "Introduction to" the phrase."""


class ListForm(NamedTuple):
    """The kinds of evidence about a list of phrases, such as "Lists, Tuples and Sets"."""

    two: float = 0
    three: float = 0
    said: float = 0
    """Half for one use of the same list in a text, and 1 for more."""
    broad: float = 0
    """The topic has subtopics."""
    small_course: float = 0
    """From 0 to 1. The fewer lessons a course has, the more is each a subject of its own."""
    words: float = 0
    """The number of words beyond one for each phrase."""
    title_words: float = 0
    one_would_do: float = 0
    """The largest share of the titles that have a word of any one phrase, listed or not."""
    balance: float = 0
    """The least share of the resources that any phrase fits best, as a share of an equal one."""
    overlap: float = 0
    """The coverage of its best phrase alone, as a share of that of the whole."""
    elsewhere: float = 0
    """The most that any phrase has."""
    vague: float = 0
    """The share of its phrases that are vague, or name people."""


KINDS = SimpleNamespace(**{name: at for at, name in enumerate(Fit._fields)})
"""The index of each kind of `Fit`."""

FIT = np.array(
    Fit(
        prominence=2.8,
        least_prominence=5.0,
        held=1.7,
        headed=1.0,
        in_title=0.4,
        subtopic=3.0,
        cosine=18.8,
    )
)
FIT_BY_WORDS = np.array(
    Fit(
        prominence=7.0,
        least_prominence=4.0,
        held=2.3,
        headed=1.6,
        in_title=1.9,
        subtopic=1.0,
        cosine=0.0,
    )
)
FORM = np.array(
    Form(
        keyness=0.9,
        title_words=1.5,
        coordinated=3.0,
        more_words=-0.4,
        vague=-2.6,
        agent=-4.7,
        elsewhere=-6.5,
        introduction=1.4,
    )
)
LIST_FORM = np.array(
    ListForm(
        two=-2.4,
        three=-6.0,
        said=4.0,
        broad=0.7,
        small_course=4.2,
        words=-0.5,
        title_words=2.2,
        one_would_do=-4.9,
        balance=0.8,
        overlap=-4.4,
        elsewhere=-7.4,
        vague=-2.0,
    )
)


def coverage(fits: Floats) -> Floats:
    """Average (labels, documents) fits, discounting the best, since a label must suit all."""
    return np.asarray(np.sort(fits) @ weights_by_rank(fits.shape[-1])).round(6)


@cache
def weights_by_rank(count: int) -> Floats:
    weights = ((np.arange(count, 0, -1) - 0.5) / (_BEST_FITTED * count)).clip(max=1)
    return np.asarray(weights / weights.sum())
