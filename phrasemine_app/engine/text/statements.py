"""Tells a sentence that states something about a subject from an instruction, a notice or debris.

>>> [role(s, "en").name for s in ("Work is force times distance.", "Work through the first page.")]
['STATEMENT', 'UNFIT']
"""

import tomllib
from collections import defaultdict
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from typing import Any

import regex

from phrasemine_app.engine.text import words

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
_NUMERAL = regex.compile(r" I\b(?<=\w \p{Lu}\w+ I)")
"""As in "World War I", which is no pronoun."""
_WORD = regex.compile(r"\b(?:[cdjl]|quest)'|\w+(?:['-]\w+)*|[,;:，；]")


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
    if not _is_whole(sentence, language):
        return Role.UNFIT
    tokens, cues = _tokens(sentence), _cues(language)
    text = " ".join(tokens)
    if len(tokens) < _FEWEST_WORDS or cues["unfit"].search(text) or _commands(tokens, language):
        return Role.UNFIT
    is_definition = cues["defines"].search(" ".join(tokens[: 2 * _EARLY_WORDS]))
    # Of speech, little but a full definition can be read apart from what was on the screen.
    if spoken and (
        not is_definition or len(tokens) < _FEWEST_SPOKEN or cues["filler"].search(text)
    ):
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


def announces_objectives(text: str, language: str) -> bool:
    """Whether a heading or a lead-in is that of a list of learning objectives."""
    return bool(_cues(language)["aims"].search(" ".join(_tokens(text))))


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


@cache
def _cues(language: str) -> dict[str, Any]:
    """Compile a language's lists, for tokens joined by spaces. A missing list matches nothing."""
    lists = tomllib.loads(files(__package__).joinpath("sentence_cues.toml").read_text("utf-8"))
    cues: dict[str, Any] = defaultdict(lambda: regex.compile("(?!)"))
    for name, listed in lists.get(language, {}).items():
        choices = "|".join(listed.split()).replace("_", " ").replace("*", r"\S*")
        cues[name] = regex.compile(rf"(?<!\S)(?:{choices})(?!\S)")
    return cues
