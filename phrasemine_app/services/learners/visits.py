"""Record a page's view from one thread, so that a busy or broken database cannot hold the page."""

import logging
import threading
from functools import partial

from django.db import connection, transaction

from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity

logger = logging.getLogger(__name__)

MOST_WAITING = 10_000

_lock = threading.Lock()
_waiting: dict[tuple[object, int], Viewer] = {}
"""By account and resource, the oldest first. The thread runs for as long as there are any."""


def note(viewer: Viewer, resource_id: int) -> None:
    """Queue the recording of a resource's view. It makes no query, and never waits."""
    if viewer.learns:
        transaction.on_commit(partial(_hand_over, viewer, resource_id), robust=True)


def _hand_over(viewer: Viewer, resource_id: int) -> None:
    with _lock:
        if not _waiting:
            # Not a daemon, so a process that is asked to stop first records what is waiting.
            threading.Thread(target=_record, name="phrasemine-visits", daemon=False).start()
        if len(_waiting) < MOST_WAITING:
            _waiting[getattr(viewer.user, "pk", None), resource_id] = viewer


def _record() -> None:
    more = True
    while more:
        with _lock:
            visit, viewer = next(iter(_waiting.items()))
        try:
            activity.record_view(viewer, visit[1])
        except Exception as error:
            logger.warning("A view in course %s was not recorded: %s", viewer.course.pk, error)
            connection.close_if_unusable_or_obsolete()
        with _lock:
            del _waiting[visit]
            more = bool(_waiting)
    connection.close()
