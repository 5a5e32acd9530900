"""What a lecture hall of learners costs, in requests for each CPU second of all processes.

    uv run python -m benchmarks.hall CORPUS... [--against CHECKOUT] [--keep FOLDER]

The corpora are pooled into one course, on gunicorn, PostgreSQL, Redis and a worker that it starts
on loopback. Each learner clicks every ten seconds: half open a resource, a fifth a topic, and the
rest the home page or a search for a title, a key term or the start of a text. Every resource and
topic is as likely as any other, and the caches start empty. It needs Linux, `pg_config` and
`redis-server`. With `--against`, another checkout is then measured in this environment, and
`PYTHONPATH` may name any libraries that only that one needs. With `--pages` there is no lecture:
pages are asked for one at a time, and then again, to show what each costs before it is cached.
"""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks import corpus
from benchmarks.hall.site import SLUG, Site
from testkit.processes import ROOT, eventually

BETWEEN_CLICKS, SETTLING = 10, 15
"""Seconds. Workers get the second after the last click, for the work that the clicks left."""
SHARES = {"resource": 50, "topic": 20, "home": 15, "search": 15}
PAGES, VISITS = 60, 6
"""With `--pages`: how many of each kind, and how often, so that every process has seen them."""
HOME = f"/courses/{SLUG}/"


def clicks(documents, seated, count):
    """List who asks for what. Every checkout gets the same kinds, resources and queries."""
    chance, planned = Random(1), []
    for kind in chance.choices(list(SHARES), list(SHARES.values()), k=count):
        session, at, way = chance.choice(seated["sessions"]), chance.random(), chance.randrange(3)
        resource, topic, document = (
            each[int(at * len(each))] for each in (seated["resources"], seated["topics"], documents)
        )
        opening = " ".join((document.text or document.title).split()[:10])
        query = (document.title, (document.key_terms or [document.title])[0], opening)[way]
        paths = {
            "resource": f"resources/{resource}/",
            "topic": f"topics/{topic}/",
            "search": f"search/?{urlencode({'q': query})}",
        }
        planned.append((kind, session, HOME + paths.get(kind, "")))
    return planned


def get(port, session, path):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers={"Cookie": f"sessionid={session}"})
    with connection.getresponse() as response:
        response.read()
    connection.close()
    assert response.status == 200, f"{path} gave {response.status}"


def lecture(site, planned, learners):
    """Send each click at its time, whatever still waits. Returns the waits by kind of page."""
    start, waits = time.perf_counter(), {kind: [] for kind in SHARES}

    def click(number):
        kind, session, path = planned[number]
        due = start + number * BETWEEN_CLICKS / learners
        time.sleep(max(0, due - time.perf_counter()))
        get(site.port, session, path)
        waits[kind].append(time.perf_counter() - due)

    with ThreadPoolExecutor(learners) as pool:
        list(pool.map(click, range(len(planned))))
    time.sleep(SETTLING)
    return waits


def one_at_a_time(checkout, folder, documents, options):
    """Print the median wait for each kind of page, at its first visit and at its last."""

    def wait(path):
        start = time.perf_counter()
        get(site.port, next(sessions), path)
        return 1000 * (time.perf_counter() - start)

    print(checkout)
    with deployed(checkout, folder, documents, options) as (site, seated):
        planned, sessions = clicks(documents, seated, 20 * PAGES), cycle(seated["sessions"])
        for kind in SHARES:
            paths = [*dict.fromkeys(path for its, _, path in planned if its == kind)]
            paths = [*islice(cycle(paths), 2 * PAGES)]
            for other in paths[PAGES:]:  # so that the templates and the queries are compiled
                wait(other)
            del paths[PAGES:]
            first, *_, last = (median(map(wait, paths)) for _ in range(VISITS))
            print(f"  {kind:<11}{first:7.1f} ms at first, and then {last:.1f}", flush=True)


@contextmanager
def deployed(checkout, folder, documents, options):
    """Yield a running site that holds the course, and what `Site.seat` says of it."""
    folder.mkdir(parents=True, exist_ok=True)
    catalogue = folder / "hall.jsonl"
    rows = ({"id": str(n), "title": d.title, d.format: d.body} for n, d in enumerate(documents))
    catalogue.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Site(checkout, folder) as site:
        site.open_database()
        site.fill(catalogue, meaning=not options.words_only)
        seated = site.seat(options.learners)
        site.serve()
        eventually(lambda: "ready." in site.servers["worker"].log.read_text(), "the worker")
        with ThreadPoolExecutor(8) as pool:  # so that each process has loaded its code and model
            warming = [
                (site.port, each, f"{HOME}search/?q=the") for each in seated["sessions"][:16]
            ]
            list(pool.map(get, *zip(*warming, strict=True)))
        yield site, seated


def measure(checkout, folder, documents, options):
    """Print a checkout's figures, and return its requests for each CPU second."""
    with deployed(checkout, folder, documents, options) as (site, seated):
        planned = clicks(documents, seated, options.clicks * options.learners)
        before = site.cpu_seconds()
        waits = lecture(site, planned, options.learners)
        spent = {name: now - before[name] for name, now in site.cpu_seconds().items()}
    rate = len(planned) / sum(spent.values())
    print(f"{checkout}: {rate:.1f} requests for each CPU second")
    for name, seconds in spent.items():
        print(f"  {name:<11}{1000 * seconds / len(planned):7.1f} ms of CPU a request")
    for kind, own in waits.items():
        usual, slow = 1000 * median(own), 1000 * quantiles(own, n=20)[-1]
        print(f"  {kind:<11}{usual:7.0f} ms of waiting, and 1 in 20 over {slow:.0f}", flush=True)
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="reuse the sites in later runs")
    parser.add_argument("--learners", type=int, default=200)
    parser.add_argument("--clicks", type=int, default=30, help="by each learner")
    parser.add_argument("--words-only", action="store_true", help="install no sentence model")
    parser.add_argument("--pages", action="store_true", help="time each kind of page by itself")
    options = parser.parse_args()
    documents = [each for path in options.corpora for each in corpus.read(path, None).documents]
    with TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o711)  # PostgreSQL may run under another account
        folder = (options.keep or Path(scratch)).resolve()
        checkouts = {"this": ROOT} | ({"other": options.against} if options.against else {})
        method = one_at_a_time if options.pages else measure
        rates = [
            method(path, folder / name, documents, options) for name, path in checkouts.items()
        ]
        if options.against and not options.pages:
            print(f"This checkout serves {rates[0] / rates[1]:.2f} times as many.")


if __name__ == "__main__":
    main()
