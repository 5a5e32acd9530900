"""What a connector does for one course of an LMS, and what all connectors share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, count
from typing import IO, NamedTuple, TypeVar

import msgspec
from django.utils.translation import gettext as _

from phrasemine_app.lti.claims import tidy
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.outgoing import RefusalError
from phrasemine_app.models import Identity, Platform
from phrasemine_app.models.lti import origin
from phrasemine_app.sync import tokens
from phrasemine_app.sync.export import Export

T = TypeVar("T")

ANSWER_SECONDS = 30.0
ANSWER_BYTES = 64 * 1024 * 1024
FILE_SECONDS = 90.0
PAUSES = (1.0, 2.0, 4.0)
"""The seconds to wait each time that the LMS asks for fewer requests."""
LONGEST_PAUSE = 10.0


class Completion(NamedTuple):
    activity: str
    """The key that an export gives it. The keys of its chapters and files start with this."""
    time: datetime | None


@dataclass
class Teams:
    """A set of teams, with each person as `Connector.user_id` gives them."""

    id: int
    name: str
    members: dict[int, set[int]]
    """By the team's number."""
    learners: set[int]
    """All who could be in a team. No one else is ever taken out of a group."""
    remote: str
    """What the LMS knows the set by. The connector sets it as soon as there is such a thing."""
    removed: list[int]
    """The teams that are gone. Their groups are emptied, and none is made for them."""
    names: dict[int, str]
    """The names that staff gave. Another team goes by the set's name and its number."""
    groups: dict[int, int]
    """The id of each team's group. The connector adds one as soon as it has made the group."""


class Check(NamedTuple):
    """What testing a token has found."""

    account: str
    remarks: list[str]


class Connector(ABC):
    """Speaks to one platform about one course, which is named by its LTI context id.

    Every method raises `LtiError`, with a message for staff, if the LMS fails or refuses.
    """

    def __init__(self, platform: Platform, context: str = "") -> None:
        self.url, self.context = platform.service_url.rstrip("/"), context
        self.site = origin(self.url)
        self._token = tokens.unseal(platform)

    @abstractmethod
    def check(self) -> Check:
        """Try the token. It needs no course."""

    @abstractmethod
    def write(self, export: Export) -> None:
        """Write the course as the LMS would export it."""

    @abstractmethod
    def download(self, url: str, file: IO[bytes], most_bytes: int) -> None:
        """Fetch one of the files that `write` has named. Raises `AbsentError` if there is none."""

    @abstractmethod
    def user_id(self, person: Identity) -> int | None:
        """Return the id that the LMS's API has for a person, if it knows them."""

    @abstractmethod
    def completions(self, user_id: int) -> Iterator[Completion]:
        """List the activities that a learner has completed."""

    def teachers(self) -> set[str]:
        """Return the LTI subjects of those who teach, if the LMS's roster does not tell all."""
        return set()

    @abstractmethod
    def send_teams(self, teams: Teams) -> set[int]:
        """Make or update a group for each team. Returns the people whom the LMS did not take."""

    def quoted(self, text: str) -> str:
        """Return the LMS's own words as one line, without the token if they repeat it."""
        return tidy(text.replace(self._token, "…"))

    def parsed(self, answer: object, shape: type[T]) -> T:
        """Convert an answer to a type. One that lacks a field may be partial, and so is refused."""
        try:
            return msgspec.convert(answer, shape, strict=False)
        except msgspec.ValidationError as error:
            text = _("The LMS's answer is incomplete, or not of the expected form: %(fault)s.")
            raise LtiError(text % {"fault": self.quoted(str(error))}) from None

    def decoded(self, text: str, shape: type[T]) -> T:
        """Convert JSON that an answer holds in a string."""
        try:
            return self.parsed(msgspec.json.decode(text), shape)
        except msgspec.DecodeError:
            raise LtiError(
                _("The answer from %(site)s cannot be read.") % {"site": self.site}
            ) from None


def patiently(request: Callable[[], T]) -> T:
    """Make a request, and make it again after a pause while the LMS says that it is too busy."""
    for pause in PAUSES:
        try:
            return request()
        except RefusalError as refusal:
            asked = refusal.headers.get("Retry-After", "")
            seconds = float(asked) if asked.isdecimal() else pause
            if not is_throttled(refusal) or seconds > LONGEST_PAUSE:
                raise
        time.sleep(seconds)
    return request()


def is_throttled(refusal: RefusalError) -> bool:
    """Whether a refusal asks for fewer requests. Canvas has long said so with status 403."""
    return refusal.status == 429 or "Rate Limit Exceeded" in refusal.said


def unused_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """Return a name, with a number after it if the LMS's course has one like it already."""
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in names if not is_taken(each))


def changes(teams: Teams, number: int, present: Collection[int]) -> tuple[set[int], set[int]]:
    """Return whom to add to a team's group, and whom to take out of it."""
    wanted = teams.members.get(number, set())
    return wanted.difference(present), teams.learners.intersection(present) - wanted
