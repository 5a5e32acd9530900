"""Know a course's material again under new ids, as a copy of the course in an LMS gives it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, TypeVar

from django.db.models import QuerySet

from phrasemine_app.formats.sections import Section
from phrasemine_app.models import Resource

A = TypeVar("A")
B = TypeVar("B")


class Marks(NamedTuple):
    """What a resource or an item is known by, apart from its id."""

    digest: str
    title: str
    section: Section
    path: str


_SIGNS: tuple[Callable[[Marks], Hashable], ...] = (
    lambda marks: marks.digest and (marks.digest, marks.section),
    lambda marks: marks.digest,
    # A cartridge keeps a page's or a file's name in its path. A Moodle path is mostly an id.
    lambda marks: marks.path.startswith(("wiki_content/", "web_resources/")) and marks.path,
    lambda marks: marks.title and (marks.title, marks.section),
    lambda marks: marks.title,
)
"""From the surest to the least sure."""


def marks_of(resources: QuerySet[Resource]) -> dict[int, Marks]:
    """Return the marks that their source gave these resources, by their ids."""
    fields = ("pk", "digest", "source_title", "title", "source_section", "source_path")
    return {
        pk: Marks(digest, given or title, tuple(section), path)
        for pk, digest, given, title, section, path in resources.values_list(*fields)
    }


def pair(old: Mapping[A, Marks], new: Mapping[B, Marks], *, by_title: bool = True) -> dict[A, B]:
    """Pair old things with new ones, wherever a sign fits exactly one of each that is left."""
    pairs: dict[A, B] = {}
    for sign in _SIGNS if by_title else _SIGNS[:-1]:
        taken = set(pairs.values())
        before = _by_sign({key: each for key, each in old.items() if key not in pairs}, sign)
        after = _by_sign({key: each for key, each in new.items() if key not in taken}, sign)
        pairs |= {key: after[value] for value, key in before.items() if value in after}
    return pairs


def are_one_course(pairs: int, old: int, new: int) -> bool:
    """Whether two lists with so many pairs are of one course. Much of either may be hidden."""
    return 2 * pairs > min(old, new)


def _by_sign(things: Mapping[A, Marks], sign: Callable[[Marks], Hashable]) -> dict[Hashable, A]:
    found = defaultdict(list)
    for key, marks in things.items():
        found[sign(marks)].append(key)
    return {value: keys[0] for value, keys in found.items() if value and len(keys) == 1}
