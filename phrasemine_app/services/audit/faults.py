"""What a check of a course can find."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

MOST_NAMED = 5


@dataclass(frozen=True)
class Fault:
    """One kind of inconsistency, with the things that have it."""

    what: str
    ids: tuple[object, ...] = ()
    """Resources and learners go by id, topics by address, and the rest by number."""

    def __str__(self) -> str:
        named = ", ".join(map(str, self.ids[:MOST_NAMED]))
        more = f" and {len(self.ids) - MOST_NAMED} more" if len(self.ids) > MOST_NAMED else ""
        return f"{self.what}: {named}{more}" if named else self.what


def fault_in(what: str, ids: Iterable[object]) -> Iterator[Fault]:
    """Yield a fault that names these ids, unless there are none."""
    if found := tuple(sorted(set(ids), key=lambda each: (len(str(each)), str(each)))):
        yield Fault(what, found)


def differing(ours: Iterable[tuple[int, object]], theirs: Iterable[tuple[int, object]]) -> set[int]:
    """Return the keys whose values differ between two lists of pairs."""
    return {key for key, _ in set(ours).symmetric_difference(theirs)}
