"""What an instructor can tell the engine.

The engine is given every standing correction, oldest first, with each update. To undo one, leave
it out. Topics are named by number and resources by id.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec


class Subject(msgspec.Struct, frozen=True):
    """A topic as the instructor saw it: its members let it be found again, whatever changes."""

    number: int
    members: tuple[int, ...]
    """Every resource at or below the topic."""


class Rename(msgspec.Struct, frozen=True, tag=True):
    """Show a topic under the instructor's name."""

    topic: Subject
    name: str


class Hide(msgspec.Struct, frozen=True, tag=True):
    """Keep a topic, and those below it, from learners."""

    topic: Subject


class Merge(msgspec.Struct, frozen=True, tag=True):
    """Give one topic's resources and subtopics, now and later, to another."""

    topic: Subject
    into: Subject


class Split(msgspec.Struct, frozen=True, tag=True):
    """Make a new topic beside `topic` from some of its resources."""

    topic: Subject
    part: Subject
    """The new topic. Its number is negative, since the engine counts its own upwards from 1."""


class Pin(msgspec.Struct, frozen=True, tag=True, omit_defaults=True):
    """Move a resource to a topic, or keep it there."""

    resource: int
    topic: Subject
    concealed: bool = False
    """It comes from a hidden topic, and so moves only while this one is concealed too."""


class Ban(msgspec.Struct, frozen=True, tag=True):
    """Keep a phrase, in any inflection, out of labels, keyphrases and concepts."""

    phrase: str


class Regrain(msgspec.Struct, frozen=True, tag=True):
    """Cluster the course finer (+1) or broader (-1). Sites have stored these; see `Regroup`."""

    step: int


class Group(msgspec.Struct, frozen=True):
    """Topics that become one: their parent, or a new topic with a negative number."""

    number: int
    topics: tuple[int, ...]


class Division(msgspec.Struct, frozen=True):
    """New subtopics, with negative numbers, for the resources whose home a topic is."""

    topic: Subject
    parts: tuple[Subject, ...]


class Regroup(msgspec.Struct, frozen=True, tag=True):
    """Make topics broader by `groups`, or finer by `divisions`, throughout the course."""

    groups: tuple[Group, ...] = ()
    divisions: tuple[Division, ...] = ()


class Create(msgspec.Struct, frozen=True, tag=True):
    """Add a topic of the instructor's own, which stays even while it is empty."""

    topic: Subject
    """Its number is negative, and it has no members."""
    name: str
    under: Subject | None


class Move(msgspec.Struct, frozen=True, tag=True):
    """Make a topic a subtopic of another or, with none, a top-level topic."""

    topic: Subject
    under: Subject | None


class Reorder(msgspec.Struct, frozen=True, tag=True):
    """Give a topic another place among its siblings. The engine has no use for it."""

    number: int
    order: tuple[int, ...]
    """The topic and all its siblings."""
    followed: int | None = None
    """The sibling that it came just after, if it was not the first."""


class Summarise(msgspec.Struct, frozen=True, tag=True):
    """Show the instructor's text in place of a topic's mined summary."""

    topic: Subject
    text: str


class Distinct(msgspec.Struct, frozen=True, tag=True):
    """Say that a resource is not a duplicate, though it was taken for one of `original`."""

    resource: int
    original: int


Correction = (Rename | Hide | Merge | Split | Pin | Ban | Regrain) | (
    Regroup | Create | Move | Reorder | Summarise | Distinct
)


def subjects(correction: Correction) -> list[Subject]:
    """Return the topics that were already there, and that a correction holds together."""
    match correction:
        case Merge(topic, other) | Move(topic, other):
            return [topic, other] if other else [topic]
        case Create(under=under):
            return [under] if under else []
        case Rename() | Hide() | Split() | Pin() | Summarise():
            return [correction.topic]
    return []


def new_numbers(correction: Correction) -> list[int]:
    """Return the numbers of the topics that a correction makes."""
    match correction:
        case Split(part=made) | Create(topic=made):
            return [made.number]
        case Regroup(groups, divisions):
            parts = [part.number for division in divisions for part in division.parts]
            return [*parts, *(group.number for group in groups if group.number < 0)]
    return []


def applicable(corrections: Iterable[Correction]) -> Iterator[Correction]:
    """Leave out what was done to a topic whose making is undone, unless that topic is hidden."""
    made: set[int] = set()
    for each in corrections:
        made.update([each.topic.number] if isinstance(each, Hide) else [])
        lost = any(topic.number < 0 and topic.number not in made for topic in subjects(each))
        if lost and isinstance(each, Create):
            each = Create(each.topic, each.name, None)
        elif lost:
            continue
        made.update(new_numbers(each))
        yield each


def with_members(value: Any, change: Callable[[tuple[int, ...]], tuple[int, ...]]) -> Any:
    """Return a correction, or a part of one, with the members of each `Subject` changed."""
    if isinstance(value, Subject):
        return Subject(value.number, change(value.members))
    if isinstance(value, msgspec.Struct):
        return type(value)(*with_members(msgspec.structs.astuple(value), change))
    return tuple(with_members(each, change) for each in value) if type(value) is tuple else value
