"""Words as search compares them: without case or accents, and then stemmed.

Unlike the DIG, the index keeps stop words and numbers and parts hyphenated words. Stored segments
depend on these rules, so a change to them calls for a new `ANALYSER_VERSION`.
"""

import unicodedata
from functools import cache
from threading import Lock

import regex
import Stemmer

from phrasemine_app.engine.text.languages import describe, stop_words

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
_LONGEST_WORD = 40
_MOST_CACHED = 200_000


def plain(text: str) -> str:
    """In lower case and without accents.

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
    """One match of `WORD`, as it is compared.

    >>> [spelling(word) for word in WORD.findall("Newton’s U.S. X-rays, 1895")]
    ['newton', 'us', 'x', 'rays', '1895']
    """
    return plain(word).removesuffix("'s").replace(".", "")[:_LONGEST_WORD]


class Terms(dict[str, tuple[str, ...]]):
    """The terms of each token in one language. A term starts with its language's code.

    >>> [terms_of("en")[token] for token in ("Laws", "cell-mediated", "?")]
    [('en law',), ('en cell', 'en mediat'), ()]
    """

    def __init__(self, language: str) -> None:
        stemmer = describe(language).stemmer
        self.prefix = f"{language} "
        self._stemmer = Stemmer.Stemmer(stemmer, 0) if stemmer else None
        self._lock = Lock()  # a stemmer keeps its work in one buffer

    def __missing__(self, token: str) -> tuple[str, ...]:
        if len(self) >= _MOST_CACHED:
            self.clear()
        if token.isascii() and token.isalnum():  # most are, and need no pattern
            terms: tuple[str, ...] = (self.term(token.lower()[:_LONGEST_WORD]),)
        else:
            terms = tuple([self.term(spelling(word)) for word in WORD.findall(token)])
        self[token] = terms
        return terms

    def term(self, spelled: str) -> str:
        if self._stemmer is None:
            return self.prefix + spelled
        with self._lock:
            return self.prefix + (self._stemmer.stemWord(spelled) or spelled)


@cache
def terms_of(language: str) -> Terms:
    return Terms(language)


@cache
def small_words(language: str) -> frozenset[str]:
    """A language's stop words, as `spelling` gives them."""
    return frozenset(map(spelling, stop_words(language)))
