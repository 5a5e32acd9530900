"""The Celery tasks, the wake-up that a save sends, and the sweep that makes up for a lost one."""

import logging
import threading
from contextlib import closing
from typing import Any

from celery import bootsteps, shared_task
from celery.signals import worker_init
from django.db import connection

from phrasemine_app.conf import options
from phrasemine_app.lti import roster
from phrasemine_app.models import Course, CourseLink, TeamSet
from phrasemine_app.services import work
from phrasemine_app.services.jobs import heartbeat, queue
from phrasemine_app.services.jobs.leases import transactions_limited
from phrasemine_app.services.learners import activity, searches
from phrasemine_app.services.resources import publishing
from phrasemine_app.sync import following, teams

logger = logging.getLogger(__name__)

DAY = 24 * 60 * 60
LONG: dict[str, Any] = {"ignore_result": True, "soft_time_limit": DAY, "time_limit": DAY + 60}
"""The options of every task. A host's time limits are for its own tasks, and an import may take
longer. Leases and the limits on reading a file watch over these."""
MOST_LATE_SYNCS = 20


# Acknowledged late, so that a busy worker does not hold the next message while another is idle.
@shared_task(name="phrasemine.mine_course", acks_late=True, **LONG)
@transactions_limited()
def mine_course(course_id: int) -> None:
    """Do the next batch of a course's queued work."""
    heartbeat.beat()
    with heartbeat.reporting_faults():
        if not mine_course.app.conf.task_always_eager:
            # A long import fills the queue, and what an LMS has hidden cannot wait behind it.
            for link_id in following.due(late=True).values_list("pk", flat=True)[:MOST_LATE_SYNCS]:
                following.sync_if_due(link_id)
        work.take_turn(course_id)


@shared_task(name="phrasemine.sync_roster", **LONG)
@transactions_limited()
def sync_roster(link_id: int) -> None:
    """Sync an LTI course's roster, if that is due."""
    roster.sync_if_due(link_id)


def ask_for_roster(link: CourseLink, asker: Any = None) -> None:
    """Queue a roster sync for the next sweep, or run it now if tasks are eager."""
    roster.ask(link, asker)
    if sync_roster.app.conf.task_always_eager:
        sync_roster(link.pk)


@shared_task(name="phrasemine.sync_course", **LONG)
@transactions_limited()
def sync_course(link_id: int) -> None:
    """Bring a course into line with its LMS, if that is due."""
    following.sync_if_due(link_id)


def ask_for_sync(link: CourseLink) -> None:
    """Queue a sync of a course's material for the next sweep, or run it now if tasks are eager."""
    following.ask(link)
    sync_if_eager(link)


def sync_if_eager(link: CourseLink) -> None:
    """Run a sync that is due, on a site that has no worker to do so."""
    if sync_course.app.conf.task_always_eager:
        sync_course(link.pk)


@shared_task(name="phrasemine.send_teams", **LONG)
@transactions_limited()
def send_teams(team_set_id: int) -> None:
    """Send a set of teams to its course's LMS, if that is due."""
    teams.send_if_due(team_set_id)


def ask_to_send(team_set: TeamSet) -> None:
    """Queue the sending of teams for the next sweep, or do it now if tasks are eager."""
    teams.ask(team_set)
    if send_teams.app.conf.task_always_eager:
        send_teams(team_set.pk)


@shared_task(name="phrasemine.sweep", **LONG)
@transactions_limited()
def sweep() -> None:
    """Do the periodic chores, and send a task for each course, roster and sync with work due."""
    heartbeat.beat()
    activity.expire()
    searches.expire()
    publishing.follow_dates()
    for link_id in following.due().values_list("pk", flat=True):
        sync_course.apply_async((link_id,), retry=False)
    for team_set_id in teams.due().values_list("pk", flat=True):
        send_teams.apply_async((team_set_id,), retry=False)
    for course_id in work.courses_owed_work():
        mine_course.apply_async((course_id,), retry=False)
    for link_id in roster.due().values_list("pk", flat=True):
        sync_roster.apply_async((link_id,), retry=False)


def work_gets_done() -> bool:
    """Say whether a worker is running, or tasks run in the process that sends them."""
    return bool(mine_course.app.conf.task_always_eager) or heartbeat.is_beating()


def quote_if_no_worker(course_id: int) -> None:
    """Write a course's owed summaries and definitions on a thread, if no worker is there to.

    A site may do without workers, by importing with `--wait`, which returns before these are done.
    """

    def quote() -> None:
        with closing(connection), transactions_limited():
            work.quote(course_id)

    is_owed = queue.holds(course_id, queue.Job.QUOTE)
    if is_owed and not queue.holds(course_id, *queue.URGENT) and not work_gets_done():
        threading.Thread(target=quote, name="phrasemine-quote", daemon=True).start()


def group_if_no_worker(course: Course) -> None:
    """Bring a course's groups up to date for staff who ask to see them, if no sweep will."""
    if mine_course.app.conf.task_always_eager or not heartbeat.is_beating():
        work.group_if_behind(course)


class Waker:
    """Sends wake-ups from one thread, so that a dead or frozen broker cannot stall a save."""

    WAIT_SECONDS = 0.2
    """Seconds that a caller waits, so that a script's last message leaves before it exits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unsent: dict[int, Any] = {}
        self._sender: threading.Thread | None = None

    def __call__(self, course_id: int) -> None:
        # Resolved here, since Celery's current app belongs to the calling thread.
        task = mine_course.app.tasks[mine_course.name]
        if task.app.conf.task_always_eager:
            task.apply((course_id,))
            return
        with self._lock:
            self._unsent[course_id] = task
            if self._sender is not None and self._sender.is_alive():
                return
            sender = threading.Thread(target=self._send, name="phrasemine-wake", daemon=True)
            self._sender = sender
            sender.start()
        sender.join(self.WAIT_SECONDS)

    def _send(self) -> None:
        while True:
            with self._lock:
                if not self._unsent:
                    self._sender = None
                    return
                course_id = next(iter(self._unsent))
                task = self._unsent.pop(course_id)
            try:
                task.apply_async((course_id,), retry=False)
            except Exception as error:  # each transport has errors of its own
                logger.warning("No wake-up for course %s; the sweep will do: %s", course_id, error)


wake_worker = Waker()


class SweepStep(bootsteps.StartStopStep):
    """Sweeps when a worker starts and then on its own timer, so that no beat process is needed."""

    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        seconds = options().sweep_seconds
        task = parent.app.tasks[sweep.name]

        def send() -> None:
            try:
                task.apply_async(retry=False)
            except Exception as error:
                logger.warning("No sweep this time: %s", error)

        self.timers = [
            parent.timer.call_after(0, send),
            parent.timer.call_repeatedly(seconds, send),
        ]

    def stop(self, parent: Any) -> None:
        for timer in getattr(self, "timers", ()):
            timer.cancel()


@worker_init.connect
def add_sweep(sender: Any, **_: Any) -> None:
    sender.app.steps["worker"].add(SweepStep)
