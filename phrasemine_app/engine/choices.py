"""The algorithm that `Methods` chooses for each step: the default, or the one that was printed."""

from collections.abc import Callable
from functools import partial

from phrasemine_app.engine.clustering.incremental import Clustering, Measure
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.dig.similarity import blended
from phrasemine_app.engine.labelling.ranking import Ranking, rank
from phrasemine_app.engine.printed import corephrase as printed_corephrase
from phrasemine_app.engine.printed.clustering import PrintedClustering
from phrasemine_app.engine.printed.paths import paths_in
from phrasemine_app.engine.printed.shc import Clusters, lowest_close
from phrasemine_app.engine.printed.similarity import Blend, scale, tf_idf
from phrasemine_app.engine.structures.arrays import Sparse
from phrasemine_app.engine.structures.hierarchy import Hierarchy


def vectors(methods: Methods, dig: DIG, found: Subgraphs) -> Sparse:
    if methods.similarity == "default":
        return blended(dig, found, methods.blend)
    return tf_idf(dig, found)


def measure(methods: Methods, dig: DIG) -> Measure | None:
    return None if methods.similarity == "default" else Blend(dig, methods.printed)


def clustering(methods: Methods, inherited: Hierarchy, last_number: int) -> Clustering:
    if methods.clustering == "default":
        return Clustering.inheriting(inherited, last_number)
    printed = methods.printed
    chosen = PrintedClustering.inheriting(inherited, last_number)
    chosen.clusters = Clusters(printed.min_ratio, printed.epsilon)
    chosen.threshold = lowest_close(printed.threshold, printed.bins)
    if methods.similarity == "printed":
        chosen.threshold /= scale(printed.alpha)
    return chosen


def ranking(methods: Methods, dig: DIG) -> Callable[..., list[Ranking]]:
    if methods.keyphrases == "default":
        return rank
    return partial(printed_corephrase.rank, methods.keyphrases, paths_in(dig))
