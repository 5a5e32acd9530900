"""Nests a flat list of sections by the numbers in their names, and names those with no name.

>>> list(parents(["Unit 2: Cells", "2.1: Membranes", "2.1.3: Osmosis", "Unit 2 Quiz", "Exam"]))
[None, 0, 1, 0, None]
"""

import re
from collections.abc import Iterable, Iterator

_NUMBER = re.compile(r"(?:[^\W\d]+\.? ?)?(\d{1,3}(?:\.\d{1,3})*)(?!\d)")


def parents(names: Iterable[str]) -> Iterator[int | None]:
    """For each name, yield the index of the earlier one that it belongs under, or None."""
    above: list[tuple[int, list[int]]] = []
    for index, name in enumerate(names):
        if not (found := _NUMBER.match(name)):
            yield None
            continue
        number = [int(digits) for digits in found[1].removesuffix(".0").split(".")]
        # "Unit 2 Quiz" closes a unit that has subsections, but "Week 2, Friday" is a sibling.
        if len(above) > 1 and number == above[0][1]:
            yield above[0][0]
            continue
        above = [(at, outer) for at, outer in above if outer == number[:-1][: len(outer)]]
        yield above[-1][0] if above else None
        above.append((index, number))


def default_name(number: str, course_format: str = "topics") -> str:
    """Name a Moodle section that has only a number."""
    word = "Week" if course_format == "weeks" else "Topic"
    return "General" if number in ("", "0") else f"{word} {number}"
