"""Ranks a topic's possible labels by how well each covers its resources and no others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.labelling import merit
from phrasemine_app.engine.labelling.label_candidates import Candidate, worded
from phrasemine_app.engine.labelling.meaning import Meaning
from phrasemine_app.engine.labelling.merit import KINDS, Fit, Form, coverage
from phrasemine_app.engine.labelling.usage import Usage, is_agent
from phrasemine_app.engine.labelling.writing import INTRODUCTION, write
from phrasemine_app.engine.structures.arrays import Floats, Ints, bounds_of
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import describe
from phrasemine_app.engine.text.lexicon import usual_tag

_SHORTLIST = 12
"""Only so many of a topic's candidates are worded and compared, beside its subjects."""
_MOST_SUBJECTS = 8
"""The titles of resources, or the names of subtopics, that may make a list."""
_COURSE_WIDE = 0.1
"""The prominence elsewhere from which a phrase may be the subject of the whole course."""
_NO_WORD = -1
"""Stands for the words that a label has and its resources lack."""


class Label(NamedTuple):
    """A possible label: a phrase, or a list of two or three."""

    merit: float
    text: str
    parts: tuple[Phrase, ...]
    stems: tuple[int, ...]


class Surroundings(NamedTuple):
    """What a topic is to be told from."""

    others: Ints
    """Rows of the excerpts, for a sample of the rest of the course."""
    opens_course: bool


class Shortlist(NamedTuple):
    """A topic's most promising phrases, with the evidence for each."""

    candidates: list[Candidate]
    phrases: list[Phrase]
    languages: list[str]
    forms: list[Form]
    evidence: Floats
    """(phrases, documents, kinds of `Fit`)"""
    fits: Floats
    """(phrases, documents)"""


def shortlist(
    candidates: Sequence[Candidate], usage: Usage, meaning: Meaning, around: Surroundings
) -> Shortlist | None:
    """Word the most promising candidates, and gather the evidence for them."""
    if not candidates:
        return None
    evidence, elsewhere, in_titles = _by_words(candidates, usage, around.others)
    promise = coverage(evidence @ merit.FIT_BY_WORDS) + elsewhere * Form(*merit.FORM).elsewhere / 2
    listed = _worded(candidates, np.argsort(-promise, kind="stable").tolist(), usage)
    if not listed:
        return None
    chosen, phrases = [candidates[at] for at in listed], [*listed.values()]
    evidence, elsewhere, in_titles = (each[[*listed]] for each in (evidence, elsewhere, in_titles))
    for own, candidate in zip(evidence, chosen, strict=True):
        if len(candidate.stems) > 1:
            own[:, KINDS.held] = usage.is_held(candidate.stems) | (own[:, KINDS.headed] > 0)
    languages = [usage.dig.languages[phrase.sources[0]] for phrase in phrases]
    texts = [write([p.text], language) for p, language in zip(phrases, languages, strict=True)]
    if (cosines := meaning.cosines(texts, usage.documents)) is not None:
        evidence[:, :, KINDS.cosine] = cosines
    numbers = np.array([evidence[:, :, KINDS.held].mean(axis=1), elsewhere, in_titles])
    forms = [*map(_form, chosen, phrases, languages, *numbers.tolist())]
    fits = evidence @ (merit.FIT_BY_WORDS if cosines is None else merit.FIT)
    return Shortlist(chosen, phrases, languages, forms, evidence, fits)


def single_labels(listed: Shortlist, around: Surroundings) -> list[Label]:
    """Return each phrase of a shortlist as a label."""
    coverages, labels = coverage(listed.fits).tolist(), []
    for candidate, phrase, language, form, covered in zip(*listed[:4], coverages, strict=True):
        text, stems = write([phrase.text], language), candidate.stems
        labels.append(Label(covered + merit.FORM @ form, text, (phrase,), stems))
        if around.opens_course and language == "en" and form.elsewhere >= _COURSE_WIDE:
            framed = covered + merit.FORM @ form._replace(elsewhere=0, introduction=1)
            labels.append(Label(framed, INTRODUCTION + text, (phrase,), (_NO_WORD, *stems)))
    return labels


def _by_words(candidates: Sequence[Candidate], usage: Usage, others: Ints) -> list[Floats]:
    """Return the evidence that needs no wording, with each `elsewhere` and `title_words`."""
    count = len(usage.rows)
    lengths = np.array([len(each.stems) for each in candidates])
    stems, which = np.unique([s for each in candidates for s in each.stems], return_inverse=True)
    each_word, in_title = usage.excerpts.prominence(stems, np.append(usage.rows, others))
    each_word, in_title = each_word[which], in_title[which, :count]
    starts = bounds_of(lengths)[:-1]
    least = np.minimum.reduceat(each_word, starts)
    evidence = np.zeros((len(candidates), count, len(Fit._fields)))
    mean = np.add.reduceat(each_word[:, :count], starts) / lengths[:, None]
    evidence[:, :, KINDS.prominence] = mean
    evidence[:, :, KINDS.least_prominence] = least[:, :count]
    evidence[:, :, KINDS.in_title] = np.logical_or.reduceat(in_title, starts)
    # For now, a text that has all of a phrase's words may have them in a row.
    evidence[:, :, KINDS.held] = (least[:, :count] > 0) & (lengths > 1)[:, None]
    for at, candidate in enumerate(candidates):
        for column, weight in candidate.headed.items():
            evidence[at, column, KINDS.headed] = weight
        if candidate.subtopic:
            evidence[at, candidate.subtopic.columns, KINDS.subtopic] = 1
    in_titles = np.add.reduceat(in_title.any(axis=1), starts, dtype=float) / lengths
    return [evidence, least[:, count:].sum(axis=1) / max(1, len(others)), in_titles]


def _worded(candidates: Sequence[Candidate], order: list[int], usage: Usage) -> dict[int, Phrase]:
    """Word the first few candidates that are whole noun phrases, and then the first subjects."""
    is_broad, is_small = any(c.subtopic for c in candidates), len(usage.rows) <= 2 * _MOST_SUBJECTS
    listed: dict[int, Phrase] = {}
    for at in order:
        candidate = candidates[at]
        is_subject = candidate.subtopic if is_broad else is_small and candidate.is_title
        has_room = len(listed) < _SHORTLIST + _MOST_SUBJECTS * bool(is_subject)
        if has_room and (phrase := worded(candidate, usage)):
            listed[at] = phrase
    return listed


def _form(
    candidate: Candidate,
    phrase: Phrase,
    language: str,
    held: float,
    elsewhere: float,
    in_titles: float,
) -> Form:
    tokens = words.split(phrase.text, language)
    first, last = (use_of(t, words.stem(t, language), language) for t in (tokens[0], tokens[-1]))
    if len(tokens) == 1:
        is_vague = first is Use.VAGUE
    else:
        is_vague = (first is Use.NOT_LAST and tokens[0].islower()) or last > Use.VAGUE
    return Form(
        keyness=candidate.keyness,
        title_words=in_titles,
        coordinated=describe(language).conjunction in tokens and held > 1 / 4,
        more_words=max(0, len(tokens) - 2),
        vague=is_vague,
        agent=is_agent(phrase.text) and not candidate.is_title,
        gerund=_is_gerund(tokens[0].lower(), language),
        elsewhere=elsewhere,
    )


def _is_gerund(word: str, language: str) -> bool:
    if language == "en":
        return usual_tag(word) == "VBG"
    return language in ("es", "it", "pt") and word.endswith(("ando", "endo"))
