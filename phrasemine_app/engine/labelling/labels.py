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
from phrasemine_app.engine.text.languages import describe

_SHORTLIST = 16
"""Only so many candidates of a topic are embedded."""
_BY_LENGTH = (0, 1, 1.3, 1.3, 1.2, 1.1)
"""A phrase of two or three words says more than its words do on average."""
_HEADED, _KEYNESS, _WRITTEN = 0.15, 0.03, 0.02
_MEANING, _OUTSIDERS = 2.0, 0.15
_BEST_DOCUMENT = 0.7
_PAIRED, _MOST_WORDS_IN_A_PAIR = 8, 4
_PAIR_MARGIN, _WRITTEN_PAIR_MARGIN = 0.4, 0.1
"""The share by which two phrases must beat the best single one, and if a text joins them too."""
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
    candidates: Sequence[Candidate], usage: Usage, meaning: Meaning, outsiders: Sequence[int]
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
                pairs.append(_pair(candidates[a], candidates[b], merit, usage))
    return sorted(labels + pairs, key=lambda label: -label.merit)


def _pair(first: Candidate, second: Candidate, coverage: float, usage: Usage) -> Label:
    """Join two phrases, in the order in which a text does so if any does."""
    language, margin = usage.dig.languages[first.phrase.sources[0]], _PAIR_MARGIN
    parts = first.phrase, second.phrase
    for a, b in ((second, first), (first, second)):
        if usage.says(write([a.phrase.text, b.phrase.text], language), a.stems + b.stems):
            parts, margin = (a.phrase, b.phrase), _WRITTEN_PAIR_MARGIN
    text = write([part.text for part in parts], language)
    return Label(coverage / (1 + margin), text, parts, frozenset(first.stems + second.stems))


def _coverage(fits: Floats) -> Floats:
    """Average (labels, documents) fits, so that one document's own title does not win by itself."""
    count = fits.shape[1]
    discount = _BEST_DOCUMENT * (count > 1)
    return np.asarray((fits.sum(axis=1) - discount * fits.max(axis=1)) / (count - discount)).round(
        6
    )


def _fit_by_words(candidate: Candidate, usage: Usage) -> Floats:
    """Return how far each document is about a candidate, by where its words stand there."""
    fit = usage.about(candidate.stems).mean(axis=0)
    fit *= _BY_LENGTH[min(len(candidate.stems), len(_BY_LENGTH) - 1)]
    fit[list(candidate.headed)] += _HEADED * np.array(list(candidate.headed.values()))
    written = max(candidate.headed.values(), default=0)
    return np.asarray(fit + _KEYNESS * candidate.keyness + _WRITTEN * written)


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
