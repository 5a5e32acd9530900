"""How likely each word is to be in the name that a teacher would give a set of documents.

Such words stand in the documents' titles, headings and opening lines. How often they occur further
on matters little, which is why the best keyphrase ("spinal cord") is often not the best label
("Nervous System").
"""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from phrasemine_app.engine.dig.graph import Subgraphs
from phrasemine_app.engine.structures.arrays import Floats, Ints, run_starts
from phrasemine_app.engine.structures.ragged_array import RaggedArray
from phrasemine_app.engine.text.analysis import Level

_TITLE, _HEADING, _OPENING = range(3)
_OPENING_WORDS = 60
"""The credit for a word's first use falls by a factor of e over this many content words, or
a quarter of the text if that is less."""
# A logistic model of which words are in the titles of textbook chapters: see docs/topics.md.
_CUE_WEIGHTS = np.array([1.0, 0.55, 1.3])
_BIAS = 1.9
_UNSEEN = 0.05


class Prominence(msgspec.Struct):
    cues: RaggedArray = msgspec.field(
        default_factory=lambda: RaggedArray.of(np.int32, np.int8, np.float32)
    )
    """The stem, the kind and the strength of each document's cues."""

    def learn(self, found: Subgraphs) -> None:
        tokens, count = found.tokens, len(found.documents)
        body = np.flatnonzero(tokens.level == Level.BODY)
        rows = tokens.row[body]
        bounds = rows.searchsorted(np.arange(count + 1))
        depth = np.arange(len(body)) - bounds[rows]
        early = np.flatnonzero(depth < 3 * _OPENING_WORDS)
        marked = np.flatnonzero(tokens.level >= Level.HEADING)
        decay = np.minimum(_OPENING_WORDS, np.diff(bounds) / 4)
        # The title of a short text is its opening as well.
        titled = np.flatnonzero(
            (tokens.level == Level.TITLE) & (decay[tokens.row] < _OPENING_WORDS)
        )

        at = np.concatenate([marked, titled, body[early]])
        kinds = np.full(len(at), _OPENING)
        kinds[: len(marked)] = np.where(tokens.level[marked] == Level.TITLE, _TITLE, _HEADING)
        values = np.ones(len(at))
        values[len(at) - len(early) :] = np.exp(-depth[early] / decay[rows[early]])
        keys = tokens.row[at].astype(np.int64) << 32 | 3 * tokens.stem[at] + kinds
        order = np.argsort(keys, kind="stable")
        first = order[run_starts(keys[order])]
        ends = tokens.row[at[first]].searchsorted(np.arange(count + 1))
        self.cues.put(found.documents, ends, tokens.stem[at[first]], kinds[first], values[first])

    def forget(self, documents: Iterable[int]) -> None:
        self.cues.drop(documents)

    def chances(self, documents: Sequence[int], stems: Ints) -> Floats:
        """Estimate each stem's chance of being in a teacher's name for the documents."""
        _, cued, kinds, values = self.cues.gather(documents)
        slots = np.zeros(stems.max() + 2, np.int16)  # 0 for any stem that is not wanted
        slots[stems.ravel()] = np.arange(1, stems.size + 1)
        sums = np.bincount(3 * slots.take(cued, mode="clip") + kinds, values, 3 * stems.size + 3)
        odds = np.log(sums.reshape(-1, 3) / len(documents) + _UNSEEN) @ _CUE_WEIGHTS + _BIAS
        return np.asarray(1 / (1 + np.exp(-odds)))[slots[stems]]
