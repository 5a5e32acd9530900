"""Writes phrases as a label, and reads a label back into its phrases."""

import re
from collections.abc import Sequence
from functools import lru_cache

from phrasemine_app.engine.text.languages import LANGUAGES, describe

_SMALL = "a an and as at by for from in into of on or the to versus vs with"
_SMALL_WORDS = frozenset(_SMALL.split())
INTRODUCTION = "Introduction to "
"""Before the course's own subject, in the name of the English lessons that open the course."""


def write(parts: Sequence[str], language: str) -> str:
    """Write phrases as a heading: in title case in English, and otherwise in sentence case.

    >>> write(["laws of motion"], "en"), write(["genes", "mRNA", "proteins"], "en")
    ('Laws of Motion', 'Genes, mRNA and Proteins')
    >>> write(["trabajo", "energía"], "es")
    'Trabajo y energía'
    >>> write(["fuerza", "impulso"], "es"), write(["cobre", "hierro"], "es")
    ('Fuerza e impulso', 'Cobre y hierro')
    """
    *others, text = parts
    if others:
        comma, conjunction = _joints(language)
        if language == "es" and re.match(r"(?i)h?[ií](?![aeo])", text):
            conjunction = " e "
        text = comma.join(others) + conjunction + text
    return _capitalised(text, language)


@lru_cache(maxsize=4096)
def _capitalised(text: str, language: str) -> str:
    if language != "en":
        first, space, rest = text.partition(" ")
        return _capital(first) + space + rest
    pieces = re.split(r"([ -])", text)
    return "".join(
        piece.lower() if at and piece.lower() in _SMALL_WORDS and piece != "A" else _capital(piece)
        for at, piece in enumerate(pieces)
    )


def readings(label: str) -> list[list[str]]:
    """List the ways in which a label, in any language, may have been made from phrases.

    >>> readings("Genes, mRNA and Proteins")
    [['Genes, mRNA and Proteins'], ['Genes', 'mRNA', 'Proteins']]
    >>> readings("Introduction to Python")
    [['Introduction to Python'], ['Python']]
    """
    found = [[label]]
    for comma, conjunction in dict.fromkeys(map(_joints, [*LANGUAGES, ""])):
        others, is_list, last = label.partition(conjunction)
        if is_list:
            found.append([*others.split(comma), last])
    if label.startswith(INTRODUCTION):
        found.append([label.removeprefix(INTRODUCTION)])
    return found


def _joints(language: str) -> tuple[str, str]:
    """Return what stands between the members of a list, and before its last."""
    conjunction = describe(language).conjunction
    return ("、", conjunction) if language == "zh" else (", ", f" {conjunction} ")


def _capital(word: str) -> str:
    return word[:1].upper() + word[1:] if word.islower() and not word.startswith("ß") else word
