"""The Document Index Graph (Hammouda and Kamel, "Data Mining in e-Learning", section 2.2).

A node is a stem, an edge is two stems in a row, and each clause of a document is a path. Nodes and
edges share one numbering, as *features*, so a document's subgraph is one sparse row.

The paper collects every phrase match with every earlier document while it indexes (Algorithm 1).
Most of those are never read, so here shared edges give the similarity, and `matches` extends them
to maximal phrases for any two documents on demand.

>>> from phrasemine_app.engine.analysis import analyse
>>> dig = DIG()
>>> _ = dig.learn({1: analyse("Wild river rafting trips", [], "en")})
>>> _ = dig.learn({2: analyse("Plan mild river rafting trips", [], "en")})
>>> [match.length for match in dig.matches(1, 2)]
[3]
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import sparse

from phrasemine_app.engine.analysis import Analysis, Level
from phrasemine_app.engine.arrays import Bools, Floats, Ints, Sparse, joined, pieces
from phrasemine_app.engine.boilerplate import Boilerplate
from phrasemine_app.engine.matches import Match, maximal_matches
from phrasemine_app.engine.tally import Tally
from phrasemine_app.engine.vocabulary import Vocabulary
from phrasemine_app.engine.walk import Walk, walk

WEIGHTS = {Level.CODE: 0.5, Level.BODY: 1, Level.EMPHASIS: 0.5, Level.HEADING: 4, Level.TITLE: 6}
"""What one occurrence counts for. An emphasised stretch also counts once as part of its block."""

LEVEL_WEIGHTS = np.array([WEIGHTS[level] for level in Level], np.float32)
_STEM_BITS = 24
"""Room for 16 million stems, which would fill 6 GB. Narrow keys sort in half the time."""
_NO_WORD = (1 << _STEM_BITS) - 1


class Subgraphs(NamedTuple):
    """Several documents as the graph holds them."""

    documents: list[int]
    walk: Walk
    counts: Sparse
    """Documents by features: the weighted number of occurrences."""
    is_edge: Bools
    """For each stored entry of `counts`."""
    nodes: Ints
    """The feature of each word of the walk."""
    reread: tuple[int, ...] = ()
    """Older documents in which more, or less, is now boilerplate."""


class Text(msgspec.Struct, array_like=True, gc=False):
    language: str
    forms: Ints


class DIG(msgspec.Struct):
    vocabulary: Vocabulary = msgspec.field(default_factory=Vocabulary)
    texts: dict[int, Text] = {}
    boilerplate: Boilerplate = msgspec.field(default_factory=Boilerplate)
    features: Tally = msgspec.field(default_factory=Tally)
    """How many documents hold each node and edge."""
    is_edge: Bools = msgspec.field(default_factory=lambda: np.zeros(0, bool))
    """For each feature."""
    subgraphs: dict[int, Ints] = {}

    def learn(
        self, analyses: Mapping[int, Analysis], *, afresh: bool = False, course_title: str = ""
    ) -> Subgraphs:
        """Merge documents into the graph (equation 1), in place of any with the same ids.

        The result also holds older documents that had to be indexed again: those found to hold
        boilerplate, or all of them if `afresh`, which also drops what no document holds any more.
        """
        self.forget(analyses)
        for (document, analysis), forms in zip(
            analyses.items(), self.vocabulary.encode([*analyses.values()]), strict=True
        ):
            self.texts[document] = Text(analysis.language, forms)
        sizes = {d: len(subgraph) for d, subgraph in self.subgraphs.items()} if afresh else {}
        if afresh:
            self.boilerplate, self.features, self.subgraphs = Boilerplate(), Tally(), {}
            self.is_edge = np.zeros(0, bool)
        self.boilerplate.course_title = sorted(self.vocabulary.readings(course_title))
        documents = list(self.texts if afresh else analyses)
        words = self._walk(documents)
        if stale := self.boilerplate.learn(documents, words):
            sizes = {document: len(self.subgraphs[document]) for document in stale}
            self._withdraw(stale)
            documents += stale
            words = self._walk(documents)
        found = self._subgraphs(documents, self.boilerplate.strip(words), keep=True)
        self.features.add(found.counts.indices, 1)
        rows = pieces(found.counts.indices, found.counts.indptr)
        self.subgraphs.update(zip(documents, rows, strict=True))
        reread = (
            document for document, size in sizes.items() if size != len(self.subgraphs[document])
        )
        return found._replace(reread=tuple(reread))

    def forget(self, documents: Collection[int]) -> None:
        known = [document for document in documents if document in self.texts]
        self._withdraw(known)
        self.boilerplate.forget(known)
        for document in known:
            del self.texts[document]

    def trial(self, analysis: Analysis) -> Subgraphs:
        """The subgraph that a document would have. Nothing is changed."""
        own, known = Vocabulary(), self.vocabulary.stem_ids
        words = walk(own.encode([analysis]), own)
        stems = [known.get(stem, len(known) + at) for stem, at in own.stem_ids.items()]
        words = words._replace(stem=np.array(stems, np.int32)[words.stem])
        return self._subgraphs([0], self.boilerplate.strip(words), keep=False)

    def idf(self, features: Ints) -> Floats:
        """Inverse document frequency, as if the course had a few more documents about other things.

        Without them, all that the two or three documents of a new course share would weigh nothing.
        """
        holders = self.features.at(features).clip(1)
        return np.asarray(np.log((len(self.texts) + 4) / (holders + 0.5)))

    def paths(self, document: int) -> Walk:
        """A document's words as the graph holds them, without boilerplate."""
        return self.boilerplate.strip(self._walk([document]))

    def matches(self, first: int, second: int) -> list[Match]:
        """Every maximal phrase that two documents share (equation 2), by place in `paths`."""
        a, b = self.paths(first), self.paths(second)
        return maximal_matches(
            a.stem.tolist(), a.follows.tolist(), b.stem.tolist(), b.follows.tolist()
        )

    def holds(self, document: int, phrase: str) -> bool:
        return document in self.holders(phrase, [document])

    def holders(self, phrase: str, documents: Iterable[int]) -> Iterator[int]:
        """Those of the documents that have these very words in a row, in any case."""
        spell = cache(partial(self.vocabulary.spell, phrase))
        dot = self.vocabulary.spelling_ids.get(".")
        for document in documents:
            text = self.texts[document]
            wanted = spell(text.language)
            spellings = self.vocabulary.spelling_of[text.forms]
            if len(wanted) and wanted[0] in spellings:
                spellings = spellings[spellings != dot]
                starts = np.flatnonzero(spellings == wanted[0])
                starts = starts[starts + len(wanted) <= len(spellings)]
                if (spellings[starts[:, None] + np.arange(len(wanted))] == wanted).all(1).any():
                    yield document

    def _walk(self, documents: Sequence[int]) -> Walk:
        return walk([self.texts[document].forms for document in documents], self.vocabulary)

    def _withdraw(self, documents: Sequence[int]) -> None:
        self.features.add(joined(map(self.subgraphs.pop, documents), np.int32), -1)

    def _subgraphs(self, documents: list[int], words: Walk, *, keep: bool) -> Subgraphs:
        stems = words.stem.astype(np.int64)
        heads = np.flatnonzero(words.follows)
        high = stems << _STEM_BITS
        keys = np.concatenate([high | _NO_WORD, high[heads - 1] | stems[heads]])
        ids = self.features.ids(keys, keep=keep)
        at = np.concatenate([np.arange(len(stems)), heads])
        shape = (len(documents), max(self.features.size, int(ids.max(initial=0)) + 1))
        counts = sparse.csr_matrix((LEVEL_WEIGHTS[words.level[at]], (words.row[at], ids)), shape)
        edges = np.zeros(shape[1], bool)
        edges[ids] = np.arange(len(ids)) >= len(stems)
        if keep:
            edges[: len(self.is_edge)] |= self.is_edge
            self.is_edge = edges
        return Subgraphs(documents, words, counts, edges[counts.indices], ids[: len(stems)])
