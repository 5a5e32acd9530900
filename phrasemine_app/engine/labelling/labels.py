"""Ranks a topic's possible labels by how well each covers its resources and no others."""

import re
from collections.abc import Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.labelling.label_candidates import Candidate, worded
from phrasemine_app.engine.labelling.meaning import Meaning
from phrasemine_app.engine.labelling.usage import Usage
from phrasemine_app.engine.structures.arrays import Floats
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import describe
from phrasemine_app.engine.text.lexicon import usual_tag

_SHORTLIST, _MOST_PAIRS = 12, 4
"""Only so many of a topic's candidates are worded and compared."""
_UNSHARED, _SHARED = 0.85, 1.25
"""What a phrase counts for, against the mean of its words, if no text has it and if all do."""
_EACH_WORD = 0.06
"""What a phrase that few texts have loses for each word after its first."""
_VAGUE = 0.88
"""What one counts for that is only a word such as "laws", or starts with one such as "higher"."""
_HEADED, _KEYNESS, _WRITTEN = 0.2, 0.03, 0.03
_MEANING, _OUTSIDERS = 2.7, 0.25
_BEST_FITTED = 0.6
"""The share of the documents that count for less, the better a label fits them."""
_PAIRED, _MOST_WORDS_IN_A_PAIR = 8, 4
_PAIR_MARGINS = (0.55, 0.3, 0.1)
"""The share by which two phrases must beat the best single one, by how often texts join them."""
_BROAD_PAIR = 1.15
"""A topic with subtopics more often has no one name."""
_ROOT = 4
_SMALL = "a an and as at by for from in into of on or the to versus vs with"
_SMALL_WORDS = frozenset(_SMALL.split())


class Label(NamedTuple):
    """A possible label: a phrase, or two joined by "and"."""

    merit: float
    text: str
    parts: tuple[Phrase, ...]
    stems: frozenset[int]


class _Worded(NamedTuple):
    """A candidate on the shortlist."""

    candidate: Candidate
    phrase: Phrase
    language: str
    shared: float
    """The share of the documents that have it, or are filed under it."""


def rank_labels(
    candidates: Sequence[Candidate],
    usage: Usage,
    meaning: Meaning,
    outsiders: Sequence[int],
    *,
    broad: bool,
) -> list[Label]:
    """Return a topic's labels, best first. `outsiders` are the resources to tell it from."""
    listed, fits = _shortlist(candidates, usage)
    if not listed:
        return []
    texts = [write([each.phrase.text], each.language) for each in listed]
    fits += _MEANING * _fit_by_meaning(texts, usage.documents, meaning, outsiders)
    fits *= np.array([[_form(each, len(usage.documents))] for each in listed])
    merits = _coverage(fits)
    labels = [
        Label(merit, text, (each.phrase,), frozenset(each.candidate.stems))
        for merit, text, each in zip(merits.tolist(), texts, listed, strict=True)
    ]
    pairs = np.array([*combinations(np.argsort(-merits, kind="stable")[:_PAIRED], 2)], np.intp)
    # A pair covers each document by the better of its halves there.
    coverages = _coverage(fits[pairs.reshape(-1, 2)].max(axis=1))
    better = [at for at in np.argsort(-coverages, kind="stable") if coverages[at] > merits.max()]
    readable = (
        _pair(listed[a], listed[b], coverages[at] * (_BROAD_PAIR if broad else 1), usage)
        for at, (a, b) in zip(better, pairs[better].tolist(), strict=True)
        if listed[a].language == listed[b].language
        and _go_together(labels[a], labels[b], listed[a].language)
    )
    return sorted([*labels, *islice(readable, _MOST_PAIRS)], key=lambda label: -label.merit)


def _shortlist(candidates: Sequence[Candidate], usage: Usage) -> tuple[list[_Worded], Floats]:
    """Word the most promising candidates. Also returns their (candidates, documents) fits."""
    about, may_hold = usage.about([each.stems for each in candidates])
    credit = np.zeros_like(about)
    for row, each in zip(credit, candidates, strict=True):
        row += _KEYNESS * each.keyness + _WRITTEN * max(each.headed.values(), default=0)
        for at, weight in each.headed.items():
            row[at] += _HEADED * weight
    is_long = np.array([len(each.stems) > 1 for each in candidates], bool)

    def fits(rows: slice | list[int], shared: Floats) -> Floats:
        factors = np.where(is_long[rows], _UNSHARED + (_SHARED - _UNSHARED) * shared, 1)
        return np.asarray(about[rows] * factors[:, None] + credit[rows])

    order = np.argsort(-_coverage(fits(slice(None), may_hold)), kind="stable").tolist()
    listed: dict[int, _Worded] = {}
    for at in order:
        candidate = candidates[at]
        if len(listed) < _SHORTLIST and (phrase := worded(candidate, usage)):
            holders = usage.holders(candidate.stems).union(candidate.headed)
            language = usage.dig.languages[phrase.sources[0]]
            listed[at] = _Worded(candidate, phrase, language, len(holders) / len(usage.documents))
    return [*listed.values()], fits([*listed], np.array([w.shared for w in listed.values()]))


def _pair(first: _Worded, second: _Worded, coverage: float, usage: Usage) -> Label:
    """Join two phrases, in the order in which a text does so if any does."""
    parts, most = (first.phrase, second.phrase), 0
    for a, b in ((second, first), (first, second)):
        if len(usage.occurrences(stems := a.candidate.stems + b.candidate.stems)):
            times = usage.times_said(write([a.phrase.text, b.phrase.text], a.language), stems)
            if times and times >= most:
                parts, most = (a.phrase, b.phrase), times
    margin = _PAIR_MARGINS[min(most, len(_PAIR_MARGINS) - 1)]
    text = write([part.text for part in parts], first.language)
    return Label(float(coverage) / (1 + margin), text, parts, frozenset(stems))


def _coverage(fits: Floats) -> Floats:
    """Average (labels, documents) fits, discounting the best, since a label must suit all."""
    count = fits.shape[1]
    weights = ((np.arange(count, 0, -1) - 0.5) / (_BEST_FITTED * count)).clip(max=1)
    return np.asarray((np.sort(fits) * weights).sum(axis=1) / weights.sum()).round(6)


def _form(listed: _Worded, documents: int) -> float:
    """Return what a phrase counts for, which is less if it is vague, or long and seldom said."""
    language = listed.language
    tokens = words.split(listed.phrase.text, language)
    factor = (1 - _EACH_WORD * (1 - listed.shared)) ** (len(tokens) - 1)
    first, last = (use_of(t, words.stem(t, language), language) for t in (tokens[0], tokens[-1]))
    if len(tokens) == 1:
        is_vague = first is Use.VAGUE
    else:
        is_vague = (first is Use.NOT_LAST and tokens[0].islower()) or last > Use.VAGUE
    is_usual = 2 * sum(listed.candidate.headed.values()) > documents
    return factor * (_VAGUE if is_vague and not is_usual else 1)


def _fit_by_meaning(
    texts: Sequence[str], documents: Sequence[int], meaning: Meaning, outsiders: Sequence[int]
) -> Floats:
    """Return the (texts, documents) cosines, less a share of those with the nearest outsiders."""
    fits = np.zeros((len(texts), len(documents)))
    known = [at for at, document in enumerate(documents) if document in meaning.resources]
    if 2 * len(known) <= len(documents):
        return fits
    others = [each for each in outsiders if each in meaning.resources]
    cosines = meaning.cosines(texts, [*(documents[at] for at in known), *others])
    if cosines is None:
        return fits
    inside, outside = cosines[:, : len(known)], cosines[:, len(known) :]
    fits[:] = inside.mean(axis=1, keepdims=True)
    fits[:, known] = inside
    return np.asarray(fits - _OUTSIDERS * outside.sum(axis=1, keepdims=True) / max(1, len(others)))


def _go_together(first: Label, second: Label, language: str) -> bool:
    """Whether two labels read well as one, which "Stress and Stressors" does not."""
    said = [label.text.lower().split() for label in (first, second)]
    a, b = ({word[:_ROOT] for word in each} for each in said)
    # "Items in a List and Tuples" could be read in two ways.
    is_plain = all(words.stem(w, language) not in words.NO_CONTENT for each in said for w in each)
    is_plain &= not any(len(each) > 1 and usual_tag(each[0]) == "VBG" for each in said)
    most = 2 if language == "zh" else _MOST_WORDS_IN_A_PAIR
    is_short = len(first.stems) + len(second.stems) <= most
    return is_plain and is_short and a.isdisjoint(b) and first.stems.isdisjoint(second.stems)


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
    pieces = re.split(r"([ -])", text)
    return "".join(
        piece.lower() if at and piece.lower() in _SMALL_WORDS and piece != "A" else _capital(piece)
        for at, piece in enumerate(pieces)
    )


def readings(label: str, language: str) -> list[list[str]]:
    """The ways in which `write` may have made a label from parts."""
    conjunctions = {"zh": ["与"], "es": [" y ", " e "]}.get(language)
    halves = (label.split(c, 1) for c in conjunctions or [f" {describe(language).conjunction} "])
    return [[label], *(parts for parts in halves if len(parts) == 2)]


def _capital(word: str) -> str:
    return word[:1].upper() + word[1:] if word.islower() and not word.startswith("ß") else word
