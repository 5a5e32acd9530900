"""The tokeniser and the stemmer."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from threading import Lock
from typing import Any

import regex
import Stemmer

from phrasemine_app.engine.text.languages import describe, stop_words

STOP = ""
"""The stem of a stop word."""
JOINER = "+"
"""The stem of a stop word that can stand inside a phrase."""
BREAK = "."
"""The stem of punctuation, numbers, symbols and URLs, none of which a phrase may cross."""

END_OF_RUN = "\n"

NO_CONTENT = (STOP, JOINER, BREAK)
SENTENCE_ENDS = frozenset(".!?:|。·•–—-()[]")

STEMMER_VERSION: str = Stemmer.version()

# Not the standard library, whose words end at a combining mark, which breaks up Hindi words.
_TOKEN = regex.compile(
    r"\w++(?:['’-]\w++|://[^\s\x00-\x1f]++|\.(?<=\b[A-Za-z]\.)[A-Za-z]\b|\.js\b)*+"
    r"(?:(?<=\b[A-Zcf])(?:\+\+|#))?|[^ ]"
)
_WORD = regex.compile(r"[\w'’.-]*\p{L}[\w'’.+#-]*")
_SYMBOL = regex.compile(r"\d*(?:\p{L}\p{M}?_[^\W_]{0,3}|\p{L}{2,3}_[^\W_]?)")
"""A formula's symbol with its subscript, such as `x_i` or `v_max`, or the `a_` of `a_(n+1)`."""
_INVISIBLE = re.compile(r"[\xad\u200b\u2060\ufeff\ud800-\udfff]")
_HAN = regex.compile(r"\p{Han}")
# Chinese has no spaces inside a phrase, and numbers its chapters in words.
_HAN_BREAK = regex.compile(r"(?<=\p{Han}) +(?=\p{Han})|第[\d一二三四五六七八九十百]+[章节课讲篇周]")
# French and Italian glue an article to the next word.
_ELISION = regex.compile(r"(?i)\b(\p{L}|\p{L}*qu|un|\p{L}{0,2}ll)['’](?=\p{L})")
_ELIDING = ("fr", "it")
_FOREIGN_JOINERS = frozenset(
    ["the", "of", "and", "de", "del", "la", "las", "los", "el", "und", "der"]
)
"""These turn up in any language, in names and quotations."""
_NOT_LATIN = ("zh", "ko", "ru")
"""In these languages, a word in Latin letters is most often English."""
_STEMMING = Lock()  # a stemmer keeps its work in one buffer
LONGEST_WORD = 40
MOST_CACHED = 200_000


def split(text: str, language: str) -> list[str]:
    """Split a text into words and punctuation, normalised to NFKC.

    >>> split("Newton’s ﬁrst law (U.S. edition)", "en")
    ['Newton’s', 'first', 'law', '(', 'U.S', '.', 'edition', ')']
    """
    return split_spaced(spaced(text), language)


def split_spaced(text: str, language: str) -> list[str]:
    """Split a text whose Chinese words `spaced` has already separated."""
    return _split(" ".join(text.split()), language)


def split_runs(runs: Iterable[str], language: str) -> list[str]:
    """Split runs of text that hold no white space, with `END_OF_RUN` after the tokens of each."""
    return _split("".join([f"{run} {END_OF_RUN}" for run in runs]), language)


def _split(text: str, language: str) -> list[str]:
    text = _normalised(text)
    tokens: list[str] = _TOKEN.findall(_ELISION.sub(r"\1 ", text) if language in _ELIDING else text)
    return tokens


def spaced(text: str) -> str:
    """Put spaces between the Chinese words of a text."""
    if text.isascii() or not _HAN.search(text):
        return text
    runs = _TOKEN.findall(_HAN_BREAK.sub("·", _normalised(text)))
    return " ".join([word for run in runs for word in _segment(run)])


def _normalised(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def join(words: list[str], language: str) -> str:
    """Join tokens as the language writes them."""
    text = " ".join(words)
    if text.isascii() and "." not in text and language not in _ELIDING:
        return text
    text = ""
    for word in words:
        before = text.rpartition(" ")[2]
        if language in _ELIDING and before.lower() in ("l", "d", "dell"):
            text += "’"
        elif text and not (_HAN.match(text[-1]) or _HAN.match(word)):
            text += " "
        text += word + "." if word[1:2] == "." else word
    return text


def _segment(run: str) -> list[str]:
    import rjieba

    return rjieba.cut(run) if _HAN.search(run) else [run]


@lru_cache(MOST_CACHED)
def stem(token: str, language: str) -> str:
    """Return a token's stem, or one of `NO_CONTENT`.

    >>> [stem(token, "en") for token in ("Laws", "of", "Motion", "are", "3")]
    ['law', '+', 'motion', '', '.']
    >>> [stem(token, "en") for token in ("x_i", "2mx_i", "a_", "v_max", "read_csv")]
    ['.', '.', '.', '.', 'read_csv']
    """
    if len(token) > LONGEST_WORD or not (token.isalpha() or _WORD.fullmatch(token)):
        return BREAK
    if "_" in token and _SYMBOL.fullmatch(token):
        return BREAK
    word = token.lower().replace("’", "'").replace("œ", "oe")
    if word in _joiners(language) or token in _FOREIGN_JOINERS:
        return JOINER
    if len(token) == 1 and word != token.upper():  # a lone letter
        # It counts as in "T cell" and "vitamin D".
        return word if token.isupper() and token.isascii() and token not in "AIOEY" else STOP
    opening = word.partition("'")[0]
    if opening in stop_words(language) or (language in _NOT_LATIN and opening in stop_words("en")):
        return STOP
    return snowball(word, language)


@cache
def _joiners(language: str) -> frozenset[str]:
    return frozenset(describe(language).joiners.split())


@lru_cache(MOST_CACHED)
def snowball(word: str, language: str) -> str:
    """Stem a lower-case word with the language's Snowball stemmer, if it has one."""
    if (algorithm := describe(language).stemmer) is None:
        return word
    with _STEMMING:
        return _stemmer(algorithm).stemWord(word) or word


@cache
def _stemmer(algorithm: str) -> Any:
    return Stemmer.Stemmer(algorithm, maxCacheSize=0)


def content_stems(text: str, language: str) -> tuple[str, ...]:
    """Return the stems of a text's words, without those of stop words."""
    stems = (stem(token, language) for token in split(text, language))
    return tuple(each for each in stems if each not in NO_CONTENT)
