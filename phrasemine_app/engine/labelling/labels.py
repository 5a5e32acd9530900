"""A topic's label: a keyphrase, or two joined by "and", with the words a teacher would choose."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking
from phrasemine_app.engine.structures.arrays import Floats
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.languages import describe

Number = TypeVar("Number", float, Floats)

_PAIRED = 6
_MOST_WORDS_IN_A_PAIR = 4
_USUAL_WORDS = 1.2
_ROOT = 4
_WEAK_PAIR = 0.6
_COVERAGE = 1.5
_merit = attrgetter("merit")


class _Style(NamedTuple):
    keyness: float
    """How far a phrase's score in the ranking counts beside its words."""
    pair_factor: float
    weakest_partner: float
    """Against the best single phrase."""


_NARROW = _Style(0.2, 0.9, 0.5)
_BROAD = _Style(0.3, 0.8, 0.1)
"""A topic with subtopics needs words that much of it uses, and often two of them."""


class Label(NamedTuple):
    text: str
    parts: tuple[Phrase, ...]
    stems: frozenset[int]


class _Single(NamedTuple):
    rank: int
    stems: list[int]
    merit: float
    hits: float
    keyness: float


class Option(NamedTuple):
    merit: float
    parts: tuple[int, ...]
    """By their rank."""
    stems: frozenset[int]

    def label(self, ranking: Ranking, dig: DIG) -> Label | None:
        """Word the label, or return None for a bad pair such as "Stress and Stressors"."""
        parts = tuple(ranking.worded(part, dig) for part in self.parts)
        texts = [part.text for part in parts]
        languages = [dig.languages[part.sources[0]] for part in parts]
        if len(parts) > 1:
            first, second = ({word[:_ROOT] for word in text.lower().split()} for text in texts)
            conjunction = describe(languages[0]).conjunction
            joined = conjunction in first | second or (languages[0] == "zh" and len(self.stems) > 2)
            if first & second or joined or languages[0] != languages[1]:
                return None
        return Label(write(texts, languages[0]), parts, self.stems)


def options(ranking: Ranking, chances: Floats, *, broad: bool) -> Iterator[Option]:
    """Possible labels, by how far their words may be expected to overlap with a teacher's.

    `chances` has that of each of the ranking's stems.
    """
    style, stems = _BROAD if broad else _NARROW, ranking.stems
    distinct = np.ones(stems.shape)
    distinct[:, 1:] = stems[:, 1:] != stems[:, :-1]
    hits = (chances * distinct).sum(axis=1)
    keyness = (ranking.scores / ranking.scores[0]) ** style.keyness
    merits = _overlap(hits, distinct.sum(axis=1)) * keyness
    best = (-merits).argsort(kind="stable")[:_PAIRED]
    columns = (best, stems[best], merits[best], hits[best], keyness[best])
    pairs = _pairs([*map(_Single, *(column.tolist() for column in columns))], style)
    if broad:
        # A label covers each document by the stronger of its parts there.
        about = ranking.strengths()
        both = np.array([pair.parts for pair in pairs], int).reshape(-1, 2)
        covers = np.append(about.sum(axis=1), about[both].max(axis=1).sum(axis=1))
        covers = (covers / covers.max()) ** _COVERAGE
        merits, of_pairs = merits * covers[: len(merits)], covers[len(merits) :].tolist()
        pairs = [p._replace(merit=p.merit * c) for p, c in zip(pairs, of_pairs, strict=True)]
    singles = (
        Option(merits.item(at), (at,), frozenset(stems[at].tolist()))
        for at in (-merits).argsort(kind="stable").tolist()
    )
    pairs.sort(key=_merit, reverse=True)
    return heapq.merge(singles, pairs, key=_merit, reverse=True)


def _pairs(best: list[_Single], style: _Style) -> list[Option]:
    found = []
    for (a, a_stems), (b, b_stems) in combinations([(s, frozenset(s.stems)) for s in best], 2):
        size = len(a_stems) + len(b_stems)
        if size <= _MOST_WORDS_IN_A_PAIR and a_stems.isdisjoint(b_stems):
            merit = _overlap(a.hits + b.hits, size) * (a.keyness * b.keyness) ** 0.5
            weak = b.merit < style.weakest_partner * best[0].merit
            merit *= style.pair_factor * (_WEAK_PAIR if weak else 1)
            found.append(Option(merit, (a.rank, b.rank), a_stems | b_stems))
    return found


def _overlap(hits: Number, words: Number) -> Number:
    """Equation 13, for so many words of which `hits` are expected to be a teacher's too."""
    return hits / (_USUAL_WORDS + words - hits)


def write(parts: Sequence[str], language: str) -> str:
    """Write phrases as a heading: in title case in English, and otherwise in sentence case.

    >>> write(["laws of motion", "mRNA"], "en"), write(["trabajo", "energía"], "es")
    ('Laws of Motion and mRNA', 'Trabajo y energía')
    """
    conjunction = describe(language).conjunction
    if language == "es" and parts[-1].lower().startswith(("i", "hi")):
        conjunction = "e"
    text = (conjunction if language == "zh" else f" {conjunction} ").join(parts)
    if language != "en":
        first, space, rest = text.partition(" ")
        return _capital(first) + space + rest
    small = (words.STOP, words.JOINER)
    return " ".join(
        "-".join(
            part if words.stem(part, language) in small and at else _capital(part)
            for at, part in enumerate(word.split("-"))
        )
        if words.stem(word, language) != words.JOINER
        else word
        for word in text.split(" ")
    )


def readings(label: str, language: str) -> list[list[str]]:
    """The ways in which `write` may have made a label from parts."""
    conjunctions = {"zh": ["与"], "es": [" y ", " e "]}.get(language)
    halves = (label.split(c, 1) for c in conjunctions or [f" {describe(language).conjunction} "])
    return [[label], *(parts for parts in halves if len(parts) == 2)]


def _capital(word: str) -> str:
    return word[:1].upper() + word[1:] if word.islower() and not word.startswith("ß") else word
