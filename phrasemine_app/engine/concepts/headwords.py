"""The key under which a term is filed in the glossary, whatever its case, accents and number.

Stems will not do, since "organ", "organism" and "organization" share one.

>>> [headword(term) for term in ("The Golgi bodies", "Newton’s ﬁrst law", "X-rays", "C++")]
['golgi-body', 'newton-first-law', 'x-ray', 'c++']
"""

from functools import lru_cache

import regex

from phrasemine_app.engine.search.terms import plain

LONGEST = 100
"""Characters."""
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:\+\+|#)?")
_UNSAID = regex.compile(r"^(?:the|an?(?! \w\b)|el|las?|los|les?) (?=\w)|'s\b|(?<=\b\w)\.|\(.*?\)")
_PLURAL = regex.compile(r"(?<=ss|x|ch|sh|ion|..us)es$|(?<=\w\w[^sui])s$")
_SILENT_E = regex.compile(r"(?<=ch|..us)e$")
"""Without it, "cache" and "clause" have the same key as their plurals."""
_ACRONYM = regex.compile(r"\b(?:[A-Z]{3}S|(?i:[b-df-hj-np-tv-xz]{3,}s))\b(?<!\p{Lu}s)")
"""Such as "AIDS" and "https", which are no plurals of "aid" and "HTTP", as "PDFs" is of "PDF"."""
_Y = regex.compile(r"(?<=\w\w)ies?$")


@lru_cache(maxsize=1000)
def headword(term: str) -> str:
    """Return a term's key, which also sorts it and is its address. It is blank for no words."""
    text = plain(term)
    found = _WORD.findall(_UNSAID.sub("", text)) or _WORD.findall(text)
    acronyms = {word.lower() for word in _ACRONYM.findall(term)}
    return "-".join(word if word in acronyms else _singular(word) for word in found)[:LONGEST]


def _singular(word: str) -> str:
    return str(_SILENT_E.sub("", _PLURAL.sub("", _Y.sub("y", word))))
