"""Store a course's incremental state as a snapshot and a log of updates, and cache it in memory."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import zstandard
from django.db import DatabaseError, InterfaceError

from phrasemine_app.engine.contract import codec
from phrasemine_app.models.workers import StoredState

logger = logging.getLogger(__name__)

PART_BYTES = 4 * 1024 * 1024
REPLAY_SECONDS = 0.5
"""A log that would take longer to replay calls for a snapshot."""


class Incremental(Protocol):
    def update(self, update: Any, /) -> object: ...


T = TypeVar("T", bound=Incremental)


class Record(NamedTuple):
    """What a commit stores: the tag of a new snapshot, or else an update for the log."""

    fingerprint: str
    seconds: float = 0
    snapshot: str = ""
    update: bytes = b""
    is_change: bool = True
    """False for a snapshot of the state as it already stood."""


class _Cached(NamedTuple, Generic[T]):
    value: T
    revision: int
    fingerprint: str
    weight: int
    expiry: threading.Timer


@dataclass(kw_only=True)
class Store(Generic[T]):
    """The snapshots, logs and cache of one kind of state. Its callers hold the course's lease."""

    value_type: type[T]
    update_type: Any
    stamp: Callable[[], str]
    """Gives a digest of the code and settings. State that was stored under another is not used."""
    fingerprint: Callable[[T], str]
    weight: Callable[[T], int]
    capacity: Callable[[], int]
    """Gives the most weight that the cache may hold."""
    kept_seconds: float
    """A worker does not hear of a purge or an erasure, so it drops what it is not using."""
    _cache: dict[int, _Cached[T]] = field(default_factory=dict)
    """By course, the least recently used first."""
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def take(self, state: StoredState) -> T | None:
        """Return the value as of `state`, or None if it must be built anew.

        It leaves the cache, and only `keep` puts it back, so a failed commit leaves no trace.
        """
        cached = self.evict(state.pk)
        if not state.snapshot or state.stamp != self.stamp():
            return None
        if cached and (cached.revision, cached.fingerprint) == (state.revision, state.fingerprint):
            return cached.value
        behind = cached and cached.revision < state.revision
        if cached and behind and self._replay(cached.value, cached.revision, state):
            return cached.value
        del cached  # or there would be two in memory
        return self.restore(state)

    def restore(self, state: StoredState) -> T | None:
        """Load the stored value, or return None if there is none or it is damaged."""
        with _logging_damage(state):
            value = self._load_snapshot(state)
            if value is None or self._replay(value, state.snapshot_revision, state):
                return value
            logger.warning("The replayed %s of course %s is not as stored", state.KIND, state.pk)
        return None

    def keep(self, state: StoredState, value: T) -> None:
        """Cache a committed value. The newest stays even if it alone is over the capacity."""
        expiry = threading.Timer(self.kept_seconds, self.evict, [state.pk])
        expiry.daemon = True
        cached = _Cached(value, state.revision, state.fingerprint, self.weight(value), expiry)
        with self._lock:
            self.evict(state.pk)
            room = self.capacity() - cached.weight
            while self._cache and sum(each.weight for each in self._cache.values()) > room:
                self.evict(next(iter(self._cache)))
            self._cache[state.pk] = cached
            expiry.start()

    def forget_all(self) -> None:
        """Empty this process's cache."""
        for course_id in list(self._cache):
            self.evict(course_id)

    def record(self, state: StoredState, value: T, update: object, seconds: float) -> Record:
        """Prepare an update for the log, or write a snapshot if it is too large for one row."""
        if len(data := codec.dump(update)) > PART_BYTES:
            return self.snapshot(state, value)
        return Record(self.fingerprint(value), seconds, update=data)

    def snapshot(self, state: StoredState, value: T | None) -> Record:
        """Write a snapshot's parts, which count for nothing until a commit names their tag."""
        tag = secrets.token_hex(8)
        if value is None:
            return Record("", snapshot=tag)
        whole = memoryview(codec.dump(value))
        # To half the size, which PostgreSQL stores and reads in a third of the time.
        compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        for start in range(0, len(whole), PART_BYTES):
            part = compressor.compress(whole[start : start + PART_BYTES])
            state.parts.create(course_id=state.pk, kind=state.KIND, tag=tag, data=part)
        return Record(self.fingerprint(value), snapshot=tag)

    def commit(self, state: StoredState, record: Record) -> None:
        """Make a record the stored state, in the caller's transaction. The caller saves `state`."""
        state.revision += record.is_change
        state.fingerprint, state.stamp = record.fingerprint, self.stamp()
        if not record.snapshot:
            state.replay_seconds += record.seconds
            state.log.create(
                course_id=state.pk, kind=state.KIND, revision=state.revision, data=record.update
            )
            return
        state.parts.exclude(tag=record.snapshot).delete()
        # A log that leads up to the snapshot stays until the next, for other workers to replay.
        earlier = state.log.filter(revision__lte=state.snapshot_revision)
        (state.log if record.is_change else earlier).delete()
        state.snapshot, state.snapshot_revision = record.snapshot, state.revision
        state.replay_seconds = 0

    def evict(self, course_id: int) -> _Cached[T] | None:
        """Take a course's entry out of the cache, and return it."""
        with self._lock:
            if cached := self._cache.pop(course_id, None):
                cached.expiry.cancel()
        return cached

    def _load_snapshot(self, state: StoredState) -> T | None:
        """Fetch the parts one at a time, so that the bytes are in memory only once."""
        whole, parts = bytearray(), state.parts.filter(tag=state.snapshot)
        for pk in sorted(parts.values_list("pk", flat=True)):
            whole += zstandard.decompress(parts.get(pk=pk).data)
        return codec.load(memoryview(whole), self.value_type) if whole else None

    def _replay(self, value: T, revision: int, state: StoredState) -> bool:
        """Apply the log to a value at `revision`, and return whether that brings it to `state`."""
        log = state.log.filter(revision__gt=revision, revision__lte=state.revision)
        if len(log := log.order_by("revision")) == state.revision - revision:
            with _logging_damage(state):
                for row in log:
                    value.update(codec.load(row.data, self.update_type))
                return self.fingerprint(value) == state.fingerprint
        return False


@contextmanager
def _logging_damage(state: StoredState) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, InterfaceError):
        raise
    except Exception:
        logger.exception("The stored %s of course %s is damaged", state.KIND, state.pk)
