"""A resource's section: the names of the places in an outline that hold it, outermost first.

>>> parse("Unit 2 /  TCP/IP ")
('Unit 2', 'TCP/IP')
"""

import re
from collections.abc import Iterable

from phrasemine_app.formats.characters import tidy

Section = tuple[str, ...]

MAX_DEPTH = 10
MAX_NAME_LENGTH = 255
SEPARATOR = " / "
"""Between the names, where a section is written on one line."""


def parse(text: str) -> Section:
    """Read a section that is written on one line. A slash with no space round it is in a name."""
    return _tidied(re.split(r"(?<!\S)/(?!\S)", text))


def checked(names: object) -> Section:
    """Tidy a section that someone gave. Raises `ValueError` with what to correct."""
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise ValueError('A section must be a list of names, such as ["Unit 2", "Atoms"].')
    section = _tidied(names)
    if len(section) > MAX_DEPTH:
        raise ValueError(f"A section can be at most {MAX_DEPTH} levels deep.")
    if any(len(name) > MAX_NAME_LENGTH for name in section):
        raise ValueError(f"A section's name can have at most {MAX_NAME_LENGTH} characters.")
    return section


def shortened(names: Iterable[str]) -> Section:
    """Tidy a section that was found in a source, and cut it to the limits."""
    return tuple(name[:MAX_NAME_LENGTH].rstrip() for name in _tidied(names)[:MAX_DEPTH])


def rank(value: object) -> float | None:
    """Read the number that says where something comes in its section, if it is one."""
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    return float(text) if re.fullmatch(r"-?\d{1,15}(?:\.\d{1,15})?", text) else None


def _tidied(names: Iterable[str]) -> Section:
    # JSON can spell a NUL or half a surrogate pair, which a database cannot store.
    storable = (name.encode(errors="replace").decode().replace("\0", "") for name in names)
    return tuple(filter(None, map(tidy, storable)))
