"""Words as search compares them: without case or accents, and then stemmed.

The index takes the same tokens as the DIG, but keeps stop words and numbers and divides hyphenated
words. Stored segments depend on these rules, so a change calls for a new `ANALYSER_VERSION`.
"""

import unicodedata
from functools import cache, lru_cache

import regex

from phrasemine_app.engine.text.languages import stop_words
from phrasemine_app.engine.text.words import LONGEST_WORD, MOST_CACHED, snowball

# These scripts put no spaces between words, or glue particles on, so each character stands alone.
_ALONE = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]&&[\p{L}\p{M}\p{N}]]"
UNSPACED = regex.compile(_ALONE, regex.V1)
WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}]--{_ALONE}][[\p{{L}}\p{{N}}\p{{M}}\xad]--{_ALONE}]*+"
    rf"(?:(?<=\b[A-Za-z])\.[A-Za-z]\b)*+(?:['’][sS]\b)?|{_ALONE}",
    regex.V1,
)
# The breve of й makes another letter, which Russian endings depend on.
_ACCENT = regex.compile(r"[\xad\u0300-\u0305\u0307-\u036f]|\u0306(?<!и.)")
_PLAIN_LETTERS = {"ı": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "’": "'"}


def plain(text: str) -> str:
    """Return a text in lower case and without accents.

    >>> plain("Ångström’s ﬁrst ÉNERGIE, Straße")
    "angstrom's first energie, strasse"
    """
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, replacement in _PLAIN_LETTERS.items():
        bare = bare.replace(letter, replacement)
    return unicodedata.normalize("NFC", bare)


def spelling(word: str) -> str:
    """Normalise one match of `WORD` for comparison.

    >>> [spelling(word) for word in WORD.findall("Newton’s U.S. X-rays, 1895")]
    ['newton', 'us', 'x', 'rays', '1895']
    """
    return plain(word).removesuffix("'s").replace(".", "")[:LONGEST_WORD]


def term(stem: str, language: str) -> str:
    """Return the key under which the index holds a stem of one language."""
    return f"{language} {stem}"


@lru_cache(MOST_CACHED)
def terms_of(token: str, language: str) -> tuple[str, ...]:
    """Return a term for each word in a token.

    >>> [terms_of(token, "en") for token in ("Laws", "cell-mediated", "?")]
    [('en law',), ('en cell', 'en mediat'), ()]
    """
    return tuple(term(snowball(spelling(word), language), language) for word in WORD.findall(token))


@cache
def plain_stop_words(language: str) -> frozenset[str]:
    """A language's stop words, as `spelling` gives them."""
    return frozenset(map(spelling, stop_words(language)))
