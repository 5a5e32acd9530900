"""Record what a page's visitor did before the page is sent, unless that would hold the page up.

The write uses the request's own connection, so a process that is killed later loses nothing. If it
would have to wait for a lock, it is handed to one thread, which waits in its place.
"""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet

from phrasemine_app.models import Learner
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.learners import activity

logger = logging.getLogger(__name__)

Write = Callable[[Learner | None], None]
"""It is given the learner's locked row, if they have one yet."""

MOST_WAITING = 10_000
SQLITE_WAIT = 100
"""Milliseconds. SQLite has one lock for all writers, which other pages take for a moment."""

_lock = threading.Lock()
_waiting: deque[Callable[[], None]] = deque()
"""The oldest first. The thread runs for as long as there are any."""


def note(viewer: Viewer, resource_id: int) -> None:
    """Record a resource's view, once the current transaction has committed."""
    record(viewer, partial(activity.record_view, viewer, resource_id))


def record(viewer: Viewer, write: Write) -> None:
    """Make a write on a learner's behalf, once the current transaction has committed.

    Nothing is written of one who has opted out.
    """
    if viewer.learns:
        transaction.on_commit(lambda: _write_or_hand_over(viewer, write), robust=True)


@transaction.atomic
def _write(viewer: Viewer, write: Write, *, nowait: bool = False) -> None:
    learner = next(iter(_locked(viewer, nowait=nowait)), None)
    if not (learner and learner.opted_out):
        write(learner)


@prepared_for_viewer
def _locked(viewer: Viewer, *, nowait: bool) -> QuerySet[Learner]:
    return viewer.own_learner().select_for_update(nowait=nowait).only("opted_out", "progress")


def _write_or_hand_over(viewer: Viewer, write: Write) -> None:
    try:
        with _briefly_waiting():
            _write(viewer, write, nowait=True)
    except OperationalError:
        with _lock:
            if not _waiting:
                # Not a daemon, so a process that is asked to stop first records what is waiting.
                threading.Thread(target=_drain, name="phrasemine-visits", daemon=False).start()
            if len(_waiting) < MOST_WAITING:
                _waiting.append(partial(_write, viewer, write))


@contextmanager
def _briefly_waiting() -> Iterator[None]:
    """Shorten SQLite's wait for its lock, since it has no `nowait`."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    run = connection.connection.execute
    [usual] = run("PRAGMA busy_timeout").fetchone()
    run(f"PRAGMA busy_timeout = {SQLITE_WAIT}")
    try:
        yield
    finally:
        run(f"PRAGMA busy_timeout = {usual}")


def _drain() -> None:
    more = True
    while more:
        with _lock:
            write = _waiting[0]
        try:
            write()
        except Exception as error:
            logger.warning("A learner's visit was not recorded: %s", error)
            connection.close_if_unusable_or_obsolete()
        with _lock:
            _waiting.popleft()
            more = bool(_waiting)
    connection.close()
