"""The Document Index Graph (Hammouda and Kamel, "Data Mining in e-Learning", section 2.2).

A node is a stem, an edge is two stems in a row, and each clause of a document is a path. Nodes and
edges share one numbering, as *features*, so a document's subgraph is one sparse row.

The paper collects every phrase match with every earlier document while it indexes (Algorithm 1).
Most of those are never read, so here shared edges give the similarity, and
`matches.maximal_matches` extends them to maximal phrases for the pairs that need it.

>>> from phrasemine_app.engine.text.analysis import analyse
>>> dig = DIG()
>>> _ = dig.learn({1: analyse("Wild river rafting trips", [], "en")})
>>> _ = dig.learn({2: analyse("Plan mild river rafting trips", [], "en")})
>>> int((dig.features.counts == 2).sum())  # the three nodes and two edges that both have
5
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import sparse

from phrasemine_app.engine.dig.boilerplate import Boilerplate
from phrasemine_app.engine.dig.token_table import TokenTable, token_table
from phrasemine_app.engine.dig.vocabulary import Vocabulary
from phrasemine_app.engine.structures.arrays import (
    Bools,
    Floats,
    Ints,
    Sparse,
    bounds_of,
    grown,
)
from phrasemine_app.engine.structures.key_counts import KeyCounts
from phrasemine_app.engine.structures.ragged_array import RaggedArray
from phrasemine_app.engine.text.analysis import Analysis, Level
from phrasemine_app.engine.text.folding import folded

WEIGHTS = {Level.CODE: 0.5, Level.BODY: 1, Level.EMPHASIS: 0.5, Level.HEADING: 4, Level.TITLE: 6}
"""What one occurrence counts for. An emphasised stretch also counts once as part of its block."""

LEVEL_WEIGHTS = np.array([WEIGHTS[level] for level in Level], np.float32)
STEM_BITS = 24
"""Room for 16 million stems, which would fill 6 GB. Narrow keys sort in half the time."""
_NO_WORD = (1 << STEM_BITS) - 1


class Subgraphs(NamedTuple):
    """Several documents as the graph holds them."""

    documents: list[int]
    tokens: TokenTable
    counts: Sparse
    """Documents by features: the weighted number of occurrences."""
    is_edge: Bools
    """For each stored entry of `counts`."""
    nodes: Ints
    """The feature of each word of the token table."""
    reread: tuple[int, ...] = ()
    """Older documents in which more, or less, is now boilerplate."""


class DIG(msgspec.Struct):
    vocabulary: Vocabulary = msgspec.field(default_factory=Vocabulary)
    languages: dict[int, str] = {}
    texts: RaggedArray = msgspec.field(default_factory=lambda: RaggedArray.of(np.int32))
    """Each document's tokens, by the ids of their forms."""
    boilerplate: Boilerplate = msgspec.field(default_factory=Boilerplate)
    features: KeyCounts = msgspec.field(default_factory=KeyCounts)
    """How many documents hold each node and edge."""
    is_edge: Bools = msgspec.field(default_factory=lambda: np.zeros(0, bool))
    """For each feature."""
    subgraphs: RaggedArray = msgspec.field(default_factory=lambda: RaggedArray.of(np.int32))
    """Each document's features."""

    def learn(
        self, analyses: Mapping[int, Analysis], *, afresh: bool = False, course_title: str = ""
    ) -> Subgraphs:
        """Merge documents into the graph (equation 1), in place of any with the same ids.

        The result also holds older documents that had to be indexed again: those found to hold
        boilerplate, or all of them if `afresh`, which also drops what no document holds any more.
        """
        self.forget(analyses)
        self.languages.update((key, analysis.language) for key, analysis in analyses.items())
        self.texts.put([*analyses], *self.vocabulary.encode([*analyses.values()]))
        sizes = self.subgraphs.sizes if afresh else {}
        if afresh:
            self.boilerplate, self.features = Boilerplate(), KeyCounts()
            self.is_edge, self.subgraphs = np.zeros(0, bool), RaggedArray.of(np.int32)
        self.boilerplate.course_title = sorted(self.vocabulary.readings(course_title))
        documents = list(self.texts if afresh else analyses)
        words = self._token_table(documents)
        stale, stripped = self.boilerplate.learn(documents, words)
        if stale:
            sizes = {document: self.subgraphs.sizes[document] for document in stale}
            self._withdraw(stale)
            documents += stale
            stripped = self.boilerplate.strip(self._token_table(documents))
        found = self._subgraphs(documents, stripped, keep=True)
        self.features.add(found.counts.indices, 1)
        self.subgraphs.put(documents, found.counts.indptr, found.counts.indices)
        reread = (d for d, size in sizes.items() if size != self.subgraphs.sizes[d])
        return found._replace(reread=tuple(reread))

    def forget(self, documents: Collection[int]) -> None:
        if known := [document for document in documents if document in self.languages]:
            self._withdraw(known)
            self.boilerplate.forget(known)
            self.texts.drop(known)
            for document in known:
                del self.languages[document]

    def trial(self, analysis: Analysis) -> Subgraphs:
        """Return the subgraph that a document would have, without adding it."""
        own, known = Vocabulary(), self.vocabulary.stem_ids
        words = token_table(*own.encode([analysis]), own)
        stems = [known.get(stem, len(known) + at) for stem, at in own.stem_ids.items()]
        words = words._replace(stem=np.array(stems, np.int32)[words.stem])
        return self._subgraphs([0], self.boilerplate.strip(words), keep=False)

    def idf(self, features: Ints) -> Floats:
        """Inverse document frequency, as if the course had a few more documents about other things.

        Without them, all that the two or three documents of a new course share would weigh nothing.
        """
        holders = self.features.at(features).clip(1)
        return np.asarray(np.log((len(self.texts) + 4) / (holders + 0.5)))

    def paths(self, document: int) -> TokenTable:
        """Return a document's content words, without boilerplate."""
        return self.boilerplate.strip(self._token_table([document]))

    def openings(self, documents: Sequence[int], tokens: int) -> tuple[Ints, Ints]:
        """Return the bounds and the forms of each document's first `tokens`."""
        sizes, forms = self.texts.gather(documents, tokens)
        return bounds_of(sizes), forms

    def words_in(self, bounds: Ints, forms: Ints) -> TokenTable:
        """Return the content words of some openings, without boilerplate."""
        return self.boilerplate.strip(token_table(bounds, forms, self.vocabulary))

    def spread(self, stems: Ints) -> Floats:
        """Count the documents that hold each stem."""
        return self.features.of(stems.astype(np.int64) << STEM_BITS | _NO_WORD)

    def holders(self, phrase: str, documents: Iterable[int]) -> Iterator[int]:
        """Yield those of the documents that have a phrase's words in a row, in any case."""
        wanted = folded(phrase)
        return (document for document in documents if wanted in self.folded_text(document))

    def folded_text(self, document: int) -> str:
        """Return a document as `folded` gives it."""
        return " " + "".join(self.vocabulary.folded(self.texts.row(document)[0]))

    def _token_table(self, documents: Sequence[int]) -> TokenTable:
        sizes, forms = self.texts.gather(documents)
        return token_table(bounds_of(sizes), forms, self.vocabulary)

    def _withdraw(self, documents: Sequence[int]) -> None:
        self.features.add(self.subgraphs.gather(documents)[1], -1)
        self.subgraphs.drop(documents)

    def _subgraphs(self, documents: list[int], words: TokenTable, *, keep: bool) -> Subgraphs:
        stems = words.stem.astype(np.int64)
        heads = np.flatnonzero(words.follows)
        high = stems << STEM_BITS
        keys = np.concatenate([high | _NO_WORD, high[heads - 1] | stems[heads]])
        ids = self.features.ids(keys, keep=keep)
        shape = (len(documents), max(self.features.size, int(ids.max(initial=0)) + 1))
        at = np.append(np.arange(len(stems)), heads)  # the word at which each occurrence ends
        counts = sparse.csr_matrix((LEVEL_WEIGHTS[words.level[at]], (words.row[at], ids)), shape)
        edges = grown(self.is_edge if keep else self.is_edge.copy(), shape[1])
        edges[ids[len(stems) :]] = True
        if keep:
            self.is_edge = edges
        return Subgraphs(documents, words, counts, edges.take(counts.indices), ids[: len(stems)])
