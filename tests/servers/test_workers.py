"""Workers that die, stall or lose their database."""

import os
import signal
import time

import pytest
from django.core.files.base import ContentFile
from django.db import transaction

from phrasemine_app.models import MiningState, SnapshotPart
from phrasemine_app.services import uploads
from phrasemine_app.services.audit import strays
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import ingest
from testkit.processes import eventually
from tests.conftest import lesson_text
from tests.servers.conftest import LEASE_SECONDS, ending_its_turn
from tests.servers.databases import server


def caught_saving(site, trap, point):
    """Save two resources, and return the trap and the process that it has caught with them."""
    held = trap(point)
    with transaction.atomic():
        site.add(10)
        site.edit(4)
    return held, held.caught()


def upload(site):
    file = ContentFile(lesson_text("motion", 20).encode(), "forces.txt")
    return uploads.receive(site.course, file, publish=True)


@pytest.mark.parametrize("point", ["reading", "mining", "before-commit"])
def test_a_worker_is_killed_and_another_is_started(site, workers, trap, point):
    caught_saving(site, trap, point)
    workers.kill()
    site.add(11)
    workers.start()
    site.assert_recovers()


def test_a_process_is_killed_with_its_commit_half_written(site, trap):
    os.kill(caught_saving(site, trap, "in-commit")[1], signal.SIGKILL)
    site.assert_recovers()


def test_a_process_is_killed_with_a_snapshot_stored_but_not_committed(site, trap):
    held = trap("before-commit")
    queue.enqueue(site.course.pk, queue.Job.SNAPSHOT)
    pid = held.caught()
    assert len(set(SnapshotPart.objects.filter(course=site.course).values_list("tag"))) == 2
    site.add(10)
    os.kill(pid, signal.SIGKILL)
    site.assert_recovers()


def test_a_process_is_killed_while_it_unpacks_and_its_files_are_found(site, trap):
    held = trap("files-stored")
    upload(site)
    os.kill(held.caught(), signal.SIGKILL)
    site.assert_recovers()
    assert site.course.uploads.get().resource.state == "ready"
    eventually(lambda: len(strays.find(site.course).doubtful) == 1, "the killed import's file")


def test_a_deploy_that_signals_every_process_fails_no_upload(site, workers, trap):
    held = trap("files-stored")
    upload(site)
    held.caught()
    workers.send(signal.SIGTERM)
    held.release()
    workers.process.wait()
    workers.kill()
    workers.start()
    site.assert_recovers()
    assert site.course.uploads.get().resource.state == "ready"


@pytest.mark.parametrize("point", ["reading", "mining", "in-commit"])
def test_a_process_is_paused_past_its_turn_and_resumed(site, workers, trap, point):
    held, pid = caught_saving(site, trap, point)
    os.kill(pid, signal.SIGSTOP)
    try:
        site.assert_recovers()
        site.edit(4 + 3 * len(site.saved))
        site.assert_recovers()
        revision = MiningState.objects.get(course=site.course).revision
    finally:
        with ending_its_turn(workers, pid):
            held.release()
            os.kill(pid, signal.SIGCONT)
    assert MiningState.objects.get(course=site.course).revision == revision
    site.assert_recovers()


@pytest.mark.parametrize("point", ["reading", "mining"])
def test_a_slow_worker_keeps_its_turn(site, trap, point):
    def holder():
        state = MiningState.objects.get(course=site.course)
        return state.holder, list(site.course.pending.order_by("pk").values_list("holder"))

    held, _ = caught_saving(site, trap, point)
    before = holder()
    time.sleep(1.6 * LEASE_SECONDS)
    assert holder() == before
    held.release()
    site.assert_recovers()


@pytest.mark.parametrize("point", ["reading", "mining", "in-commit"])
def test_dropped_connections_count_against_no_resource(site, trap, point):
    held = trap(point)
    site.add(10)
    for _ in range(queue.MAX_ATTEMPTS):
        held.caught()
        server().drop_other_connections()
        held.catch_next()
    held.release()
    site.assert_recovers()


def test_a_dropped_connection_does_not_fail_an_upload(site, trap):
    held = trap("unpacking")
    upload(site)
    held.caught()
    server().drop_other_connections()
    held.release()
    site.assert_recovers()
    assert site.course.uploads.get().state == "imported"


@pytest.mark.parametrize("title", ["Kills its reader", "Kills its miner"])
def test_a_resource_that_crashes_every_worker_fails_alone(site, title):
    with transaction.atomic():
        site.add(10)
        body = lesson_text("cells", 30)
        poison = ingest.add_resource(site.course, title=title, body=body, published=True)
        site.add(11)
    site.assert_recovers()
    poison.refresh_from_db()
    assert poison.state == "failed"
    assert "each time" in poison.error
