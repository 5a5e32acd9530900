"""Text to words, and words to stems."""

import re
import unicodedata
from functools import cache
from threading import Lock

import regex
import Stemmer

from phrasemine_app.engine.text.languages import describe, stop_words

STOP = ""
"""The stem of a stop word."""
JOINER = "+"
"""The stem of a stop word that can stand inside a phrase."""
BREAK = "."
"""The stem of punctuation, numbers and addresses, none of which a phrase may cross."""

NO_CONTENT = (STOP, JOINER, BREAK)
SENTENCE_ENDS = frozenset(".!?:|。·•–—-()[]")

STEMMER_VERSION: str = Stemmer.version()

# Not the standard library, whose words end at a combining mark, which shreds Hindi.
_TOKEN = regex.compile(
    r"\w++(?:['’-]\w++|://[^\s\x00-\x1f]++|\.(?<=\b[A-Za-z]\.)[A-Za-z]\b|\.js\b)*+"
    r"(?:(?<=\b[A-Z])(?:\+\+|#))?|[^ ]"
)
_WORD = regex.compile(r"[\w'’.-]*\p{L}[\w'’.+#-]*")
_INVISIBLE = re.compile(r"[\xad\u200b\u2060\ufeff\ud800-\udfff]")
_NOT_HAN = bytes([*range(0xE3), *range(0xEA, 0x100)])
"""In UTF-8, the usual Chinese characters start with one of the other bytes."""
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
_LONGEST_WORD = 40
_MOST_CACHED = 200_000


def split(text: str, language: str) -> list[str]:
    """Words and punctuation marks, as written but for ligatures and invisible characters.

    >>> split("Newton’s ﬁrst law (U.S. edition)", "en")
    ['Newton’s', 'first', 'law', '(', 'U.S', '.', 'edition', ')']
    """
    return split_spaced(spaced(text), language)


def split_spaced(text: str, language: str) -> list[str]:
    """Split a text whose Chinese words `spaced` has already separated."""
    text = _normalised(" ".join(text.split()))
    tokens: list[str] = _TOKEN.findall(_ELISION.sub(r"\1 ", text) if language in _ELIDING else text)
    return tokens


def spaced(text: str) -> str:
    """With spaces between any Chinese words."""
    if text.isascii() or not text.encode(errors="ignore").translate(None, _NOT_HAN):
        return text
    runs = _TOKEN.findall(_HAN_BREAK.sub("·", _normalised(text)))
    return " ".join([word for run in runs for word in _segment(run)])


def _normalised(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def join(words: list[str], language: str) -> str:
    """Words as they would be written together."""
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


class Stems(dict[str, str]):
    """The stem of each token in one language, worked out when first asked for.

    >>> [stems_of("en")[token] for token in ("Laws", "of", "Motion", "are", "3")]
    ['law', '+', 'motion', '', '.']
    """

    def __init__(self, language: str) -> None:
        described = describe(language)
        self._stemmer = Stemmer.Stemmer(described.stemmer, 0) if described.stemmer else None
        self._lock = Lock()  # a stemmer keeps its work in one buffer
        self._joiners = set(described.joiners.split())
        self._stop_words = stop_words(language)
        if language in ("zh", "ko", "ru"):  # a word in Latin letters here is most often English
            self._stop_words |= stop_words("en")

    def __missing__(self, token: str) -> str:
        if len(self) >= _MOST_CACHED:
            self.clear()
        stem = self[token] = self.stem(token)
        return stem

    def stem(self, token: str) -> str:
        """Without remembering it."""
        if len(token) > _LONGEST_WORD:
            return BREAK
        word = token.lower()
        if not (word.isascii() and word.isalpha()):
            if not (token.isalpha() or _WORD.fullmatch(token)):
                return BREAK
            word = word.replace("’", "'").replace("œ", "oe")
            if "'" in word and word.partition("'")[0] in self._stop_words:
                return STOP
        if word in self._joiners or token in _FOREIGN_JOINERS:
            return JOINER
        if len(token) == 1 and word != token.upper():  # a lone letter
            # It counts as in "T cell" and "vitamin D".
            return word if token.isupper() and token.isascii() and token not in "AIOEY" else STOP
        if word in self._stop_words:
            return STOP
        if self._stemmer is None:
            return word
        with self._lock:
            return self._stemmer.stemWord(word) or word


@cache
def stems_of(language: str) -> Stems:
    return Stems(language)


def content_stems(text: str, language: str) -> tuple[str, ...]:
    """The stems of a text's words, stop words apart."""
    stems = map(stems_of(language).__getitem__, split(text, language))
    return tuple(stem for stem in stems if stem not in NO_CONTENT)
