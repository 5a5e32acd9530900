"""Works out the numbers that a word processor puts before list items and headings."""

import re
from typing import NamedTuple

from phrasemine_app.formats.markup.extraction import roman
from phrasemine_app.formats.readers.office.flow import Marker

DEEPEST = 9
_PLACEHOLDER = re.compile(r"%(10|[1-9])")


class Level(NamedTuple):
    """How one level of a list is numbered."""

    style: str = ""
    """The `type` of an `ol`, "01" for two digits, "" for a bullet or "none"."""
    template: str = ""
    """Such as "%1.%2", in which `%1` stands for the number at the first level."""
    start: int = 1
    restarts_after: int = DEEPEST
    """The deepest level whose items make this one start again."""
    all_decimal: bool = False


class Count:
    """The numbers that a list has reached at each of its levels."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def resume(self, level: int, number: int) -> None:
        """Make this the next number at a level."""
        self._numbers[level] = number - 1

    def advance(self, levels: dict[int, Level], level: int, spelled: bool) -> Marker | None:
        """Count an item, and return its marker. With `spelled`, a number is always a label."""
        own = levels.get(level, Level())
        for other in range(DEEPEST + 1):
            there = levels.get(other, Level())
            if other < level:
                self._numbers.setdefault(other, there.start)
            elif other > level and level <= there.restarts_after:
                self._numbers.pop(other, None)
        number = self._numbers[level] = self._numbers.get(level, own.start - 1) + 1
        if not own.style:
            return None if spelled else Marker(level)

        def written(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            there = levels.get(at, Level("1"))
            style = "1" if own.all_decimal else there.style
            return numeral(self._numbers.get(at, there.start), style)

        is_plain = re.fullmatch(rf"\(?%{level + 1}[.)]?", own.template) and len(own.style) == 1
        if is_plain and not spelled and (own.style not in "aA" or number <= 26):
            return Marker(level, "1" if own.all_decimal else own.style, number)
        label = _PLACEHOLDER.sub(written, own.template[:100]).strip()
        return Marker(level, label=label) if label else None


def numeral(number: int, style: str) -> str:
    if style in ("", "none"):
        return ""
    text = str(number).zfill(len(style))
    if style in ("a", "A") and 0 < number < 200:
        times, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (times + 1)
    elif style in ("i", "I") and 0 < number < 4000:
        text = roman(number)
    return text.upper() if style.isupper() else text
