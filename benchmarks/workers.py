"""Whether courses hold each other up, and what a second worker adds.

    DATABASE_URL=postgres://localhost/phrasemine uv run python -m benchmarks.workers CORPUS.jsonl.gz

It makes a database of its own on that server, and starts a Redis and prefork workers of one process
each. Times are by the clock, so run it on a quiet machine with two cores or more.
"""

import json
import os
import signal
import sys
import time
from contextlib import ExitStack
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import django
from django.core.files.base import ContentFile
from django.db import connection

from benchmarks import corpus
from testkit import processes
from testkit.processes import eventually

COURSES, COURSE_SIZE, IMPORT_SIZE, ROUNDS = 16, 100, 10_000, 2


class Bench:
    def __init__(self, documents, workers):
        from phrasemine_app.models import Pending

        self.documents, self.workers = documents, workers
        self.pending, self.slugs = Pending.objects, (f"course-{number}" for number in count())

    def course(self, documents):
        from phrasemine_app.models import Course, Resource

        course = Course.objects.create(slug=next(self.slugs), language="en")
        Resource.objects.bulk_create(
            Resource(course=course, title=d.title, body=d.body, format=d.format, published=True)
            for d in documents
        )
        return course

    def mine_courses(self, number):
        """Seconds for the running workers to empty a queue that filled while they were paused."""
        running, documents = [w for w in self.workers if w.process], cycle(self.documents)
        for worker in running:
            worker.send(signal.SIGSTOP)
        for _ in range(number):
            self.course(islice(documents, COURSE_SIZE))
        start = time.perf_counter()
        for worker in running:
            worker.send(signal.SIGCONT)
        eventually(lambda: not self.pending.exists())
        return time.perf_counter() - start

    def scaling(self):
        seconds = []
        for worker in self.workers:
            worker.start()
            eventually(lambda log=worker.log: " ready." in log.read_text())
            self.mine_courses(4)  # so that each has loaded the engine
            seconds.append(min(self.mine_courses(COURSES) for _ in range(ROUNDS)))
        one, two = seconds
        print(
            f"{COURSES} courses of {COURSE_SIZE}: {one:.1f} s with one worker, {two:.1f} s with two"
        )
        print(f"Two workers are {one / two:.2f} times as fast as one")

    def save(self, course, document):
        """Seconds from a save until it is mined."""
        time.sleep(0.1)
        start = time.perf_counter()
        course.resources.create(body=document.body, format=document.format, published=True)
        eventually(lambda: not course.pending.exists(), pause=0.01)
        return time.perf_counter() - start

    def neighbours(self):
        from phrasemine_app.services import uploads

        documents = cycle(self.documents)
        small, big = self.course(islice(documents, COURSE_SIZE)), self.course([])
        idle = median(self.save(small, next(documents)) for _ in range(15))
        lines = (
            json.dumps({"id": str(key), "title": each.title, each.format: each.body})
            for key, each in enumerate(islice(cycle(self.documents), IMPORT_SIZE))
        )
        uploads.receive(big, ContentFile("\n".join(lines).encode(), "all.jsonl"), publish=True)
        start, waits = time.perf_counter(), []
        while big.pending.exists():
            waits.append(self.save(small, next(documents)))
        whole = time.perf_counter() - start
        print(f"A save is mined in {idle:.2f} s when the workers are idle")
        print(f"An import of {big.placements.count():,} resources takes {whole:.1f} s")
        for name, wait in (("median", median(waits)), ("slowest", max(waits))):
            ratios = (
                f"{wait / idle:.1f} times as long as when idle, {wait / whole:.1%} of the import"
            )
            print(f"The {name} of {len(waits)} saves in another course: {wait:.2f} s, {ratios}")


def main(path, folder, stack):
    broker = stack.enter_context(processes.Redis(folder)).start()
    os.environ["CELERY_BROKER_URL"] = broker.url
    os.environ["PHRASEMINE_DATA_DIR"] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "elearning_site.settings"
    django.setup()
    given = connection.settings_dict["NAME"]
    connection.settings_dict["TEST"]["NAME"] = f"benchmark_{given}"
    name = connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    stack.callback(connection.creation.destroy_test_db, given, verbosity=0)
    environment = {"DATABASE_URL": processes.database_url(name)}
    workers = [
        stack.enter_context(processes.worker("elearning_site", 1, folder / log, environment))
        for log in ("first.log", "second.log")
    ]
    bench = Bench(corpus.read(path).documents, workers)
    bench.scaling()
    bench.neighbours()


if __name__ == "__main__":
    if len(sys.argv) != 2 or not os.environ.get("DATABASE_URL", "").startswith(
        ("postgres", "mysql")
    ):
        sys.exit(__doc__)
    with TemporaryDirectory() as temporary, ExitStack() as exits:
        main(Path(sys.argv[1]), Path(temporary), exits)
