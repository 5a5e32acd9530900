"""Blends sentence embeddings and closeness in the outline into resources' lexical similarity.

Each kind of evidence brings its own candidates for a resource's neighbours, and all are scored on
the scale of the lexical similarity, so that the rest of clustering need not know of them.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import msgspec
import numpy as np

from phrasemine_app.engine.clustering.embeddings import Embeddings
from phrasemine_app.engine.clustering.knn_graph import KEPT
from phrasemine_app.engine.clustering.neighbour_index import NeighbourIndex
from phrasemine_app.engine.clustering.vectors import Nearest, Vectors
from phrasemine_app.engine.outline.evidence import Outline
from phrasemine_app.engine.outline.formats import Mentions
from phrasemine_app.engine.structures.arrays import Floats, sample

_SHARE_IF_SHORT, _SHARE_IF_LONG = 0.62, 0.2
"""The share of meaning in the blend. A long text's words say more than its opening does."""
_HALF_LONG = 1000
"""In features."""
_CHANCE = 0.05
"""The cosine that unrelated texts reach."""
_UNLISTED = 0.6
"""A pair that is not in a full list of lexical neighbours gets this share of the list's last."""
_NEAR = 6
_LEAST_USUAL_WORDS, _LEAST_USUAL_MEANING = 0.03, 0.15
_SAMPLE = 1000


class Scales(msgspec.Struct):
    """The usual similarity of near neighbours by each kind of evidence, at the last re-fit."""

    words: float = _LEAST_USUAL_WORDS
    meaning: float = 0


@dataclass
class Fusion:
    """The `Measure` of resources. It also tells the outline of their neighbours by content."""

    index: NeighbourIndex
    embeddings: Embeddings
    outline: Outline
    scales: Scales
    mentions: Mentions

    def nearest(self, found: dict[int, Nearest], floor: float) -> dict[int, Nearest]:
        present = self.index.graph.nearest
        refit = not present
        if refit:
            self.scales.words = max(_LEAST_USUAL_WORDS, _usual(list(found.values())))
            self.embeddings.recentre()
        found = found | self._with_meaning(found, floor, refit=refit)
        self.outline.observe(found, self.mentions, refit=refit)
        if not self.outline.lines:
            return found
        return self.outline.with_order(found, self.scales.words, floor, present)

    def between(self, vectors: Vectors, items: Sequence[int]) -> Floats:
        return vectors.between(items)

    def _with_meaning(
        self, found: Mapping[int, Nearest], floor: float, *, refit: bool
    ) -> dict[int, Nearest]:
        """Return new lists for those of the items that have embeddings."""
        items = [item for item in found if item in self.embeddings.packed]
        if not items:
            return {}
        column_of = self.embeddings.columns()
        followers = [column_of[each] for each in self.index.lead_of if each in column_of]
        by_meaning = {}
        for some, cosines in self.embeddings.cosines(items):
            cosines[:, followers] = 0
            cosines[np.arange(len(some)), [column_of[item] for item in some]] = 0
            for item, row in zip(some, cosines, strict=True):
                by_meaning[item] = self._candidates(row, found[item], column_of)
        if refit or not self.scales.meaning:
            self.scales.meaning = max(_LEAST_USUAL_MEANING, _usual(list(by_meaning.values())))
        shares = self._shares({*items, *(other for each in by_meaning.values() for other in each)})
        return {
            item: self._blend(item, found[item], by_meaning[item], shares, floor) for item in items
        }

    def _candidates(
        self, cosines: Floats, lexical: Nearest, column_of: Mapping[int, int]
    ) -> Nearest:
        """Score by meaning an item's nearest by either kind of evidence, given all its cosines."""
        count = min(max(KEPT, len(lexical)), len(cosines))
        least = max(np.partition(cosines, -count)[-count], _CHANCE)
        columns = {*np.flatnonzero(cosines > least).tolist()}
        columns.update(column_of[other] for other in lexical if other in column_of)
        ordered = list(columns)
        scores = (cosines[ordered].astype(float) - _CHANCE).clip(0).tolist()
        return _ranked(dict(zip(map(self.embeddings.item_at, ordered), scores, strict=True)))

    def _shares(self, items: Collection[int]) -> dict[int, tuple[float, float]]:
        """Return the square roots of the shares of words and of meaning in each item's blend."""
        sizes, shares = self.index.vectors.rows.sizes, {}
        for item in items:
            length = sizes[item] / (sizes[item] + _HALF_LONG)
            meaning = _SHARE_IF_SHORT + (_SHARE_IF_LONG - _SHARE_IF_SHORT) * length
            shares[item] = (1 - meaning) ** 0.5, meaning**0.5
        return shares

    def _blend(
        self,
        item: int,
        lexical: Nearest,
        by_meaning: Nearest,
        shares: Mapping[int, tuple[float, float]],
        floor: float,
    ) -> Nearest:
        unlisted = _UNLISTED * next(reversed(lexical.values())) if len(lexical) >= KEPT else 0.0
        own_words, own_meaning = shares[item]
        # Where texts share next to no words, that scale would put meaning below the floor too.
        if self.scales.words > _LEAST_USUAL_WORDS:
            own_meaning *= self.scales.words / self.scales.meaning
        scores = dict(lexical)
        for other, meaning in by_meaning.items():
            words = lexical.get(other, unlisted)
            scores[other] = (
                own_words * shares[other][0] * words + own_meaning * shares[other][1] * meaning
            )
        best = islice(_ranked(scores).items(), max(KEPT, len(lexical)))
        return {other: score for other, score in best if score > floor}


def _ranked(scores: Nearest) -> Nearest:
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], pair[0])))


def _usual(lists: list[Nearest]) -> float:
    """Return the mean similarity of items to their few nearest."""
    some = [lists[at] for at in sample(range(len(lists)), _SAMPLE)]
    return sum(sum(islice(each.values(), _NEAR)) for each in some) / max(1, _NEAR * len(some))
