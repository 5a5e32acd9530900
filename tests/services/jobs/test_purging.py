"""Deleted and replaced words leave every table within a day, with no one asking."""

from datetime import timedelta

import pytest
import zstandard
from django.apps import apps
from django.utils import timezone

from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.models import MiningState, Revision, SnapshotPart
from phrasemine_app.services import work
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.jobs import purging
from phrasemine_app.services.jobs.leases import Lease
from phrasemine_app.services.mining import engines, mine_batch
from phrasemine_app.services.topics import curate
from tests.conftest import lesson_text
from tests.services import actions

SECRET = "The zorblax is a zorblax. " * 8


def tables_with(word):
    def plain(value):
        data = bytes(value) if isinstance(value, bytes | memoryview) else str(value).encode()
        return zstandard.decompress(data) if data.startswith(zstandard.FRAME_HEADER) else data

    return {
        model.__name__
        for model in apps.get_models()
        for row in model._base_manager.values_list()
        if any(word.encode() in plain(value).lower() for value in row)
    }


@pytest.fixture
def a_day_passes(monkeypatch):
    """Workers sweep every hour, and nothing else happens."""

    def wait():
        for _ in range(23):
            later = timezone.now() + timedelta(hours=1)
            monkeypatch.setattr(timezone, "now", lambda later=later: later)
            for course_id in work.courses_owed_work():
                work.take_turn(course_id)

    return wait


def topics(course):
    return set(course.topics.filter(retired=False).values_list("address", "label", "parent"))


REMOVALS = {
    "delete": lambda rows: rows.delete(),
    "edit": lambda rows: rows.update(body=lesson_text("cells", 7)),
    "edit that fails": lambda rows: rows.update(body=" "),
}


@pytest.mark.parametrize("standing", [{}, {"restricted": True}, {"published": False}], ids=str)
@pytest.mark.parametrize("how", REMOVALS)
def test_no_table_keeps_the_words(mined_course, add_lesson, mine, a_day_passes, how, standing):
    resource = add_lesson("cells", 7, SECRET, **standing)
    mine(mined_course)
    actions.record(mined_course, "ana", "cells-7", "bookmark")
    work.group(mined_course)
    REMOVALS[how](mined_course.resources.filter(pk=resource.pk))
    mine(mined_course)
    before = topics(mined_course)
    assert "IndexLeaf" in tables_with("zorblax")
    if how != "delete":
        Revision.objects.all().delete()  # staff keep an earlier version until they delete it
    a_day_passes()
    assert tables_with("zorblax") == set()
    assert "zorblax" not in engines.store._cache[mined_course.pk].value.dig.vocabulary.forms
    assert topics(mined_course) == before
    assert integrity.faults(mined_course) == []
    revision = MiningState.objects.get().revision
    a_day_passes()
    assert MiningState.objects.get().revision == revision


def test_a_replaced_books_words_go(course, add_lesson, mine, a_day_passes, book):
    resource = add_lesson("cells", 0, body="", file=book(SECRET))
    mine(course)
    assert {"SnapshotPart", "IndexLeaf"} <= tables_with("zorblax")
    resource.file = book()
    resource.save()
    a_day_passes()
    assert tables_with("zorblax") == set()


def test_an_emptied_course_keeps_no_words(mined_course, a_day_passes):
    mined_course.resources.all().delete()
    a_day_passes()
    assert tables_with("tariff") == set()


def test_a_rebuild_that_comes_before_the_edit_is_read_is_not_the_last(
    mined_course, add_lesson, mine, a_day_passes
):
    resource = add_lesson("cells", 7, SECRET)
    mine(mined_course)
    mined_course.resources.filter(pk=resource.pk).update(body=lesson_text("cells", 7))
    MiningState.objects.update(purge_due=timezone.now())
    purging.sweep()
    mine_batch(mined_course.pk)
    a_day_passes()
    assert tables_with("zorblax") == {"Revision"}


def test_what_was_deleted_before_an_upgrade_goes(mined_course, add_lesson, mine, a_day_passes):
    resource = add_lesson("cells", 7, SECRET)
    mine(mined_course)
    resource.delete()
    mine(mined_course)
    MiningState.objects.update(purge_due=None, stamp="older", error="It could not be rebuilt.")
    a_day_passes()
    assert tables_with("zorblax") == set()


def test_a_course_that_cannot_be_rebuilt_keeps_no_words_either(
    mined_course, add_lesson, mine, a_day_passes, monkeypatch
):
    resource = add_lesson("cells", 7, SECRET)
    mine(mined_course)
    resource.delete()
    mine(mined_course)
    monkeypatch.setattr(Engine, "update", None)
    a_day_passes()
    assert MiningState.objects.get().error
    assert tables_with("zorblax") == set()


def test_the_parts_that_a_dead_worker_left_go_once_its_lease_has(mined_course, a_day_passes):
    SnapshotPart.objects.create(
        course=mined_course, tag="lost", data=zstandard.compress(b"zorblax")
    )
    Lease(MiningState.objects.all()).take()
    purging.sweep()
    assert tables_with("zorblax") == {"SnapshotPart"}
    a_day_passes()
    assert tables_with("zorblax") == set()
    assert integrity.faults(mined_course) == []


def test_an_idle_worker_lets_go_of_its_engines(mined_course):
    expiry = engines.store._cache[mined_course.pk].expiry
    assert expiry.is_alive()
    expiry.function(*expiry.args)
    assert mined_course.pk not in engines.store._cache


def test_a_purge_moves_no_address_or_label(sample_course, mine, a_day_passes):
    def concepts():
        return set(sample_course.concepts.values_list("number", "label"))

    leaves = sample_course.topics.filter(own_size__gt=2).order_by("number")
    curate.merge(leaves[0], leaves[1])
    sample_course.resources.first().delete()
    mine(sample_course)
    before, named = topics(sample_course), concepts()
    homes = dict(sample_course.placements.values_list("pk", "topic"))
    revision = MiningState.objects.get().revision
    a_day_passes()
    assert MiningState.objects.get().revision > revision
    assert topics(sample_course) == before
    assert dict(sample_course.placements.values_list("pk", "topic")) == homes
    # Concepts are drawn afresh, as they are whenever a fifth of the course has changed.
    assert len(concepts() & named) > 0.7 * len(named)
