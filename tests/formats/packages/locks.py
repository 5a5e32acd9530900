"""Dates for tests of what an export closes, and the states that they lead to."""

from datetime import UTC, datetime

PAST, FUTURE = "2001-03-01T07:00:00", "2999-03-01T07:00:00"
LATER = datetime(2999, 3, 1, 7, tzinfo=UTC)
OPEN, CLOSED = (False, None, None), (True, None, None)
OPENS, CLOSES = (True, LATER, None), (False, None, LATER)


def states(found):
    return {item.key: (item.hidden, item.opens, item.closes) for item in found}


def tags(**fields):
    return "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
