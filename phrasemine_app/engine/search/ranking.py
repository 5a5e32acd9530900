"""Rank by BM25F (Robertson, Zaragoza and Taylor, 2004), with the title scored on its own."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import chain
from math import log
from typing import NamedTuple

from phrasemine_app.engine.search.query import SHORTEST_STEM, Query, Wanted
from phrasemine_app.engine.search.segments import LEVEL_BITS, MOST_RESOURCES, Segment
from phrasemine_app.engine.search.terms import plain_stop_words, term
from phrasemine_app.engine.text.analysis import Level
from phrasemine_app.engine.text.words import snowball

SATURATION, LENGTH_EFFECT = 1.5, 0.75
"""BM25's k1 and b."""
WEIGHTS = {Level.CODE: 1, Level.BODY: 1, Level.EMPHASIS: 3, Level.HEADING: 3, Level.TITLE: 3}
TITLE_BONUS = 1.0
"""For a title that says no more than the query. A word's score from the text is below 1."""

_LONGEST_ENDING = 6


class Ranked(NamedTuple):
    id: int
    version: int
    language: str
    score: float


class Ranking:
    """Scores one course's segments. A resource's key combines its segment and its index there."""

    def __init__(
        self, segments: Sequence[Segment], query: Query, current: Container[tuple[int, int]]
    ) -> None:
        """Only the ids and versions in `current` count, so that no score tells of any other."""
        self.segments, self.query = segments, query
        self._withheld = {
            at * MOST_RESOURCES + index: each.contents.lengths.cast("I")[index]
            for at, each in enumerate(segments)
            for index, entry in enumerate(each.contents.entries())
            if entry not in current
        }
        """Their lengths, by key."""
        size = sum(sum(each.contents.languages.values()) for each in segments)
        words = sum(each.contents.words for each in segments)
        self._size = size - len(self._withheld)
        self._mean_length = max(1, (words - sum(self._withheld.values())) / max(1, self._size))

    def leaves_needed(self, segment: Segment) -> set[int]:
        """Return the leaves that must be fetched before `ranked` is called."""
        return {
            number
            for language in segment.contents.languages
            for wanted in self.query.wanted
            for first, last in self._ranges(wanted, language)
            for number in segment.leaf_numbers(first, last)
        }

    def ranked(self, most: int) -> Iterator[Ranked]:
        """Yield the `most` best of the matching resources, best first."""
        scores: dict[int, float] = defaultdict(float)
        held: Counter[int] = Counter()
        required = []
        for wanted in self.query.wanted:
            found = self._scores(wanted)
            for key in found.keys() & self._withheld.keys():
                del found[key]
            rarity = log(1 + (self._size - len(found) + 0.5) / (len(found) + 0.5))
            for key, score in found.items():
                scores[key] += rarity * score
            if not wanted.bonus:
                held.update(found.keys())
            if wanted.required:
                required.append(set(found))
        ids = [each.contents.ids.cast("q") for each in self.segments]
        # Holding more of the words counts for more than repeating one.
        order = [
            (-scores[key] * held[key], ids[key // MOST_RESOURCES][key % MOST_RESOURCES], key)
            for key in (set.intersection(*required) if required else held)
        ]
        for score, pk, key in nsmallest(most, order):
            at, index = divmod(key, MOST_RESOURCES)
            contents = self.segments[at].contents
            language = list(contents.languages)[contents.language_numbers[index]]
            yield Ranked(pk, contents.versions.cast("I")[index], language, -score)

    def _scores(self, wanted: Wanted) -> dict[int, float]:
        scores = {}
        least = SATURATION * (1 - LENGTH_EFFECT)
        slope = SATURATION * LENGTH_EFFECT / self._mean_length
        level_mask, title, asked = (1 << LEVEL_BITS) - 1, Level.TITLE.value, self.query.length
        weight_of = [WEIGHTS[level] for level in Level]
        for at, segment in enumerate(self.segments):
            weights: dict[int, int] = defaultdict(int)
            titled = []
            for holder, times in Counter(self._holders(segment, wanted)).items():
                index, level = holder >> LEVEL_BITS, holder & level_mask
                weights[index] += times * weight_of[level]
                if level == title:
                    titled.append(index)
            first, lengths = at * MOST_RESOURCES, segment.contents.lengths.cast("I")
            for index, weight in weights.items():
                scores[first + index] = weight / (weight + least + slope * lengths[index])
            lengths = segment.contents.title_lengths.cast("I")
            for index in titled:
                scores[first + index] += TITLE_BONUS * min(1, asked / lengths[index]) ** 2
        return scores

    def _holders(self, segment: Segment, wanted: Wanted) -> Iterable[int]:
        languages = segment.contents.languages
        if not wanted.unfinished:
            return chain.from_iterable(segment.holders(wanted.terms(code)) for code in languages)
        return chain.from_iterable(
            found.holders
            for code in languages
            for first, last in self._ranges(wanted, code)
            for found in segment.occurrences(first, last)
        )

    def _ranges(self, wanted: Wanted, language: str) -> list[tuple[str, str]]:
        if not wanted.unfinished:
            return [(each, each) for each in wanted.terms(language)]
        # Its stem may be longer than what has been typed, or shorter, or end in another letter.
        word = wanted.words[-1]
        sizes = range(max(SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1)
        stems = {word[:size] for size in sizes} | {snowball(word, language)}
        exact = [term(stem, language) for stem in stems - plain_stop_words(language)]
        longer = (term(f"{word}\0", language), term(f"{word}\U0010ffff", language))
        return [longer, *((each, each) for each in exact)]
