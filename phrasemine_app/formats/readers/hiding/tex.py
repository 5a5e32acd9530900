"""Prepares LaTeX for reading: expands its own macros, and cuts out what is not for learners."""

import re
from collections.abc import Callable
from typing import NamedTuple

from phrasemine_app.formats.document import ReadError, Withheld
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.readers.hiding.regions import without_solutions

VERBATIM = "verbatimtext"
"""The macro that stands for a piece of verbatim text, with its number as the argument."""

_LITERAL = re.compile(
    r"\\begin\{(?P<kind>[BL]?[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}"
    r"(?P<options>(?:\[[^\]]{0,500}\])?(?:(?<=[\]}])\{\w+\})?)(?P<code>.*?)(?:\\end\{(?P=kind)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<sign>[^\w\s{\[])(?P<inline>[^\n]{0,500}?)(?P=sign)"
    r"|\\(?:lstinline|mintinline\{\w+\})\{(?P<braced>[^{}\n]{0,500})\}"
    r"|\\(?:url|href)\{[^{}\n]{0,2000}\}|\\.|%(?P<comment>[^\n]*)(?:\n[ \t]*(?!\n))?",
    re.DOTALL,
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_DEFINITION = re.compile(
    r"\\(?P<how>(?:re)?newcommand|providecommand|Declare(?:MathOperator|RobustCommand)|[gex]?def)"
    r"\*?\s*\{?\s*\\(?P<name>[A-Za-z@]+)\s*\}?(?P<slots>[^{}\n]{0,100})\s*(?=\{)"
    r"|\\(?P<environ>(?:re)?newenvironment|(?:New|Renew)Environ)\*?\s*\{(?P<named>[\w*]+)\}"
    r"[^{}\n]{0,100}\s*(?=\{)"
)
_MACRO = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_OPTIONAL = re.compile(r"\s{0,9}\[([^\[\]]{0,1000})\]")
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\?[^}])", re.DOTALL)
_CONDITIONAL = re.compile(
    r"\\newif\s*\\if[A-Za-z]+|\\(if(?!f\b|thenelse|toggle|bool)[A-Za-z]*|else|fi)(?![A-Za-z])|\\\\"
)
_SWITCH = re.compile(r"\\([A-Za-z]+)(true|false)(?![A-Za-z])")
_FOR_LEARNERS = re.compile(r"(?i)student|^(?:hide|no|without)")
_OWN_MEANING = re.compile(
    r"(?:sub)*(?:section|paragraph)|chapter|part|item|emph|title|caption|footnote|note|maketitle"
)
"""A redefinition of one of these only changes its look."""
_PASSES = 10
_TOO_LONG = "Its macros expand without end. Upload the PDF that it makes."


class Verbatim(NamedTuple):
    text: str
    language: str | None
    """None for code within a line."""


class _Macro(NamedTuple):
    arguments: int
    default: str | None
    body: str


def is_solution(name: str) -> bool:
    """Whether a macro's, an environment's or a switch's name says that it is about solutions."""
    return marks.is_solution_name(name) or bool(
        re.search(r"(?i)(?<!re)solution|answer|soln|l(?:oe|o)sung|instructor|teacher|^sols?$", name)
    )


class Source:
    """A file's `text` as the reader is to see it."""

    def __init__(self, raw: str) -> None:
        self.verbatim: list[Verbatim] = []
        self.hidden_environments: set[str] = set()
        self._macros: dict[str, _Macro] = {}
        text, withheld = without_solutions(raw)
        self.withheld: set[Withheld] = withheld
        text, _, rest = _LITERAL.sub(self._set_aside, text).partition(r"\end{document}")
        self._drop(rest, "hidden")
        self.hidden_environments.update(re.findall(r"\\exclude(?:comment|version)\{(\w+)\}", text))
        text = _substituted(text, _DEFINITION, self._define)
        self._room = 10 * len(text) + 100_000
        for _ in range(_PASSES if self._macros else 0):
            text, before = _substituted(text, _MACRO, self._expand), text
            if text == before:
                break
        self.text = self._decided(text)

    def _drop(self, text: str, kind: Withheld) -> None:
        if re.search(r"\w", text):
            self.withheld.add(kind)

    def _set_aside(self, found: re.Match[str]) -> str:
        if found["comment"] is not None or found["kind"] == "comment":
            self._drop(found["comment"] or found["code"] or "", "comments")
            return ""
        if (found["kind"] or "").startswith("filecontents"):
            self._drop(found["code"], "hidden")
            return ""
        if found["kind"]:
            named = re.search(r"language\s*=\s*\{?(\w[\w+#]*)|\{(\w+)\}$", found["options"])
            language = (named[1] or named[2]).lower() if named else ""
            self.verbatim.append(Verbatim(found["code"].lstrip(" ").strip("\n"), language))
        elif found["sign"] or found["braced"] is not None:
            self.verbatim.append(Verbatim(found["inline"] or found["braced"] or "", None))
        else:  # in a URL, a per cent sign starts no comment
            return re.sub(r"(?<!\\)%", r"\\%", found[0])
        return f"\\{VERBATIM}{{{len(self.verbatim) - 1}}}"

    def _define(self, found: re.Match[str], reader: "_Arguments") -> str:
        body = reader.group()
        if found["environ"]:
            swallows = r"\BODY" not in body and "Environ" in found["environ"]
            if "Environ" not in found["environ"]:
                reader.group()
            if swallows or re.search(r"\\(?:if|comment|setbox)|lrbox", body):
                self.hidden_environments.add(found["named"])
        elif not (is_solution(found["name"]) or _OWN_MEANING.fullmatch(found["name"])):
            given = re.findall(r"\[([^\]]*)\]", found["slots"])
            count = int(given[0]) if given and given[0] in set("123456789") else 0
            if "Operator" in found["how"]:
                body = rf"\operatorname{{{body}}}"
            if not re.search(rf"\\{found['name']}(?![A-Za-z])|@", body):  # TeX's own programming
                default = given[1] if len(given) > 1 else None
                self._macros[found["name"]] = _Macro(
                    count or found["slots"].count("#"), default, body
                )
        return ""

    def _expand(self, found: re.Match[str], reader: "_Arguments") -> str:
        if not (macro := self._macros.get(found[1])):
            return found[0]
        given = [] if macro.default is None else [reader.optional(macro.default)]
        given += [reader.group() for _ in range(macro.arguments - len(given))]
        for number, argument in enumerate(given, 1):
            if f"#{number}" not in macro.body:
                self._drop(argument, "hidden")
        self._room -= len(macro.body) + sum(map(len, given)) * macro.body.count("#")
        if self._room < 0:
            raise ReadError(_TOO_LONG)
        text = re.sub(r"#([1-9])", lambda n: "".join(given[int(n[1]) - 1 :][:1]), macro.body)
        return text + " " * bool(re.search(r"\\[A-Za-z]+$", text[-50:]))

    def _decided(self, text: str) -> str:
        """Keep the branch of each conditional that learners get. If that is unknown, neither."""
        switches = {"true": True, "false": False}
        switches |= dict.fromkeys(re.findall(r"\\newif\s*\\if([A-Za-z]+)", text), False)
        switches |= {name: value == "true" for name, value in _SWITCH.findall(text)}
        kept, end, closed = [], 0, 0
        branches: list[bool | None] = []
        for found in _CONDITIONAL.finditer(text + r"\fi"):
            if not (word := found[1]):
                continue
            if closed:
                self._drop(text[end : found.start()], "hidden")
            else:
                kept.append(text[end : found.start()])
            end = found.end()
            if word.startswith("if"):
                branches.append(branch(word[2:], switches.get(word[2:])))
                closed += not branches[-1]
            elif branches:
                closed -= not (was := branches.pop())
                if word == "else":
                    branches.append(None if was is None else not was)
                    closed += not branches[-1]
        return "".join(kept)


def branch(condition: str, value: bool | None = None) -> bool | None:
    """Whether a condition holds in the copy for learners, given its value in this one, if known."""
    name = re.sub(r"\\(?:boolean|equal)|\W", "", condition)
    if re.search(r"\\(?:not|equal)|[=<>]", condition):
        return None
    if is_solution(name) or "student" in name.lower():
        return bool(_FOR_LEARNERS.search(name))
    return value


class _Arguments:
    """Takes the arguments that follow a macro in a text."""

    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self._ends: dict[int, int] = {}
        opened = []
        for brace in _BRACE.finditer(text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                self._ends[opened.pop()] = brace.start()

    def group(self) -> str:
        if not (token := _TOKEN.match(self.text, self.position)):
            return ""
        if token[1] != "{":
            self.position = token.end()
            return token[1]
        end = self._ends.get(token.start(1), len(self.text))
        self.position = end + 1
        return self.text[token.end() : end]

    def optional(self, default: str) -> str:
        if not (found := _OPTIONAL.match(self.text, self.position)):
            return default
        self.position = found.end()
        return found[1]


def _substituted(
    text: str, pattern: re.Pattern[str], change: Callable[[re.Match[str], _Arguments], str]
) -> str:
    """Replace each match, together with the arguments that `change` takes after it."""
    reader, pieces = _Arguments(text), []
    while found := pattern.search(text, reader.position):
        pieces.append(text[reader.position : found.start()])
        reader.position = found.end()
        pieces.append(change(found, reader))
    return "".join(pieces) + text[reader.position :]
