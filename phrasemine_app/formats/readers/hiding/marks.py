"""The names, labels and delimiters with which authors mark solutions and notes for staff."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from phrasemine_app.formats.document import Document, Withheld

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
_PLAIN_MARK = re.compile(rf"{_SOLUTION}|{_FOR_STAFF}")
_MARK = re.compile(rf"{_SOLUTION}|{_FOR_STAFF}|{_ANSWER}|{_STAFF}")
_FILLER = re.compile(
    # The words of a button, such as "Click here to see the answer to question 2".
    r"\b(?:click|tap|here|to|for|of|and|show|hide|reveal|see|view|check|display|expand|toggle|me|"
    r"the|your|possible|explanation|spoiler|q|ex|exercise|question|problem|task|challenge|part|"
    r"[a-f]|anzeigen|zeigen|einblenden|zur?|aufgabe|ver|mostrar|mostra|voir|afficher|la|le|toon|"
    # The words of a class or an id, such as "collapse-solution-box".
    r"collapse|collapsible|accordion|panel|pane|tab|box|block|content|text|body|container|wrapper|"
    r"hidden|cell|tag|is|with|include)\b|查看|显示|点击"
)
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONGEST_MARK = 120

HIDING_CLASSES = frozenset(
    {"hidden", "hide", "d-none", "invisible", "is-hidden", "is-invisible", "display-none"}
    | {"w3-hide", "uk-hidden", "u-hidden", "ng-hide", "content-hidden"}
)
_REMOVING_TAG = re.compile(r"(?:to )?remove(?: ?(?:cell|input|source))?|hidden|hide|private")
_NOTES = {"notes", "speaker-notes", "speaker-note", "speakernote", "presenter-notes"}
_COLLAPSED = {
    *("dropdown", "toggle", "collapse", "collapsible", "details", "spoiler", "reveal"),
    *("tab", "tab-item", "toggle-header", "hidden-code-block"),
}
_CONDITIONS = {"only", "ifconfig", "if", "content-visible"}

_REGION = r"(?:SOLUTIONS?|ANSWERS?|HIDDEN[ _-]TESTS?|MARK[ _-]SCHEME|INSTRUCTOR(?:[ _-]\w+)?)"
_DELIMITER = re.compile(
    # In capitals, or in any case if it is alone on its line.
    rf"(?<![\w`])(?:(BEGIN|START|END)[ _-]{_REGION}|{_REGION}[ _-](BEGIN|START|END)S?)\b"
    rf"(?: NO PROMPT)?|^[^\w`\n]{{0,40}}(?i:(begin|end)[ _-]{_REGION})(?=\W*$)"
)
_COMMENT_SIGNS = "#%/;=*<!>-"
_MAY_DELIMIT = re.compile(
    r"(?:begin|start|end)[ _-](?:sol|ans|hid|mar|ins)|[ _-](?:begin|start|end)"
)


def _words(name: str) -> str:
    return " ".join(_WORD.findall(_CAMEL_HUMP.sub(" ", name[:_LONGEST_MARK]).lower()))


@lru_cache(4096)
def is_plain_mark(name: str) -> bool:
    """Whether a class marks a solution or a note for staff even on text that is in full view."""
    return bool(_PLAIN_MARK.fullmatch(_words(name).removeprefix("tag ")))


def is_mark(name: str) -> bool:
    """Whether a name or label says "solution", "answer" or "for staff", and nothing more."""
    words = _words(name)
    return bool(_MARK.fullmatch(words) or _MARK.fullmatch(_words(_FILLER.sub("", words))))


def withheld_by_tags(tags: Iterable[str]) -> Withheld | None:
    """Why a notebook's cell with these tags is left out, if it is."""
    names = list(map(_words, tags))
    if any(is_mark(name) or name in ("hidden test", "hidden tests") for name in names):
        return "solutions"
    return "hidden" if any(map(_REMOVING_TAG.fullmatch, names)) else None


def withheld_by_directive(names: Iterable[str], argument: str = "") -> Withheld | None:
    """Why a block of Markdown or reStructuredText is left out, if it is.

    `names` are its directive and its classes, and `argument` is its title or its condition.
    """
    given = {name.lower().replace("_", "-") for name in names}
    if any(is_mark(name.removeprefix("callout-")) for name in given):
        return "solutions"
    if given & _COLLAPSED and is_mark(argument):
        return "solutions"
    if given & _CONDITIONS and not re.search(r"\bnot\b|[=:] *[\"']?false", argument, re.I):
        if any(map(is_mark, re.findall(r"[\w-]+", argument))):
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


def closes_a_region(text: str) -> bool | None:
    """Whether the first delimiter in a text is an END. None if it has none."""
    found = (delimiter for line in text.split("\n") for delimiter in _DELIMITER.finditer(line))
    return next(map(_is_end, found), None)


def _is_end(delimiter: re.Match[str]) -> bool:
    return delimiter[delimiter.lastindex or 0].lower() == "end"


class SolutionRegions:
    """Cuts what lies between BEGIN SOLUTION and END SOLUTION from a text that comes in pieces."""

    def __init__(self) -> None:
        self.inside = False
        self.found = False

    def outside(self, text: str) -> str:
        """The part of the next piece that is in no region."""
        if not _MAY_DELIMIT.search(text.lower()):
            return "" if self.inside else text
        return "".join(map(self._line, text.splitlines(keepends=True)))

    def _line(self, line: str) -> str:
        kept: list[str] = []
        position = 0
        delimiters = list(_DELIMITER.finditer(line))
        for delimiter in delimiters:
            start, end = delimiter.span()
            if not self.inside:
                # A sentence may say "BEGIN ANSWER ON A NEW PAGE", or mention a delimiter.
                before = line[max(start - 9, 0) : start].rstrip()
                after = line[end : end + 9].strip(f"\n {_COMMENT_SIGNS}")
                in_comment = bool(before) and before[-1] in "#%/;=-"
                paired = delimiter is not delimiters[-1] and _is_end(delimiters[-1])
                quoted = line.startswith(("`", "</code>"), end)
                if quoted or (after and not (in_comment or paired)):
                    continue
                kept.append(line[position:start])
            self.inside = not _is_end(delimiter)
            self.found |= self.inside
            position = end
        if not position:
            return "" if self.inside else line
        if not self.inside:
            kept.append(line[position:].lstrip(f" {_COMMENT_SIGNS}"))
        words = [piece.rstrip(f"\n {_COMMENT_SIGNS}") for piece in kept if re.search(r"\w", piece)]
        return " ".join(words) + "\n" if words else ""


def without_solutions(text: str) -> tuple[str, set[Withheld]]:
    """A text without its solution regions, and whether it had any."""
    regions = SolutionRegions()
    return regions.outside(text), {"solutions"} if regions.found else set()


def without_solution_blocks(document: Document) -> Document:
    """A document without its solution regions, for a format that has no source text to cut."""
    regions = SolutionRegions()
    blocks = []
    for block in document.blocks:
        if (text := regions.outside(block.text)) == block.text:
            blocks.append(block)
        elif text := text.rstrip():
            emphasis = tuple(stretch for stretch in block.emphasis if stretch in text)
            blocks.append(replace(block, text=text, emphasis=emphasis))
    if not regions.found:
        return document
    return replace(document, blocks=blocks, withheld=document.withheld | {"solutions"})
