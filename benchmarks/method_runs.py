"""One corpus, mined and clustered by each method. Each result is worked out only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from time import process_time
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from benchmarks.baselines import Clustering, grouped
from benchmarks.corpus import Corpus
from benchmarks.measures import entropy, f_measure
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.changes import Changes
from phrasemine_app.engine.contract.methods import Methods, Printed
from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.dig.similarity import blended
from phrasemine_app.engine.pipeline import Engine, Update
from phrasemine_app.engine.printed.paths import Paths
from phrasemine_app.engine.printed.similarity import blend, phrase_similarity, tf_idf
from phrasemine_app.engine.structures.arrays import Floats, Sparse
from phrasemine_app.engine.structures.hierarchy import Hierarchy

_SAVES = 3


class Quality(NamedTuple):
    f_measure: float
    entropy: float


class Mined(NamedTuple):
    """A corpus as one import leaves it."""

    engine: Engine
    changes: Changes
    seconds: float

    def homes(self) -> Clustering:
        """A resource with no home counts as a topic of its own."""
        home = self.engine.report.hierarchy.home
        return grouped(home.get(key, (key,)) for key in range(len(self.engine.resources)))

    def topics(self) -> Clustering:
        return list(self.engine.report.hierarchy.members().values())

    def concepts(self) -> Clustering:
        found = self.changes.concepts
        tree = Hierarchy(
            {concept.number: concept.parent for concept in found.concepts},
            {term.number: term.concept for term in found.terms},
        )
        retrieved = defaultdict(list)
        for term, resource in found.mentions:
            retrieved[term].append(resource)
        below = tree.members().values()
        return [list({r for term in terms for r in retrieved[term]}) for terms in below]

    def term_dendrogram(self) -> Iterator[set[int]]:
        """Each node of IHTC's own tree, with the resources that its terms retrieve."""
        ihtc = self.engine.concepts.ihtc
        retrieved = defaultdict(set)
        keywords = ihtc.keywords
        for term, resource in zip(keywords.term.tolist(), keywords.resource.tolist(), strict=True):
            retrieved[term].add(resource)
        yield from (retrieved[term] for term in ihtc.terms)
        nodes = DisjointSet(ihtc.terms)
        for term, (_, other) in sorted(ihtc.dendrogram().joins.items(), key=lambda j: -j[1][0]):
            both = retrieved.pop(nodes[term]) | retrieved.pop(nodes[other])
            nodes.merge(term, other)
            retrieved[nodes[term]] = both
            yield both


class MethodRuns:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._mined: dict[Methods, Mined] = {}

    def mined(self, methods: Methods) -> Mined:
        if methods not in self._mined:
            engine, update = Engine(methods), Update(self.corpus.entries)
            start = process_time()
            changes = engine.update(update)
            self._mined[methods] = Mined(engine, changes, process_time() - start)
        return self._mined[methods]

    def seconds_to_save(self, methods: Methods) -> float:
        """The mean over a few edits, after one that warms the engine."""
        engine = codec.load(codec.dump(self.mined(methods).engine), Engine)
        clock = []
        for key, entry in list(self.corpus.entries.items())[: _SAVES + 1]:
            engine.update(Update({key: entry}))
            clock.append(process_time())
        return (clock[-1] - clock[0]) / (len(clock) - 1)

    def quality(self, clusters: Clustering) -> Quality:
        classes = self.corpus.classes
        return Quality(f_measure(classes, clusters), entropy(classes, clusters))

    def ranked(self, clusterings: Iterable[Clustering]) -> list[Clustering]:
        """By F-measure against the true classes, best first."""
        return sorted(clusterings, key=lambda clusters: -f_measure(self.corpus.classes, clusters))

    def best(self, clusterings: Iterable[Clustering]) -> Quality:
        return self.quality(self.ranked(clusterings)[0])

    @cached_property
    def index(self) -> tuple[DIG, Subgraphs]:
        dig = DIG()
        return dig, dig.learn({key: entry.analysis for key, entry in self.corpus.entries.items()})

    @cached_property
    def term_vectors(self) -> Sparse:
        return tf_idf(*self.index)

    @cached_property
    def cosines(self) -> Floats:
        """Equation 7 for every pair."""
        return _dot_products(self.term_vectors)

    @cached_property
    def phrase_similarities(self) -> Floats:
        """Equation 5 for every pair."""
        dig, found = self.index
        paths, gamma = [Paths(dig.paths(key)) for key in found.documents], Printed().gamma
        upper = np.zeros((len(paths), len(paths)))
        for (row, first), (column, second) in combinations(enumerate(paths), 2):
            upper[row, column] = phrase_similarity(first, second, gamma)
        return upper + upper.T

    def printed_similarities(self, alpha: float) -> Floats:
        return blend(self.phrase_similarities, self.cosines, alpha)

    def default_similarities(self, share: float) -> Floats:
        return _dot_products(blended(*self.index, share))


def _dot_products(rows: Sparse) -> Floats:
    return np.asarray((rows @ rows.T).toarray())
