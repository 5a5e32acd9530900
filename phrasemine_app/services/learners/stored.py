"""A course's grouping: kept in memory, and stored as a snapshot with a log of updates since."""

import logging
import secrets
import threading
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from django.db import DatabaseError

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.schema import schema_digest
from phrasemine_app.engine.learners.grouping import GROUPING_VERSION, Grouping
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.engine.pipeline import ENGINE_VERSION
from phrasemine_app.models import GroupingPart, GroupingState
from phrasemine_app.services.mining.engines import PART_BYTES, REPLAY_SECONDS

logger = logging.getLogger(__name__)

_MADE_WITH = [ENGINE_VERSION, GROUPING_VERSION, schema_digest(Grouping, dict[int, Weights])]
VERSION = blake2b(codec.dump(_MADE_WITH), digest_size=8).hexdigest()
KEPT_IN_MEMORY = 4
KEPT_SECONDS = 30
"""A worker does not hear of an erasure, so it lets go of any grouping that it is not using."""


class Held(NamedTuple):
    """A grouping, and the stored state that it matches."""

    snapshot: str
    revision: int
    grouping: Grouping


_cache: dict[int, Held] = {}
"""By course, the least recently used first."""
_expiries: dict[int, threading.Timer] = {}


@dataclass
class Record:
    """What a commit stores: a new snapshot under its tag, or else a line of the log."""

    data: bytes = field(default=b"", repr=False)
    snapshot: str = ""
    seconds: float = 0


def take(state: GroupingState) -> Grouping | None:
    """The grouping as of `state`, or None if it must be made anew. Only `keep` puts it back."""
    return restore(state, _release(state.pk))


def restore(state: GroupingState, held: Held | None = None) -> Grouping | None:
    """The stored grouping, if there is a sound one. One that is only behind saves some work."""
    if not state.snapshot or state.version != VERSION:
        return None
    parts = (
        GroupingPart.objects.filter(course=state.pk).order_by("pk").values_list("data", flat=True)
    )
    try:
        if held is None or held.snapshot != state.snapshot or held.revision > state.revision:
            if not (data := b"".join(parts.filter(revision=0))):
                return None
            held = Held(state.snapshot, 0, codec.load(data, Grouping))
        _, revision, grouping = held
        for update in parts.filter(revision__gt=revision) if revision < state.revision else ():
            grouping.update(codec.load(update, dict[int, Weights]))
    except DatabaseError:
        raise
    except Exception:
        logger.exception("The stored grouping of course %s is damaged", state.pk)
        return None
    return grouping


def keep(state: GroupingState, grouping: Grouping | None) -> None:
    _release(state.pk)
    if grouping is not None:
        _cache[state.pk] = Held(state.snapshot, state.revision, grouping)
        expiry = _expiries[state.pk] = threading.Timer(KEPT_SECONDS, _release, [state.pk])
        expiry.daemon = True
        expiry.start()
    for course_id in list(_cache)[:-KEPT_IN_MEMORY]:
        _release(course_id)


def forget_all() -> None:
    """Make this worker cold."""
    for course_id in list(_cache):
        _release(course_id)


def _release(course_id: int) -> Held | None:
    if expiry := _expiries.pop(course_id, None):
        expiry.cancel()
    return _cache.pop(course_id, None)


def snapshot(grouping: Grouping | None) -> Record:
    """With no one to group, it is empty."""
    return Record(codec.dump(grouping) if grouping else b"", secrets.token_hex(8))


def record(
    state: GroupingState, grouping: Grouping, update: dict[int, Weights], seconds: float
) -> Record:
    data = codec.dump(update)
    if state.replay_seconds + seconds > REPLAY_SECONDS or len(data) > PART_BYTES:
        return snapshot(grouping)
    return Record(data, seconds=seconds)


def commit(state: GroupingState, made: Record) -> None:
    """In the commit's transaction. The caller saves `state`."""
    if made.snapshot:
        GroupingPart.objects.filter(course=state.pk).delete()
        state.snapshot, state.version = made.snapshot, VERSION
        state.revision, state.replay_seconds = 0, 0
    else:
        state.revision += 1
        state.replay_seconds += made.seconds
    for start in range(0, len(made.data), PART_BYTES):
        part = made.data[start : start + PART_BYTES]
        GroupingPart.objects.create(course_id=state.pk, revision=state.revision, data=part)
