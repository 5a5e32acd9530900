"""Words as search compares them: without case or accents, and then stemmed.

The index takes the same tokens as the DIG, but keeps stop words and numbers and divides hyphenated
words. Stored segments depend on these rules, so a change calls for a new `RULES_VERSION`.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import regex

from phrasemine_app.engine.text.languages import stop_words
from phrasemine_app.engine.text.words import LONGEST_WORD, MOST_CACHED, snowball

RULES_VERSION = 2
"""Workers index each course anew when it changes. The old segments are searched meanwhile."""

# These scripts put no spaces between words, or glue particles on, so each character stands alone.
_ALONE = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]&&[\p{L}\p{M}\p{N}]]"
UNSPACED = regex.compile(_ALONE, regex.V1)
WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}]--{_ALONE}][[\p{{L}}\p{{N}}\p{{M}}\xad]--{_ALONE}]*+"
    rf"(?:(?<=\b[A-Za-z])\.[A-Za-z]\b)*+(?:(?<=\b[A-Zcf])(?:\+\+|#))?"
    rf"(?:['’][sS]\b)?|{_ALONE}",
    regex.V1,
)
# The breve of й makes another letter, which Russian endings depend on.
_ACCENT = regex.compile(r"[\xad\u0300-\u0305\u0307-\u036f]|\u0306(?<!и.)")
_VOWEL_MARK = regex.compile(r"[\u0640\u064b-\u065f\u0670[\u0591-\u05c7&&\p{M}]]", regex.V1)
"""Those of Arabic, with the hamza and the stroke that stretches a word, and those of Hebrew."""
_UNUSUAL = re.compile(r"[^\0-\x7f\u2012-\u2015\u2018-\u201f]")
"""Anything but ASCII, dashes and quotation marks, which are all that most English text has."""
_PLAIN_LETTERS = {"ı": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "’": "'"}
_PLAIN_LETTERS |= {"\N{ARABIC LETTER ALEF WASLA}": "\N{ARABIC LETTER ALEF}"}
_PLAIN_LETTERS |= {"\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}"}
_PORTUGUESE_PLURALS = {"oes": "ao", "aes": "ao", "ais": "al", "eis": "el", "ois": "ol", "ns": "m"}
"""The stemmer knows these only by their accents, or not at all."""
_SPELLING = "~"
"""Opens the terms that list words as they are written. They sort after those of any language."""


def plain(text: str) -> str:
    """Return a text in lower case and without accents.

    >>> plain("Ångström’s ﬁrst ÉNERGIE, Straße")
    "angstrom's first energie, strasse"
    """
    if text.isascii() or not _UNUSUAL.search(text):
        return text.lower().replace("’", "'")
    bare = _VOWEL_MARK.sub("", _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))
    for letter, replacement in _PLAIN_LETTERS.items():
        bare = bare.replace(letter, replacement)
    return unicodedata.normalize("NFC", bare)


def spelling(word: str) -> str:
    """Normalise one match of `WORD` for comparison.

    >>> [spelling(word) for word in WORD.findall("Newton’s U.S. X-rays, 1895")]
    ['newton', 'us', 'x', 'rays', '1895']
    """
    return plain(word).removesuffix("'s").replace(".", "")[:LONGEST_WORD]


def stem_of(word: str, language: str) -> str:
    """Stem a word that `spelling` gave.

    >>> stem_of("informacoes", "pt") == stem_of("informacao", "pt")
    True
    """
    if language == "pt" and word not in plain_stop_words("pt"):
        for plural, singular in _PORTUGUESE_PLURALS.items():
            if word.endswith(plural):
                return snowball(word.removesuffix(plural) + singular, language)
    return snowball(word, language)


def term(stem: str, language: str) -> str:
    """Return the key under which the index holds a stem of one language."""
    return f"{language} {stem}"


@lru_cache(MOST_CACHED)
def terms_of(token: str, language: str) -> tuple[str, ...]:
    """Return a term for each word in a token.

    >>> [terms_of(token, "en") for token in ("Laws", "cell-mediated", "?")]
    [('en law',), ('en cell', 'en mediat'), ()]
    """
    return tuple([term(stem_of(bare, language), language) for bare, _ in _words_in(token)])


@lru_cache(MOST_CACHED)
def spelling_terms(token: str) -> tuple[str, ...]:
    """Return the terms that list a token's words for correcting slips. They sort by length.

    >>> spelling_terms("Énergie-density")
    ('~07energie énergie', '~07density')
    """
    return tuple(
        f"{_SPELLING}{len(bare):02}{bare}" + (f" {form}" if form != bare and form.isalpha() else "")
        for bare, form in _words_in(token)
        if len(bare) > 3 and bare.isalpha()
    )


def _words_in(token: str) -> list[tuple[str, str]]:
    """List the words of a token, each as `spelling` gives it and as written in lower case."""
    if token.isascii() and token.isalpha() and len(token) <= LONGEST_WORD:  # as most are
        return [(token.lower(), token.lower())]
    return [(spelling(word), word.lower().replace("\xad", "")) for word in WORD.findall(token)]


def spelling_range(shortest: int, longest: int) -> tuple[str, str]:
    """Return bounds for the spelling terms of the words with so many letters."""
    return f"{_SPELLING}{shortest:02}", f"{_SPELLING}{longest + 1:02}"


def spellings_in(terms: Iterable[str]) -> list[str]:
    return [each[3 : each.index(" ")] if " " in each else each[3:] for each in terms]


def written_form(spelling_term: str) -> str:
    return spelling_term[3:].rpartition(" ")[2]


@cache
def plain_stop_words(language: str) -> frozenset[str]:
    """A language's stop words, as `spelling` gives them."""
    return frozenset(map(spelling, stop_words(language)))
