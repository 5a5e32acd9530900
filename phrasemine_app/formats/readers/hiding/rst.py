"""Cuts the comments and marked solutions out of reStructuredText."""

import re

from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.readers.hiding.regions import without_solutions

_EXPLICIT = re.compile(r"\s*(?:[-*+] +)?(\.\.)(?:\s+(.*)|$)")
_DIRECTIVE = re.compile(r"([\w.+-]+(?::[\w.+-]+)*) ?::(?:\s+(.*)|$)")
_REFERENCE = re.compile(r"_.*:(?:\s|$)|\[[^\s\]]+\](?:\s|$)|\|[^|]+\|(?:\s|$)")
"""A link's target, a footnote or a substitution. Any other `..` is a directive or a comment."""
_LITERAL = {"code", "code-block", "sourcecode", "parsed-literal", "math"}
_CLASSING = {"container", "class", "rst-class", "cssclass"}


def remove_hidden(source: str) -> tuple[str, set[Withheld]]:
    """The source without its comments and marked blocks, and what kinds there were."""
    source, withheld = without_solutions(source)
    lines = source.expandtabs().split("\n")
    kept: list[str] = []
    start = 0
    while start < len(lines):
        end, kind = _next_block(lines, start)
        if kind is None:
            kept += lines[start:end]
        else:
            kept.append("")
            if re.search(r"\w", "".join(lines[start:end])):
                withheld.add(kind)
        start = end
    return "\n".join(kept), withheld


def _next_block(lines: list[str], start: int) -> tuple[int, Withheld | None]:
    """Return where the block at `start` ends, and why it is left out, if it is."""
    line = lines[start]
    explicit = _EXPLICIT.match(line)
    if not explicit:
        literal = line.rstrip().endswith("::")
        return _end(lines, start, _indent(line)) if literal else start + 1, None
    indent, rest = explicit.start(1), explicit[2] or ""
    if _REFERENCE.match(rest):
        return start + 1, None
    directive = _DIRECTIVE.match(rest)
    if not directive:
        empty = not rest and not "".join(lines[start + 1 : start + 2]).strip()
        return start + 1 if empty else _end(lines, start, indent), "comments"
    name, argument = directive[1].lower(), directive[2] or ""
    names = [name, *(argument.split() if name in _CLASSING else ())]
    for option in map(str.split, lines[start + 1 : start + 9]):
        if not option or not option[0].startswith(":"):
            break
        names += option[1:] if option[0] == ":class:" else []
        names += ["collapsible"] if option[0] == ":collapsible:" else []
    if name == "solution-start":
        ends = (n for n in range(start, len(lines)) if ".. solution-end::" in lines[n])
        return next(ends, len(lines)) + 1, "solutions"
    kind = "comments" if name == "todo" else marks.withheld_by_directive(names, argument)
    if not kind and name not in _LITERAL:
        return start + 1, None
    end = _end(lines, start, indent)
    if kind and name in _CLASSING and not "".join(lines[start + 1 : end]).strip():
        # With no content of its own, it gives its class to the next paragraph.
        while end < len(lines) and lines[end].strip():
            end += 1
        end = _end(lines, end - 1, indent)
    return end, kind


def _end(lines: list[str], start: int, indent: int) -> int:
    """The first line after `start` that is indented no further than `indent`."""
    following = range(start + 1, len(lines))
    return next(
        (n for n in following if lines[n].strip() and _indent(lines[n]) <= indent), len(lines)
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
