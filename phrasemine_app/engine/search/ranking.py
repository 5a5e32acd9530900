"""Rank by BM25F (Robertson, Zaragoza and Taylor, 2004), with the title scored on its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from math import log
from typing import NamedTuple

from phrasemine_app.engine.search.index import Index
from phrasemine_app.engine.search.query import SHORTEST_STEM, Query, Wanted
from phrasemine_app.engine.search.segments import LEVEL_BITS, MOST_RESOURCES, Segment
from phrasemine_app.engine.search.terms import plain_stop_words, stem_of, term
from phrasemine_app.engine.text.analysis import Level

SATURATION, LENGTH_EFFECT = 1.5, 0.75
"""BM25's k1 and b."""
SATURATION_IN_A_QUESTION = 3
"""A question has everyday words, which tell of a resource's subject only if it repeats them."""
WEIGHTS = {Level.CODE: 1, Level.BODY: 1, Level.EMPHASIS: 3, Level.HEADING: 3, Level.TITLE: 3}
TITLE_BONUS = 1.0
"""For a title that says no more than the query. A word's score from the text is below 1."""

_LONGEST_ENDING = 6


class Matches(NamedTuple):
    """What a query's words found. Resources are known by their keys in the index."""

    scores: dict[int, float]
    named: set[int]
    """Those whose title is the query."""
    rarity: dict[Wanted, float]
    """BM25's inverse document frequency, for each word and variant that some resource holds."""


def match(index: Index, query: Query) -> Matches:
    """Score the resources that hold any of a query's words, and all that it requires."""
    fetch(index, query)
    found = Matches(defaultdict(float), set(), {})
    held: Counter[int] = Counter()
    required = []
    for wanted in query.wanted:
        scores = _scores(index, query, wanted, found.named)
        rarity = log(1 + (index.size - len(scores) + 0.5) / (len(scores) + 0.5))
        if scores:
            held_variants = tuple(each for each in wanted.variants if is_held(index, each))
            found.rarity[wanted._replace(variants=held_variants)] = rarity
        for key, score in scores.items():
            found.scores[key] += rarity * score
        if not wanted.bonus:
            held.update(scores.keys())
        if wanted.required:
            required.append(set(scores))
    # Holding more of a name's words counts for more than repeating one.
    scores = {
        key: found.scores[key] * (held[key] if query.is_name or key in found.named else 1)
        for key in (set.intersection(*required) if required else held)
    }
    return Matches(scores, found.named & scores.keys(), found.rarity)


def fetch(index: Index, query: Query) -> None:
    """Load the leaves that hold a query's words and their variants."""
    index.fetch(lambda code: chain.from_iterable(_ranges(each, code) for each in query.wanted))


def is_held(index: Index, word: str) -> bool:
    """Whether some resource holds a form of the word. Its leaves must have been fetched."""
    return any(
        at * MOST_RESOURCES + (holder >> LEVEL_BITS) not in index.withheld
        for at, segment in enumerate(index.segments)
        for holder in _holders(segment, Wanted((word,)))
    )


def _scores(index: Index, query: Query, wanted: Wanted, named: set[int]) -> dict[int, float]:
    """Score one word or phrase, and add to `named` if it is the whole query and a whole title."""
    scores = {}
    saturation = SATURATION if query.is_name else SATURATION_IN_A_QUESTION
    least = saturation * (1 - LENGTH_EFFECT)
    slope = saturation * LENGTH_EFFECT / index.mean_length
    level_mask, title, asked = (1 << LEVEL_BITS) - 1, Level.TITLE.value, query.length
    weight_of = [WEIGHTS[level] for level in Level]
    # One word of a question in a short title says little.
    bonus = TITLE_BONUS * (1 if query.is_name else len(wanted.words) / asked)
    for at, segment in enumerate(index.segments):
        weights: dict[int, int] = defaultdict(int)
        titled = []
        for holder, times in Counter(_holders(segment, wanted)).items():
            row, level = holder >> LEVEL_BITS, holder & level_mask
            weights[row] += times * weight_of[level]
            if level == title:
                titled.append(row)
        first, lengths = at * MOST_RESOURCES, segment.contents.lengths.cast("I")
        for row, weight in weights.items():
            scores[first + row] = weight / (weight + least + slope * lengths[row])
        lengths = segment.contents.title_lengths.cast("I")
        for row in titled:
            scores[first + row] += bonus * min(1, asked / lengths[row]) ** 2
            if len(wanted.words) == asked == lengths[row]:
                named.add(first + row)
    for key in scores.keys() & index.withheld:
        del scores[key]
    return scores


def _holders(segment: Segment, wanted: Wanted) -> Iterable[int]:
    languages = segment.contents.languages
    if not wanted.unfinished:
        spellings = (terms for code in languages for terms in wanted.spellings(code))
        return chain.from_iterable(map(segment.holders, spellings))
    return chain.from_iterable(
        found.holders
        for code in languages
        for first, last in _ranges(wanted, code)
        for found in segment.occurrences(first, last)
    )


def _ranges(wanted: Wanted, language: str) -> list[tuple[str, str]]:
    if not wanted.unfinished:
        return [(each, each) for terms in wanted.spellings(language) for each in terms]
    # Its stem may be longer than what has been typed, or shorter, or end in another letter.
    word = wanted.words[-1]
    sizes = range(max(SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1)
    stems = {word[:size] for size in sizes} | {stem_of(word, language)}
    exact = [term(stem, language) for stem in stems - plain_stop_words(language)]
    longer = (term(f"{word}\0", language), term(f"{word}\U0010ffff", language))
    return [longer, *((each, each) for each in exact)]
