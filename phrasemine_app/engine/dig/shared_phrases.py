"""Explains why two resources are related, by the best of their maximal matches.

It reads stored analyses and not the graph, so that a page can ask without a numeric library. A page
asks for several pairs, so whole texts are gone through only by built-in functions, and Python's
loops see only the words that two texts share.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, compress, count, pairwise, repeat
from operator import mul

from phrasemine_app.engine.dig.matches import MOST_REPEATS, maximal_matches
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Analysis, Level
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import ARTICLES

_MOST_CHARACTERS = 50_000
_LEVELS = {mark: level.value for mark, level in zip(MARKS, Level, strict=True)}
_ENDS = words.SENTENCE_ENDS.union(MARKS)
_QUOTED, _QUOTED_TOKENS = 4, 6
"""A sentence that both texts have is a quotation if it has so many content words, or tokens."""
_MOSTLY_QUOTED = 0.75
_LONGEST_SHOWN = 4
_LONE_WORD = 0.05
"""What a shared word counts for against a shared phrase."""

Stems = tuple[str, ...]


class _Text:
    """A text's tokens, each with its stem and its level, and its sentences."""

    def __init__(self, analysis: Analysis) -> None:
        self.language, self.tokens = analysis.language, analysis.tokens(_MOST_CHARACTERS)
        stem_of = {token: words.stem(token, self.language) for token in set(self.tokens)}
        self.stems = list(map(stem_of.__getitem__, self.tokens))
        content = set(stem_of.values()).difference(words.NO_CONTENT)
        self.has_content = list(map(content.__contains__, self.stems))
        marks = _places(map(_LEVELS.__contains__, self.tokens))
        self.levels = [Level.BODY.value] * len(self.tokens)
        for start, end in pairwise([*marks, len(self.tokens)]):
            self.levels[start:end] = repeat(_LEVELS[self.tokens[start]], end - start)
        self.sentences: dict[Stems, list[range]] = defaultdict(list)
        """The ranges of tokens at which each sentence occurs, by its content stems."""
        ends = _places(map(_ENDS.__contains__, self.tokens))
        for start, end in pairwise([0, *ends, len(self.tokens)]):
            stems = tuple(compress(self.stems[start:end], self.has_content[start:end]))
            self.sentences[stems].append(range(start + 1, end))


class _Phrasing:
    """A text's content words outside its code and some sentences."""

    def __init__(self, text: _Text, skipped: Iterable[Stems]) -> None:
        self._text = text
        kept = list(map(mul, text.has_content, text.levels))  # the level of code is 0
        for span in chain.from_iterable(map(text.sentences.__getitem__, skipped)):
            kept[span.start : span.stop] = repeat(False, len(span))
        self._positions = _places(kept)
        self.stems = list(compress(text.stems, kept))
        self.levels = list(compress(text.levels, kept))
        self.pairs = list(pairwise(self.stems))
        self.weights = Counter(self.stems)
        """For each stem, the sum of the squares of its levels."""
        for at in _places(map(Level.BODY.value.__lt__, self.levels)):
            self.weights[self.stems[at]] += self.levels[at] ** 2 - 1

    def paths(self, pairs: set[tuple[str, str]]) -> tuple[list[int], list[str], list[bool]]:
        """Keep the words of some pairs: their indexes and stems, and if each follows the last."""
        seconds = set(
            filter(self._follows, compress(count(1), map(pairs.__contains__, self.pairs)))
        )
        kept = sorted(seconds.union(at - 1 for at in seconds))
        return kept, [self.stems[at] for at in kept], [at in seconds for at in kept]

    def uses(self, stem: str) -> list[int]:
        return _places(map(stem.__eq__, self.stems))

    def text(self, start: int, length: int) -> str:
        first, last = self._positions[start], self._positions[start + length - 1]
        return words.join(self._text.tokens[first : last + 1], self._text.language)

    def reads_well(self, start: int, length: int) -> bool:
        uses = [
            use_of(self._text.tokens[self._positions[at]], self.stems[at], self._text.language)
            for at in range(start, start + length)
        ]
        return min(uses) <= Use.FREE and max(uses) < Use.NEVER and uses[-1] != Use.NOT_LAST

    def _follows(self, at: int) -> bool:
        """Whether a word could stand in one keyphrase with the word before it."""
        start, end = self._positions[at - 1] + 1, self._positions[at]
        is_joined = all(stem == words.JOINER for stem in self._text.stems[start:end])
        return is_joined and (start == end or self._text.tokens[start].lower() not in ARTICLES)


def shared_phrases(a: Analysis, b: Analysis, limit: int) -> list[str]:
    """Return the phrases that best show what two resources share, in the words of the first.

    Words that both stress fill up the list where shared phrases are too few.
    """
    quoted = _quoted(_text_of(a), _text_of(b))
    first, second = (_phrasing_of(each, quoted) for each in (a, b))
    chosen: list[str] = []
    said: set[str] = set()
    edges: set[tuple[str, str]] = set()
    for is_strong, _, stems, places in sorted(_candidates(first, second), reverse=True):
        if said.issuperset(stems) or not edges.isdisjoint(pairwise(stems)):
            continue
        if len(chosen) == limit or (chosen and not is_strong):
            break
        start = min(places or first.uses(stems[0]), key=lambda at: (first.levels[at], at))
        if first.reads_well(start, len(stems)):
            chosen.append(first.text(start, len(stems)))
            said.update(stems)
            edges.update(pairwise(stems))
    return chosen


def _quoted(first: _Text, second: _Text) -> frozenset[Stems]:
    """Find the sentences that both have, such as a licence, which are no reason to read either."""
    quoted = frozenset(
        stems
        for stems in first.sentences.keys() & second.sentences.keys()
        if len(stems) >= _QUOTED
        or (len(stems) > 1 and len(first.sentences[stems][0]) >= _QUOTED_TOKENS)
    )
    is_copy = sum(map(len, quoted)) > _MOSTLY_QUOTED * sum(map(len, first.sentences))
    return frozenset() if is_copy else quoted


def _candidates(
    first: _Phrasing, second: _Phrasing
) -> Iterator[tuple[bool, float, Stems, set[int]]]:
    """Yield of each shared phrase or word if it is strong, its weight, its stems and any starts."""
    pairs = set(first.pairs).intersection(second.pairs)
    (ours, a, a_follows), (theirs, b, b_follows) = first.paths(pairs), second.paths(pairs)
    starts: dict[Stems, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for match in maximal_matches(a, a_follows, b, b_follows, MOST_REPEATS):
        if match.length <= _LONGEST_SHOWN:
            at = ours[match.first]
            here, there = starts[tuple(first.stems[at : at + match.length])]
            here.add(at)
            there.add(theirs[match.second])
    for stems, (here, there) in starts.items():
        weight = sum(first.levels[at] ** 2 for at in here)
        yield True, weight * sum(second.levels[at] ** 2 for at in there), stems, here
    for stem in first.weights.keys() & second.weights.keys():
        weight = first.weights[stem] * second.weights[stem]
        yield weight > 1, weight * _LONE_WORD, (stem,), set()


# A page compares its own text with each of several others.
@lru_cache(maxsize=4)
def _text_of(analysis: Analysis) -> _Text:
    return _Text(analysis)


@lru_cache(maxsize=4)
def _phrasing_of(analysis: Analysis, skipped: frozenset[Stems]) -> _Phrasing:
    return _Phrasing(_text_of(analysis), skipped)


def _places(flags: Iterable[object]) -> list[int]:
    return list(compress(count(), flags))
