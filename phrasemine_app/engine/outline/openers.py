"""Finds the page that opens a folder, whose title is a better name for it than `08` or `5_Rnd`."""

from collections.abc import Mapping

from phrasemine_app.engine.outline.names import number_of, read_name

_LONGEST_TITLE = 10
"""In words."""


def opener(
    section: str, below: Mapping[int, tuple[str, ...]], titles: Mapping[int, str]
) -> dict[int, str]:
    """Return the page that opens a section, with the subject of its title, or nothing.

    `below` has each of the section's items, with the subsections that it is in. The opener is the
    only item beside several subsections, or the only one numbered "5" among "5.1" and "5.2".
    """
    found = [item for item, subsections in below.items() if not subsections]
    subsections = {path[0] for path in below.values() if path}
    if len(subsections) < 2 or len({titles.get(item) for item in found}) > 1:
        own, numbers = number_of(section), {i: number_of(titles.get(i, "")) for i in found}
        is_series = all(number[: len(own)] == own for number in numbers.values() if number)
        found = [item for item in found if own and is_series and numbers[item] == own]
    if len({titles.get(item) for item in found}) != 1:  # a page may come in two formats
        return {}
    subject = read_name(titles.get(found[0], "")).subject
    is_title = not subject.islower() and 0 < len(subject.split()) <= _LONGEST_TITLE
    return dict.fromkeys(found, subject) if is_title else {}
