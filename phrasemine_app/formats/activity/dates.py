"""The times in Moodle's log, which each language writes in its own order and words."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.times import TimeReader, ambiguous

if TYPE_CHECKING:
    from babel import Locale

ORDERS = ("dmy", "mdy", "ymd")
_EARLIEST = date(2014, 1, 1)
"""Moodle has kept logs in this form only since then."""
_TIGHTER = 10
"""An order is believed if every other would spread the log over this many times as long."""
_LIKELY = 3
"""How many languages are borne in mind, since a header is little to tell one by."""
_CLOCK = re.compile(
    r"(?<=\D)(\d\d?)([:.])(\d\d)(?:\2(\d\d))?\s*(?:([ap])\.? ?m\b)?\D*$", re.IGNORECASE
)
_NUMBER = re.compile(r"\d+")


class LogTimes:
    """Reads a column of times, deciding once for all of them how a date is written."""

    def __init__(self, column: Iterable[str], wording: str, order: str = "") -> None:
        """`wording` is text in the log's language, and `order` one of `ORDERS` if it is known."""
        written = {_split(text)[0] for text in column}
        self._wording = wording
        numbers = {text: _NUMBER.findall(text) for text in written}
        numeric = {text: found for text, found in numbers.items() if len(found) == 3}
        self._dates = self._named([text for text in written if len(numbers[text]) == 2])
        short = {text: found for text, found in numeric.items() if len(found[0]) < 4}
        order = order or self._order(short)
        for text, found in numeric.items():
            self._dates[text] = _date(found, order if text in short else "ymd")
        self._other = TimeReader((), order != "mdy")

    def read(self, text: str) -> datetime | None:
        written, clock = _split(text)
        if written not in self._dates:  # as a spreadsheet has saved it
            return self._other.read(text)
        if (day := self._dates[written]) is None:
            return None
        hour, _, minute, second, half = clock.groups("") if clock else ("0", "", "0", "", "")
        hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
        with suppress(ValueError):
            return datetime(day.year, day.month, day.day, hours, int(minute), int(second or 0))
        return None

    def _order(self, dates: dict[str, list[str]]) -> str:
        """Narrow the orders by one kind of evidence after another, the surest first."""
        if not dates:
            return "dmy"
        latest = date.today() + timedelta(days=2)
        days = {order: [_date(found, order) for found in dates.values()] for order in ORDERS}
        sound = {o: [d for d in days[o] if d and _EARLIEST <= d <= latest] for o in ORDERS}
        if not any(sound.values()):
            raise _unreadable(min(dates))
        orders = [o for o in ORDERS if len(sound[o]) == max(map(len, sound.values()))]
        orders = [o for o in orders if _day_is_unpadded(dates.values(), o)] or orders
        if all(days[o] == days[orders[0]] for o in orders):
            return orders[0]
        spans = {o: (max(sound[o]) - min(sound[o])).days for o in orders}
        tight = {o for o in orders if spans[o] <= _TIGHTER * min(spans.values())}
        # A language with no form of its own falls back on Moodle's, which is day first.
        forms = (each.date_formats["short"].pattern for each in islice(self._locales(), _LIKELY))
        usual = {"dmy", *("".join(sorted("dmy", key=form.lower().find)) for form in forms)}
        if len(agreed := tight & usual) != 1:
            raise ambiguous(min(dates), [o for o in orders if o in (agreed or tight | usual)])
        return agreed.pop()

    def _named(self, written: Collection[str]) -> dict[str, date | None]:
        """Read dates by the months' names of the likeliest language that knows most of them."""
        words = {text: _words(text) for text in written if _words(text)}
        best: dict[str, int] = {}
        for locale in self._locales() if words else ():
            names = _month_names(locale)
            months = {
                text: month
                for text, some in words.items()
                if (month := next((names[name] for name in names if f" {name} " in some), 0))
            }
            best = max(best, months, key=len)
            if len(best) == len(words):
                break
        if words and not best:
            raise _unreadable(min(words))
        dates: dict[str, date | None] = dict.fromkeys(words)
        for text, month in best.items():
            first, last = _NUMBER.findall(text)
            dates[text] = _date([first, str(month), last], "ymd" if len(first) == 4 else "dmy")
        return dates

    @cached_property
    def _languages(self) -> list[str]:
        import py3langid  # slow to load, and most logs need no more than their digits

        return [code for code, _ in py3langid.rank(self._wording.lower())]

    def _locales(self) -> Iterator["Locale"]:
        from babel import Locale, UnknownLocaleError

        for code in self._languages:
            with suppress(UnknownLocaleError):
                yield Locale.parse(code)


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    """Part a date from the time of day after it."""
    clock = _CLOCK.search(text := text.strip()[:80])
    if clock and len(_NUMBER.findall(text, 0, clock.start())) > 1:
        return text[: clock.start()].rstrip(" ,،"), clock
    return text, None


def _date(numbers: list[str], order: str) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    with suppress(ValueError, OverflowError):
        if len(year) in (2, 4):
            return date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    return None


def _day_is_unpadded(dates: Iterable[list[str]], order: str) -> bool:
    """Whether a date shows what Moodle does: it drops the day's leading zero, and no other."""
    day, month = order.index("d"), order.index("m")
    return any(len(found[day]) == 1 and len(found[month]) == 2 for found in dates)


def _words(text: str) -> str:
    """Return a text's words in lower case with a space round each, or "" if it has none."""
    letters = (c if unicodedata.category(c)[0] in "LM" else " " for c in text.casefold())
    words = unicodedata.normalize("NFC", "".join(letters)).split()
    return f" {' '.join(words)} " if words else ""


def _month_names(locale: "Locale") -> dict[str, int]:
    """Each month's number by its names, the longest first."""
    names = {
        _words(name).strip(): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in locale.months[context][width].items()
        if not _NUMBER.search(name)
    }
    return {name: names[name] for name in sorted(names, key=len, reverse=True)}


def _unreadable(example: str) -> ReadError:
    return ReadError(
        f"A date such as “{example}” cannot be read as a past day of the Gregorian calendar. "
        "Set Moodle to English, and download the log again."
    )
