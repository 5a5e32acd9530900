"""Real workers, a Redis of their own, and PostgreSQL or MariaDB. Plain `pytest` skips these.

    DATABASE_URL=postgres://localhost/phrasemine uv run pytest tests/servers

The servers outlive each test, and so does the data: a test works in a course of its own.
"""

import secrets
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import pytest
import redis
from celery import Celery
from django.conf import settings
from django.db import connection, transaction
from kombu.exceptions import OperationalError

from phrasemine_app import tasks
from phrasemine_app.models import Course
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.topics import curate
from testkit import processes
from testkit.processes import Redis, Server, eventually
from tests.editor import Editor
from tests.servers import databases

LEASE_SECONDS = 3


def pytest_xdist_auto_num_workers():
    """Run these in one process, since the servers already need every core to meet their leases."""
    return 0


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("servers")


@pytest.fixture(scope="session")
def database(django_db_setup, django_db_blocker):
    if connection.vendor not in databases.SERVERS:
        pytest.exit("These tests need a DATABASE_URL that names PostgreSQL or MariaDB.", 1)
    with django_db_blocker.unblock():
        databases.rows("CREATE TABLE ledger (course int, task int, resource int, version int)")
        yield processes.database_url(connection.settings_dict["NAME"])


@pytest.fixture
def db(database):
    """In place of pytest-django's, whose transaction no other process could see into."""


@pytest.fixture(scope="session")
def broker(folder):
    with Redis(folder) as server:
        server.client = redis.Redis.from_url(server.url)
        yield server.start()


@pytest.fixture(scope="session")
def environment(database, broker, folder):
    return {
        "DJANGO_SETTINGS_MODULE": "elearning_site.settings",
        "DJANGO_SECRET_KEY": settings.SECRET_KEY,
        "DATABASE_URL": database,
        "CELERY_BROKER_URL": broker.url,
        "LEASE_SECONDS": str(LEASE_SECONDS),
        "TRAPS": str(folder),
    }


@pytest.fixture(scope="session")
def pool(environment, folder):
    log = folder / "worker.log"
    with processes.worker("tests.servers.worker", 4, log, environment) as server:
        yield server


@pytest.fixture
def workers(db, pool):
    """One prefork worker with four processes. Its log is shown if the test fails."""
    pool.start()
    start = len(pool.log.read_text())
    pool.said = lambda: pool.log.read_text()[start:]
    yield pool
    print(pool.said())


@contextmanager
def ending_its_turn(workers, pid):
    """After the block, wait until a process that it let go has finished its task."""
    start = len(workers.said())
    yield
    eventually(lambda: f"Process {pid} has ended its turn" in workers.said()[start:])


@pytest.fixture(scope="session")
def gunicorn(environment, folder):
    port = processes.free_port()
    command = [sys.executable, "-m", "gunicorn", "elearning_site.wsgi", f"--bind=127.0.0.1:{port}"]
    with Server(
        [*command, "--workers=2", "--threads=4", "--preload", "--no-control-socket"],
        folder / "gunicorn.log",
        environment | {"DJANGO_HTTPS": "1"},
        lambda: processes.answers(port),
    ) as server:
        server.port = port
        yield server.start()


@pytest.fixture(scope="session")
def wake(broker):
    """Send a course's wake-up, as a save in a web process would."""
    sender = Celery(broker=broker.url, set_as_current=False, fixups=[])

    def send(course_id, **options):
        with suppress(OperationalError):
            sender.send_task(tasks.mine_course.name, [course_id], **options)

    return send


@pytest.fixture(autouse=True)
def wake_ups(monkeypatch, wake):
    monkeypatch.setattr(tasks, "wake_worker", wake)


class Trap:
    """Holds the next worker that reaches a point of tests/servers/worker.py."""

    def __init__(self, folder, point):
        self.file = folder / point
        self.file.touch()

    def caught(self):
        """Waits for a worker, and returns its process id."""
        return int(eventually(self._held, f"a worker at {self.file.name}")[0].suffix[1:])

    def catch_next(self):
        """Let the worker go, and hold whichever comes next."""
        held = self._held()
        self.file.touch()
        held[0].unlink()

    def release(self):
        for file in (self.file, *self._held()):
            file.unlink(missing_ok=True)

    def _held(self):
        return list(self.file.parent.glob(f"{self.file.name}.*"))


@pytest.fixture
def trap(folder):
    with ExitStack() as stack:

        def set_at(point):
            trap = Trap(folder, point)
            stack.callback(trap.release)
            return trap

        yield set_at


class Watched(Editor):
    """A mined course with a renamed topic and a pin, and what must hold once workers are done."""

    def __init__(self):
        super().__init__(Course.objects.create(slug=secrets.token_hex(4), language="en"))

    def fill(self):
        with transaction.atomic():
            for number in (0, 1, 2, 3, 4, 5, 7, 8, 9):
                self.add(number)
        self.wait()
        self.pinned = self.course.resources.earliest("pk")
        self.named = self.pinned.placement.topic
        with transaction.atomic():
            made = curate.rename(self.named, "Week 1"), curate.pin(self.pinned, self.named)
        self.corrections |= {correction.pk for correction in made}
        self.wait()
        self.assert_nothing_lost()
        return self

    def wait(self):
        eventually(lambda: not self.course.pending.exists(), "an empty queue")

    def ledger(self, columns):
        sql = f"SELECT {columns} FROM ledger WHERE course = %s"
        return Counter(databases.rows(sql, self.course.pk))

    def settle(self):
        """Wait for the workers. Then no queued row was committed twice, and no save missed."""
        self.wait()
        assert [str(fault) for fault in integrity.faults(self.course)] == []
        self.assert_nothing_lost()
        self.assert_all_mined()
        assert set(self.ledger("task").values()) == {1}
        ready = self.course.resources.filter(state="ready").values_list("pk", "version")
        mined = self.ledger("resource, version")
        return {mined[each] for each in ready}

    def assert_recovers(self):
        """Each resource's last save was mined once, and the topics stand as they were corrected."""
        assert self.settle() == {1}
        home = self.course.placements.get(pk=self.pinned.pk).topic
        assert (home.address, home.name) == (self.named.address, "Week 1")


@pytest.fixture
def site(workers):
    return Watched().fill()
