"""Keep in this process what learners are shown of a course, until the course next changes.

Every writer takes `MiningState.lock`, which gives the course a new edition in the same transaction.
A request reads the edition before anything else and every key holds it, so nothing is ever
invalidated, and nothing that was withdrawn is served. Cache only what depends on the course and on
which resources the viewer may see: never a learner's own activity.
"""

import pickle
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from cachetools import TTLCache

from phrasemine_app.conf import options
from phrasemine_app.services.access import Viewer

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

SECONDS = 3600
"""After this, an entry of an old edition has left memory, with any words that were withdrawn."""

_OVERHEAD = 500
"""About how many bytes an entry takes besides its value."""
_UNPICKLED = 5
"""About how many times the size of its pickle a small value takes."""
_lock = threading.Lock()


class _Entry(NamedTuple):
    value: Any
    size: int


_ABSENT: Any = object()


def cached(viewer: Viewer, name: Hashable, make: Callable[[], T]) -> T:
    """Return what `make` gives, or a copy of what it gave a viewer who may see the same."""
    return cached_each(viewer, name, [()], lambda _keys: {(): make()})[()]


def cached_each(
    viewer: Viewer,
    name: Hashable,
    keys: Iterable[K],
    fetch: Callable[[list[K]], Mapping[K, T]],
    *,
    read_only: bool = False,
) -> dict[K, T]:
    """Look up many keys, and `fetch` those that are not cached. It may leave out any of them.

    Values that are `read_only` are not copied, so no caller may change them.
    """
    wanted = list(dict.fromkeys(keys))
    if not (wanted and viewer.edition) or viewer.is_staff:
        return dict(fetch(wanted)) if wanted else {}
    store, scope = _store(options().page_cache_bytes), (viewer.edition, viewer.audience, name)
    with _lock:
        held = {key: entry for key in wanted if (entry := store.get((scope, key)))}
    found: dict[K, T] = {
        key: entry.value if read_only else pickle.loads(entry.value)
        for key, entry in held.items()
        if entry.value is not _ABSENT
    }
    if missing := [key for key in wanted if key not in held]:
        found |= fetch(missing)
        # A host may grant a resource at any moment, and what was fetched may then hold it.
        if viewer.audience_now() == viewer.audience:
            new = {key: _entry((name, key), found.get(key, _ABSENT), read_only) for key in missing}
            _keep(store, scope, new)
    return found


def clear() -> None:
    _store.cache_clear()


@lru_cache(maxsize=1)
def _store(capacity: int) -> TTLCache[Hashable, _Entry]:
    return TTLCache(capacity, SECONDS, getsizeof=lambda entry: entry.size)


def _entry(key: Hashable, value: object, read_only: bool) -> _Entry:
    """Pickle a value, so that it has a size and so that each caller can have a copy."""
    size = _OVERHEAD + len(repr(key))  # A key may hold a whole query string.
    if value is _ABSENT:
        return _Entry(value, size)
    data = pickle.dumps(value)
    if read_only:
        return _Entry(value, size + _UNPICKLED * len(data))
    return _Entry(data, size + len(data))


def _keep(store: TTLCache[Hashable, _Entry], scope: Hashable, entries: Mapping[K, _Entry]) -> None:
    with _lock:
        for key, entry in entries.items():
            if entry.size <= store.maxsize:
                store[scope, key] = entry
