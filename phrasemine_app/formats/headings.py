"""Recognises headings and their numbers, and makes keys from titles."""

import re
import unicodedata

_DIVISION = (
    r"(?:chapter|part|unit|lesson|section|module|appendix|kapitel|teil|anhang|cap[ií]tulo|parte|"
    r"unidad|ap[eé]ndice|chapitre|partie|annexe|capitolo|hoofdstuk|глава)"
)
LABEL = re.compile(
    rf"(?i:{_DIVISION})\s+(?:\d+(?:\.\d+)*|[IVXLC]+|[A-Z])\b|第\s*[\d一二三四五六七八九十百]+\s*[章节節課课]"
)
"""Such as "Chapter 6"."""
_NUMBER = re.compile(
    rf"(?:{LABEL.pattern})[\s.:–—-]*|(?:\d{{1,2}}|[A-Z](?=\.\d))(?:\.\d+)*[.:)]?\s+"
)
_LONGEST = 120


def unnumbered(title: str) -> str:
    number = _NUMBER.match(title)
    return (title[number.end() :] if number else "") or title


def slug(title: str) -> str:
    """A title as part of a key: its words in any script, without case or punctuation."""
    folded = unicodedata.normalize("NFKC", title[:1000]).casefold()
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "+#" else " " for c in folded[:200])
    return "-".join("".join(kept).split())[:60].rstrip("-")


def could_be_heading(text: str) -> bool:
    return len(text) <= _LONGEST and text[-1] not in ".,;。" and any(map(str.isalpha, text))


class Keys:
    """Makes keys unique, by numbering the ones that come again."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._counts

    def claim(self, wanted: str) -> str:
        key = wanted
        while key in self._counts:
            self._counts[wanted] += 1
            key = f"{wanted}~{self._counts[wanted]}"
        self._counts[key] = 1
        return key
