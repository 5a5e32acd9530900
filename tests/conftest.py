"""Fixtures for every test of the app.

Nothing is mined until a test calls `mine(course)`, or asks for `eager` workers.
"""

import gc
import random
import shutil

import hypothesis
import pytest
from hypothesis.internal.conjecture import engine as conjecture

from phrasemine_app import tasks
from phrasemine_app.models import Course, Membership, Resource, Role
from phrasemine_app.services import caching, work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.export import export_course
from tests.replaying import build_once

SUBJECTS = {
    "cells": "cell membrane, nuclear envelope, protein synthesis, ribosome, cytoplasm, organelle",
    "markets": "demand curve, market equilibrium, price ceiling, trade surplus, tariff, monopoly",
    "motion": "net force, angular momentum, kinetic energy, friction, velocity, acceleration",
}
SENTENCES = ("The {} is about the {}.", "With the {} there is a {}.", "A {} has its {}.")

# Unbounded, a failing property test would shrink for five minutes and then be run again to explain.
conjecture.MAX_SHRINKING_SECONDS = 10
hypothesis.settings.register_profile(
    "quick", derandomize=True, deadline=None, phases=["explicit", "generate", "shrink"]
)
hypothesis.settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """Start the slow hosting tests first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name != "hosting")


def pytest_collection_finish():
    """Collect garbage less often, and never among the modules and tests, which all stay alive."""
    gc.freeze()
    gc.set_threshold(20_000)


def lesson_text(subject, number):
    """Prose in the subject's own terms, different for each number."""
    chance, terms = random.Random(f"{subject} {number}"), SUBJECTS[subject].split(", ")
    return " ".join(chance.choice(SENTENCES).format(*chance.sample(terms, 2)) for _ in range(14))


@pytest.fixture(autouse=True)
def wake_ups(monkeypatch):
    """The ids of the courses that workers were woken for. No message is sent."""
    woken = []
    monkeypatch.setattr(tasks, "wake_worker", woken.append)
    return woken


@pytest.fixture(autouse=True)
def nothing_cached():
    """Tests that replay one fixture's rows have one edition, and then write straight to tables."""
    caching.clear()


@pytest.fixture(autouse=True)
def workers_may_start(monkeypatch):
    """An embedded worker that was slow to stop leaves Celery's flag set, which stops the next."""
    monkeypatch.setattr("celery.worker.state.should_stop", None)


@pytest.fixture(autouse=True)
def libreoffice_hidden(monkeypatch):
    """Pages are the same on every machine. The tests of conversion override this fixture."""
    which, hidden = shutil.which, ("soffice", "libreoffice")
    monkeypatch.setattr(
        shutil, "which", lambda name, *a, **k: None if name in hidden else which(name, *a, **k)
    )


@pytest.fixture
def eager(wake_ups, monkeypatch):
    """Each wake-up is worked at once. It follows a commit, so use `transactional_db`."""
    monkeypatch.setattr(tasks, "wake_worker", work.take_turn)


@pytest.fixture
def mine(db):
    return work.mine


@pytest.fixture
def course(db):
    return Course.objects.create(slug="science", title="Science")


@pytest.fixture
def add_lesson(course):
    """Save a published lesson with the key `cells-3`, say. `extra` is added to its text."""

    def add(subject, number, extra="", **fields):
        terms = SUBJECTS[subject].split(", ")
        defaults = {
            "course": course,
            "key": f"{subject}-{number}",
            "title": terms[number % len(terms)].capitalize(),
            "body": f"{lesson_text(subject, number)} {extra}".strip(),
            "published": True,
        }
        return Resource.objects.create(**defaults | fields)

    return add


@pytest.fixture
def mined_course(course, add_lesson, mine):
    """Five lessons on each of three subjects, mined."""

    def build():
        for subject in SUBJECTS:
            for number in range(5):
                add_lesson(subject, number)
        mine(course)

    build_once("mined", build)
    return course


@pytest.fixture
def distinct_lessons(course, add_lesson, mine):
    """Each lesson has some words of its own, so that none is taken for a copy of another."""

    def build():
        for subject in SUBJECTS:
            for number in range(5):
                own = (f"The {subject[:3]}{'bcdfg'[number]}{letter}on." for letter in "bcdfghjk")
                add_lesson(subject, number, " ".join(own) * 3)
        mine(course)

    build_once("distinct", build)
    return course


@pytest.fixture
def learner(course, django_user_model):
    user = django_user_model.objects.create_user("learner")
    Membership.objects.create(course=course, user=user, role=Role.LEARNER)
    return user


@pytest.fixture
def instructor(course, django_user_model):
    user = django_user_model.objects.create_user("instructor")
    Membership.objects.create(course=course, user=user, role=Role.INSTRUCTOR)
    return user


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create_user("outsider")


@pytest.fixture
def pages():
    """What a course's pages could show, as its export. Checks the stored counts on the way."""

    def shown(course, staff=False):
        viewer = Viewer(course, is_staff=staff)
        for topic in viewer.topics():
            below = viewer.topics().filter(path__startswith=topic.path)
            assert topic.count == viewer.placements().filter(topic__in=below).count()
            assert topic.own_count == viewer.members(topic).count()
        return export_course(viewer)

    return shown


@pytest.fixture
def home(course):
    """The home topic of the resource with a key."""
    return lambda key: course.placements.get(resource__key=key).topic
