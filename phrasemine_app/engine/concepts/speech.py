"""Keeps the filler of recordings out of the terms.

A speaker repeats "hooray" and "the whole thing" as often as any term, and no list has them all. So
a word or phrase that nobody wrote must be among the strongest of two different recordings, or be
the subject of one.
"""

from collections.abc import Collection

import numpy as np

from phrasemine_app.engine.concepts.keywords import Keywords

_SUBJECT = 0.95
"""The strength of what a recording is about."""


def filler(rows: Keywords, spoken: Collection[int], copies: Collection[int]) -> set[int]:
    """Return the terms that are only said in passing, given all their public keywords.

    `copies` are the resources that duplicate others, as a transcript does its captions.
    """
    is_spoken = np.isin(rows.resource, list(spoken))
    said = rows.only(is_spoken & ~np.isin(rows.resource, list(copies)))
    stressed, recordings = np.unique(said.term[said.counts > 1], return_counts=True)
    subjects = rows.term[is_spoken & (rows.strength >= _SUBJECT) & (rows.counts > 1)]
    meant = np.concatenate([rows.term[~is_spoken], stressed[recordings > 1], subjects])
    return set(np.setdiff1d(rows.term, meant).tolist())
