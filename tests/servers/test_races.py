"""People who change things while the workers run."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import Queue

import pytest
from django.apps import apps
from django.db import connection, transaction

from phrasemine_app.models import Course, MiningState
from phrasemine_app.services.topics import curate
from testkit.processes import eventually
from tests.editor import Editor
from tests.servers.conftest import Watched, ending_its_turn
from tests.servers.databases import rows, server

POINTS = ["reading", "mining", "before-commit"]
ACTIONS = {
    "add": 24,
    "edit": 30,
    "delete": 12,
    "publish": 12,
    "restrict": 8,
    "correct": 8,
    "undo": 6,
}


def in_thread(action):
    def run():
        try:
            return action()
        finally:
            connection.close()

    return ThreadPoolExecutor(1).submit(run)


def as_far_as_it_goes(action):
    """Start it in a thread, and return once it has ended or is waiting for a lock."""
    ids = Queue()
    running = in_thread(lambda: ids.put(*rows(server().own_id)[0]) or action())
    theirs = ids.get()
    eventually(lambda: running.done() or rows(server().waits_for_a_lock, theirs))
    return running


@pytest.fixture(autouse=True)
def nothing_raises(workers):
    yield
    assert "Traceback" not in workers.said()


@pytest.mark.parametrize("point", POINTS)
@pytest.mark.parametrize("action", ["edit", "delete"])
def test_a_resource_changes_while_its_task_runs(site, trap, point, action):
    held = trap(point)
    site.edit(4)
    held.caught()
    getattr(site, action)(4 + 3 * len(site.saved))
    held.release()
    site.assert_recovers()


@pytest.mark.parametrize("point", [*POINTS, "in-commit"])
@pytest.mark.parametrize("whole", [True, False], ids=["instance", "queryset"])
def test_a_course_is_deleted_while_its_task_runs(workers, trap, point, whole):
    site, held = Watched(), trap(point)
    with transaction.atomic():
        for number in range(6):
            site.add(number)
    pid, pk = held.caught(), site.course.pk
    deleting = as_far_as_it_goes((site.course if whole else Course.objects.filter(pk=pk)).delete)
    with ending_its_turn(workers, pid):
        held.release()
    deleting.result()
    for model in apps.get_app_config("phrasemine_app").get_models():
        if hasattr(model, "course_id"):
            assert not model.objects.filter(course=pk).exists()


def test_a_delete_that_loses_a_deadlock_is_made_all_the_same(site):
    doomed = site.course.resources.latest("pk")
    with transaction.atomic():
        # MariaDB gives up the transaction that has written less, and PostgreSQL the first to wait.
        rows("INSERT INTO ledger (course) VALUES " + ", ".join(["(0)"] * 500))
        site.course.resources.select_for_update().get(pk=doomed.pk)
        deleting = as_far_as_it_goes(site.course.resources.filter(pk=doomed.pk).delete)
        MiningState.lock(site.course.pk)
    assert deleting.result()[1]["phrasemine_app.Resource"] == 1
    site.wait()


@pytest.mark.parametrize("point", ["mining", "in-commit"])
def test_corrections_made_during_mining_stand(site, trap, point):
    held = trap(point)
    site.add(10)
    held.caught()
    markets, motion = (
        site.course.placements.filter(resource__title=title).earliest("pk").topic
        for title in ("markets", "motion")
    )
    correcting = as_far_as_it_goes(
        lambda: (curate.merge(motion, markets), curate.rename(markets, "Week 2"))
    )
    held.release()
    site.corrections |= {correction.pk for correction in correcting.result()}
    site.assert_recovers()
    motion.refresh_from_db()
    assert (motion.successor, motion.successor.name) == (markets, "Week 2")


def test_four_workers_keep_up_with_a_thousand_mixed_operations(workers):
    sites = [Watched().fill() for _ in range(3)]

    def operate(seed):
        chance, editors = random.Random(seed), [Editor(site.course) for site in sites]
        for action in chance.choices(list(ACTIONS), ACTIONS.values(), k=250):
            getattr(chance.choice(editors), action)(chance.randrange(10_000))
        return editors

    threads = [in_thread(partial(operate, seed)) for seed in range(4)]
    editors = [editor for thread in threads for editor in thread.result()]
    for site in sites:
        # Publishing or restricting a version has it mined again, by a row of its own.
        assert 0 not in site.settle()
    for editor in editors:
        editor.assert_nothing_lost()
        editor.assert_all_mined()
