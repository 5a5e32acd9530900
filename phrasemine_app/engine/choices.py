"""Picks the implementation of each step that `Methods` names: the default or the printed one."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from phrasemine_app.engine.clustering.local_moving import LocalMoving
from phrasemine_app.engine.clustering.protocols import DotProduct, Measure
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.dig.similarity import blended
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking, rank
from phrasemine_app.engine.printed import corephrase
from phrasemine_app.engine.printed.clustering import SHC
from phrasemine_app.engine.printed.paths import paths_in
from phrasemine_app.engine.printed.shc import Clusters, lowest_close
from phrasemine_app.engine.printed.similarity import Blend, scale
from phrasemine_app.engine.structures.arrays import Sparse


class Similarity(Measure, Protocol):
    """A `Measure` of resources, which also makes their vectors."""

    def vectors(self, found: Subgraphs) -> Sparse:
        """Return a unit row for each document."""


class BlendedCosine(DotProduct):
    """The default `Similarity`, which blends the cosines of words and of DIG edges."""

    def __init__(self, dig: DIG, blend: float) -> None:
        self._dig, self._blend = dig, blend

    def vectors(self, found: Subgraphs) -> Sparse:
        return blended(self._dig, found, self._blend)


def similarity(methods: Methods, dig: DIG) -> Similarity:
    """Return the similarity of resources. It is valid until the DIG changes."""
    if methods.similarity == "default":
        return BlendedCosine(dig, methods.blend)
    return Blend(dig, methods.printed)


def flat_clustering(methods: Methods, last_id: int) -> LocalMoving | SHC:
    """Return an empty `FlatClustering` whose cluster ids start above `last_id`."""
    if methods.clustering == "default":
        return LocalMoving(last_id=last_id)
    printed = methods.printed
    threshold = lowest_close(printed.threshold, printed.bins)
    if methods.similarity == "printed":
        threshold /= scale(printed.alpha)
    return SHC(Clusters(printed.min_ratio, printed.epsilon), threshold, last_id)


def ranking(methods: Methods, dig: DIG) -> Callable[..., list[Ranking]]:
    """Return the function that ranks each cluster's candidate keyphrases."""
    if methods.keyphrases == "default":
        return rank
    return partial(corephrase.rank, methods.keyphrases, paths_in(dig))
