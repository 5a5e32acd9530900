"""The supported languages, their stop words, and language detection."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    stemmer: str | None
    joiners: str = ""
    """Stop words that can stand inside a noun phrase, as "of" does in "laws of motion"."""
    conjunction: str = "&"


_LANGUAGES = {
    "da": Language("Danish", "danish", "af og i for til", "og"),
    "de": Language("German", "german", "der des und von im in für", "und"),
    "en": Language("English", "english", "of and in for on the a an", "and"),
    "es": Language("Spanish", "spanish", "de del y e en la el los las un una", "y"),
    "fr": Language("French", "french", "de du des et en à la le les l d", "et"),
    "it": Language("Italian", "italian", "di del della dei delle dell e in", "e"),
    "ko": Language("Korean", None),
    "nl": Language("Dutch", "dutch", "van en in de het voor", "en"),
    "no": Language("Norwegian", "norwegian", "av og i for til", "og"),
    "pt": Language("Portuguese", "portuguese", "de do da dos das e em", "e"),
    "ru": Language("Russian", "russian", "и в на для", "и"),
    "sv": Language("Swedish", "swedish", "av och i för till", "och"),
    "tr": Language("Turkish", "turkish", "ve", "ve"),
    "zh": Language("Chinese", None, "的 与 和", "与"),
}
_OTHER = Language("", None)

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

_SAMPLE_CHARACTERS, _LONGER_SAMPLE = 600, 2000
_SAMPLE_TEXTS = 50
_SHORTEST_SAMPLE = 24
_SHORTEST_SAMPLE_WITHOUT_STOP_WORDS = 120
_CONFIDENT = 0.9
_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile(r"[\u3040-\u30ff\uac00-\ud7af]")


def describe(code: str) -> Language:
    return _LANGUAGES.get(code, _OTHER)


@cache
def stop_words(code: str) -> frozenset[str]:
    """Return a language's stop words in lower case, or none if it has no list."""
    return frozenset(_stop_lists().get(code, "").split())


@cache
def _stop_lists() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("stop_words.toml").read_text("utf-8"))


def detect(text: str, expected: str) -> str | None:
    """Return the language of a text, or None if the text is too short or too odd to tell.

    The classifier takes half a second to load, so it is asked only when stop words do not already
    confirm the expected language.

    >>> detect("La fuerza neta es igual a la masa por la aceleración.", "en")
    'es'
    """
    sample = text[:_SAMPLE_CHARACTERS]
    size = len(sample.encode(errors="ignore"))  # in bytes, since a Chinese character tells more
    han = 0 if sample.isascii() else len(_HAN.findall(sample))
    if 3 * han > len(sample) and not _KANA_OR_HANGUL.search(sample):
        return "zh"
    if size < _SHORTEST_SAMPLE:
        return None
    words = set(sample.lower().split())
    if _stop_words_fit(expected, words):
        return expected
    hits = _hits(words)
    expected_hits = hits.get(expected, 0)
    # A list or a table has few stop words of any language, so the text after it has a say.
    more = set(text[:_LONGER_SAMPLE].lower().split())
    if expected_hits == max(hits.values()) and _stop_words_fit(expected, more):
        return expected
    code, probability = _classify(sample, size)
    code = {"nb": "no", "nn": "no", "wuu": "zh", "yue": "zh"}.get(code, code)
    if probability < _CONFIDENT:
        best = max(hits, key=hits.__getitem__)
        return best if hits[best] >= max(2 * expected_hits + 2, len(words) / 5) else None
    if code in ("zh", "ko") or hits.get(code, 0) > expected_hits:
        return str(code)
    long_enough = size >= _SHORTEST_SAMPLE_WITHOUT_STOP_WORDS and code != "zxx"  # zxx: no language
    return str(code) if long_enough and (code == expected or code not in hits) else None


def _stop_words_fit(code: str, words: set[str]) -> bool:
    """Whether a fair share of the words are this language's stop words, and no other has more."""
    hits = _hits(words)
    return max(1, len(words) / 10) <= hits.get(code, 0) == max(hits.values())


def _hits(words: set[str]) -> dict[str, int]:
    common = words & _all_stop_words()
    return {code: len(common & stop_words(code)) for code in _LANGUAGES}


@cache
def _all_stop_words() -> frozenset[str]:
    return frozenset().union(*map(stop_words, _LANGUAGES))


def main_language(texts: Iterable[str]) -> str | None:
    """The commonest language among the first texts, or None if none of them tells."""
    found = Counter(detect(text, DEFAULT_LANGUAGE) for text in islice(texts, _SAMPLE_TEXTS))
    return next((code for code, _ in found.most_common() if code), None)


def _classify(sample: str, size: int) -> tuple[str, float]:
    """The likeliest language, and its probability, tempered by the sample's size in bytes.

    It starts from the raw scores because py3langid 0.2, the last to install beside the NumPy that
    Open edX pins, is sure of everything.
    """
    import py3langid

    ranked = py3langid.rank(sample)
    code, best = ranked[0]
    return code, 1 / sum(math.exp((score - best) / math.sqrt(size)) for _, score in ranked)
