"""Keep in this process what learners are shown of a course, until the course next changes.

Every writer takes `MiningState.lock`, which gives the course a new edition in the same transaction.
A request reads the edition before anything else and every key holds it, so nothing is ever
invalidated, and nothing that was withdrawn is served. Cache only what depends on the course and on
which resources the viewer may see: never a learner's own activity.
"""

import pickle
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from cachetools import TTLCache

from phrasemine_app.conf import options
from phrasemine_app.services.access import Viewer

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

SECONDS = 3600
"""After this, an entry of an old edition has left memory, with any words that were withdrawn."""

_OVERHEAD = 500
"""About how many bytes an entry takes besides its value."""
_lock = threading.Lock()


def cached(viewer: Viewer, name: Hashable, make: Callable[[], T]) -> T:
    """Return what `make` gives, or a copy of what it gave a viewer who may see the same."""
    return cached_each(viewer, name, [()], lambda _keys: {(): make()})[()]


def cached_each(
    viewer: Viewer, name: Hashable, keys: Iterable[K], fetch: Callable[[list[K]], Mapping[K, T]]
) -> dict[K, T]:
    """Look up many keys, and `fetch` those that are not cached. It may leave out any of them."""
    wanted = list(dict.fromkeys(keys))
    if not (wanted and viewer.edition) or viewer.is_staff:
        return dict(fetch(wanted)) if wanted else {}
    store, scope = _store(options().page_cache_bytes), (viewer.edition, viewer.audience, name)
    with _lock:
        held = {key: data for key in wanted if (data := store.get((scope, key))) is not None}
    # Values are pickled so that each caller has a copy of its own, and so that they have a size.
    found: dict[K, T] = {key: pickle.loads(data) for key, data in held.items() if data}
    if missing := [key for key in wanted if key not in held]:
        found |= fetch(missing)
        # A host may grant a resource at any moment, and what was fetched may then hold it.
        if viewer.audience_now() == viewer.audience:
            _keep(store, scope, missing, found)
    return found


def clear() -> None:
    _store.cache_clear()


@lru_cache(maxsize=1)
def _store(capacity: int) -> TTLCache[Hashable, bytes]:
    return TTLCache(capacity, SECONDS, getsizeof=lambda data: len(data) + _OVERHEAD)


def _keep(
    store: TTLCache[Hashable, bytes], scope: Hashable, keys: Collection[K], found: Mapping[K, Any]
) -> None:
    """Store each key's value, or no bytes if it has none."""
    packed = {key: pickle.dumps(found[key]) if key in found else b"" for key in keys}
    with _lock:
        for key, data in packed.items():
            if len(data) + _OVERHEAD <= store.maxsize:
                store[scope, key] = data
