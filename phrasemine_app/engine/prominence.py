"""How likely each word is to be in the name that a teacher would give a set of documents.

Such words stand in the documents' titles, headings and opening lines. How often they occur further
on matters little, which is why the best keyphrase ("spinal cord") is often not the best label
("Nervous System").
"""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from phrasemine_app.engine.analysis import Level
from phrasemine_app.engine.arrays import Floats, Ints, joined, pieces
from phrasemine_app.engine.dig import Subgraphs

_TITLE, _HEADING, _OPENING = range(3)
_KINDS = np.arange(3)
_OPENING_WORDS = 60
"""The credit for a word's first use falls by a factor of e over this many content words, or
a quarter of the text if that is less."""
# A logistic model of which words are in the titles of textbook chapters: see docs/topics.md.
_CUE_WEIGHTS = np.array([1.0, 0.55, 1.3])
_BIAS = 1.9
_UNSEEN = 0.05


class _Cues(msgspec.Struct, array_like=True, gc=False):
    keys: Ints
    """Three times a stem, plus the kind of cue."""
    values: Floats


class Prominence(msgspec.Struct):
    cues: dict[int, _Cues] = {}

    def learn(self, found: Subgraphs) -> None:
        walk, count = found.walk, len(found.documents)
        body = np.flatnonzero(walk.level == Level.BODY)
        rows = walk.row[body]
        bounds = rows.searchsorted(np.arange(count + 1))
        depth = np.arange(len(body)) - bounds[rows]
        early = np.flatnonzero(depth < 3 * _OPENING_WORDS)
        marked = np.flatnonzero(walk.level >= Level.HEADING)
        reach = np.minimum(_OPENING_WORDS, np.diff(bounds) / 4)
        # The title of a short text is its opening as well.
        titled = np.flatnonzero((walk.level == Level.TITLE) & (reach[walk.row] < _OPENING_WORDS))

        at = np.concatenate([marked, titled, body[early]])
        kinds = np.full(len(at), _OPENING)
        kinds[: len(marked)] = np.where(walk.level[marked] == Level.TITLE, _TITLE, _HEADING)
        values = np.ones(len(at))
        values[len(at) - len(early) :] = np.exp(-depth[early] / reach[rows[early]])
        keys = 3 * walk.stem[at] + kinds
        _, first = np.unique(walk.row[at].astype(np.int64) << 32 | keys, return_index=True)
        keys, values = keys[first].astype(np.int32), values[first].astype(np.float32)
        ends = walk.row[at[first]].searchsorted(np.arange(count + 1))
        cues = map(_Cues, pieces(keys, ends), pieces(values, ends))
        self.cues.update(zip(found.documents, cues, strict=True))

    def forget(self, documents: Iterable[int]) -> None:
        for document in documents:
            del self.cues[document]

    def chances(self, documents: Sequence[int], stems: Ints) -> Floats:
        """For each of the stems, in an array of any shape."""
        held = [self.cues[document] for document in documents]
        keys = joined([each.keys for each in held], np.int32)
        wanted = 3 * stems[..., None] + _KINDS
        slots = np.zeros(wanted.max() + 2, np.int16)  # 0 for any key that is not wanted
        slots[wanted.ravel()] = np.arange(1, wanted.size + 1)
        values = joined([each.values for each in held], np.float32)
        sums = np.bincount(slots.take(keys, mode="clip"), values, wanted.size + 1)
        odds = np.log(sums[slots[wanted]] / len(documents) + _UNSEEN) @ _CUE_WEIGHTS + _BIAS
        return np.asarray(1 / (1 + np.exp(-odds)))
