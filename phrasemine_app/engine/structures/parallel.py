"""Bulk work on several cores, and without the garbage collector's constant interruptions."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_SELDOM = 500_000
_MOST_THREADS = 4


def thread_map(work: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    """The result for each part. Only what libraries such as NumPy do runs in parallel."""
    if len(parts) < 2:
        return [*map(work, parts)]
    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as threads:
        return [*threads.map(work, parts)]


@contextmanager
def gc_paused() -> Iterator[None]:
    """Hold back the garbage collector, for work that makes many objects and few cycles."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < _SELDOM:  # an outer call has seen to it, or another thread's
        yield
        return
    gc.set_threshold(_SELDOM)
    try:
        yield
    finally:
        gc.set_threshold(usual)
