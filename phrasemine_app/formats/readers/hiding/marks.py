"""The names and labels with which authors mark solutions and notes for staff."""

import re
from collections.abc import Iterable
from functools import lru_cache

from phrasemine_app.formats.document import Withheld

_SOLUTION = (
    r"(?:(?:model|sample|suggested|detailed|worked|full|reference|exercise) )?"
    r"(?:solutions?|soln)|(?:model|sample|suggested) answers?|answer ?keys?|mark(?:ing)? scheme|"
    r"(?:muster)?l(?:ö|oe)sung(?:en)?|soluci[oó]n|soluciones|solucionario|corrig[eé]s?|"
    r"solu[cç][aã]o|soluções|gabarito|soluzion[ei]|oplossing(?:en)?|решение|解答|参考答案"
)
_ANSWER = (
    r"(?:correct )?answers?|ans|sol|antwort(?:en)?|respuestas?|r[eé]ponses?|respostas?|"
    r"rispost[ae]|antwoord(?:en)?|ответы?|答案"
)
_STAFF = r"(?:instructor|teacher|staff|tutor|lecturer|trainer|facilitator)s?"
_FOR_STAFF = (
    rf"(?:{_STAFF}|ta|teaching)(?: s)? ?(?:notes?|only|guide)|(?:(?:notes?|only) )?for {_STAFF}"
)
_MARK = re.compile(rf"{_SOLUTION}|{_FOR_STAFF}|{_ANSWER}")
_LAYOUT_WORD = (
    r"collapse|collapsible|accordion|panel|pane|tab|box|block|content|text|body|container|wrapper|"
    r"hidden|cell|tag|area|section|paragraph|char|style"
)
_EXERCISE_WORD = (
    r"exercises?|question|problem|task|challenge|quiz|homework|aufgabe|ejercicio|exercice"
)
_SHOWING_VERB = (
    r"click|tap|show|hide|reveal|see|view|display|expand|toggle|ver|mostrar?|voir|afficher"
)
_LAYOUT_FILLER = re.compile(rf"\b(?:{_LAYOUT_WORD})\b")
_FILLER = re.compile(
    # The words of a button, such as "Click here to see the answer to question 2".
    rf"\b(?:{_LAYOUT_WORD}|{_EXERCISE_WORD}|{_SHOWING_VERB}|here|to|for|of|and|check|me|the|your|"
    r"my|our|one|an|another|alternative|example|possible|explanation|code|hints?|spoiler|q|ex|part|"
    r"[a-f]|anzeigen|zeigen|einblenden|zur?|la|le|toon|is|with|include)\b|查看|显示|点击"
)
_ANY_SOLUTION = rf"\b(?:{_SOLUTION}|{_ANSWER})\b"
_SOLUTION_CLAUSE = re.compile(
    rf"(?:double )?(?:{_SHOWING_VERB})\b.*{_ANY_SOLUTION}"
    rf"|(?!how|wh)(?=.*\b(?:{_EXERCISE_WORD})\b).*{_ANY_SOLUTION}"
    r"|(?:solution|answers?) (?:to|for|using|with|in)\b"
)
_CLAUSE_END = re.compile(r"[:;,!?|()\[\]–—：]| - |\. ")
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONGEST_MARK = 120

HIDING_CLASSES = frozenset(
    {"hidden", "hide", "d-none", "invisible", "is-hidden", "is-invisible", "display-none"}
    | {"w3-hide", "uk-hidden", "u-hidden", "ng-hide", "content-hidden"}
)
_REMOVING_TAG = re.compile(
    r"(?:to )?remove(?: ?(?:cell|input|source))?|hidden|hide(?: ?cell)?|private"
)
_NOTES = {"notes", "speaker-notes", "speaker-note", "speakernote", "presenter-notes"}
_TITLED = {
    *("dropdown", "toggle", "collapse", "collapsible", "details", "spoiler", "reveal", "tab"),
    *("tab-item", "toggle-header", "hidden-code-block", "admonition", "callout", "note", "tip"),
    *("hint", "info", "success", "important", "topic", "card"),
}
"""The directives whose argument is a title that readers see."""
_CONDITIONS = {"only", "ifconfig", "if", "content-visible"}


def _words(name: str) -> str:
    return " ".join(_WORD.findall(_CAMEL_HUMP.sub(" ", name[:_LONGEST_MARK]).lower()))


@lru_cache(4096)
def is_solution_style(name: str) -> bool:
    """Whether a class or a style, such as `solution-box`, marks even text that is in full view."""
    return bool(_MARK.fullmatch(_words(_LAYOUT_FILLER.sub("", _words(name)))))


def is_solution_name(name: str) -> bool:
    """Whether a name says "solution", "answer" or "for staff", apart from filler words."""
    words = _words(name)
    return bool(_MARK.fullmatch(words) or _MARK.fullmatch(_words(_FILLER.sub("", words))))


def is_solution_label(label: str) -> bool:
    """Whether a title announces a solution, unlike a topic such as "Solutions and mixtures"."""
    return any(
        is_solution_name(clause) or _SOLUTION_CLAUSE.match(_words(clause))
        for clause in _CLAUSE_END.split(label[:_LONGEST_MARK])
    )


def mentions_solution(text: str) -> bool:
    """Whether a short text has a word for a solution or an answer anywhere in it."""
    return bool(re.search(_ANY_SOLUTION, _words(text)))


def _is_mark(name: str) -> bool:
    """Whether a tag or a directive marks a solution. Here "instructor" alone does so too."""
    return is_solution_name(name) or bool(
        re.fullmatch(_STAFF, _words(_FILLER.sub("", _words(name))))
    )


def withheld_by_tags(tags: Iterable[str]) -> Withheld | None:
    """Why a notebook's cell with these tags is left out, if it is."""
    names = list(map(_words, tags))
    if any(_is_mark(name) or name in ("hidden test", "hidden tests") for name in names):
        return "solutions"
    return "hidden" if any(map(_REMOVING_TAG.fullmatch, names)) else None


def withheld_by_directive(names: Iterable[str], argument: str = "") -> Withheld | None:
    """Why a block of Markdown or reStructuredText is left out, if it is.

    `names` are its directive and its classes, and `argument` is its title or its condition.
    """
    given = {name.lower().replace("_", "-") for name in names}
    if any(_is_mark(name.removeprefix("callout-")) for name in given):
        return "solutions"
    titled = given & _TITLED or any(name.startswith("callout-") for name in given)
    if titled and is_solution_label(argument):
        return "solutions"
    if given & _CONDITIONS and not re.search(r"\bnot\b|[=:] *[\"']?false", argument, re.I):
        if any(map(_is_mark, re.findall(r"[\w-]+", argument))):
            return "solutions"
        if argument.strip().lower() == "false":
            return "hidden"
    if re.fullmatch(_FOR_STAFF, _words(argument)):
        return "solutions"
    if given & HIDING_CLASSES:
        return "hidden"
    if "comment" in given:
        return "comments"
    return "notes" if given & _NOTES else None
