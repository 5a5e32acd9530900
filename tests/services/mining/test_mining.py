from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import OperationalError
from django.utils import timezone

from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.models import LoggedUpdate, MiningState, Pending, SnapshotPart
from phrasemine_app.services import work
from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.jobs import queue, snapshots
from phrasemine_app.services.mining import batches, engines, mine_batch
from phrasemine_app.services.resources import reading


def state_of(course):
    return MiningState.objects.get(course=course)


def addresses(course):
    return dict(course.placements.values_list("resource__key", "topic__address"))


@pytest.fixture
def meanwhile(monkeypatch):
    """Run something between the next batch's computing and its commit."""

    def arrange(action):
        commit = batches._commit

        def interrupted(*args):
            monkeypatch.setattr(batches, "_commit", commit)
            action()
            return commit(*args)

        monkeypatch.setattr(batches, "_commit", interrupted)

    return arrange


@pytest.fixture
def logged(mined_course, add_lesson, mine, monkeypatch):
    """A course with a snapshot and a log."""
    monkeypatch.setattr(snapshots, "REPLAY_SECONDS", 1000)
    add_lesson("cells", 5)
    mine(mined_course)
    assert LoggedUpdate.objects.count() == 1
    return mined_course


def test_an_edit_made_while_mining_stays_pending(mined_course, add_lesson, mine, meanwhile):
    resource = add_lesson("cells", 8)
    rows = mined_course.resources.filter(pk=resource.pk)
    meanwhile(lambda: rows.update(body="The demand curve sets a price ceiling."))
    reading.read_batch(mined_course.pk)
    mine_batch(mined_course.pk)
    assert rows.get().state == "pending"
    mine(mined_course)
    assert rows.get().state == "ready"
    assert "demand" in rows.get().text.blocks[0].text


def test_a_worker_that_lost_its_lease_writes_nothing(mined_course, add_lesson, meanwhile, pages):
    def take_over():
        assert mine_batch(mined_course.pk) is None
        MiningState.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
        assert mine_batch(mined_course.pk) == 1

    revision = state_of(mined_course).revision
    add_lesson("cells", 8)
    reading.read_batch(mined_course.pk)
    meanwhile(take_over)
    assert mine_batch(mined_course.pk) is None
    assert state_of(mined_course).revision == revision + 1
    assert sum(len(topic["resources"]) for topic in pages(mined_course)["topics"]) == 16


def test_a_batch_is_cut_up_only_when_it_has_stopped_two_workers(course, add_lesson, monkeypatch):
    def die(course, state, batch, report):
        sizes.append(len(batch))
        raise MemoryError

    sizes = []
    for number in range(16):
        add_lesson("cells", number)
    reading.read_batch(course.pk)
    monkeypatch.setattr(batches, "compute", die)
    for _ in range(4):
        mine_batch(course.pk)
    assert sizes == [16, 16, 2, 1]


def test_a_course_may_be_deleted_while_it_is_mined(course, add_lesson, meanwhile):
    add_lesson("cells", 0)
    meanwhile(type(course).objects.all().delete)
    work.take_turn(course.pk)
    assert not Pending.objects.exists()
    assert not MiningState.objects.exists()


def test_a_cold_worker_catches_up_without_a_rebuild(logged, add_lesson, mine):
    snapshot = state_of(logged).snapshot
    engines.store.forget_all()
    add_lesson("motion", 5)
    mine(logged)
    assert state_of(logged).snapshot == snapshot
    assert logged.placements.count() == 17


def test_a_long_log_gives_way_to_a_snapshot_after_the_save(logged, add_lesson, monkeypatch):
    before = state_of(logged).snapshot
    MiningState.objects.update(replay_seconds=snapshots.REPLAY_SECONDS)
    monkeypatch.setattr(snapshots, "PART_BYTES", 4000)
    added = add_lesson("motion", 5)
    reading.read_batch(logged.pk)
    assert mine_batch(logged.pk) == 1
    saved = state_of(logged)
    assert logged.resources.get(pk=added.pk).state == "ready"
    assert saved.snapshot == before

    monkeypatch.setattr(batches.events, "mined", pytest.fail)
    work.take_turn(logged.pk)
    state = state_of(logged)
    assert (state.revision, state.mined, state.replay_seconds) == (saved.revision, saved.mined, 0)
    assert set(SnapshotPart.objects.values_list("tag", flat=True)) == {state.snapshot} != {before}
    assert not logged.pending.exists()
    engines.store.forget_all()
    assert len(engines.store.take(state).resources) == 17


def test_waiting_saves_put_a_snapshot_off_but_not_for_ever(logged):
    before = state_of(logged).snapshot
    for times, stands in ((1, True), (2, True), (engines.PUT_OFF, False)):
        MiningState.objects.update(replay_seconds=times * snapshots.REPLAY_SECONDS)
        queue.enqueue(logged.pk, queue.Job.MINE)
        mine_batch(logged.pk)
        assert (state_of(logged).snapshot == before) is stands
        assert logged.pending.count() == stands
    assert not LoggedUpdate.objects.exists()


def test_a_worker_keeps_its_engine_when_another_only_stores_it(logged, mine):
    ours = engines.store._cache.pop(logged.pk)
    queue.enqueue(logged.pk, queue.Job.SNAPSHOT)
    mine(logged)
    engines.store._cache[logged.pk] = ours
    assert engines.store.take(state_of(logged)) is ours.value


@pytest.mark.parametrize(("taken", "loads"), [(1, 0), (2, 1)])
def test_a_worker_catches_up_by_the_log_across_one_snapshot(
    logged, mine, monkeypatch, taken, loads
):
    behind = engines.store._cache.pop(logged.pk)
    for _ in range(taken):
        MiningState.objects.update(replay_seconds=snapshots.REPLAY_SECONDS)
        queue.enqueue(logged.pk, queue.Job.MINE)
        mine(logged)
    engines.store._cache[logged.pk] = behind
    load = Mock(wraps=engines.store._load_snapshot)
    monkeypatch.setattr(engines.store, "_load_snapshot", load)
    assert len(engines.store.take(state_of(logged)).resources) == 16
    assert load.call_count == loads


@pytest.mark.parametrize(
    "damage",
    [lambda: LoggedUpdate.objects.all().delete(), lambda: SnapshotPart.objects.update(data=b"x")],
)
def test_a_damaged_engine_is_rebuilt_with_its_addresses(logged, add_lesson, mine, damage):
    before, snapshot = addresses(logged), state_of(logged).snapshot
    damage()
    engines.store.forget_all()
    add_lesson("motion", 5)
    mine(logged)
    assert state_of(logged).snapshot != snapshot
    assert addresses(logged).items() > before.items()


def test_the_sweep_rebuilds_after_an_upgrade(mined_course, mine, monkeypatch):
    from phrasemine_app.services.texts import language

    before = addresses(mined_course)
    assert work.courses_owed_work() == []
    for module in (engines, language):
        monkeypatch.setattr(module, "ANALYSER_VERSION", "next")
    assert work.courses_owed_work() == [mined_course.pk]
    mine(mined_course)
    assert work.courses_owed_work() == []
    assert set(mined_course.resources.values_list("text__stamp", flat=True)) == {"next en"}
    assert addresses(mined_course) == before


def test_a_resource_that_breaks_the_engine_fails_alone(mined_course, add_lesson, mine, monkeypatch):
    added = [add_lesson("cells", number) for number in range(5, 9)]
    update = Engine.update

    def breaking(engine, change, *args):
        if added[1].pk in change.entries:
            raise RuntimeError
        return update(engine, change, *args)

    monkeypatch.setattr(Engine, "update", breaking)
    mine(mined_course)
    assert list(mined_course.resources.exclude(state="ready")) == [added[1]]
    assert mined_course.placements.count() == 18


def test_a_dropped_connection_counts_against_no_resource(course, add_lesson, meanwhile, mine):
    def drop():
        raise OperationalError

    add_lesson("cells", 0)
    for _ in range(5):
        meanwhile(drop)
        with pytest.raises(OperationalError):
            mine(course)
    mine(course)
    assert course.resources.get().state == "ready"


def test_a_resource_that_drops_every_connection_fails_in_the_end(course, add_lesson, monkeypatch):
    def too_large(texts, stamp):
        if texts:
            raise OperationalError

    monkeypatch.setattr(reading, "store_texts", too_large)
    add_lesson("cells", 0)
    for _ in range(queue.MAX_ATTEMPTS * queue.OUTAGES_PER_ATTEMPT):
        with pytest.raises(OperationalError):
            work.take_turn(course.pk)
    work.take_turn(course.pk)
    assert course.resources.get().state == "failed"


def test_a_long_turn_does_a_save_in_another_course_on_its_way(course, add_lesson, monkeypatch):
    monkeypatch.setattr(work, "GIVE_WAY_SECONDS", 0)
    monkeypatch.setattr(work, "FEW", 2)
    monkeypatch.setattr(reading, "BATCH_ROWS", 2)
    small, large = (type(course).objects.create(slug=slug) for slug in ("small", "large"))
    for number in range(4):
        add_lesson("cells", number)
        add_lesson("cells", number, course=large)
    add_lesson("cells", 0, course=small)
    work.take_turn(course.pk)
    assert state_of(small).mined < state_of(course).mined
    assert large.pending.count() == 4


def test_the_cache_of_engines_is_bounded(mined_course, add_lesson, mine, settings):
    settings.PHRASEMINE = {"ENGINE_CACHE_BYTES": 1}
    other = type(mined_course).objects.create(slug="other")
    add_lesson("cells", 0, course=other)
    mine(other)
    assert list(engines.store._cache) == [other.pk]


def test_a_course_finds_its_language(course, add_lesson, mine):
    body = "La fuerza neta sobre un cuerpo es igual a su masa multiplicada por la aceleración. "
    add_lesson("motion", 0, body=body * 5)
    mine(course)
    assert state_of(course).language == "es"


def test_programs_with_the_same_names_in_them_are_duplicates_only_if_identical(
    mined_course, mine, tmp_path
):
    for folder, sign in {"a": "*", "b": "+", "c": "*"}.items():
        (tmp_path / "code" / folder).mkdir(parents=True)
        (tmp_path / "code" / folder / "pay.py").write_text(f"wage = price {sign} demand")
    import_paths(mined_course, [tmp_path / "code"], publish=True)
    mine(mined_course)
    copies = mined_course.placements.exclude(duplicate_of=None)
    found = copies.values_list("resource__source_key", "duplicate_of__source_key")
    assert [*found] == [("c/pay.py", "a/pay.py")]
