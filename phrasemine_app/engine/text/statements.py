"""Tells a sentence that states or defines something from an instruction, a notice or debris.

>>> [role(s, "en").name for s in ("Work is force times distance.", "Work through the first page.")]
['STATEMENT', 'UNFIT']
>>> [defining(s, 0, 4, "en") for s in ("Work is the transfer of energy.", "Work is needed here.")]
[1.0, 0.0]
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import regex

from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.lexicon import usual_tag

_FEWEST_WORDS, _FEWEST_SPOKEN, _EARLY_WORDS = 4, 10, 6
_WHOLE = regex.compile(r"[\"“«„]?(?:\p{Lu}|\p{Lo}|\p{Ll}\p{Lu}).*(?:[^.\d]|\w)[.。।][\"'’”»]?")
_DEBRIS = regex.compile(
    r"""[\\{}<>|=_`*#@©\[\]~^…?!？！]|://|www\.|::|\.\.|\w\(\)  # markup, code, questions
    |\s[,.)]|\(\s*[,)]|\(\s  # the gap that a formula or a cross-reference has left
    |\w\.(?:com|org|edu|pdf|docx?|zip)\b
    |^\S+(?:\s\S+){0,2}:\s|^\p{Lu}{4,}\s\p{Lu}  # "Note: ..."
    |\b(?i:fig|figur[ae]|tab(?:le|la)|chapter|(?:sub)?unit|steps?|section|pages?|exercises?)\.?\s\d""",
    regex.VERBOSE,
)
_ADDRESS = regex.compile(r"://|www\.|\w@\w|\d:\d\d|\d ?[ap]\.?m\b")
"""Of a site or a person, or a time of day."""
_NUMERAL = regex.compile(r" I\b(?<=\w \p{Lu}\w+ I)")
"""As in "World War I", which is no pronoun."""
_WORD = regex.compile(r"\b(?:[cdjl]|quest)'|\w+(?:['-]\w+)*|[,;:，；]")
_SAMPLE, _FEWEST_SAMPLED, _CHATTY = 1500, 60, 0.055
"""So many characters, with so many words or more, of which this share are `chatter` in speech."""
_ASIDE = regex.compile(r"\s*\([^()]*\)")
_WORD_NOTE = regex.compile(r" \((?:(?:plural|singular)\b|[^()=]*= ?[“\"])[^()]*\)")
"""A word's plural or its roots, as in '(dia- = "through")', whose sign is no formula's."""
_OF_WHAT = regex.compile(r"^of (?:an?|any) (?:[^\s,;:]+ ){1,7}?(?=(?:is|are|refers) )")
"""As in "The density of a substance is the …", which holds of every substance."""
_DASH = regex.compile(r"[–—]|\s--?\s")
_ALIAS = regex.compile(r"^, [^,;:]{1,60} , |^or \S+ ")
"""What may stand between a term and its verb: "A neuron, or nerve cell, is a …"."""
_LINK = regex.compile(r": |, or ")
"""What may stand between a term and a gloss with no article: "isomers: compounds that …"."""
_SAYS, _NAMES, _GLOSSES, _DESCRIBES = 1.0, 0.9, 0.6, 0.4
"""How plainly each form defines T: "T is a …", "… is called T", "T, a …" and "T occurs when …"."""
_CLAUSAL = ("VBZ", "VBP", "MD", "PRP", "WRB")
"""The tags of words that make a phrase a clause."""
_FEWEST_DEFINING = 2
"""Content words, besides the term's."""


class Role(Enum):
    """What a sentence could be in a summary."""

    DEFINITION = auto()
    STATEMENT = auto()
    OVERVIEW = auto()
    """It says what the material or its authors do: "This unit covers enzymes"."""
    SEQUEL = auto()
    """It makes sense only after the sentence before it."""
    UNFIT = auto()


def role(sentence: str, language: str, *, spoken: bool = False) -> Role:
    """Judge a sentence by its form and, where its language has them, by the cue words."""
    if not (tokens := _fit_tokens(sentence, language, spoken)):
        return Role.UNFIT
    text, cues = " ".join(tokens), _cues(language)
    opening = " ".join(tokens[: 2 * _EARLY_WORDS])
    is_definition = cues["defines"].search(opening) or cues["names"].search(opening)
    # Of speech, little but a full definition can be read apart from what was on the screen.
    if spoken and not is_definition:
        return Role.UNFIT
    pointed_at = [text[found.end() :].split()[:2] for found in cues["pointers"].finditer(text)]
    at_material = [bool(cues["material"].search(" ".join(after))) for after in pointed_at]
    early = " ".join(tokens[:_EARLY_WORDS])
    goes_on = cues["links"].match(text) or cues["pronouns"].search(early) or not all(at_material)
    if (
        any(at_material)
        or cues["material"].search(" ".join(tokens[:2]))
        or cues["authors"].search(text)
    ):
        return Role.OVERVIEW if cues["covers"].search(text) and not goes_on else Role.UNFIT
    if goes_on:
        return Role.SEQUEL
    return Role.DEFINITION if is_definition else Role.STATEMENT


def role_beside_term(sentence: str, start: int, language: str, *, spoken: bool = False) -> Role:
    """Judge a sentence that defines the term at `start`: `STATEMENT`, `SEQUEL` or `UNFIT`.

    Under its term it may open with "Finally", but not with a "This" that points outside it.
    """
    if not _fit_tokens(_WORD_NOTE.sub("", sentence), language, spoken):
        return Role.UNFIT
    cues, before = _cues(language), _tokens(sentence[:start])
    early = " ".join(before[:_EARLY_WORDS])
    leans = cues["pointers"].search(" ".join(before)) or cues["leans"].search(early)
    return Role.SEQUEL if leans else Role.STATEMENT


def defining(
    sentence: str, start: int, end: int, language: str, *, is_marked: bool = True
) -> float:
    """Score from 0 to 1 how plainly a sentence defines the term between two of its characters.

    A term that the author has not marked with emphasis counts only in the plainest forms.
    """
    cues = _cues(language)
    before, after = (_clause(part) for part in (sentence[:start], sentence[end:]))
    before = cues["determiners"].at_end.sub("", before).strip()
    if cues["names"].at_end.search(before):
        stops = is_marked or after[:1] in ("", ",", ";", ":")
        return _naming(cues["names"].at_end.sub("", before), after, language) if stops else 0.0
    if not is_marked:
        said = None if before else _after_cue(cues["defines"], after)
        is_plain = said and cues["narrows"].search(said) and not _leans(said, language)
        return _SAYS if said and is_plain and _says_what(said, language) else 0.0
    # A subject opens its clause. "The mass of an atom is the …" defines no atom.
    is_subject = before[-1:] in ("", ",", ";", ":") or cues["opens"].at_end.search(before)
    if is_subject and (score := _predicating(_ALIAS.sub("", after, 1), language)):
        return score
    if is_subject and (said := _after_cue(cues["defines"], _OF_WHAT.sub("", after, 1))):
        return _NAMES if _says_what(said, language) else 0.0
    is_lower = sentence[end:].lstrip(" :–—,")[:1].islower()  # and so starts no sentence of its own
    if is_lower and (link := _LINK.match(after)) and _is_kind(after[link.end() :], language):
        return _GLOSSES
    if (gloss := _after_cue(cues["glosses"], after)) and _says_what(gloss, language):
        is_listed = before.endswith(",") or cues["lists"].search(" ".join(gloss.split()[:5]))
        is_aside = "," not in before and cues["introduces"].match(before)  # "In a T, the …"
        return 0.0 if (is_listed or is_aside) and after[0] == "," else _GLOSSES
    is_last = not after and cues["copulas"].at_end.search(before)  # "The rate of … is its T."
    is_plain = is_last and cues["narrows"].search(before)
    return _GLOSSES if is_plain and _says_what(before, language) else 0.0


def is_direction(name: str, language: str) -> bool:
    """Whether what stands for a section's name tells the learner what to do instead."""
    return bool(_cues(language)["directs"].match(" ".join(_tokens(name))))


def sounds_spoken(text: str, language: str) -> bool:
    """Whether a text opens as a transcript of speech does, whatever file it came in."""
    opening = text[:_SAMPLE].lower().replace("’", "'").replace(",", "").replace(".", "").split()
    chatter = sum(map(_cues(language)["chatter"].listed.__contains__, opening))
    return len(opening) >= _FEWEST_SAMPLED and chatter > _CHATTY * len(opening)


def may_define(text: str, language: str) -> bool:
    """Whether a text has a cue such as "is a" or "is called". It is quick, and often wrong."""
    return bool(_either_cue(language).search(text))


def term_places(sentence: str, language: str) -> Iterator[tuple[int, bool]]:
    """Yield where a term that is defined would end or, with True, where it would start."""
    cues = _cues(language)
    for cue in _either_cue(language).finditer(sentence):
        if cue["names"]:
            article = cues["determiners"].match(sentence, cue.end() + 1)
            yield (article or cue).end() + 1, True
        else:
            yield cue.start(), False


def is_gloss(text: str, language: str) -> bool:
    """Whether what follows "Term:" reads as a dictionary's phrase, and not as a clause."""
    cues, clause = _cues(language), _clause(text)
    head = cues["relatives"].split(clause, 1)[0]
    opens = cues["glosses"].match(f", {clause}")
    return bool(opens and not cues["verbs"].search(head) and _says_what(clause, language))


def stands_as_gloss(phrase: str, language: str) -> bool:
    """Whether a phrase from the end of a sentence says what something is without the rest."""
    clause = _clause(phrase)
    if _leans(clause, language) or _cues(language)["leans"].search(clause):
        return False
    is_narrowed = _cues(language)["narrows"].search(clause)
    return bool(
        is_narrowed
        and is_gloss(phrase, language)
        and _fit_tokens(f"It is {phrase}", language, False)
    )


def explains(term: str, text: str, language: str) -> bool:
    """Whether a definition list's entry says what its term means, and is no mere fact or notice."""
    cues, tokens = _cues(language), " ".join(_tokens(text))
    if cues["particulars"].fullmatch(" ".join(_tokens(term))) or _ADDRESS.search(text):
        return False
    pieces = words.spaced(text).split()
    odd = sum(not piece.lstrip('("“')[:1].isalpha() or piece[0].isupper() for piece in pieces[1:])
    is_prose = odd <= len(pieces) * (0.7 if language == "de" else 0.3)
    return is_prose and _says_enough(tokens, language) and not cues["unfit"].search(tokens)


def is_label(text: str, language: str) -> bool:
    """Whether some emphasised words only label their paragraph, as "Note" and "Solution" do."""
    return bool(_cues(language)["labels"].fullmatch(" ".join(_tokens(text))))


def announces_glossary(text: str, language: str) -> bool:
    """Whether a title or a heading is that of a glossary."""
    cues, name = _cues(language), text.lower().lstrip("0123456789. ").rstrip(" :")
    return bool(cues["glossary"].at_end.search(name) or cues["headings"].fullmatch(name))


def announces_doubt(text: str, language: str, *, is_heading: bool) -> bool:
    """Whether a heading or a lead-in is that of statements that may be false, as in a quiz."""
    return bool(_cues(language)["tests" if is_heading else "choices"].search(_clause(text)))


def announces_objectives(text: str, language: str) -> bool:
    """Whether a heading or a lead-in is that of a list of learning objectives."""
    return bool(_cues(language)["aims"].search(" ".join(_tokens(text))))


def _fit_tokens(sentence: str, language: str, spoken: bool) -> list[str]:
    """Return a sentence's tokens, or none if it is not fit to be quoted."""
    if not _is_whole(sentence, language):
        return []
    tokens, cues = _tokens(sentence), _cues(language)
    text = " ".join(tokens)
    if len(tokens) < _FEWEST_WORDS or cues["unfit"].search(text) or _commands(tokens, language):
        return []
    is_loose = spoken and (len(tokens) < _FEWEST_SPOKEN or cues["filler"].search(text))
    return [] if is_loose else tokens


def _clause(text: str) -> str:
    """Return a text's tokens joined by spaces, without its parentheses. A dash is a colon."""
    return " ".join(_tokens(_DASH.sub(" : ", _ASIDE.sub("", text))))


def _after_cue(cue: "_Cue", clause: str) -> str:
    """Return the rest of a clause that opens with a cue, or else nothing."""
    found = cue.match(clause)
    return clause[found.end() :].strip() if found else ""


def _predicating(predicate: str, language: str) -> float:
    """Score what is said of a term that is a subject."""
    cues = _cues(language)
    if said := _after_cue(cues["defines"], predicate):
        return _SAYS if _says_what(said, language) else 0.0
    said = _after_cue(cues["copulas"], predicate)  # "T are large proteins that …"
    if _is_kind(said, language):
        return _GLOSSES
    return _DESCRIBES if _says_what(_after_cue(cues["describes"], predicate), language) else 0.0


def _is_kind(said: str, language: str) -> bool:
    """Whether a clause names a kind of thing and narrows it, as "large proteins that …" does."""
    cues = _cues(language)
    kind = cues["narrows"].split(said, 1)[0].split()
    if not 0 < len(kind) < min(len(said.split()), _EARLY_WORDS) or "," in kind:
        return False
    is_noun = usual_tag(kind[-1]) in ("NN", "NNS", "") and not kind[-1].endswith("ed")
    is_clause = any(usual_tag(word) in _CLAUSAL for word in kind)
    return is_noun and not is_clause and _says_what(said, language)


def _naming(described: str, after: str, language: str) -> float:
    """Score "… is called T …" by what stands on either side of those words."""
    cues = _cues(language)
    opening = " ".join(described.split()[:3])
    if cues["denies"].search(" ".join(described.split()[-3:])):
        return 0.0
    if cues["glosses"].match(after) and _says_enough(after, language):
        return _NAMES
    if cues["pointers"].match(opening):
        return _NAMES
    if cues["judges"].search(opening):
        return 0.0
    if cues["verbs"].search(" ".join(described.split()[-3:])):
        return _NAMES if _says_enough(described, language, more=1) else 0.0
    # As in "an enzyme called T", which is most often said in passing.
    return _DESCRIBES if _says_enough(f"{described} {after}", language, more=3) else 0.0


def _says_enough(clause: str, language: str, more: int = 0) -> bool:
    content = sum(words.stem(each, language) not in words.NO_CONTENT for each in clause.split())
    return content >= _FEWEST_DEFINING + more


def _says_what(clause: str, language: str) -> bool:
    """Whether a predicate says what something is, and not that it is important or an example."""
    opening = " ".join(clause.split()[:3])
    return _says_enough(clause, language) and not _cues(language)["judges"].search(opening)


def _leans(clause: str, language: str) -> bool:
    cues = _cues(language)
    return any(cues[name].search(clause) for name in ("pointers", "authors", "material"))


def _is_whole(sentence: str, language: str) -> bool:
    if not _WHOLE.fullmatch(sentence) or _DEBRIS.search(sentence):
        return False
    if sentence.count("(") != sentence.count(")") or sum(map(sentence.count, '"“”„')) % 2:
        return False
    # A title, a credit or a row of a table.
    pieces = sentence.split()[1:]
    odd = sum(not (p[0].islower() or (p[0].isalpha() and not p[0].isupper())) for p in pieces)
    return odd <= len(pieces) * (0.75 if language == "de" else 0.55)


def _commands(tokens: list[str], language: str) -> bool:
    """Whether the sentence, or what follows its opening phrase, begins with a bare verb."""
    cues = _cues(language)
    opens_with_content = words.stem(tokens[0], language) not in words.NO_CONTENT
    if opens_with_content and cues["articles"].fullmatch(tokens[1]):
        return True
    commas = [at for at, token in enumerate(tokens) if not token[0].isalnum()]
    if opens_with_content and not tokens[0].endswith(("ing", "ly")):
        commas = []  # It opens with its subject, as in "Plants take in water, make sugar and grow".
    for start in (0, *(at + 1 for at in commas)):
        if cues["verbs"].search(" ".join(tokens[:start])):
            break
        clause = tokens[start : start + 5]
        if clause and (clause[0].endswith("ly") or cues["links"].fullmatch(clause[0])):
            clause = clause[1:]
        if len(clause) > 1 and cues["commands"].fullmatch(clause[0]):
            has_object = words.stem(clause[1], language) in words.NO_CONTENT and clause[1] != "of"
            near = clause[1:2] if has_object else clause[1:]
            if clause[1][0].isalnum() and not cues["verbs"].search(" ".join(near)):
                return True
    return False


def _tokens(text: str) -> list[str]:
    text = _NUMERAL.sub(" 1", words.spaced(text))
    tokens: list[str] = _WORD.findall(text.lower().replace("’", "'"))
    return tokens


class _Cue:
    """One list of cue words, for tokens joined by spaces. An empty one matches nothing."""

    def __init__(self, listed: str = "") -> None:
        self.listed = frozenset(listed.split())
        self.choices = "|".join(listed.split()).replace("_", " ").replace("*", r"\S*") or "(?!)"
        anywhere = regex.compile(rf"(?<!\S)(?:{self.choices})(?!\S)")
        self.search, self.match, self.fullmatch = (
            anywhere.search,
            anywhere.match,
            anywhere.fullmatch,
        )
        self.finditer, self.split = anywhere.finditer, anywhere.split

    @cached_property
    def at_end(self) -> Any:
        return regex.compile(rf"(?r)(?<!\S)(?:{self.choices})$")


@cache
def _either_cue(language: str) -> Any:
    names, defines = (_cues(language)[name].choices for name in ("names", "defines"))
    return re.compile(rf" (?:(?P<names>{names})|{defines})(?= )")


@cache
def _cues(language: str) -> dict[str, _Cue]:
    """Compile a language's lists, for tokens joined by spaces. A missing list matches nothing."""
    lists = tomllib.loads(files(__package__).joinpath("sentence_cues.toml").read_text("utf-8"))
    return defaultdict(_Cue, {name: _Cue(each) for name, each in lists.get(language, {}).items()})
