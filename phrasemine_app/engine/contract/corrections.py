"""What an instructor can tell the engine.

The engine is given every standing correction, oldest first, with each update. To undo one, leave
it out. Topics are named by number and resources by id.
"""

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
    """Ask for finer topics (+1) or broader ones (-1) throughout the course. Steps add up."""

    step: int


Correction = Rename | Hide | Merge | Split | Pin | Ban | Regrain
