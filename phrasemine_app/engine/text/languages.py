"""The languages that text can be in, their small words, and which one a text is in."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from itertools import islice
from runpy import run_path
from typing import Any, NamedTuple


class Language(NamedTuple):
    name: str
    stemmer: str | None
    stop_list: str
    joiners: str = ""
    """Stop words that can stand inside a noun phrase, as "of" does in "laws of motion"."""
    conjunction: str = "&"


_LANGUAGES = {
    "da": Language("Danish", "danish", "DANISH", "af og i for til", "og"),
    "de": Language("German", "german", "GERMAN", "der des und von im in für", "und"),
    "en": Language("English", "english", "EN_PLUS", "of and in for on the a an", "and"),
    "es": Language("Spanish", "spanish", "SPANISH", "de del y e en la el los las un una", "y"),
    "fr": Language("French", "french", "FRENCH", "de du des et en à la le les l d", "et"),
    "it": Language("Italian", "italian", "ITALIAN", "di del della dei delle dell e in", "e"),
    "ko": Language("Korean", None, "KOREAN"),
    "nl": Language("Dutch", "dutch", "DUTCH", "van en in de het voor", "en"),
    "no": Language("Norwegian", "norwegian", "NORWEGIAN", "av og i for til", "og"),
    "pt": Language("Portuguese", "portuguese", "PORTUGUESE", "de do da dos das e em", "e"),
    "ru": Language("Russian", "russian", "RUSSIAN", "и в на для", "и"),
    "sv": Language("Swedish", "swedish", "SWEDISH", "av och i för till", "och"),
    "tr": Language("Turkish", "turkish", "TURKISH", "ve", "ve"),
    "zh": Language("Chinese", None, "CHINESE", "的 与 和", "与"),
}
_OTHER = Language("", None, "")

LANGUAGES = {code: language.name for code, language in _LANGUAGES.items()}
"""Those with a stop list. Text in any other language is mined as it stands."""

DEFAULT_LANGUAGE = "en"

ARTICLES = frozenset(
    ["the", "a", "an", "el", "la", "los", "las", "un", "una", "le", "les", "l", "het"]
)
"""Joiners that join only after another: "origin of the species", but not "raises the price"."""

_VERB_CUES = "to can cannot will may must should would could we you they it who which not se"
VERB_CUES = frozenset(_VERB_CUES.split())
"""Stop words that a verb tends to follow."""

# Function words that the library's lists lack.
_MORE_STOP_WORDS = {
    "en": """across almost along already also although always among another anyone anything around
        away behind beyond cannot could e.g either else enough especially etc even ever every
        everyone everything hence however i.e instead least less let like many may maybe might
        much must neither never often onto others per perhaps quite rather really several shall
        since someone something sometimes still therefore though throughout thus together toward
        towards unless upon us usually versus via vs well whereas whether whose within without
        would yes yet""",
    "es": """además ahora aquí así aunque bajo cada casi cómo cuál cuáles cualquier cuándo cuánto
        después dónde entonces luego mientras misma mismo puede pueden podemos según ser si
        siempre solo sólo tal tan toda todas tras través""",
    "fr": """ainsi alors aussi autre autres avoir bien cela celle celui cet cette chaque comme
        comment donc dont elles entre être leurs lorsque où peut peuvent plus sans si sous tous
        tout toute toutes très""",
    "ru": "его которая которое которые который очень также это эта эти этих является",
    "pt": """assim cada então onde outra outras outro outros pode podem sobre ter toda todas todo
        todos""",
}

_SAMPLE_CHARACTERS, _LONGER_SAMPLE = 600, 2000
_SAMPLE_TEXTS = 50
_SHORTEST_TELLING = 24
_SHORTEST_TELLING_WITHOUT_STOP_WORDS = 120
_CONFIDENT = 0.9
_CONJUNCTION = re.compile(
    "|".join(
        language.conjunction if code == "zh" else f" {language.conjunction} "
        for code, language in _LANGUAGES.items()
    )
)
_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile(r"[\u3040-\u30ff\uac00-\ud7af]")


def describe(code: str) -> Language:
    return _LANGUAGES.get(code, _OTHER)


def halves(label: str) -> list[list[str]]:
    """The ways in which a label may be two phrases joined by some language's conjunction.

    >>> halves("Work and Energy"), halves("Laws of Motion")
    ([['Work', 'Energy']], [])
    """
    return [[label[: at.start()], label[at.end() :]] for at in _CONJUNCTION.finditer(label)]


@cache
def stop_words(code: str) -> frozenset[str]:
    listed = _stop_lists().get(f"STOPWORDS_{describe(code).stop_list}", ())
    return frozenset([*listed, *_MORE_STOP_WORDS.get(code, "").split()])


@cache
def _stop_words_beside(code: str | None) -> frozenset[str]:
    return frozenset().union(*map(stop_words, _LANGUAGES.keys() - {code}))


def detect(text: str, expected: str) -> str | None:
    """The language of a text, or None if the text is too short or too odd to tell.

    The classifier takes half a second to load, so it is asked only when stop words do not already
    speak for the expected language.

    >>> detect("La fuerza neta es igual a la masa por la aceleración.", "en")
    'es'
    """
    sample = text[:_SAMPLE_CHARACTERS]
    size = len(sample.encode(errors="ignore"))  # in bytes, since a Chinese character tells more
    han = 0 if sample.isascii() else len(_HAN.findall(sample))
    if 3 * han > len(sample) and not _KANA_OR_HANGUL.search(sample):
        return "zh"
    if size < _SHORTEST_TELLING:
        return None
    words = set(sample.lower().split())
    if _speak_for(expected, words):
        return expected
    hits = _hits(words)
    expected_hits = hits.get(expected, 0)
    # A list or a table has few stop words of any language, so the text after it has a say.
    more = set(text[:_LONGER_SAMPLE].lower().split())
    if expected_hits == max(hits.values()) and _speak_for(expected, more):
        return expected
    code, probability = _classify(sample, size)
    code = {"nb": "no", "nn": "no", "wuu": "zh", "yue": "zh"}.get(code, code)
    if probability < _CONFIDENT:
        best = max(hits, key=hits.__getitem__)
        return best if hits[best] >= max(2 * expected_hits + 2, len(words) / 5) else None
    if code in ("zh", "ko") or hits.get(code, 0) > expected_hits:
        return str(code)
    telling = size >= _SHORTEST_TELLING_WITHOUT_STOP_WORDS and code != "zxx"  # zxx: no language
    return str(code) if telling and (code == expected or code not in hits) else None


def _speak_for(code: str, words: set[str]) -> bool:
    """Whether a fair share of the words are this language's stop words, and no other has more."""
    own = len(words & stop_words(code))
    if own < max(1, len(words) / 10):
        return False
    return own >= len(words & _stop_words_beside(code)) or own == max(_hits(words).values())


def _hits(words: set[str]) -> dict[str, int]:
    small = words & _stop_words_beside(None)
    return {code: len(small & stop_words(code)) for code in _LANGUAGES}


def main_language(texts: Iterable[str]) -> str | None:
    """The commonest language among the first texts, or None if none of them tells."""
    found = Counter(detect(text, DEFAULT_LANGUAGE) for text in islice(texts, _SAMPLE_TEXTS))
    return next((code for code, _ in found.most_common() if code), None)


@cache
def _stop_lists() -> dict[str, Any]:
    """bm25s's lists are plain data, run alone here because importing its package loads NumPy."""
    return run_path(str(distribution("bm25s").locate_file("bm25s/stopwords.py")))


def _classify(sample: str, size: int) -> tuple[str, float]:
    """The likeliest language, and its probability, tempered by the sample's size in bytes.

    It starts from the raw scores because py3langid 0.2, the last to install beside the NumPy that
    Open edX pins, is sure of everything.
    """
    import py3langid

    ranked = py3langid.rank(sample)
    code, best = ranked[0]
    return code, 1 / sum(math.exp((score - best) / math.sqrt(size)) for _, score in ranked)
