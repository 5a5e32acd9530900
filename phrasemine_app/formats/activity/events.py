"""One thing that a learner did, as any source reports it."""

from datetime import datetime
from typing import NamedTuple

MOODLE_USER = "moodle:"
"""Starts the key of someone who is known by their id in Moodle, which is also their LTI subject."""
ANY_MODULE = "activity"
"""Stands for its type in the key of a Moodle activity, such as `page_12`, where that is unknown."""


class Person(NamedTuple):
    key: str
    """Their user name, their e-mail address, or whatever else always stands for them."""
    name: str = ""
    username: str = ""
    email: str = ""

    @classmethod
    def known_as(cls, key: str, name: str = "", username: str = "", email: str = "") -> "Person":
        """Make a person from a key, which is an e-mail address if it has @, or a user name."""
        key = key.strip()
        if "@" in key:
            return cls(key, name, username, email or key)
        return cls(key, name, username or key, email)


class Event(NamedTuple):
    learner: Person
    resource: str
    """Its key, its address or an alias."""
    time: datetime
    """With no zone, it is in the site's."""
    kind: str = "view"
    title: str = ""
    """The resource's title, to go by if nothing has that name."""


Row = tuple[str, Event | str]
"""Where it is in its source, and the event or else why it cannot be used."""
