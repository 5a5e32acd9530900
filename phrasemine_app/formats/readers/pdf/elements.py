"""Writes paragraphs as HTML, and mends the words that were broken over a line."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from phrasemine_app.formats.characters import mend, tidy
from phrasemine_app.formats.markup.extraction import roman
from phrasemine_app.formats.readers.hyphens import BREAK, Hyphens
from phrasemine_app.formats.readers.pdf.glyphs import Face
from phrasemine_app.formats.readers.pdf.lines import RAISED, SCRIPT, Cell, Line, without_scripts
from phrasemine_app.formats.readers.pdf.paragraphs import BULLET, NUMBERED, Paragraph

_HAN = r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]"
_WRAPPED_HAN = re.compile(rf"(?<={_HAN}) (?={_HAN})")
_TAGS: dict[Face, str] = {"bold": "strong", "italic": "em", "mono": "code"}
_WIDEST_SPACE = 120
_NUMERALS = {roman(number): number for number in range(1, 14)}


def to_html(paragraphs: list[Paragraph], pages: list[list[Line]], body: float) -> str:
    """Return a section for each page, with the paragraphs that start on it."""
    writer = _Writer(pages, body)
    sections = []
    for number, there in groupby(paragraphs, lambda paragraph: paragraph.pages[0]):
        inner = ""
        for around, run in groupby((writer.element(each) for each in there), lambda pair: pair[0]):
            elements = "".join(element for _, element in run)
            inner += f"<{around}>{elements}</{around[:2]}>" if around else elements
        sections.append(f'<section data-place="page={number}">{inner}</section>')
    return "".join(sections)


class _Writer:
    def __init__(self, pages: list[list[Line]], body: float) -> None:
        self._pages, self._body = pages, body
        self._hyphens = Hyphens(" ".join(line.text for lines in pages for line in lines))
        self._after_code = False
        self._label = ""
        """The letter or numeral of the last item that had one."""

    def element(self, paragraph: Paragraph) -> tuple[str, str]:
        """Return the list that a paragraph belongs in, if any, and its element."""
        lines, first = paragraph.lines, paragraph.lines[0]
        after_code = self._after_code
        self._after_code = not first.depth and all(line.face == "mono" for line in lines)
        if self._after_code:
            page = self._pages[paragraph.pages[0] - 1]
            return "", _listing(lines, page if after_code and first is page[0] else lines)
        if first.table:
            return "", self._table(first)
        if first.depth:
            tag = f"h{min(first.depth, 6)}"
            return "", f"<{tag}>{self._inline(' '.join(line.text for line in lines))}</{tag}>"
        marker = BULLET.match(first.text) or _number(lines)
        text = self._styled(lines, marker.end() if marker else 0)
        if not marker:
            if first.size < 0.95 * self._body and first.text[0] == RAISED:  # a footnote
                text = text.replace("<sup>", '<sup class="mark">', 1)
            return "", f"<p>{text}</p>" if text else ""
        if marker.re is BULLET:
            return "ul", f"<li>{text}</li>" if text else ""
        if marker[1].isdecimal():
            return "ol", f'<li value="{marker[1]}">{text}</li>'
        label, before = marker[1], self._label
        self._label = label
        # "i" is a letter after "h", and "v" and "x" are numerals after one.
        is_numeral = before != "h" if label == "i" else max(len(label), len(before)) > 1
        if is_numeral and label in _NUMERALS:
            return 'ol type="i"', f'<li value="{_NUMERALS[label]}">{text}</li>'
        return 'ol type="a"', f'<li value="{ord(label) - ord("a") + 1}">{text}</li>'

    def _styled(self, lines: list[Line], start: int) -> str:
        """Write lines from the character `start` of the first, with their bold, italic and code."""
        if not any(line.faces or line.face != "plain" for line in lines):
            return self._inline(" ".join(line.text for line in lines)[start:])
        runs: list[tuple[Face, list[str]]] = []
        for face, text in (run for line in lines for run in _runs(line)):
            text, start = text[start:], max(start - len(text) - 1, 0)
            face = face if face in _TAGS else "plain"
            if runs and (runs[-1][0] == face or runs[-1][1][-1].endswith(BREAK)):
                runs[-1][1].append(text)
            else:
                runs.append((face, [text]))
        pieces = []
        for face, texts in runs:
            text = " ".join(texts)
            before, words, after = _unpunctuated(text) if face in _TAGS else ("", text, "")
            inner, tag = self._inline(words), _TAGS.get(face)
            if tag and (len(words) > 1 or face == "mono"):
                inner = f"<{tag}>{inner}</{tag}>"
            pieces.append(before + inner + after)
        return " ".join(pieces).strip()

    def _inline(self, text: str) -> str:
        if text.isascii():
            return escape(tidy(text), quote=False)
        text = escape(tidy(self._hyphens.mend(_WRAPPED_HAN.sub("", text))), quote=False)
        return SCRIPT.sub(_script, text)

    def _table(self, table: Line) -> str:
        def cell(tag: str, each: Cell) -> str:
            span = f' colspan="{each.span}"' * (each.span > 1)
            text = self._inline(each.text)
            return f"<{tag}{span}>{text}</{tag}>" if text else f"<td{span}></td>"

        head = "th" if _is_header(table) else "td"
        rows = (
            "".join(cell("td" if at else head, each) for each in row)
            for at, row in enumerate(table.table)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _number(lines: list[Line]) -> re.Match[str] | None:
    """Find an item's number or letter, unless the list goes on inside it: "a) one b) two"."""
    if not (marker := NUMBERED.match(lines[0].text)):
        return None
    label = marker[1]
    if label.isdecimal():
        following = str(int(label) + 1)
    else:
        following = roman(_NUMERALS[label] + 1) if label in _NUMERALS else chr(ord(label) + 1)
    text = " ".join(line.text for line in lines)
    return None if f" {marker[0].replace(label, following)}" in text else marker


def _is_header(table: Line) -> bool:
    """Whether a table's first row names its columns: it is bold, or has words over numbers."""

    def numbers(row: list[Cell]) -> int:
        return sum(cell.text[:1].isdigit() for cell in row)

    first, *rest = map(list, table.table)
    return table.face == "bold" or (not numbers(first) and any(map(numbers, rest)))


def _runs(line: Line) -> Iterator[tuple[Face, str]]:
    if not line.faces:
        yield line.face, line.text
        return
    words = zip(line.faces, line.text.split(" "), strict=True)
    for face, run in groupby(words, lambda pair: pair[0]):
        yield face, " ".join(text for _, text in run)


def _unpunctuated(text: str) -> tuple[str, str, str]:
    """Part a run from the punctuation around it, which is seldom set as it is."""
    opened = text.lstrip("(“ ")
    words = opened.rstrip(".,;:” " if "(" in opened else ".,;:”) ")
    return text[: len(text) - len(opened)], words, opened[len(words) :]


def _script(script: re.Match[str]) -> str:
    tag = "sup" if script[1] == RAISED else "sub"
    return f"<{tag}>{script[2]}</{tag}>"


def _listing(lines: list[Line], beside: list[Line]) -> str:
    """Write code with its spaces. It is indented from the leftmost of the lines `beside` it."""
    longest = max((word for line in lines for word in line.words), key=lambda word: len(word.text))
    pitch = (longest.right - longest.left) / max(len(longest.text), 1)
    pitch = pitch if pitch > 0.3 * lines[0].size else 0.6 * lines[0].size or 1
    own = min(line.left for line in lines)
    steps = (own - (margin := min(line.left for line in beside))) / pitch
    margin = margin if abs(steps - round(steps)) < 0.1 else own
    code, above = "", None
    for line in lines:
        drop = (above.y - line.y) / (line.size or 1) if above else 0
        if above:
            code += "\n\n" if drop > 1.9 else "\n" if abs(drop) > 0.5 else ""
        end = above.right if above and abs(drop) <= 0.5 else margin
        for at, word in enumerate(line.words):
            spaces = round(((word.left if at else line.left) - end) / pitch)
            code += " " * min(max(spaces, at > 0), _WIDEST_SPACE) + word.text
            end = word.right
        above = line
    code = mend(without_scripts(code).replace(BREAK, "-")).rstrip()
    return f"<pre>{escape(code, quote=False)}</pre>" if code else ""
