"""Each way of finding keyphrases, scored against class names and against the authors' key terms."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import get_args

import numpy as np

from benchmarks.baselines import grouped
from benchmarks.measures import key_term_precision, mean_overlap, precision
from benchmarks.method_runs import MethodRuns
from phrasemine_app.engine import choices
from phrasemine_app.engine.contract.methods import Methods, Variant
from phrasemine_app.engine.labelling import keyphrases
from phrasemine_app.engine.text.words import content_stems

TOP = 10
CENTROID = "centroid"
METHODS = ("default", *get_args(Variant), CENTROID)

Stems = tuple[str, ...]


def against_class_names(runs: MethodRuns, method: str) -> tuple[float, float]:
    """Overlap and precision on the true classes, as in section 5.4 of Hammouda and Kamel."""
    classes = grouped(runs.corpus.classes)
    names = _stems(runs, (runs.corpus.classes[c[0]][1].replace(".", " ") for c in classes))
    lists = _keyphrases(runs, method, classes, as_shown=False)
    cases = [(list(map(set, found)), set(name)) for found, name in zip(lists, names, strict=True)]
    return (
        fmean(mean_overlap(found, name, TOP) for found, name in cases),
        fmean(precision(found, name, TOP) for found, name in cases),
    )


def of_topics_against_key_terms(runs: MethodRuns, method: str) -> float:
    """Score the keyphrases that each default topic's page would show against key terms."""
    topics = [members for members in runs.mined(Methods()).homes() if len(members) > 1]
    return _precision(runs, topics, _keyphrases(runs, method, topics, as_shown=True))


def of_resources_against_key_terms(runs: MethodRuns, method: str) -> float | None:
    """Score each resource's keyphrases against its key terms. CorePhrase has none for one."""
    resources = [[key] for key in runs.corpus.entries]
    if method == CENTROID:
        return _precision(runs, resources, _centroids(runs, resources, keyphrases.FOR_A_RESOURCE))
    if method == "default":
        found = runs.mined(Methods()).changes.keyphrases
        return _precision(runs, resources, [_stems(runs, found[key]) for [key] in resources])
    return None


def _keyphrases(
    runs: MethodRuns, method: str, groups: Sequence[list[int]], *, as_shown: bool
) -> list[list[Stems]]:
    if method == CENTROID:
        return _centroids(runs, groups, keyphrases.FOR_A_TOPIC if as_shown else TOP)
    engine = runs.mined(Methods()).engine
    rank = choices.ranking(Methods(keyphrases=method), engine.dig)  # type: ignore[arg-type]
    rankings = rank(engine.dig, engine.phrases, groups, engine.bans)
    lists = (
        keyphrases.of_topic(engine.dig, ranking)
        if as_shown
        else [ranking.worded(at, engine.dig) for at in range(len(ranking))[:TOP]]
        for ranking in rankings
    )
    return [_stems(runs, (phrase.text for phrase in found)) for found in lists]


def _centroids(runs: MethodRuns, groups: Sequence[list[int]], count: int) -> list[list[Stems]]:
    """The heaviest words of each group's mean TF-IDF vector."""
    dig, found = runs.index
    stems = list(dig.vocabulary.stem_ids)
    stem_of = dict(zip(found.nodes.tolist(), found.tokens.stem.tolist(), strict=True))
    lists: list[list[Stems]] = []
    for members in groups:
        rows = runs.term_vectors[members]
        nodes, column = np.unique(rows.indices, return_inverse=True)
        heaviest = nodes[np.argsort(-np.bincount(column, rows.data), kind="stable")[:count]]
        lists.append([(stems[stem_of[node]],) for node in heaviest.tolist()])
    return lists


def _precision(
    runs: MethodRuns, groups: Sequence[list[int]], lists: Sequence[list[Stems]]
) -> float:
    documents, scores = runs.corpus.documents, []
    for members, found in zip(groups, lists, strict=True):
        if terms := [term for member in members for term in documents[member].key_terms]:
            scores.append(key_term_precision(found, set(_stems(runs, terms))))
    return fmean(scores or [0])


def _stems(runs: MethodRuns, phrases: Iterable[str]) -> list[Stems]:
    return [content_stems(phrase, runs.corpus.language) for phrase in phrases]
