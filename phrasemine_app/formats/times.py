"""Dates and times, as programs and spreadsheets write them."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser
from dateutil.parser import UnknownTimezoneWarning

from phrasemine_app.formats.document import ReadError

_NUMERIC_DATE = re.compile(r"\s*(\d\d?)([/.-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CODE = re.compile(r"-?\d{1,4}(?:[.,]\d+)?|-\d+")
"""A small number, which nobody means as a time in 1970."""
_SPREADSHEET_DAYS = 20_000, 80_000
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MILLISECONDS_FROM = 1e11
_FILLERS = datetime(1, 1, 1), datetime(2, 3, 3)


class TimeReader:
    """Parses a column of dates, deciding once for all of them whether the day comes first."""

    def __init__(self, column: Iterable[str], day_first: bool | None) -> None:
        dates = {date[0]: date for text in column if (date := _NUMERIC_DATE.match(text))}
        orders = {int(d[1]) > 12 for d in dates.values() if (int(d[1]) > 12) != (int(d[3]) > 12)}
        unsure = [d[0] for d in dates.values() if int(d[1]) != int(d[3]) and d[2] != "."]
        if day_first is None and len(orders) == 1:
            [day_first] = orders
        elif day_first is None and unsure:
            raise ambiguous(unsure[0].strip(), ["dmy", "mdy"])
        self._day_first = day_first is not False

    def read(self, text: str) -> datetime | None:
        with suppress(ValueError, ArithmeticError, OSError):
            if _NUMBER.fullmatch(text) and not (len(text) == 8 and text[:2] in ("19", "20")):
                return _from_number(float(text.replace(",", ".")))
            with suppress(ValueError):
                return datetime.fromisoformat(text)
            day_first = self._day_first and bool(_NUMERIC_DATE.match(text))
            # The parser fills in a missing part, so a whole date is one that two fillers agree on.
            first, second = (
                parser.parse(text[:60], default=f, dayfirst=day_first) for f in _FILLERS
            )
            first.utcoffset()  # raises for an offset of a day or more
            return first if first == second else None
        return None


def ambiguous(example: str, orders: list[str]) -> ReadError:
    """The refusal of a column whose dates could be in several orders, such as "dmy" and "mdy"."""
    parts = " or the ".join({"d": "day", "m": "month", "y": "year"}[order[0]] for order in orders)
    flags = " or ".join(f"--dates {order}" for order in orders)
    return ReadError(
        f"In a date such as {example}, the {parts} may come first. Choose the order on the Logs "
        f"page, or give the command {flags}."
    )


def readings(text: str) -> list[datetime]:
    """Return the moments that a date may mean: none, one, or two for such as 03/04/2030."""
    text = text.strip()
    if _CODE.fullmatch(text):
        return []
    found = []
    for day_first in (True, False):
        with warnings.catch_warnings(), suppress(UnknownTimezoneWarning, OverflowError):
            warnings.simplefilter("error", UnknownTimezoneWarning)
            if moment := TimeReader((), day_first).read(text):
                found.append(moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC))
    return found


def _from_number(number: float) -> datetime:
    """Unix time in seconds or milliseconds, or a spreadsheet's count of days."""
    if _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    return datetime.fromtimestamp(number / 1000 if number > _MILLISECONDS_FROM else number, UTC)
