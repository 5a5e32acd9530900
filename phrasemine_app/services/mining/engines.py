"""The store of the courses' engines, and the settings that an engine is built with."""

from hashlib import sha256

import msgspec
from django.core.exceptions import ImproperlyConfigured

from phrasemine_app.conf import options
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.engine.contract.schema import schema_digest
from phrasemine_app.engine.pipeline import ENGINE_VERSION, Engine, Update
from phrasemine_app.engine.search.segments import INDEX_STAMP
from phrasemine_app.engine.search.terms import RULES_VERSION
from phrasemine_app.engine.text.analysis import ANALYSER_VERSION
from phrasemine_app.models import MiningState
from phrasemine_app.services.jobs import snapshots
from phrasemine_app.services.texts import model

PUT_OFF = 4
"""A snapshot waits for an idle moment, until the log takes this many times `longest_replay`."""
BYTES_PER_REPLAY_SECOND = 150_000_000
"""With this, snapshots take about a quarter as long as the updates between them."""


def methods() -> Methods:
    try:
        return msgspec.convert(options().methods, Methods)
    except msgspec.ValidationError as error:
        raise ImproperlyConfigured(f'PHRASEMINE["METHODS"] is wrong: {error}') from None


def current_stamp() -> str:
    return stamp_with(model.current())


def stamp_with(embedder: model.Embedder | None) -> str:
    """Digest the engine's forms, methods and model. A course mined under another is rebuilt."""
    forms = [schema_digest(Engine, Update), INDEX_STAMP, RULES_VERSION, embedder and embedder.id]
    return sha256(codec.dump([*forms, ENGINE_VERSION, ANALYSER_VERSION, methods()])).hexdigest()


store = snapshots.Store(
    value_type=Engine,
    update_type=Update,
    stamp=current_stamp,
    fingerprint=Engine.fingerprint,
    weight=lambda engine: engine.size_in_bytes,
    capacity=lambda: options().engine_cache_bytes,
    kept_seconds=3600,
)


def longest_replay(engine: Engine) -> float:
    """Return the seconds of log that call for a snapshot. A large engine is slower to store."""
    return max(snapshots.REPLAY_SECONDS, engine.size_in_bytes / BYTES_PER_REPLAY_SECOND)


def record(
    state: MiningState, engine: Engine, update: Update, seconds: float, is_new: bool
) -> snapshots.Record:
    """Prepare an update for the log or, if that would be slow to replay, write a snapshot.

    This comes before the commit, so that a large snapshot holds no lock for long.
    """
    overdue = state.replay_seconds + seconds > PUT_OFF * longest_replay(engine)
    if is_new or engine.just_refitted or overdue:
        return store.snapshot(state, engine)
    return store.record(state, engine, update, seconds)
