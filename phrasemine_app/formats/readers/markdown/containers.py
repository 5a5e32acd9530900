"""Rewrites the fenced divisions, directives and admonitions of Markdown's dialects."""

import re
from html import escape

from phrasemine_app.formats.readers.hiding.markdown import (
    ADMONITION,
    CALLOUT,
    FENCE,
    classes,
    code_lines,
)

_MAY_HOLD_ONE = re.compile(r":::|!!!|\?\?\?|=== |\[!|[`~]{3} *(?:\{|math)")
_LABELS = {
    **{
        name: name.capitalize()
        for name in (
            *("note", "tip", "hint", "warning", "caution", "danger", "important", "attention"),
            *("error", "info", "example", "question", "questions", "objectives", "exercise"),
            *("challenge", "discussion", "checklist", "summary", "theorem", "lemma", "proof"),
            *("definition", "corollary", "remark"),
        )
    },
    "keypoints": "Key points",
    "prereq": "Prerequisites",
    "seealso": "See also",
}
_BOXES = {*_LABELS, "callout", "admonition", "dropdown", "epigraph", "margin", "sidebar", "card"}
_PROSE = {
    *_BOXES,
    *("figure", "image", "figure-md", "table", "list-table", "tab-set", "tab-item", "toggle"),
    *("grid", "grid-item", "grid-item-card", "div", "container", "topic", "only", "glossary"),
}
"""The directives of MyST that hold Markdown. Any other name in braces is a chunk's language."""
_UNSHOWN = {"toctree", "tableofcontents", "index", "bibliography", "contents", "=latex", "=tex"}
_NAME = re.compile(r"\{\s*\.?(=?[\w+#:-]+)[^{}]*\}(.*)|([\w-]+)(.*)")
_OPTION = re.compile(r"[ \t>]*(?::([\w-]+):(?: +(.*)|$)|(?:#|//|%%|--)\| )")
_TITLE = re.compile(r"\btitle=(?:\"([^\"]*)\"|'([^']*)')")
_STYLE = re.compile(r"""\bstyle=(?:"[^"]*"|'[^']*')""")
_ID = re.compile(r"[{\s]#([\w:.-]+)")


def as_commonmark(text: str) -> str:
    if not _MAY_HOLD_ONE.search(text):
        return text
    return "\n".join(_with_admonitions(_with_fences(text.split("\n"))))


def _with_fences(lines: list[str]) -> list[str]:
    """Rewrite `::: name` and ```` ```{name} ````, and name each listing's language plainly."""
    code = code_lines(lines)
    kept: list[str] = []
    opened: list[tuple[str, str]] = []
    number = 0
    while number < len(lines):
        line, found = lines[number], FENCE.match(lines[number])
        number += 1
        if not found or (found[2][0] == "`" and "`" in found[3]):
            kept.append(line)
            continue
        margin, fence, info = found[1], found[2], found[3].strip(": \t")
        if number - 1 in code and fence[0] == ":":
            kept.append(line)
        elif not info and (fence[0] == ":" or (opened and fence.startswith(opened[-1][0]))):
            kept += _apart(margin, opened.pop()[1] if opened else "")
        else:
            named = _NAME.match(info)
            name, argument = (
                (named[1] or named[3], named[2] or named[4] or "") if named else ("", "")
            )
            options, start = _options(lines, number) if info.startswith("{") else ({}, number)
            if fence[0] == ":" or (
                info.startswith(f"{{{name}}}") and name.removeprefix("prf:") in _PROSE
            ):
                opening, closing = _division(name, argument.strip(), info, options)
                kept += _apart(margin, *opening)
                opened.append((fence if fence[0] != ":" else ":::", closing))
                number = start
            else:
                end = _closing(lines, number, fence)
                kept += _listing(
                    line, name, argument.strip(), lines[start:end], lines[end : end + 1]
                )
                number = end + 1
    return kept


def _options(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    """Return the options under a directive's or a chunk's first line, and the line after them."""
    options = {}
    if lines[start : start + 1] == ["---"] and "---" in (rest := lines[start + 1 : start + 20]):
        pairs = (line.partition(":") for line in rest[: rest.index("---")])
        return {name: value.strip() for name, _, value in pairs}, start + rest.index("---") + 2
    while start < len(lines) and (option := _OPTION.match(lines[start])):
        options[option[1] or ""] = option[2] or ""
        start += 1
    return options, start


def _closing(lines: list[str], start: int, fence: str) -> int:
    for number in range(start, len(lines)):
        found = FENCE.match(lines[number])
        if found and found[2].startswith(fence) and not found[3].strip():
            return number
    return len(lines)


def _listing(line: str, name: str, argument: str, body: list[str], end: list[str]) -> list[str]:
    opening = line[: len(line) - len(line.lstrip(" \t>").lstrip("`~"))]
    margin = opening.rstrip("`~")
    if name == "math":
        return _apart(margin, "$$ " + " ".join(each.removeprefix(margin) for each in body) + " $$")
    if "{" not in line:
        return [line, *body, *end]
    if name in ("include", "literalinclude"):
        return _apart(margin, f"{{% include {argument} %}}")
    if name in _UNSHOWN or (name == "raw" and argument != "html"):
        return [margin]
    if name in ("=html", "raw"):
        return [margin, *body, margin]
    return [opening + (argument if name.startswith("code") else name), *body, *end]


def _division(
    name: str, argument: str, info: str, options: dict[str, str]
) -> tuple[list[str], str]:
    """Return the paragraphs that open a division, and the HTML that closes it."""
    if name in ("figure", "image") and info.startswith(f"{{{name}}}"):
        picture = f'<img src="{escape(argument)}" alt="{escape(options.get("alt", ""))}">'
        return [f"<figure>{picture}<figcaption>"], "</figcaption></figure>"
    names = [each.removeprefix("callout-").removeprefix("prf:") for each in (name, *classes(info))]
    titled = _TITLE.search(info)
    title = (titled[1] or titled[2] or "") if titled else "" if "{" in argument else argument
    anchor = _ID.search(info)
    given = f' id="{anchor[1]}"' if anchor else ""
    given += f" {style[0]}" if (style := _STYLE.search(info)) else ""  # it may hide the division
    if _BOXES.isdisjoint(names):
        return [f"<div{given}>", *([f"**{title}**"] if title and "tab" in name else [])], "</div>"
    return [f"<blockquote{given}>", _heading(names, title)], "</blockquote>"


def _heading(names: list[str], title: str) -> str:
    """Return a box's own title, or else a label for its kind, which is shown and not mined."""
    if title := title.strip("[] "):
        return f"<b>{title}</b>"
    label = next((_LABELS[name.lower()] for name in names if name.lower() in _LABELS), "")
    return f'<b class="label">{label}</b>' if label else ""


def _with_admonitions(lines: list[str]) -> list[str]:
    """Rewrite MkDocs' `!!! note` with its indented text, and GitHub's `> [!NOTE]`."""
    code = code_lines(lines)
    kept: list[str] = []
    indents: list[int] = []
    for number, whole in enumerate(lines):
        line = whole.expandtabs(4) if indents else whole
        while indents and line.strip() and len(line) - len(line.lstrip()) <= indents[-1]:
            indents.pop()
            kept += ["", "</blockquote>", ""]
        indent = len(line) - len(line.lstrip())
        line = line[min(indent, 4 * len(indents)) :]
        if number in code:
            kept.append(line)
        elif (found := ADMONITION.fullmatch(line)) and _is_admonition(found, lines, number):
            indents.append(indent)
            kept += _apart("", "<blockquote>", _heading(found[3].split(), found[4] or ""))
        elif (found := CALLOUT.match(line)) and ">" in found[1]:
            kept += [found[1] + _heading([found[2]], found[4]), found[1]]
        else:
            kept.append(line)
    return kept


def _is_admonition(opening: re.Match[str], lines: list[str], number: int) -> bool:
    following = next(filter(str.strip, lines[number + 1 : number + 4]), "")
    return bool(opening[3].strip() or opening[4]) and following.startswith(("    ", "\t"))


def _apart(margin: str, *paragraphs: str) -> list[str]:
    """Return lines that set each paragraph apart, within the quotation or list at `margin`."""
    return [margin, *(line for each in paragraphs if each for line in (margin + each, margin))]
