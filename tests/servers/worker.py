"""The site's Celery app, with points at which a test can hold a worker, and a ledger of commits.

`celery -A tests.servers.worker worker`
"""

import os
import signal
import time
from contextlib import suppress
from functools import wraps
from pathlib import Path

import django
from celery.signals import task_postrun
from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.db import connection

from elearning_site.celery import app

django.setup()
settings.PHRASEMINE |= {"LEASE_SECONDS": float(os.environ["LEASE_SECONDS"]), "SWEEP_SECONDS": 0.5}

from phrasemine_app.models import Resource  # noqa: E402
from phrasemine_app.services import importing  # noqa: E402
from phrasemine_app.services.importing.batch import Batch  # noqa: E402
from phrasemine_app.services.jobs import leases, progress  # noqa: E402
from phrasemine_app.services.learners import grouping  # noqa: E402
from phrasemine_app.services.mining import batches, engines  # noqa: E402
from phrasemine_app.services.resources import reading  # noqa: E402

__all__ = ["app"]

TRAPS = Path(os.environ["TRAPS"])
leases.IDLE_LEASES, progress.QUIET_SECONDS = 2.6, 0
# As a host may have it. Some traps hold a worker for longer, which must not end its task.
app.conf.update(CELERY_TASK_SOFT_TIME_LIMIT=3, CELERY_TASK_TIME_LIMIT=4)


def before(module, name):
    def attach(action):
        function = getattr(module, name)

        @wraps(function)
        def wrapped(*args, **options):
            action(*args)
            return function(*args, **options)

        setattr(module, name, wrapped)

    return attach


def hold(point):
    """The first worker to come by springs the trap, and waits until the test removes its file."""
    held = TRAPS / f"{point}.{os.getpid()}"
    with suppress(FileNotFoundError):
        (TRAPS / point).rename(held)
    while held.exists():
        time.sleep(0.02)


def die_of(poison, resource_ids):
    if Resource.objects.filter(pk__in=resource_ids, title=poison).exists():
        os.kill(os.getpid(), signal.SIGKILL)


@task_postrun.connect
def say_done(args, **_):
    for course_id in args:
        os.write(2, f"Process {os.getpid()} has ended its turn at {course_id}\n".encode())


@before(importing, "import_upload")
def unpacking(*_):
    hold("unpacking")


@before(Batch, "write")
def stored_files(*_):
    """The items' files are in the storage, and no row names them yet."""
    hold("files-stored")


@before(FileSystemStorage, "_save")
def saving(*_):
    if (TRAPS / "disk-full").exists():
        Path("/dev/full").write_text("Linux refuses this as a full disk does.")


@before(reading, "_analyse")
def analysing(item, *_):
    hold("reading")
    if item.document and item.title == "Kills its reader":
        os.kill(os.getpid(), signal.SIGKILL)


@before(engines, "record")
def mining(state, engine, update, *_):
    """The engine in memory has changed, and nothing is stored yet."""
    hold("mining")
    die_of("Kills its miner", update.entries)


@before(batches, "_commit")
def before_commit(*_):
    hold("before-commit")


@before(batches, "_store_changes")
def note_commit(course_id, outcome):
    """Written in the commit's own transaction, so the ledger holds just what was committed."""
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO ledger (course, task, resource, version) VALUES (%s, %s, %s, %s)",
            [
                (course_id, task.id, task.resource_id, outcome.versions.get(task.resource_id))
                for task in outcome.done
            ],
        )


@before(batches, "_mark_ready")
def in_commit(*_):
    """The pages' rows are written, and the transaction is still open."""
    hold("in-commit")


@before(grouping, "_commit")
def grouped(*_):
    """The class is grouped, and nothing is stored yet."""
    hold("grouping")


@before(grouping, "_store_groups")
def in_groups_commit(*_):
    """Profiles are written, and the transaction is still open."""
    hold("in-grouping-commit")
