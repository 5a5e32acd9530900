"""The programs that `speed` times: PhraseMine and its peers, each in a process of its own.

python -m benchmarks.peers NAME CATALOGUE
"""

import json
import sys
from functools import partial
from pathlib import Path
from statistics import fmean, median

from benchmarks.stopwatch import summed_up, timed

SAVES = 50
"""Of each kind, which is enough for a large course to need some snapshots."""
COLD_EVERY = 10


def batch_peer(records):
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), stop_words="english", min_df=2, sublinear_tf=True),
        TruncatedSVD(100, random_state=1),
        KMeans(len({record["label"] for record in records}), n_init=3, random_state=1),
    )
    return timed(partial(pipeline.fit, list(map(_plain, records))))


def bertopic(records):
    """BERTopic at its defaults, whose model is the one that PhraseMine installs by default."""
    from bertopic import BERTopic

    return timed(partial(BERTopic().fit, list(map(_plain, records))))


def engine(records):
    """Time the engine from text to topics and concepts. Like the peers, it is spared markup."""
    import scipy.cluster.hierarchy  # noqa: F401  Neither side's clock counts its imports.

    from phrasemine_app.engine.pipeline import Engine, Entry, Update
    from phrasemine_app.engine.text.analysis import analyse
    from phrasemine_app.formats.reading import read_text

    texts = {
        key: (record["title"], read_text(*_body(record), record["title"] or "-").blocks)
        for key, record in enumerate(records)
    }

    def mine():
        Engine().update(Update({key: Entry(analyse(*texts[key], "en")) for key in texts}))

    return timed(mine)


def quoting(records):
    """Time the summaries and definitions that an import into the site has left for later."""
    return timed(_mining()[1])


def worker(records):
    """The median mining after each kind of save, in the site's one course, which holds the records.

    A cold worker has no engine in memory. The first one also has the libraries to load. The mean is
    of all warm ones, with the snapshots and summaries that they lead to, but no passages' vectors.
    """
    course, mine = _mining()
    task = partial(timed, mine)

    def edit(record):
        resource = course.resources.get(key=record["id"])
        resource.body += f"\n\nAbout {resource.title}."
        resource.save()
        return task()

    times = {"first": [edit(records[0])], "add": [], "edit": [], "delete": [], "cold": []}
    from phrasemine_app.services.mining import engines

    for turn, (edited, replaced) in enumerate(zip(records[:SAVES], records[::-1], strict=False), 1):
        times["edit"].append(edit(edited))
        course.resources.get(key=replaced["id"]).delete()
        times["delete"].append(task())
        body, format = _body(replaced)
        course.resources.create(
            key=replaced["id"], title=replaced["title"], body=body, format=format, published=True
        )
        times["add"].append(task())
        if turn % COLD_EVERY == 0:
            engines.store.forget_all()
            times["cold"].append(edit(edited))
    medians = {kind: summed_up(median, spent) for kind, spent in times.items()}
    return medians | {"mean": summed_up(fmean, [*times["add"], *times["edit"], *times["delete"]])}


def _mining():
    """Return the site's one course, and what does its pending work."""
    import django

    django.setup()
    from phrasemine_app.models import Course
    from phrasemine_app.services import work

    course = Course.objects.get()
    return course, partial(work.mine, course)


def _plain(record):
    return f"{record['title']}\n{record['plain']}"


def _body(record):
    return (record["html"], "html") if "html" in record else (record["text"], "text")


PROGRAMS = {
    "batch-peer": batch_peer,
    "bertopic": bertopic,
    "engine": engine,
    "quoting": quoting,
    "worker": worker,
}

if __name__ == "__main__":
    name, catalogue = sys.argv[1:]
    with Path(catalogue).open(encoding="utf-8") as lines:
        print(json.dumps(PROGRAMS[name]([json.loads(line) for line in lines])))
