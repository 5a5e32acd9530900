"""CorePhrase-1, -2, -1M and -2M as printed (Hammouda and Kamel, section 5)."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.contract.methods import Variant
from phrasemine_app.engine.dig.graph import DIG, WEIGHTS
from phrasemine_app.engine.dig.span import MOST_TOKENS, Span
from phrasemine_app.engine.labelling import contrastive_ranking
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking, Uses
from phrasemine_app.engine.labelling.phrases import Phrases
from phrasemine_app.engine.printed.paths import Paths, Stems
from phrasemine_app.engine.structures.arrays import sample
from phrasemine_app.engine.text.analysis import Level

SAMPLE = 30
"""Every two documents are matched, so a larger cluster is read from this many."""
_RANKED = 60


class Features(NamedTuple):
    """The features of a phrase in one document (section 5.2)."""

    weight: float
    frequency: float
    depth: float

    @classmethod
    def of(cls, phrase: Stems, paths: Paths) -> "Features":
        starts, words = paths.occurrences(phrase), len(paths.stems)
        weight = sum([paths.weights[at] for at in starts]) / len(starts) / WEIGHTS[Level.TITLE]
        return cls(weight, len(starts) / words, 1 - starts[0] / words)


Candidates = dict[Stems, dict[int, Features]]


def candidates(documents: Mapping[int, Paths]) -> Candidates:
    """Return each maximal match of any two documents, with its features in each (Algorithm 3)."""
    master: Candidates = defaultdict(dict)
    for pair in combinations(documents, 2):
        for phrase in documents[pair[0]].shared_with(documents[pair[1]]):
            for document in pair:
                if document not in master[phrase]:
                    master[phrase][document] = Features.of(phrase, documents[document])
    return master


def scores(master: Candidates, documents: int, variant: Variant) -> dict[Stems, float]:
    """Score phrases by equation 11 or 12, and for an M variant by their words' mean weight."""
    initial = {}
    for phrase, features in master.items():
        w, pf, d = (sum(column) / len(features) for column in zip(*features.values(), strict=True))
        # Out of n + 1, or all the phrases that every document has would tie at infinity.
        spread = -log(1 - len(features) / (documents + 1))
        by_depth = variant in ("corephrase-2", "corephrase-2m")
        initial[phrase] = (sqrt(w * pf) * d**2 if by_depth else w * pf) * spread
    if variant in ("corephrase-1", "corephrase-2"):
        return initial
    weights: dict[int, float] = defaultdict(float)
    for phrase, score in initial.items():
        for stem in set(phrase):
            weights[stem] += score
    return {phrase: sum(weights[stem] for stem in phrase) / len(phrase) for phrase in initial}


def rank(
    variant: Variant,
    paths: Callable[[int], Paths],
    dig: DIG,
    phrases: Phrases,
    clusters: Sequence[Sequence[int]],
    bans: Bans,
) -> list[Ranking]:
    """Documents that share no phrase get the default ranking, so that their topic has a label."""
    defaults = contrastive_ranking.rank(dig, phrases, clusters, bans)
    return [
        _rank(variant, paths, documents, bans) or default
        for documents, default in zip(clusters, defaults, strict=True)
    ]


def _rank(
    variant: Variant, paths: Callable[[int], Paths], documents: Sequence[int], bans: Bans
) -> Ranking | None:
    read = {document: paths(document) for document in sample(documents, SAMPLE)}
    master = candidates(read)
    best = []
    for phrase, score in sorted(scores(master, len(read), variant).items(), key=lambda p: -p[1]):
        source, span = _shortest(phrase, {d: read[d] for d in master[phrase]})
        if span is not None and not bans.cover(phrase):
            stems = sorted(np.resize(phrase, MOST_TOKENS))
            best.append((score, [*read].index(source), span, stems))
            if len(best) == _RANKED:
                break
    if not best:
        return None
    scored, rows, spans, stem_rows = map(np.array, zip(*best, strict=True))
    starts = np.arange(len(best))
    return Ranking([*read], Uses(scored, rows, spans), starts, starts + 1, scored, stem_rows)


def _shortest(phrase: Stems, holders: Mapping[int, Paths]) -> tuple[int, int | None]:
    """The document and packed `Span` of a phrase's plainest wording."""
    tokens, capitalised, document, start = min(
        (
            paths.tokens.position.item(at + len(phrase) - 1) - paths.tokens.position.item(at) + 1,
            paths.tokens.opens.item(at) or paths.tokens.level.item(at) >= Level.HEADING,
            document,
            paths.tokens.position.item(at),
        )
        for document, paths in holders.items()
        for at in paths.occurrences(phrase)[:3]
    )
    return document, Span.pack(start, tokens, int(capitalised)) if tokens <= MOST_TOKENS else None
