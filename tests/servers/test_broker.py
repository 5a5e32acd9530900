"""A broker that stops, freezes, forgets or repeats itself."""

import signal
import time

import pytest
from django.urls import reverse

from phrasemine_app.models import MiningState
from testkit.processes import eventually
from tests.conftest import lesson_text
from tests.servers.visitor import Visitor

PROMPT = 5
"""Seconds, on a busy machine. The broker stays down, so a save that waited for it would not end."""


@pytest.fixture
def save(site, gunicorn):
    """Add a resource through the page, so that the wake-up is the product's own."""
    visitor, address = Visitor(gunicorn.port), reverse("phrasemine:add", args=[site.course.slug])
    for _ in range(4):
        assert visitor.ask(address)[0] == 200

    def post(number):
        form = {"body": lesson_text("motion", number), "format": "text", "published": "on"}
        assert visitor.ask(address, form, PROMPT)[0] == 302

    return post


def test_saves_succeed_while_redis_is_stopped(site, broker, save):
    save(10)
    site.wait()
    broker.kill()
    try:
        for number in range(11, 16):
            save(number)
        assert site.course.pending.count() == 5
    finally:
        broker.start()
    site.assert_recovers()
    assert site.course.placements.count() == 15


def test_saves_succeed_while_redis_is_frozen(site, broker, save):
    save(10)
    site.wait()
    broker.send(signal.SIGSTOP)
    try:
        for number in range(11, 16):
            save(number)
        # Long enough for the worker's own sockets to time out.
        time.sleep(5)
    finally:
        broker.send(signal.SIGCONT)
    site.assert_recovers()
    assert site.course.placements.count() == 15


def test_saves_are_mined_after_redis_is_flushed(site, broker, workers, save):
    workers.send(signal.SIGSTOP)
    try:
        for number in range(10, 15):
            save(number)
        eventually(lambda: broker.client.llen("celery"))
        broker.client.flushall()
    finally:
        workers.send(signal.SIGCONT)
    site.assert_recovers()
    assert site.course.placements.count() == 14


def test_duplicate_and_late_messages_change_nothing(site, workers, trap, wake):
    def turns(course_id):
        return workers.said().count(f"has ended its turn at {course_id}\n")

    held = trap("mining")
    site.add(10)
    held.caught()
    before = turns(site.course.pk)
    for _ in range(20):
        wake(site.course.pk)
    eventually(lambda: turns(site.course.pk) >= before + 20)
    held.release()
    site.assert_recovers()

    revision, before = MiningState.objects.get(course=site.course).revision, turns(site.course.pk)
    for course_id in [site.course.pk] * 5 + [10**9]:
        wake(course_id)
    eventually(lambda: turns(site.course.pk) >= before + 5 and turns(10**9))
    assert MiningState.objects.get(course=site.course).revision == revision
    assert "Traceback" not in workers.said()
