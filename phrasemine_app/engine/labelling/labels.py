"""Ranks a topic's possible labels by how well each covers its resources and no others."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.labelling.label_candidates import Candidate
from phrasemine_app.engine.labelling.meaning import Meaning
from phrasemine_app.engine.labelling.usage import Usage
from phrasemine_app.engine.structures.arrays import Floats
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import describe
from phrasemine_app.engine.text.lexicon import usual_tag

_SHORTLIST = 16
"""Only so many candidates of a topic are embedded."""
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


def rank_labels(
    candidates: Sequence[Candidate],
    usage: Usage,
    meaning: Meaning,
    outsiders: Sequence[int],
    *,
    broad: bool,
) -> list[Label]:
    """Return a topic's labels, best first. `outsiders` are the resources to tell it from."""
    if not candidates:
        return []
    fits = np.array([_fit_by_words(candidate, usage) for candidate in candidates])
    best = np.argsort(-_coverage(fits), kind="stable")[:_SHORTLIST]
    candidates, fits = [candidates[at] for at in best], fits[best]
    languages = [usage.dig.languages[each.phrase.sources[0]] for each in candidates]
    texts = [write([c.phrase.text], code) for c, code in zip(candidates, languages, strict=True)]
    fits += _MEANING * _fit_by_meaning(texts, usage.documents, meaning, outsiders)
    fits *= np.array([[_form(each, usage)] for each in candidates])
    merits = _coverage(fits)
    labels = [
        Label(merit, text, (each.phrase,), frozenset(each.stems))
        for merit, text, each in zip(merits.tolist(), texts, candidates, strict=True)
    ]
    pairs = []
    for a, b in combinations(np.argsort(-merits, kind="stable")[:_PAIRED].tolist(), 2):
        if languages[a] == languages[b] and _go_together(labels[a], labels[b], languages[a]):
            # A pair covers each document by the better of its halves there.
            merit = _coverage(np.maximum(fits[[a]], fits[[b]])).item()
            if merit > merits.max():
                pairs.append(
                    _pair(
                        candidates[a], candidates[b], merit * (_BROAD_PAIR if broad else 1), usage
                    )
                )
    return sorted(labels + pairs, key=lambda label: -label.merit)


def _pair(first: Candidate, second: Candidate, coverage: float, usage: Usage) -> Label:
    """Join two phrases, in the order in which a text does so if any does."""
    language, most = usage.dig.languages[first.phrase.sources[0]], 0
    parts = first.phrase, second.phrase
    for a, b in ((second, first), (first, second)):
        times = usage.times_said(write([a.phrase.text, b.phrase.text], language), a.stems + b.stems)
        if times and times >= most:
            parts, most = (a.phrase, b.phrase), times
    margin = _PAIR_MARGINS[min(most, len(_PAIR_MARGINS) - 1)]
    text = write([part.text for part in parts], language)
    return Label(coverage / (1 + margin), text, parts, frozenset(first.stems + second.stems))


def _coverage(fits: Floats) -> Floats:
    """Average (labels, documents) fits, discounting the best, since a label must suit all."""
    count = fits.shape[1]
    weights = ((np.arange(count, 0, -1) - 0.5) / (_BEST_FITTED * count)).clip(max=1)
    return np.asarray((np.sort(fits) * weights).sum(axis=1) / weights.sum()).round(6)


def _fit_by_words(candidate: Candidate, usage: Usage) -> Floats:
    """Return how far each document is about a candidate, by where its words stand there."""
    fit = usage.about(candidate.stems).mean(axis=0)
    if len(candidate.stems) > 1:
        fit *= _UNSHARED + (_SHARED - _UNSHARED) * _shared(candidate, usage)
    fit[list(candidate.headed)] += _HEADED * np.array(list(candidate.headed.values()))
    written = max(candidate.headed.values(), default=0)
    return np.asarray(fit + _KEYNESS * candidate.keyness + _WRITTEN * written)


def _form(candidate: Candidate, usage: Usage) -> float:
    """Return what a phrase counts for, which is less if it is vague, or long and seldom said."""
    language = usage.dig.languages[candidate.phrase.sources[0]]
    tokens = words.split(candidate.phrase.text, language)
    factor = (1 - _EACH_WORD * (1 - _shared(candidate, usage))) ** (len(tokens) - 1)
    first, last = (use_of(t, words.stem(t, language), language) for t in (tokens[0], tokens[-1]))
    if len(tokens) == 1:
        is_vague = first is Use.VAGUE
    else:
        is_vague = (first is Use.NOT_LAST and tokens[0].islower()) or last > Use.VAGUE
    is_usual = 2 * sum(candidate.headed.values()) > len(usage.documents)
    return factor * (_VAGUE if is_vague and not is_usual else 1)


def _shared(candidate: Candidate, usage: Usage) -> float:
    """Return the share of the documents that have a phrase, or are filed under it."""
    holds = usage.holds(candidate.stems)
    holds[list(candidate.headed)] = True
    return float(holds.mean())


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
