"""Cuts comments and marked blocks out of Markdown, in the dialects that course sites use.

Raw HTML is left for `hiding.html`, which sees it once the Markdown is rendered.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.hiding import marks, templates
from phrasemine_app.formats.readers.hiding.html import is_authored
from phrasemine_app.formats.readers.hiding.regions import SolutionRegions

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])

_MARGIN = r"[ \t>]*+"
_COMMENT_OR_CODE = re.compile(
    # Code comes first, so that a lesson about templates keeps its examples.
    r"(?P<code>(?<!`)(?P<ticks>`{1,2})(?!`)[^\n]{1,500}?(?P=ticks)|\\<"
    r"|^ {0,3}<(?P<raw>style|script)\b.*?(?:</(?P=raw)>|\Z)"
    rf"|{templates.RAW})"
    r"|<!--(?P<html>(?:(?!<!--).)*?)-->"
    r"|\{%-?\s*comment\b.*?(?:\{%-?\s*endcomment\s*-?%\}|\Z)"  # Liquid
    rf"|{templates.COMMENT}"
    r"|\{ ?/\*(?:(?!/\*).)*?\*/ ?\}"  # MDX
    r"|\{::comment\}.*?(?:\{:/(?:comment)?\}|\Z)"  # kramdown
    r"|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)|\\iffalse\b.*?(?:\\fi\b|\Z)"  # TeX
    r"|\{>>(?:(?!\{>>).)*?<<\}"  # CriticMarkup
    r"|^%%(?=\s)(?:(?!%%).)+%%|(?<!\S)%%(?:[^\s%][^\n%]*%%(?!\w)|[^\n%]+%%[ \t]*$)"  # Obsidian
    # A link definition that nothing refers to. It may not interrupt a paragraph, but often does.
    rf"|^{_MARGIN}\[(?:[^\[\]\n]*\]:[ \t]*(?:#|<>)|(?://|comment)\]:)(?:[ \t][^\n]*|[(\"][^\n]*)$",
    re.DOTALL | re.MULTILINE,
)
FENCE = re.compile(rf"({_MARGIN})(`{{3,}}+|~{{3,}}+|:{{3,}}+)(.*)")
_OPTION = re.compile(rf"{_MARGIN}(?::|#\| *)?(class|tags|collapse|include|echo): *(.*)")
ADMONITION = re.compile(r"([ \t]*)(!!!|\?\?\?\+?|===) +([\w -]*+)(?:\"(.*)\")?\s*")
CALLOUT = re.compile(rf"({_MARGIN})\[!([\w-]+)\]([+-]?)(.*)")
_ATTRIBUTE_LIST = re.compile(rf"({_MARGIN})\{{:([^{{}}]*)\}}\s*")
_SPAN = re.compile(r"(?:\[[^\[\]]*\]|\*{1,3}[^*\n]+\*{1,3})\{:? *(\.[^{}\n]*)\}")
_HEADING = re.compile(r"(#{1,6}) (?:[^{}]*\{([^{}]*)\}\s*$)?")
_LISTING = re.compile(r"\{(?:[.=]|code|math|mermaid|(?:r|python|julia|bash|sql|ojs)\b)")
"""The opening of a fence that has braces and yet holds code."""
_NAME = re.compile(r"[\w-]+")
_HIGHLIGHT = re.compile(r"([ \t]*)\{(?:%-?|\{<) *(end|/)?highlight\b[^{}]*\}\}?\s*")
_CONTAINER = re.compile(r" {0,3}(?:[-*+]\s|\d+[.)]\s|[!?=<:{\[>])")
"""A line under which indented text is content and not code: a list item, an admonition, a tag."""
_HIDDEN_CHUNK = re.compile(r"\{\w+[ ,].*\b(?:include|echo) *= *F(?:ALSE)?\b")
_SOLUTION_CHUNK = re.compile(r"\{\w+[ ,]+(?:[\w-]*[-_])?solution[\d_-]*[ ,}]")
_PLATFORM = re.compile(r"[ \t>]*#+ .*\b(?:windows|mac ?os|mac|os ?x|linux|ubuntu|install)", re.I)
_SPEAKERS_NOTE = re.compile(r"(?:\?\?\?\s*$|Notes?:)(.*)")
_MOST_SLIDE_WORDS = 100


def remove_hidden(text: str) -> tuple[str, set[Withheld]]:
    """Markdown without what it hides, and with speaker's notes as `<aside class="notes">`."""
    withheld: set[Withheld] = set()
    text = _without_regions(_with_highlights_fenced(text), withheld)
    text = _without_comments(text, withheld)
    lines = templates.without_tagged(text, _masked(text), withheld).split("\n")
    code = code_lines(lines)
    blocks = [
        *_fenced_blocks(lines, code),
        *_indented_blocks(lines, code),
        *_classed_sections(lines, code),
        *_classed_blocks(lines, code),
        *_myst_comments(lines, code),
    ]
    done = 0
    for start, end, kind in sorted(blocks, key=lambda block: (block[0], -block[1])):
        margin = lines[start][: len(lines[start]) - len(lines[start].lstrip(" \t>"))]
        fenced = FENCE.match(lines[start])
        if kind == "notes" and fenced and start >= done:
            lines[start] = f'{margin}\n{margin}<aside class="notes">\n{margin}'
            if end <= len(lines):
                lines[end - 1] = f"{margin}\n{margin}</aside>\n{margin}"
        elif kind != "notes" and end > done:
            start, end = max(start, done), min(end, len(lines))
            lines[start:end] = [""] * (end - start)
            withheld.add(kind)
            done = end

    def span(found: re.Match[str]) -> str:
        kind = marks.withheld_by_directive(classes(found[1]))
        if kind in (None, "notes"):
            return found[0]
        withheld.add(kind or "hidden")
        return ""

    kept = [line if n in code else _SPAN.sub(span, line) for n, line in enumerate(lines)]
    _mark_deck_notes(kept, code)
    return "\n".join(kept), withheld


_Block = tuple[int, int, Withheld]
"""The first line, the line after the last, and why it is left out."""


def _with_highlights_fenced(text: str) -> str:
    """Rewrite Jekyll's and Hugo's `highlight` blocks as fenced code."""
    lines = text.split("\n")
    code = code_lines(lines)
    tags = [(n, tag) for n, line in enumerate(lines) if (tag := _HIGHLIGHT.fullmatch(line))]
    for (start, opening), (end, closing) in pairwise(tags):
        if closing[2] and not opening[2] and start not in code:
            lines[start] = lines[end] = opening[1] + "~" * 10
    return "\n".join(lines)


def _without_regions(text: str, withheld: set[Withheld]) -> str:
    regions, lines = SolutionRegions(text), text.split("\n")
    code = code_lines(lines)
    kept = []
    listing = 0
    for number, line in enumerate(lines):
        in_listing = number in code and not FENCE.match(line)
        listing += not in_listing
        kept.append(regions.outside(f"{line}\n", listing if in_listing else None))
    withheld.update(["solutions"] if regions.found else [])
    return "".join(kept).removesuffix("\n")


def _mark_deck_notes(lines: list[str], code: set[int]) -> None:
    """Wrap what follows remark's `???` or reveal.js's `Note:` on a slide as speaker's notes."""
    is_remark = "???" in lines
    rules = [
        n
        for n, line in enumerate(lines)
        # Right under a line of text, it underlines a heading.
        if line.rstrip() == "---" and n not in code and (is_remark or not lines[n - 1].strip())
    ]
    if not rules:
        return
    # A lesson may have rules and a "Note: ..." too, but it has more words between its rules.
    words = sum(len(line.split()) for line in lines)
    is_terse = len(rules) > 1 and words < _MOST_SLIDE_WORDS * (len(rules) + 1)
    for start, end in pairwise([0, *rules, len(lines)]):
        for number in range(start, end):
            note = None if number in code else _SPEAKERS_NOTE.match(lines[number])
            if note and (is_terse or not note[1].strip()):
                notes = "\n".join([note[1].strip(), *lines[number + 1 : end]])
                lines[number:end] = [templates.NOTES.format(notes)] + [""] * (end - number - 1)
                break


def _without_comments(text: str, withheld: set[Withheld]) -> str:
    kept = []
    position = 0
    for found in _COMMENT_OR_CODE.finditer(_masked(text)):
        if not found["code"]:
            comment = text[found.start() : found.end()]
            is_html = found["html"] is not None
            if not is_html or is_authored(comment[4:-3]):
                withheld.add("comments")
            # Markdown shows an HTML comment as text if a new block or table cell starts in it.
            # An empty one stays, because an empty line would end the HTML around it.
            kept += [text[position : found.start()], "<!-- -->" if is_html else ""]
            position = found.end()
    return "".join(kept) + text[position:]


def _masked(text: str) -> str:
    """The text with its fenced code blanked out, and every character still in its place."""
    lines = text.split("\n")
    code = code_lines(lines)
    return "\n".join("\0" * len(line) if n in code else line for n, line in enumerate(lines))


def code_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines of code. A MyST directive's fences and prose are not code."""
    code = set(_indented_code(lines))
    directives: list[str] = []
    opening, in_directive = "", False
    for number, line in enumerate(lines):
        found = FENCE.match(line)
        fence, info = (found[2], found[3].strip()) if found else ("", "")
        if opening:
            if fence.startswith(opening) and not info:
                opening = ""
            if opening or not in_directive:
                code.add(number)
        elif fence and fence[0] != ":" and "`" not in info:
            in_directive = info.startswith("{")
            if in_directive and not _LISTING.match(info):
                directives.append(fence)
            elif directives and not info and fence.startswith(directives[-1]):
                directives.pop()
            else:
                opening = fence
                code.update([] if in_directive else [number])
    return code


def _indented_code(lines: list[str]) -> Iterator[int]:
    """Yield the lines that are indented as code, after a blank line under a plain paragraph."""
    under_prose = may_be_code = False
    for number, line in enumerate(lines):
        if not line.strip():
            may_be_code = True
        elif not line.startswith(("    ", "\t")):
            starts_paragraph = (may_be_code or not number) and not line.startswith(" ")
            under_prose = (under_prose or starts_paragraph) and not _CONTAINER.match(line)
            may_be_code = False
        elif under_prose and may_be_code and not FENCE.match(line):
            yield number


def _fenced_blocks(lines: list[str], code: set[int]) -> Iterator[_Block]:
    """Pandoc's and Quarto's `::: solution`, and MyST's directives in either kind of fence."""
    opened: list[tuple[int, str, Withheld | None]] = []
    gate: int | None = None
    for number, line in enumerate(lines):
        found = FENCE.match(line)
        if not found or number in code or ("`" in found[3] and found[2][0] == "`"):
            continue
        info = found[3].strip(": \t")
        if not info:
            if opened and opened[-1][1] == found[2][0]:
                start, _, kind = opened.pop()
                if "{solution-end}" in lines[start] and gate is not None:
                    yield gate, number + 1, "solutions"
                    gate = None
                elif kind:
                    yield start, number + 1, kind
            continue
        if info.startswith("{solution-start}") and gate is None:
            gate = number
        following = lines[number + 1 : number + 9]
        in_exercise = any(re.search("challenge|exercise", lines[n]) for n, _, _ in opened[-9:])
        is_setup = info == "solution" and not in_exercise and _is_setup(following)
        opened.append((number, found[2][0], None if is_setup else _fence_kind(info, following)))
    yield from ((start, len(lines) + 1, kind) for start, _, kind in opened if kind)
    if gate is not None:
        yield gate, len(lines), "solutions"


def _is_setup(block: list[str]) -> bool:
    """Whether a block is headed with a platform, as the Carpentries fold installation steps."""
    heading = next(filter(str.strip, block), "")
    return bool(_PLATFORM.match(heading)) and not marks.mentions_solution(heading)


def _fence_kind(info: str, following: list[str]) -> Withheld | None:
    """Why a fenced block is left out, by its opening line and the options or heading under it."""
    if _SOLUTION_CHUNK.match(info):
        return "solutions"
    if _HIDDEN_CHUNK.match(info):
        return "hidden"
    if named := re.match(r"\{([\w:-]+)\}(.*)|([\w-]+)(.*)", info):
        names, argument = [named[1] or named[3]], named[2] or named[4] or ""
    else:
        names = classes(info) + re.findall(r"#(sol)-", info)
        argument = " ".join(re.findall(r"(?:title|when-\w+)=[\"']?([^\"'}]*)", info))
        if "content-hidden" in names and ("when-" in info or "unless-" in info):
            # It is hidden from some readers, and we show what the learners' version would.
            condition = re.search(r"unless-(?:profile|meta)=(\S*)|when-profile=\W?student", info)
            return "hidden" if condition and "student" not in (condition[1] or "") else None
    if re.search(r"\b(?:collapse|title)=", info):
        names.append("collapse")
    for line in following:
        if option := _OPTION.match(line):
            if option[1] == "tags" and (kind := marks.withheld_by_tags(_NAME.findall(option[2]))):
                return kind
            if option[1] in ("include", "echo") and option[2].strip() == "false":
                return "hidden"
            names += _NAME.findall(option[2]) if option[1] == "class" else [option[1]]
        elif (text := line.strip(" \t>")) and not re.match(r":\w|---|#\|", text):
            argument = argument.strip() or (text if text.startswith("#") else "")
            break
    return marks.withheld_by_directive(names, argument)


def _indented_blocks(lines: list[str], code: set[int]) -> Iterator[_Block]:
    """MkDocs' `??? solution` and tabs, and the `> [!solution]` of Obsidian and GitHub."""
    end = 0
    for number, line in enumerate(lines):
        if number in code or number < end:
            continue
        if found := ADMONITION.fullmatch(line):
            names = [*found[3].split(), "admonition"]
            kind, margin = marks.withheld_by_directive(names, found[4] or ""), found[1]
            inside = re.compile(rf"{margin}[ \t]|\s*$")
        elif (found := CALLOUT.match(line)) and ">" in found[1]:
            names = [found[2], "admonition"]
            kind = marks.withheld_by_directive(names, found[4])
            inside = re.compile(rf"(?:[ \t]*>){{{found[1].count('>')}}}|{_MARGIN}[^\s#]")
        else:
            continue
        if kind:
            end = number + 1
            while end < len(lines) and inside.match(lines[end]):
                end += 1
            yield number, end, kind


def _classed_sections(lines: list[str], code: set[int]) -> Iterator[_Block]:
    """The sections whose heading has a class, as in Pandoc's `## Part two {.solution}`."""
    start = depth = 0
    kind: Withheld | None = None
    for number, line in enumerate(lines):
        heading = None if number in code else _HEADING.match(line)
        if heading and (kind is None or len(heading[1]) <= depth):
            if kind:
                yield start, number, kind
            start, depth = number, len(heading[1])
            kind = marks.withheld_by_directive(classes(heading[2])) if heading[2] else None
    if kind:
        yield start, len(lines), kind


def _classed_blocks(lines: list[str], code: set[int]) -> Iterator[_Block]:
    """The blocks that kramdown's `{: .solution}` stands under, or else over."""
    lists = {n: found for n, line in enumerate(lines) if (found := _ATTRIBUTE_LIST.fullmatch(line))}
    kinds = {n: marks.withheld_by_directive(classes(lists[n][2])) for n in lists.keys() - code}
    if not any(kinds.values()):
        return
    source = (lists[n][1] if n in kinds else line for n, line in enumerate(lines))
    # The outermost block that ends, and that starts, at each line and depth of quotation.
    ending: dict[tuple[int, int], int] = {}
    starting: dict[tuple[int, int], int] = {}
    depth = 0
    for token in _PARSER.parse("\n".join(source)):
        if token.map:
            start, end = token.map
            while end - 1 > start and (end - 1 in kinds or not lines[end - 1].strip()):
                end -= 1
            ending.setdefault((end, depth), start)
            starting.setdefault((start, depth), end)
        depth += token.nesting if token.tag == "blockquote" else 0
    for number, kind in kinds.items():
        depth = lists[number][1].count(">")
        if kind and (number, depth) in ending:
            start = ending[number, depth]
            if depth or kind != "solutions" or not _is_setup([lines[start]]):
                yield start, number + 1, kind
        elif kind and (number + 1, depth) in starting:
            yield number, starting[number + 1, depth], kind
        elif kind:  # it stands apart from any block, so take the nearest block above it
            above = (n for n in range(number, max(number - 4, 0), -1))
            keys = [(n, d) for n in above for d in (depth, depth - 1) if (n, d) in ending]
            yield ending[keys[0]] if keys else number, number + 1, kind


def _myst_comments(lines: list[str], code: set[int]) -> Iterator[_Block]:
    """The lines that start with `%`, which are comments only in a document that uses MyST."""
    if any(re.match(r"(?:`{3,}|:{3,})\{[a-z-]{3,}\}|\([\w-]+\)=$", line) for line in lines):
        for number, line in enumerate(lines):
            if line.startswith("% ") and number not in code:
                yield number, number + 1, "comments"


def classes(attributes: str) -> list[str]:
    quoted = re.findall(r"class=[\"']([^\"']*)", attributes)
    return re.findall(r"(?<![\w\"'])\.([\w-]+)", attributes) + " ".join(quoted).split()
