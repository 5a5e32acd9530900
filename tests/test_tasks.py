import threading
import time
from unittest.mock import Mock

import pytest
from celery.contrib.testing.worker import start_worker
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from pytest_django.asserts import assertContains

from elearning_site.celery import app
from phrasemine_app import tasks
from phrasemine_app.conf import options
from phrasemine_app.engine.printed import corephrase, shc, similarity


def wait_until_mined(course, count):
    deadline = time.monotonic() + 60
    while course.placements.count() < count and time.monotonic() < deadline:
        time.sleep(0.05)
    assert course.placements.count() == count


@pytest.fixture
def sending(monkeypatch):
    """Use a real waker, with this function in place of the broker."""

    def arrange(send):
        monkeypatch.setattr(tasks, "wake_worker", tasks.Waker())
        monkeypatch.setattr(app.tasks[tasks.mine_course.name], "apply_async", send)

    return arrange


def test_a_save_outlives_a_dead_broker(transactional_db, course, add_lesson, sending, caplog):
    def refuse(*args, **options):
        raise ConnectionRefusedError

    sending(refuse)
    add_lesson("cells", 0)
    assert course.pending.exists()
    assert "No wake-up" in caplog.text


def test_a_save_does_not_wait_for_a_frozen_broker(transactional_db, course, add_lesson, sending):
    thawed, sent = threading.Event(), []
    sending(lambda *args, **options: sent.append(thawed.wait(30)))
    for number in range(3):
        add_lesson("cells", number)
    assert not sent
    thawed.set()


def test_a_worker_sweeps_at_start_and_on_a_timer(transactional_db, course, add_lesson, settings):
    settings.PHRASEMINE = {"SWEEP_SECONDS": 0.3}

    add_lesson("cells", 0)
    with start_worker(app, perform_ping_check=False, shutdown_timeout=30):
        wait_until_mined(course, 1)
        add_lesson("cells", 1)
        wait_until_mined(course, 2)


@pytest.mark.parametrize(
    ("choice", "module", "step"),
    [
        ({"similarity": "printed"}, similarity, "phrase_similarity"),
        ({"clustering": "printed"}, shc, "ratio"),
        ({"keyphrases": "corephrase-2"}, corephrase, "scores"),
    ],
    ids=["DIG similarity", "SHC", "CorePhrase"],
)
def test_a_printed_method_takes_a_save_through_celery_to_a_topic_page(
    transactional_db, request, client, instructor, settings, monkeypatch, choice, module, step
):
    # Frequent sweeps keep the worker from blocking on an empty queue, so that it stops at once.
    settings.PHRASEMINE = {"METHODS": choice, "SWEEP_SECONDS": 0.2}
    course, add_lesson = map(request.getfixturevalue, ("distinct_lessons", "add_lesson"))
    monkeypatch.setattr(tasks, "wake_worker", tasks.Waker())
    monkeypatch.setattr(module, step, printed := Mock(wraps=getattr(module, step)))

    with start_worker(app, perform_ping_check=False, shutdown_timeout=30):
        saved = add_lesson("markets", 7, "The quota is a ration. " * 9, title="Tariff quotas")
        wait_until_mined(course, 16)

    assert printed.called
    topic = course.placements.get(resource=saved).topic
    assert topic == course.placements.get(resource__key="markets-0").topic
    client.force_login(instructor)
    page = client.get(reverse("phrasemine:topic", args=[course.slug, topic.address]))
    for text in ("Tariff quotas", topic.label, "per cent of the fit needed to join"):
        assert text
        assertContains(page, text)


def test_a_mistyped_setting_is_named(settings):
    settings.PHRASEMINE = {"SWEEP_SECOND": 1}
    with pytest.raises(ImproperlyConfigured, match="SWEEP_SECOND"):
        options()
