"""Reads xAPI statements as events, from their actor, verb, object and time."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

import msgspec

from phrasemine_app.formats.activity.events import Event, Person, Row
from phrasemine_app.formats.document import ReadError

MOST_STATEMENTS = 10_000

# By the last word of the verb's address, which the vocabularies share.
_KINDS = {
    **dict.fromkeys(("viewed", "experienced", "launched", "initialized", "accessed"), "view"),
    **dict.fromkeys(("access", "read", "opened", "open", "played", "watched", "watch"), "view"),
    **dict.fromkeys(("downloaded", "attempted", "resumed", "restarted", "navigated"), "view"),
    **dict.fromkeys(("start", "started", "progressed"), "view"),
    **dict.fromkeys(("completed", "complete", "passed", "mastered"), "complete"),
    **dict.fromkeys(("bookmarked", "favorited", "favorite", "saved", "save"), "bookmark"),
}


class _Account(msgspec.Struct):
    name: str


class _Actor(msgspec.Struct, rename="camel"):
    object_type: str = "Agent"
    name: str = ""
    mbox: str = ""
    account: _Account | None = None


class _Thing(msgspec.Struct):
    id: str


class _Result(msgspec.Struct):
    completion: bool | None = None


class _Identified(msgspec.Struct):
    id: str = ""


class _Statement(msgspec.Struct):
    actor: _Actor
    verb: _Thing
    object: _Thing
    result: _Result | None = None
    timestamp: datetime | None = None
    stored: datetime | None = None


class _Page(msgspec.Struct):
    """What a learning record store answers a query with."""

    statements: list[msgspec.Raw] | None = None


def split(data: bytes) -> list[msgspec.Raw]:
    """List the statements in a request's body. Raise `ReadError` for bad JSON."""
    try:
        found = msgspec.json.decode(data, type=list[msgspec.Raw] | _Page)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise ReadError("Send a statement, or a list of statements, as JSON.") from None
    statements = found.statements if isinstance(found, _Page) else found
    if len(statements or ()) > MOST_STATEMENTS:
        raise ReadError(f"Send at most {MOST_STATEMENTS:,} statements at a time.")
    return [msgspec.Raw(data)] if statements is None else statements


def id_of(statement: msgspec.Raw, default: str = "") -> str:
    """Return a statement's id. One that has none is given `default`, or else a new UUID."""
    with suppress(msgspec.DecodeError, UnicodeError):
        default = msgspec.json.decode(statement, type=_Identified).id or default
    return default or str(uuid4())


def read(statements: list[msgspec.Raw]) -> Iterator[Row]:
    """Yield a row for each statement, labelled with its index."""
    for at, raw in enumerate(statements):
        try:
            yield str(at), _event(msgspec.json.decode(raw, type=_Statement))
        except (msgspec.DecodeError, UnicodeError) as error:
            yield str(at), f"It is not a statement about a resource: {error}."


def _event(statement: _Statement) -> Event | str:
    actor, verb = statement.actor, statement.verb.id
    email = actor.mbox.removeprefix("mailto:")
    key = actor.account.name if actor.account else email
    if actor.object_type != "Agent" or not key:
        return "Its actor must be one person, with an account or an mbox."
    word = verb.rstrip("/").rpartition("/")[2].rpartition("#")[2].lower()
    # Open edX tells of a finished block as progress.
    finished = word == "progressed" and statement.result and statement.result.completion
    kind = "complete" if finished else _KINDS.get(word)
    if kind is None:
        return f"The verb {verb[:200]} is not one of opening, completing or bookmarking."
    time = statement.timestamp or statement.stored or datetime.now(UTC)
    return Event(Person.known_as(key, actor.name, email=email), statement.object.id, time, kind)
