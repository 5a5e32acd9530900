"""Compare the defaults, the printed methods and the papers' baselines on labelled corpora.

Prints the tables of docs/papers.md in Markdown. `benchmarks/corpus.py` describes the files.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from benchmarks import baselines, corpus, keyphrases
from benchmarks.measures import Clusters, f_measure
from benchmarks.method_runs import MethodRuns
from phrasemine_app.engine.contract.methods import Methods, Printed
from phrasemine_app.engine.structures.arrays import Floats

Groups = Mapping[str, Sequence[MethodRuns]]
"""Corpora whose scores are averaged into one column."""
Scores = Sequence[float | None]
Rows = Mapping[str, Scores]
Table = Sequence[Sequence[str]]

ALPHA = Printed().alpha
BLEND_FACTORS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 1)
CHOICES = {
    "Defaults": Methods(),
    "Printed similarity": Methods(similarity="printed"),
    "Printed clustering": Methods(clustering="printed"),
    "Printed similarity and clustering": Methods(similarity="printed", clustering="printed"),
}
FLAT = {
    "HAC": baselines.hac,
    "Single-pass": baselines.single_pass,
    "k-NN": baselines.nearest_neighbours,
}
LINKS = {"HAC": "average", "Single-link": "single", "Complete-link": "complete"}


def similarity_rows(trial: MethodRuns) -> Rows:
    """Table 1 of Hammouda and Kamel."""
    similarities = {
        "words alone": trial.cosines,
        "equation 8": trial.printed_similarities(ALPHA),
        "default similarity": trial.default_similarities(Methods().blend),
    }
    return {
        f"{name}, {kind}": trial.best(method(matrix))
        for name, method in FLAT.items()
        for kind, matrix in similarities.items()
    }


def scale_rows(trial: MethodRuns) -> Rows:
    """How large each part of equation 8 is between a document and its nearest by the cosine."""
    pairs = np.arange(len(trial.cosines)), (trial.cosines - np.eye(len(trial.cosines))).argmax(1)
    return {
        "Equation 5": [float(np.median(trial.phrase_similarities[pairs]))],
        "Equation 7": [float(np.median(trial.cosines[pairs]))],
    }


def clustering_rows(trial: MethodRuns) -> Rows:
    """Table 2 of Hammouda and Kamel, with the FScore of each method that builds a tree."""
    classes, matrix = trial.corpus.classes, trial.printed_similarities(ALPHA)
    rows: dict[str, Scores] = {}
    for name, methods in CHOICES.items():
        mined = trial.mined(methods)
        rows[name] = [*trial.quality(mined.homes()), f_measure(classes, mined.topics())]
    settings = trial.ranked(baselines.algorithm_2(matrix))
    rows["Algorithm 2, best setting"] = [*trial.quality(settings[0]), None]
    rows["Algorithm 2, median setting"] = [*trial.quality(settings[len(settings) // 2]), None]
    for name, link in LINKS.items():
        tree = f_measure(classes, baselines.dendrogram(matrix, link))
        rows[f"{name}, best cut"] = [*trial.best(baselines.hac(matrix, link)), tree]
    for name in ("Single-pass", "k-NN"):
        rows[f"{name}, best setting"] = [*trial.best(FLAT[name](matrix)), None]
    return rows


def class_name_rows(trial: MethodRuns) -> Rows:
    return {_name(m): keyphrases.against_class_names(trial, m) for m in keyphrases.METHODS}


def key_term_rows(trial: MethodRuns) -> Rows:
    """Books set their key terms in bold, which the default sees, so it is also tried without."""
    documents = [replace(each, html=None) if each.text else each for each in trial.corpus.documents]
    plain = MethodRuns(corpus.Corpus(trial.corpus.name, documents))
    cases = {_name(method): (trial, method) for method in keyphrases.METHODS}
    return {
        name: [
            keyphrases.of_topics_against_key_terms(*case),
            keyphrases.of_resources_against_key_terms(*case),
        ]
        for name, case in (cases | {"Default, from plain text": (plain, "default")}).items()
    }


def hierarchy_rows(trial: MethodRuns) -> Rows:
    """Table 2 of Marcacini and Rezende."""
    mined = trial.mined(Methods())
    trees: dict[str, Clusters] = {
        "IHTC": mined.term_dendrogram(),
        "Concept pages": mined.concepts(),
        "Topic pages": mined.topics(),
    }
    for name, link in LINKS.items():
        trees[name.replace("HAC", "UPGMA")] = baselines.dendrogram(trial.cosines, link)
    return {name: [f_measure(trial.corpus.classes, tree)] for name, tree in trees.items()}


def cost_rows(trial: MethodRuns) -> Rows:
    """CPU seconds for an import and for a save, as multiples of the defaults'."""
    choices = CHOICES | {"CorePhrase-2": Methods(keyphrases="corephrase-2")}
    seconds = {n: (trial.mined(m).seconds, trial.seconds_to_save(m)) for n, m in choices.items()}
    usual = seconds.pop("Defaults")
    return {name: (np.array(times) / usual).tolist() for name, times in seconds.items()}


def table(
    groups: Groups, rows_of: Callable[[MethodRuns], Rows], measures: str, digits: int = 2
) -> Table:
    """A column for each group, with the means of its corpora's scores."""
    cells = defaultdict(list)
    for trials in groups.values():
        results = [rows_of(trial) for trial in trials]
        for name in results[0]:
            columns = zip(*(result[name] for result in results), strict=True)
            means = ("–" if None in each else f"{fmean(each):.{digits}f}" for each in columns)
            cells[name].append(" / ".join(means))
    return [[measures, *groups], *([name, *row] for name, row in cells.items())]


def tables(texts: Groups, counts: Groups) -> Iterator[tuple[str, Table]]:
    if texts:
        yield "similarity", table(texts, similarity_rows, "F-measure / entropy")
        yield "scale", table(texts, scale_rows, "Median, to the nearest document", 4)
        yield "clustering", table(texts, clustering_rows, "F-measure / entropy / FScore")
        yield "class-names", table(texts, class_name_rows, "Overlap / precision")
        glossed = {name: list(filter(_has_key_terms, trials)) for name, trials in texts.items()}
        if glossed := {name: trials for name, trials in glossed.items() if trials}:
            yield "key-terms", table(glossed, key_term_rows, "Precision for topics / resources")
        yield "cost", table(texts, cost_rows, "Times the defaults' CPU: import / save", 1)
    groups = {**texts, **counts}
    if len(counts) > 1:
        groups["Mean of those with counts"] = [
            trial for trials in counts.values() for trial in trials
        ]
    by_method = table(groups, cache(hierarchy_rows), "FScore", 3)
    yield "hierarchies", list(zip(*by_method, strict=True))


def plot(texts: Groups, path: Path) -> None:
    """Figure 4 of Hammouda and Kamel: HAC's best F-measure at each blend factor."""
    from matplotlib import figure, rc_context

    def curve(
        trials: Sequence[MethodRuns], blend: Callable[[MethodRuns, float], Floats]
    ) -> list[float]:
        return [
            fmean(trial.best(baselines.hac(blend(trial, factor))).f_measure for trial in trials)
            for factor in BLEND_FACTORS
        ]

    blends = {
        "Equation 8": MethodRuns.printed_similarities,
        "Default": MethodRuns.default_similarities,
    }
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "blend", "font.size": 9}):
        drawing = figure.Figure(figsize=(7.5, 3), layout="constrained")
        panels = drawing.subplots(1, 2, sharey=True)
        for panel, (title, blend) in zip(panels, blends.items(), strict=True):
            for name, trials in texts.items():
                panel.plot(BLEND_FACTORS, curve(trials, blend), marker=".", label=name)
            panel.set(title=title, xlabel="Blend factor (share of phrases)", ylim=(0, 1))
        panels[0].set_ylabel("F-measure of HAC")
        panels[0].legend(frameon=False)
        drawing.savefig(path, format="svg", metadata={"Date": None, "Creator": None})


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="picks the order of arrival")
    parser.add_argument("--most", type=int, default=500, help="documents of a corpus of texts")
    parser.add_argument("--plot", type=Path, help="an SVG file for the blend-factor curve")
    parser.add_argument("--page", type=Path, help="a Markdown page whose marked tables to replace")
    options = parser.parse_args(arguments)

    texts: dict[str, list[MethodRuns]] = {}
    counts: dict[str, list[MethodRuns]] = {}
    for path in options.corpora:
        try:
            found = corpus.read(path, options.seed)
        except (OSError, ValueError) as error:
            parser.error(str(error))
        if not found.counted:  # equation 5 is worked out for every pair
            del found.documents[options.most :]
        if len(set(found.classes)) < 2:
            parser.error(f"{path} needs documents with at least two different labels")
        group = "Textbooks" if found.documents[0].book else found.name
        (counts if found.counted else texts).setdefault(group, []).append(MethodRuns(found))

    for name, (head, *rows) in tables(texts, counts):
        text = "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
        print(f"<!-- {name} -->\n{text}\n", flush=True)
        if options.page:
            _replace(options.page, name, text)
    if options.plot and texts:
        plot(texts, options.plot)


def _replace(page: Path, name: str, text: str) -> None:
    old = re.compile(rf"(?<=<!-- {name} -->\n)(\|.*\n)*")
    page.write_text(old.sub(lambda _: f"{text}\n", page.read_text("utf-8")), "utf-8")


def _has_key_terms(trial: MethodRuns) -> bool:
    return any(document.key_terms for document in trial.corpus.documents)


def _name(method: str) -> str:
    return method.upper().replace("COREPHRASE", "CorePhrase") if "-" in method else method.title()


if __name__ == "__main__":
    main()
