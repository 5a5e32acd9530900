"""PhraseMine and its peers side by side, as ratios of wall time and of CPU time.

    uv run --group benchmarks python -m benchmarks.speed --books BOOK... --large CORPUS

The books are pooled into one course. Saves are timed in the large corpus and in a tenth of it.
`corpus` describes the files. BERTopic brings PyTorch, so give it an environment of its own.
"""

import argparse
import json
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from benchmarks import corpus
from benchmarks.quality import pooled
from benchmarks.stopwatch import Run, Time, run, summed_up
from phrasemine_app.conf import Options

SAVES = ("add", "edit", "delete")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
"""The batch peer counts at its better, with and without threads, which spin on a busy machine."""
ROW_WORDS, TITLE_WORDS = 25, 5

Site = dict[str, str]
"""The environment in which a site's commands run."""


class Files(NamedTuple):
    catalogue: Path
    """As `phrasemine_import` takes it."""
    records: Path
    """The same with each document's class and its plain text, for `peers`."""


def write(documents: Sequence[corpus.Document], folder: str) -> Files:
    files = Files(*(Path(mkdtemp(dir=folder), "corpus.jsonl") for _ in Files._fields))
    with files.catalogue.open("w") as catalogue, files.records.open("w") as records:
        for key, each in enumerate(documents):
            item = {"id": str(key), "title": each.title, each.format: each.body}
            extra = {"label": f"{each.book} {each.label}", "plain": each.text or each.body}
            print(json.dumps(item), file=catalogue)
            print(json.dumps(item | extra), file=records)
    return files


def short_rows(documents: Sequence[corpus.Document]) -> Iterator[corpus.Document]:
    """Cut documents into rows of a title and a line, as a library's catalogue has."""
    for document in documents:
        words = (document.text or document.body).split()
        for start in range(0, len(words) - ROW_WORDS + 1, ROW_WORDS):
            row = words[start : start + ROW_WORDS]
            title, text = " ".join(row[:TITLE_WORDS]), " ".join(row[TITLE_WORDS:])
            yield corpus.Document(document.label, title, text)


def run_program(
    name: str, files: Files, env: Site | None = None, python: str = sys.executable
) -> Run:
    return run(python, "-m", "benchmarks.peers", name, files.records, env=env)


def new_site(folder: str) -> dict[str, str]:
    """The variables for a site on its embedded defaults."""
    return {
        "DJANGO_SETTINGS_MODULE": "elearning_site.settings",
        "PHRASEMINE_DATA_DIR": folder,
        "DATABASE_URL": "",
        "CELERY_BROKER_URL": "",
    }


def manage(site: Site, *arguments: object) -> Run:
    # Inside its checkout, since Celery puts the working folder first on Python's path.
    checkout = site["PYTHONPATH"]
    return run(sys.executable, "manage.py", *arguments, env=site, cwd=checkout, is_json=False)


def empty_site(files: Files, *, model: bool = False, checkout: Path = Path()) -> Site:
    site = os.environ | new_site(mkdtemp(dir=files.catalogue.parent))
    site["PYTHONPATH"] = str(checkout.resolve())
    manage(site, "migrate")
    if model:
        manage(site, "phrasemine_model")
    return site


def import_into(site: Site, files: Files) -> Run:
    """Import a course, until its topics are on the pages."""
    options = ("--course", "c", "--publish", "--wait", "-v0")
    return manage(site, "phrasemine_import", *options, files.catalogue)


def show(work: str, ours: Sequence[float], theirs: Sequence[float], target: float = 0) -> None:
    """A row of the table. The ratio is how many times as fast ours is."""
    cells = (f"{a:9.3f}{b:9.3f}{b / a:8.2f}" for a, b in zip(ours, theirs, strict=True))
    verdict = f"{target:7.3g}  {'met' if theirs[0] / ours[0] >= target else 'MISSED'}"
    print(f"{work:44}", *cells, verdict if target else "", flush=True)


def in_bulk(name: str, files: Files, rounds: int, target: float) -> tuple[Time, Site]:
    """Time bulk mining against the peer. Returns the peer's fit, and the last import's site."""
    peers, engines, imports = [], [], []
    for _ in range(rounds):  # in turn, so that a busy spell slows them all
        peers += [run_program("batch-peer", files, env) for env in (None, os.environ | ONE_THREAD)]
        engines.append(run_program("engine", files))
        imports.append(import_into(site := empty_site(files), files))
    refit = summed_up(min, (peer.output for peer in peers))
    show(f"Engine, {name}", summed_up(min, (each.output for each in engines)), refit, 2)
    ours, theirs = (summed_up(min, (each.time for each in runs)) for runs in (imports, peers))
    show(f"Whole import, {name}", ours, theirs, target)
    later = run_program("quoting", files, site).output
    show("The same with the summaries that follow", summed_up(sum, [ours, later]), theirs)
    print(f"Peak memory of the import: {imports[-1].megabytes:.0f} MB")
    return refit, site


def with_model(files: Files, bertopic: str, rounds: int) -> None:
    ours, theirs = [], []
    for _ in range(rounds):
        theirs.append(run_program("bertopic", files, python=bertopic).time)
        ours.append(import_into(empty_site(files, model=True), files).time)
    show("With the model, the books, to BERTopic", summed_up(min, ours), summed_up(min, theirs), 4)


def saves(large: Files, tenth: Files, rounds: int, *, model: bool) -> None:
    def after_import(files: Files, site: Site) -> Run:
        import_into(site, files)
        run_program("quoting", files, site)
        return run_program("worker", files, site)

    refit, site = in_bulk("the large course", large, rounds, 1)
    worker = run_program("worker", large, site)
    show("The mean save, to the refit", worker.output["mean"], refit, 200)
    smaller = after_import(tenth, empty_site(tenth)).output
    for kind in SAVES:
        show(f"The median {kind}, to the refit", worker.output[kind], refit)
        show("The same, to itself in a tenth", worker.output[kind], smaller[kind])
    show("Cold worker, to the refit", worker.output["cold"], refit)
    show("The same in a new process", worker.output["first"], refit)
    print(f"Peak memory in saves: {worker.megabytes:.0f} MB")
    if model:
        mean = after_import(large, empty_site(large, model=True)).output["mean"]
        show("With the model, the mean save, to the refit", mean, refit, 150)


@contextmanager
def watching_the_lock(site: Site) -> Iterator[list[float]]:
    """Ask for SQLite's write lock again and again, and list how many seconds each took."""
    waits, done = [0.0], threading.Event()

    def watch() -> None:
        path = Path(site["PHRASEMINE_DATA_DIR"], "db.sqlite3")
        with closing(sqlite3.connect(path, timeout=3600, isolation_level=None)) as database:
            while not done.wait(0.25):
                start = time.perf_counter()
                database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                waits.append(time.perf_counter() - start)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield waits
    finally:
        done.set()
        watcher.join()


def many_rows(files: Files, count: int, beside: Path | None) -> None:
    """Import short rows with this checkout and, to compare, with another."""
    imports = []
    for checkout in filter(None, (Path(), beside)):
        site = empty_site(files, checkout=checkout)
        with watching_the_lock(site) as waits:
            imports.append(it := import_into(site, files))
        print(
            f"{count} rows in {checkout.resolve().name}: {it.time.cpu:.0f} CPU s,",
            f"{it.megabytes:.0f} MB, and a lock held for at most {max(waits):.1f} s",
            f"of a lease's {Options().lease_seconds:.0f}",
            flush=True,
        )
    if beside:
        ours, theirs = imports
        show(f"{count} rows, to the other checkout", ours.time, theirs.time, 2)
        print(f"Its peak memory is {theirs.megabytes / ours.megabytes:.2f} times ours. Target: 2")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--books", nargs="+", type=Path, default=[], metavar="BOOK")
    add("--large", type=Path, metavar="CORPUS")
    add("--rounds", type=int, default=2, help="bulk work counts at its best")
    add("--bertopic", metavar="PYTHON", help="time the books with the model, against its BERTopic")
    add("--model", action="store_true", help="time saves with the model too")
    add("--rows", type=int, metavar="COUNT", help="import so many rows, cut from the large corpus")
    add("--rows-only", action="store_true", help="time nothing else of the large corpus")
    add("--beside", type=Path, metavar="CHECKOUT", help="import the rows with this one too")
    options = parser.parse_args(arguments)
    if not (options.books or options.large):
        parser.error("give --books, --large or both")
    if options.bertopic and not options.books:
        parser.error("--bertopic needs --books")
    if (options.model or options.rows) and not options.large:
        parser.error("--model and --rows need --large")
    documents = corpus.read(options.large).documents if options.large else []
    rows = [*islice(short_rows(documents), options.rows or 0)]
    if len(rows) < (options.rows or 0):
        parser.error(f"the large corpus gives only {len(rows)} rows")
    heads = (f"{clock:>9}{'peer':>9}{'ratio':>8}" for clock in ("wall s", "CPU s"))
    print(f"{'':44}", *heads, f"{'target':>7}")
    with TemporaryDirectory() as folder:
        if books := [corpus.read(path) for path in options.books]:
            files = write(pooled(books, 1).documents, folder)
            in_bulk("the books", files, options.rounds, 1.5)
            if options.bertopic:
                with_model(files, options.bertopic, options.rounds)
        if documents and not options.rows_only:
            large, tenth = (write(documents[: len(documents) // n], folder) for n in (1, 10))
            saves(large, tenth, options.rounds, model=options.model)
        if rows:
            many_rows(write(rows, folder), len(rows), options.beside)


if __name__ == "__main__":
    main()
