"""PhraseMine and its peers side by side, as ratios of wall time and of CPU time.

    uv run --group benchmarks python -m benchmarks.speed --books BOOK... --large CORPUS

The books are pooled into one course, and the first is also saved a section at a time. Saves are
timed in the large corpus and in a tenth of it. `corpus` describes the files.
"""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from benchmarks import corpus
from benchmarks.quality import pooled
from benchmarks.stopwatch import Run, Time, run, summed_up

SAVES = ("add", "edit", "delete")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
"""The batch peer counts at its better, with and without threads, which spin on a busy machine."""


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


def run_program(name: str, files: Files, env: dict[str, str] | None = None) -> Run:
    return run(sys.executable, "-m", "benchmarks.peers", name, files.records, env=env)


def new_site(folder: str) -> dict[str, str]:
    """The variables for a site on its embedded defaults."""
    return {
        "DJANGO_SETTINGS_MODULE": "elearning_site.settings",
        "PHRASEMINE_DATA_DIR": folder,
        "DATABASE_URL": "",
        "CELERY_BROKER_URL": "",
    }


def imported(files: Files) -> tuple[Run, dict[str, str]]:
    """Import into a new site. Also returns the site's environment."""
    site = os.environ | new_site(mkdtemp(dir=files.catalogue.parent))
    manage = (sys.executable, "manage.py")
    run(*manage, "migrate", "-v0", env=site)
    options = ("--course", "c", "--publish", "--wait", "-v0")
    return run(*manage, "phrasemine_import", *options, files.catalogue, env=site), site


def show(work: str, ours: Sequence[float], theirs: Sequence[float], target: float) -> None:
    """A row of the table. The ratio is how many times as fast ours is."""
    cells = (f"{a:9.3f}{b:9.3f}{b / a:8.2f}" for a, b in zip(ours, theirs, strict=True))
    verdict = "met" if theirs[0] / ours[0] >= target else "MISSED"
    print(f"{work:44}", *cells, f"{target:7.3g}  {verdict}", flush=True)


def in_bulk(name: str, files: Files, rounds: int) -> tuple[Time, Run, dict[str, str]]:
    """Time bulk mining against the peer. Returns the peer's time, the last import and its site."""
    peers, engines, imports = [], [], []
    for _ in range(rounds):  # in turn, so that a busy spell slows them all
        peers += [run_program("batch-peer", files, env) for env in (None, os.environ | ONE_THREAD)]
        engines.append(run_program("engine", files))
        last, site = imported(files)
        imports.append(last)
    refit = summed_up(min, (peer.output for peer in peers))
    show(f"Engine, {name}", summed_up(min, (each.output for each in engines)), refit, 2)
    ours, theirs = (summed_up(min, (each.time for each in runs)) for runs in (imports, peers))
    show(f"Whole import, {name}", ours, theirs, 1)
    return refit, last, site


def saves(large: Files, tenth: Files, rounds: int) -> None:
    refit, importer, site = in_bulk("the large course", large, rounds)
    worker = run_program("worker", large, site)
    smaller = run_program("worker", tenth, imported(tenth)[1]).output
    for kind in SAVES:
        show(f"One {kind}, to the refit", worker.output[kind], refit, 200)
    for kind in SAVES:
        show(f"One {kind}, to the same in a tenth", worker.output[kind], smaller[kind], 1 / 3)
    show("Cold worker, to the refit", worker.output["cold"], refit, 10)
    show("The same in a new process", worker.output["first"], refit, 10)
    print(f"The mean save, with its share of snapshots: {worker.output['mean'][0]:.3f} s")
    print(
        f"Peak memory: {worker.megabytes:.0f} MB in saves, {importer.megabytes:.0f} in the import"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--books", nargs="+", type=Path, default=[], metavar="BOOK")
    parser.add_argument("--large", type=Path, metavar="CORPUS")
    parser.add_argument("--rounds", type=int, default=2, help="bulk work counts at its best")
    options = parser.parse_args(arguments)
    if not (options.books or options.large):
        parser.error("give --books, --large or both")
    heads = (f"{clock:>9}{'peer':>9}{'ratio':>8}" for clock in ("wall s", "CPU s"))
    print(f"{'':44}", *heads, f"{'target':>7}")
    with TemporaryDirectory() as folder:
        if books := [corpus.read(path) for path in options.books]:
            in_bulk("the books", write(pooled(books, 1).documents, folder), options.rounds)
            first = write(books[0].documents, folder)
            ours, theirs = (run_program(name, first).output for name in ("stream", "stream-peer"))
            show(f"A section at a time, all {len(books[0].documents)}", ours, theirs, 20)
        if options.large:
            documents = corpus.read(options.large).documents
            tenth = documents[: len(documents) // 10]
            saves(write(documents, folder), write(tenth, folder), options.rounds)


if __name__ == "__main__":
    main()
