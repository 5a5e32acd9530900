"""A course's engine: kept in memory, and stored as a snapshot with a log of updates since."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

import msgspec
import zstandard
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, InterfaceError

from phrasemine_app.conf import options
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.engine.contract.schema import schema_digest
from phrasemine_app.engine.pipeline import ENGINE_VERSION, Engine, Update
from phrasemine_app.engine.search.segments import INDEX_STAMP
from phrasemine_app.engine.text.analysis import ANALYSER_VERSION
from phrasemine_app.models import LoggedUpdate, MiningState, SnapshotPart
from phrasemine_app.models.bulk import insert_rows, select_rows, select_values

logger = logging.getLogger(__name__)

PART_BYTES = 4 * 1024 * 1024
REPLAY_SECONDS = 0.5
"""A log that would take longer to replay calls for a snapshot, once no save is waiting."""
PUT_OFF = 4
"""In a course that is never idle, it grows to so many times that."""
KEPT_SECONDS = 3600
"""A worker does not hear of a purge, so it lets go of any engine that it is not using."""


@dataclass
class Held:
    """An engine, and the stored state that it matches."""

    engine: Engine
    revision: int
    fingerprint: str
    since: float = field(default_factory=time.monotonic)

    @cached_property
    def weight(self) -> int:
        return self.engine.weight


@dataclass
class Record:
    """What a commit stores of an update: the tag of a new snapshot, or else a line of the log."""

    fingerprint: str
    seconds: float = 0
    snapshot: str = ""
    update: bytes = b""
    is_news: bool = True
    """False for a snapshot of the engine as it already stood."""


_cache: dict[int, Held] = {}
"""By course, the least recently used first."""
_cache_lock = threading.Lock()
_expiry: threading.Timer | None = None


def methods() -> Methods:
    try:
        return msgspec.convert(options().methods, Methods)
    except msgspec.ValidationError as error:
        raise ImproperlyConfigured(f'PHRASEMINE["METHODS"] is wrong: {error}') from None


def current_stamp() -> str:
    """A course that was mined with another is rebuilt, and its search index with it."""
    forms = [schema_digest(Engine, Update), INDEX_STAMP]
    return sha256(codec.dump([*forms, ENGINE_VERSION, ANALYSER_VERSION, methods()])).hexdigest()


def take(state: MiningState) -> Engine | None:
    """The engine as of `state`, or None if it must be rebuilt.

    It leaves the cache, and only `keep` puts it back: after a failed commit it is simply gone.
    """
    with _cache_lock:
        held = _cache.pop(state.pk, None)
    if not state.snapshot or state.stamp != current_stamp():
        return None
    if held and (held.revision, held.fingerprint) == (state.revision, state.fingerprint):
        return held.engine
    if held and held.revision < state.revision and _catch_up(held.engine, held.revision, state):
        return held.engine
    del held  # or there would be two in memory
    return restore(state)


def restore(state: MiningState) -> Engine | None:
    """The stored engine, or None if it is damaged."""
    with _noting_damage(state):
        engine = _load_snapshot(state)
        if _catch_up(engine, state.snapshot_revision, state):
            return engine
        logger.warning("The replayed engine of course %s differs from the one stored", state.pk)
    return None


def keep(state: MiningState, engine: Engine) -> None:
    """The newest engine stays even if it alone is over the limit."""
    with _cache_lock:
        _cache[state.pk] = Held(engine, state.revision, state.fingerprint)
        excess = sum(held.weight for held in _cache.values()) - options().engine_cache_bytes
        while excess > 0 and len(_cache) > 1:
            excess -= _cache.pop(next(iter(_cache))).weight
    _expire()


def _expire() -> None:
    """Drop the engines that have been kept long enough, and come back when the next has."""
    global _expiry
    with _cache_lock:
        now = time.monotonic()
        for course_id in [pk for pk, held in _cache.items() if held.since + KEPT_SECONDS <= now]:
            del _cache[course_id]
        if _expiry:
            _expiry.cancel()
        if _cache:
            wait = min(held.since for held in _cache.values()) + KEPT_SECONDS - now
            _expiry = threading.Timer(wait, _expire)
            _expiry.daemon = True
            _expiry.start()


def forget_all() -> None:
    """Make this worker cold."""
    with _cache_lock:
        _cache.clear()


def record(
    state: MiningState, engine: Engine, update: Update, seconds: float, is_new: bool
) -> Record:
    """A line of the log, unless that would be too slow to replay or too large to store."""
    overdue = state.replay_seconds + seconds > PUT_OFF * REPLAY_SECONDS
    if not (is_new or engine.just_refitted or overdue):
        data = codec.dump(update)
        if len(data) <= PART_BYTES:
            return Record(engine.fingerprint(), seconds, update=data)
    return snapshot(state, engine, is_news=True)


def snapshot(state: MiningState, engine: Engine, *, is_news: bool) -> Record:
    """Before the commit, so that a large snapshot's parts hold no lock for long.

    They count for nothing until a commit names their tag.
    """
    tag, whole = secrets.token_hex(8), memoryview(codec.dump(engine))
    parts = [whole[start : start + PART_BYTES] for start in range(0, len(whole), PART_BYTES)]
    for part in map(_compress, parts):
        SnapshotPart.objects.create(course_id=state.pk, tag=tag, data=part)
    return Record(engine.fingerprint(), snapshot=tag, is_news=is_news)


def commit(state: MiningState, made: Record) -> None:
    """In the commit's transaction. The caller saves `state`."""
    state.revision += made.is_news
    state.fingerprint, state.stamp = made.fingerprint, current_stamp()
    if not made.snapshot:
        state.replay_seconds += made.seconds
        row = (state.revision, made.update)
        insert_rows(LoggedUpdate, ["revision", "data"], [row], course=state.pk)
        return
    SnapshotPart.objects.filter(course=state.pk).exclude(tag=made.snapshot).delete()
    # A log that leads up to the snapshot stays until the next, for other workers to catch up by.
    useless = state.revision if made.is_news else state.snapshot_revision
    LoggedUpdate.objects.filter(course=state.pk, revision__lte=useless).delete()
    state.snapshot, state.snapshot_revision = made.snapshot, state.revision
    state.replay_seconds = 0


def discard(state: MiningState) -> None:
    """Delete an engine that could not be rebuilt. The caller saves `state`."""
    SnapshotPart.objects.filter(course=state.pk).delete()
    LoggedUpdate.objects.filter(course=state.pk).delete()
    # With the stamp, so that the next upgrade tries again and the next sweep does not.
    state.snapshot, state.stamp = "", current_stamp()


def wants_snapshot(state: MiningState) -> bool:
    return bool(state.snapshot) and state.replay_seconds > REPLAY_SECONDS


def _compress(part: memoryview) -> bytes:
    """To half the size, which PostgreSQL stores and reads in a third of the time."""
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(part)


def _load_snapshot(state: MiningState) -> Engine:
    """A part at a time, so that the bytes are in memory only once."""
    whole = bytearray()
    for pk in sorted(select_values(SnapshotPart, "pk", course=state.pk, tag=state.snapshot)):
        for (data,) in select_rows(SnapshotPart, ["data"], pk=pk):
            whole += zstandard.decompress(data)
    return codec.load(memoryview(whole), Engine)


def _catch_up(engine: Engine, revision: int, state: MiningState) -> bool:
    """Replay the log from an engine's revision. Returns whether that brings it to `state`."""
    wanted = range(revision + 1, state.revision + 1)
    log = select_rows(LoggedUpdate, ["revision", "data"], course=state.pk, revision__in=wanted)
    if len(log) == len(wanted):
        with _noting_damage(state):
            for _, data in sorted(log):
                engine.update(codec.load(data, Update))
            return engine.fingerprint() == state.fingerprint
    return False


@contextmanager
def _noting_damage(state: MiningState) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, InterfaceError):
        raise
    except Exception:
        logger.exception("The stored engine of course %s is damaged", state.pk)
