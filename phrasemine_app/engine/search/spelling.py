"""Other spellings of a query's words: British and American forms, and what a slip stood for."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from phrasemine_app.engine.search.terms import plain_stop_words
from phrasemine_app.engine.text.lexicon import is_attested, usual_tag

SHORTEST, TWO_SLIPS = 5, 9
"""The letters that a word needs for one slip in it to be corrected, and for two."""

_VERB = "(?=(?:e[sdr]?|ers|ing|ation(?:s|al)?|able)$)"
_FORMS = [
    # What comes before, the British letters, the American letters, and what comes after.
    ("(?<=...[iy])", "s", "z", _VERB),
    ("(?<=[aeiou].{1,3})", "our", "or", "(?=(?:s|ed|ing|a[bl].*|it.*|ful|less|hood.*|i[sz].*)?$)"),
    ("(?<=..[bt])", "re", "er", "(?=s?$)"),
    ("(?<=..t)", "red", "ered", "$"),
    ("(?<=...)", "ogue", "og", "(?=s?$)"),
    ("(?<=defen|offen|licen|preten)", "c", "s", "(?=e)"),
    ("(?<=[aeiou].{1,3}[aeio])", "ll", "l", "(?=(?:ed|ing|[eo]rs?|ous)$)"),
    ("(?<=enro|fulfi|ski|insta)", "l", "ll", "(?=(?:s|ments?|ful)?$)"),
]
_PIECES = (
    "haem:hem aemi:emi aesth:esth paedi:pedi aeolog:eolog faec:fec gynaec:gynec caes:ces "
    "palaeo:paleo oestr:estr oesoph:esoph oedem:edem foet:fet rrhoea:rrhea pnoea:pnea "
    "coeliac:celiac manoeuvre:maneuver sulph:sulf aluminium:aluminum programme:program grey:gray "
    "ageing:aging mould:mold plough:plow sceptic:skeptic judgement:judgment "
    "practise:practice artefact:artifact"
)
_FORMS += [("", *piece.split(":"), "") for piece in _PIECES.split()]  # type: ignore[misc]
_RULES = [
    (regex.compile(f"{before}{old}{after}"), old, new)
    for before, british, american, after in _FORMS
    for old, new in ((british, american), (american, british))
]
_MOST_VARIANTS = 8


def variants(word: str) -> tuple[str, ...]:
    """Return how an English word may be spelled elsewhere. Some are no words, and match nothing.

    >>> variants("industrialisation"), variants("colors"), variants("four")
    (('industrialization',), ('colours',), ())
    """
    found = {word: ""}  # each with the letters that were put in, which no rule takes out again
    for pattern, old, new in _RULES:
        for each, put_in in list(found.items()):
            if old in each and old != put_in and len(found) <= _MOST_VARIANTS:
                found.setdefault(pattern.sub(new, each, 1), new)
    return tuple(found)[1:]


def slips_allowed(word: str, languages: Sequence[str]) -> int:
    """How many slips may be corrected in a word. A real word that the course lacks has none."""
    if len(word) < SHORTEST or not word.isalpha():
        return 0
    if _is_listed(word, languages):
        return 0 if is_attested(word) else 1
    return 1 if len(word) < TWO_SLIPS else 2


def may_stand_for(word: str, languages: Sequence[str], meant: str) -> bool:
    """Whether a word may be a slip for one that is near it.

    One that the lexicon lists may be a rare word or a misprint. It is taken for a misprint only if
    it drops or swaps a letter of a stop word or of a long word, which has few real neighbours.

    >>> [may_stand_for(a, ["en"], b) for a, b in (("betwen", "between"), ("neural", "neutral"))]
    [True, False]
    """
    if not _is_listed(word, languages):
        return True
    is_misprint = len(meant) > len(word) or sorted(meant) == sorted(word)
    return is_misprint and (len(meant) >= TWO_SLIPS or meant in plain_stop_words("en"))


def _is_listed(word: str, languages: Sequence[str]) -> bool:
    is_plural = usual_tag(word.removesuffix("s")) == "NN"
    return "en" in languages and bool(usual_tag(word) or is_plural)


def nearest(
    word: str, slips: int, spellings: Sequence[str], uses: Callable[[int], Mapping[str, int]]
) -> str | None:
    """Choose the spelling that is fewest slips from a word, and then the most used.

    A slip adds, drops or changes a letter, or swaps two. `uses` counts the written forms of the
    spelling at an index, and one with no uses is passed over.
    """
    near = process.extract(word, spellings, scorer=OSA.distance, score_cutoff=slips, limit=None)
    for allowed in range(slips + 1):
        used: Counter[str] = Counter()
        for _, distance, at in near:
            if distance == allowed:
                used.update(uses(at))
        if used := +used:
            return min(used, key=lambda form: (-used[form], form))
    return None
