"""The columns of a catalogue that give each row its section."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from phrasemine_app.formats import sections
from phrasemine_app.formats.headings import slug

_DIVISIONS = """
    section subsection unit module chapter week topic subtopic part lesson theme block session
    abschnitt einheit modul kapitel woche thema teil lektion
    sección seccion unidad módulo modulo capítulo capitulo semana tema parte lección bloque
    unité chapitre semaine thème partie leçon séquence séance
    seção secção unidade tópico lição aula sezione unità capitolo settimana argomento lezione
    sectie hoofdstuk onderwerp les раздел модуль глава неделя тема урок"""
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
        if word == "section" and cell is not None:
            names += sections.checked(sections.parse(cell) if isinstance(cell, str) else cell)
        elif isinstance(cell, str):
            with suppress(ValueError):  # a column called "lesson" may hold something else
                name = f"{word.capitalize()} {cell}" if cell.strip().isdecimal() else cell
                names += sections.checked(sections.parse(name))
    return sections.checked(names)
