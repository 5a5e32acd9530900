"""How well search finds titles and glossary terms, beside bm25s, and what it costs.

    uv run --group benchmarks python -m benchmarks.search CORPUS...

The corpora are pooled into one course, which is read and indexed but not mined. With `--meaning`,
the site's sentence model embeds its passages too. Nothing is left in the database.
"""

import argparse
import os
import statistics
from collections import defaultdict
from pathlib import Path
from time import process_time

import bm25s
import django
import Stemmer

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elearning_site.settings")
django.setup()

from django.db import transaction  # noqa: E402

from benchmarks import corpus  # noqa: E402
from phrasemine_app.engine.search.building import build  # noqa: E402
from phrasemine_app.engine.text.languages import describe  # noqa: E402
from phrasemine_app.models import Course, Pending, Resource  # noqa: E402
from phrasemine_app.services.access import Viewer  # noqa: E402
from phrasemine_app.services.mining import passage_vectors  # noqa: E402
from phrasemine_app.services.mining.search_index import (  # noqa: E402
    IndexChanges,
    store_index,
    to_index,
)
from phrasemine_app.services.resources import reading  # noqa: E402
from phrasemine_app.services.search import search  # noqa: E402
from phrasemine_app.services.search.results import MOST_RESULTS  # noqa: E402
from phrasemine_app.services.texts.store import load_analysed  # noqa: E402

SAVES = 100


def add(course, documents, plain):
    """Save and read the documents. Returns their ids, in order."""
    before = set(course.resources.values_list("pk", flat=True))
    Resource.objects.bulk_create(
        Resource(
            course=course,
            title=each.title,
            body=each.text if plain else each.body,
            format="text" if plain else each.format,
            published=True,
        )
        for each in documents
    )
    while reading.read_batch(course.pk) is not None:
        pass
    return sorted(set(course.resources.values_list("pk", flat=True)) - before)


def seconds_to_index(course, ids):
    """What a mining batch spends on the index. It has loaded the analyses for the engine."""
    loaded = {resource.id: resource for resource in load_analysed(ids, course.language)}
    start = process_time()
    sources, dropped = to_index(course.pk, loaded, course.language, mined=0)
    store_index(course.pk, IndexChanges(build(sources), dropped))
    return process_time() - start


def bm25s_searcher(documents, ids, language):
    """At its defaults, over title and text, with the same stemmer and its own stop words."""
    stemmer = Stemmer.Stemmer(describe(language).stemmer)

    def tokens(texts):
        return bm25s.tokenize(
            texts, stopwords=language, stemmer=stemmer, return_ids=False, show_progress=False
        )

    index = bm25s.BM25()
    texts = [f"{each.title}\n{each.text or each.body}" for each in documents]
    index.index(tokens(texts), show_progress=False)

    def ranked(query):
        if not (words := tokens([query])[0]):
            return []
        scores = index.get_scores(words)
        return [ids[at] for at in (-scores).argsort(kind="stable")[:MOST_RESULTS] if scores[at]]

    return ranked


def ranks(ranked, answers):
    """For each query, the rank of its first right answer, or infinity."""
    return [
        next((rank for rank, pk in enumerate(ranked(query), 1) if pk in right), float("inf"))
        for query, right in answers
    ]


def report_quality(course, documents, ids):
    titles = [(each.title, {pk}) for each, pk in zip(documents, ids, strict=True)]
    defining = defaultdict(set)
    for document, pk in zip(documents, ids, strict=True):
        for term in document.key_terms:
            defining[term.lower()].add(pk)
    searchers = {
        "PhraseMine": lambda query: [each.id for each in search(Viewer(course), query).ranked],
        "bm25s": bm25s_searcher(documents, ids, course.language),
    }
    for name, ranked in searchers.items():
        top_three = statistics.mean(rank <= 3 for rank in ranks(ranked, titles))
        mrr = statistics.mean(1 / rank for rank in ranks(ranked, defining.items()))
        print(
            f"{name:<11} {len(titles)} titles in the top three: {top_three:.1%}   "
            f"{len(defining)} glossary terms, mean reciprocal rank: {mrr:.3f}"
        )


def embed(course):
    Pending.objects.filter(course=course).delete()
    course.resources.update(state=Resource.State.READY)
    start = process_time()
    while passage_vectors.embed_batch(course.pk) is not None:
        pass
    print(f"Embedding their passages: {process_time() - start:.0f} s")


def report_cost(course, documents):
    titles = [each.title for each in documents[:SAVES]]
    for _ in range(2):  # the first round loads the model and the vectors
        start = process_time()
        for title in titles:
            search(Viewer(course), title).first(20)
    print(f"Searching for a title: {1000 * (process_time() - start) / len(titles):.0f} ms")


@transaction.atomic
def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--plain", action="store_true", help="Use no headings and no bold type.")
    parser.add_argument("--meaning", action="store_true", help="Embed the passages too.")
    options = parser.parse_args()
    corpora = [corpus.read(path) for path in options.corpora]
    documents = [document for each in corpora for document in each.documents]
    course = Course.objects.create(slug="timed-search", language=corpora[0].language)
    ids = add(course, documents, options.plain)
    print(f"Indexing {len(ids)} resources at once: {seconds_to_index(course, ids):.2f} s")
    if options.meaning:
        embed(course)
    report_cost(course, documents)
    if any(document.key_terms for document in documents):
        report_quality(course, documents, ids)
    later = add(course, documents[:SAVES], options.plain)
    saves = [1000 * seconds_to_index(course, [pk]) for pk in later]
    print(
        f"Indexing one more: median {statistics.median(saves):.1f} ms, "
        f"mean {statistics.mean(saves):.1f} ms, longest {max(saves):.0f} ms"
    )
    transaction.set_rollback(True)


if __name__ == "__main__":
    main()
