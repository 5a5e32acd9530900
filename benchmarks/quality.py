"""How good the topics are, and how still they hold, on any labelled corpora.

    uv run python -m benchmarks.quality CORPUS... [--ordered] [--model] [--pool] [--one-by-one]
    uv run python -m benchmarks.quality CORPUS... --glossary

`--model` uses the sentence model that `manage.py phrasemine_model` installed.
With `--one-by-one` each resource is saved alone, and the last three columns give what a save
changes, on average, once the course has 100 resources.

`--glossary` scores the glossary instead, against the corpora's `key_terms`: the share that are
listed, the share that are defined, and the share of those definitions that are quoted from a
document that lists the term.
"""

import argparse
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import django
import msgspec

from benchmarks import corpus
from benchmarks.baselines import grouped
from benchmarks.measures import f_measure, overlap
from phrasemine_app.engine.concepts import definitions
from phrasemine_app.engine.concepts.headwords import headword
from phrasemine_app.engine.contract.changes import Changes
from phrasemine_app.engine.labelling.meaning import Embed
from phrasemine_app.engine.pipeline import Engine, Update
from phrasemine_app.engine.report import Report
from phrasemine_app.engine.text.words import content_stems

SETTLED_FROM = 100


def save_each(texts: corpus.Corpus, engine: Engine, embed: Embed | None = None) -> dict[str, float]:
    """What a save does to the resources and topics that were there before it."""
    disturbed = []
    for key, entry in texts.entries.items():
        before = Report(hierarchy=engine.report.hierarchy, topics=dict(engine.report.topics))
        changes = engine.update(Update({key: entry}), embed)
        if key >= SETTLED_FROM:
            disturbed.append(dict(_disturbance(before, changes, key)))
    return {name: fmean(each[name] for each in disturbed) for name in next(iter(disturbed), ())}


def _disturbance(before: Report, changes: Changes, saved: int) -> Iterator[tuple[str, int]]:
    homes = before.hierarchy.home
    yield "moved", sum(r.home != homes.get(r.id) for r in changes.resources if r.id != saved)
    kept = [(before.topics[t.number], t) for t in changes.topics if t.number in before.topics]
    texts = [[topic.label and topic.label.text for topic in pair] for pair in kept]
    yield "relabelled", sum(old != new for old, new in texts)
    yield "reparented", sum(old.parent != new.parent for old, new in kept)


def label_overlap(texts: corpus.Corpus, report: Report) -> float:
    """Equation 13 between each class's name and the label of the topic that matches it best."""
    sizes = Counter(texts.classes)
    best: dict[tuple[str, str], tuple[float, int]] = {}
    for topic, members in report.hierarchy.members().items():
        for name, hits in Counter(texts.classes[member] for member in members).items():
            best[name] = max(best.get(name, (0, 0)), (hits / (sizes[name] + len(members)), topic))

    def stems(text: str) -> set[str]:
        return set(content_stems(text.replace("-", " "), texts.language))

    labels = {name: report.topics[topic].label for name, (_, topic) in best.items()}
    return fmean(
        overlap(stems(label.text if label else ""), stems(name[1]))
        for name, label in labels.items()
        if sizes[name] > 1
    )


def add_embeddings(texts: corpus.Corpus) -> Embed:
    """Give the entries their embeddings, and return what embeds candidate labels."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elearning_site.settings")
    django.setup()
    from phrasemine_app.services.texts import embeddings, model

    if (embedder := model.current()) is None:
        raise SystemExit("Install a sentence model first, with manage.py phrasemine_model.")
    if embedder.knows(texts.language) and not texts.counted:
        pages = zip(texts.documents, texts.blocks, strict=True)
        openings = [embeddings.opening(each.title, blocks, "") for each, blocks in pages]
        for key, embedding in enumerate(embeddings.embed(embedder, openings)):
            texts.entries[key] = msgspec.structs.replace(texts.entries[key], embedding=embedding)
    return partial(embeddings.embed, embedder)


def measure(texts: corpus.Corpus, *, one_by_one: bool, model: bool = False) -> dict[str, float]:
    engine, embed = Engine(), add_embeddings(texts) if model else None
    stability = save_each(texts, engine, embed) if one_by_one else {}
    if not one_by_one:
        engine.update(Update(texts.entries), embed)
    outline = engine.report.hierarchy
    homes = grouped(outline.home.get(key, (key,)) for key in texts.entries)
    figures = {
        "flat": f_measure(texts.classes, homes),
        "tree": f_measure(texts.classes, outline.members().values()),
        "label": label_overlap(texts, engine.report),
        "alone": sum(len(members) == 1 for members in homes) / len(texts.entries),
        "widest": max(map(len, outline.children().values()), default=0),
    }
    return figures | stability


def glossary(texts: corpus.Corpus) -> dict[str, tuple[int, definitions.Definition | None]]:
    """Return each headword of a corpus's glossary with its best definition, and that one's key."""
    terms = Engine().update(Update(texts.entries)).concepts.terms
    found: dict[str, tuple[int, definitions.Definition | None]]
    found = dict.fromkeys((headword(term.phrase.text) for term in terms if term.is_key), (-1, None))
    every = {headword(term.phrase.text) for term in terms}
    candidates = [
        (word, key, each)
        for key, (document, blocks) in enumerate(zip(texts.documents, texts.blocks, strict=True))
        for word, each in definitions.find(document.title, blocks, texts.language).items()
        if each.basis > definitions.Basis.WORDING or word in every
    ]
    best_last = sorted(candidates, key=lambda it: (it[2].score, -it[1]))
    return found | {word: (key, each) for word, key, each in best_last}


def measure_glossary(texts: corpus.Corpus) -> dict[str, float]:
    listing = defaultdict(set)
    for key, document in enumerate(texts.documents):
        for term in document.key_terms:
            listing[headword(term)].add(key)
    found = glossary(texts)
    listed = listing.keys() & found.keys()
    in_place = [found[word][0] in listing[word] for word in listed if found[word][1]]
    return {
        "key terms": len(listing),
        "listed": len(listed) / max(1, len(listing)),
        "defined": len(in_place) / max(1, len(listing)),
        "in place": fmean(in_place or [0]),
    }


def pooled(corpora: Sequence[corpus.Corpus], seed: int | None) -> corpus.Corpus:
    documents = [document for each in corpora for document in each.documents]
    if seed is not None:
        Random(seed).shuffle(documents)
    return corpus.Corpus("pooled", documents)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--pool", action="store_true", help="mine them all as one course")
    parser.add_argument("--seeds", type=int, default=3, help="how many orders of arrival")
    parser.add_argument("--ordered", action="store_true", help="keep the files' own order")
    parser.add_argument("--model", action="store_true", help="use the sentence model")
    parser.add_argument("--one-by-one", action="store_true")
    parser.add_argument("--glossary", action="store_true", help="score the definitions")
    options = parser.parse_args(arguments)
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in [None] if options.ordered or options.glossary else range(1, options.seeds + 1):
        corpora = [corpus.read(path, seed) for path in options.paths]
        for texts in [pooled(corpora, seed)] if options.pool else corpora:
            if options.glossary:
                measured = measure_glossary(texts)
            else:
                measured = measure(texts, one_by_one=options.one_by_one, model=options.model)
            for name, value in measured.items():
                results[texts.name][name].append(value)
    for figures in list(results.values()):
        for name, values in figures.items():
            results["mean"][name].append(fmean(values))
    for title, figures in results.items():
        print(f"{title:16}", *(f"{name} {fmean(values):.3f}" for name, values in figures.items()))


if __name__ == "__main__":
    main()
