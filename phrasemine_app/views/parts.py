"""A book's parts as its table of contents."""

from collections.abc import Sequence
from itertools import groupby

from phrasemine_app.models import Resource


def contents(parts: Sequence[Resource]) -> list[tuple[str, list[tuple[Resource, str]]]]:
    """Group runs of parts titled "Chapter: Section" under their chapter, as a table of contents.

    A part that shares its chapter with no neighbour keeps its whole title, under no heading.
    """
    found = []
    for chapter, run in groupby(parts, lambda part: str(part).partition(": ")[0]):
        sections = list(run)
        heading = chapter if len(sections) > 1 else ""
        prefix = f"{heading}: "
        found.append((heading, [(part, str(part).removeprefix(prefix)) for part in sections]))
    return found
