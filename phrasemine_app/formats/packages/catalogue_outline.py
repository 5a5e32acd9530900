"""The columns of a catalogue that give each row its section and its place in the order."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from phrasemine_app.formats import sections
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.packages.item import Item

_DIVISIONS = """
    section subsection unit module chapter week topic subtopic part lesson theme block session
    abschnitt einheit modul kapitel woche thema teil lektion
    sección seccion unidad módulo modulo capítulo capitulo semana tema parte lección bloque
    unité chapitre semaine thème partie leçon séquence séance
    seção secção unidade tópico lição aula sezione unità capitolo settimana argomento lezione
    sectie hoofdstuk onderwerp les раздел модуль глава неделя тема урок"""
_EMPTY = re.compile(r"NaN|nan|NULL|None|(?i:n/a)|[-–—]|#[A-Z/0]+[!?]?")
"""What programs and spreadsheets write in a cell that has no value."""
_COLUMN = re.compile(rf"({'|'.join(_DIVISIONS.split())})(?:-(?:name|title|number|no))?")


def section_columns(header: Sequence[str], taken: Collection[int]) -> dict[int, str]:
    """Find the columns that name a section, less those `taken`, with the word for each."""
    found = ((at, _COLUMN.fullmatch(slug(cell))) for at, cell in enumerate(header))
    return {at: match[1] for at, match in found if match and at not in taken}


def section_of(columns: dict[int, str], cells: Sequence[object]) -> sections.Section:
    """Read a row's section, whose columns nest from left to right. Raises `ValueError`."""
    names: list[str] = []
    for at, word in columns.items():
        cell = cells[at] if at < len(cells) else None
        if cell is None or (isinstance(cell, str) and _EMPTY.fullmatch(cell.strip())):
            continue
        if word == "section":
            names += sections.checked(sections.parse(cell) if isinstance(cell, str) else cell)
        elif isinstance(cell, str):
            number = re.fullmatch(r"(\d+)(?:[.,]0)?", cell.strip())
            with suppress(ValueError):  # a column called "lesson" may hold something else
                name = f"{word.capitalize()} {number[1]}" if number else cell
                names += sections.checked(sections.parse(name))
    return sections.checked(names)


def in_given_order(rows: Iterator[tuple[Item, float | None]]) -> Iterator[Item]:
    """Sort rows by their numbers. A row with none stays after the row above it."""
    numbered: list[tuple[Item, float]] = []
    homes = defaultdict(set)
    for item, number in rows:
        if number is not None:
            numbered.append((item, number))
            homes[number].add(item.section)
        elif numbered:
            numbered.append((item, numbered[-1][1]))
        else:
            yield item
    # Numbers that start again in each section say nothing of the order of the sections.
    restarts = any(len(each) > 1 for each in homes.values())
    starts = {s: at for at, s in enumerate(dict.fromkeys(item.section for item, _ in numbered))}
    numbered.sort(key=lambda row: (starts[row[0].section] if restarts else 0, row[1]))
    yield from (item for item, _ in numbered)
