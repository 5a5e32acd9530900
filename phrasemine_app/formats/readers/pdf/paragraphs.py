"""Joins lines into blocks, across columns and pages, and mends the words that were broken."""

import re
import unicodedata
from itertools import pairwise

from phrasemine_app.blocks import Block, BlockKind
from phrasemine_app.formats.characters import mend, tidy
from phrasemine_app.formats.readers.hyphens import BREAK, Hyphens
from phrasemine_app.formats.readers.pdf.lines import Line

_BULLET = re.compile(r"[•◦▪▫■□●○‣∙►➢➤✓\uf000-\uf8ff] ?|[-–*·] ")
_NUMBERED = re.compile(r"\(?(?:\d{1,2}|[a-z])[.)] ")
_HAN = r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]"
_WRAPPED_HAN = re.compile(rf"(?<={_HAN}) (?={_HAN})")
# Old TeX fonts draw an accent and then its letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¸": "\u0327"}
_LOOSE_ACCENT = re.compile("([¨´ˆ])([aeiouıAEIOU])|(˜)([anoN])|(¸)(c)")
_ENDINGS = tuple(".:!?。")


def to_blocks(pages: list[list[Line]]) -> list[Block]:
    groups: list[tuple[int, list[Line]]] = []
    for number, lines in enumerate(pages, 1):
        leading = _leading(lines)
        for position, line in enumerate(lines):
            if re.search(r"[^\W\d][-\xad‐]$", line.text[-2:]) and line.face != "mono":
                line.text = line.text[:-1] + BREAK
            if groups and _continues(groups[-1][1], line, leading, new_page=not position):
                groups[-1][1].append(line)
            elif interrupted := _interrupted(groups, line):
                groups.append(groups.pop(interrupted))
                groups[-1][1].append(line)
            else:
                groups.append((number, [line]))
    hyphens = Hyphens(" ".join(line.text for lines in pages for line in lines))
    blocks = (_block(lines, f"page={number}", hyphens) for number, lines in groups)
    return [block for block in blocks if block.text]


def _leading(lines: list[Line]) -> float:
    """The usual distance between the lines of a paragraph, as a multiple of their size."""
    drops = (
        (above.y - line.y) / line.size
        for above, line in pairwise(lines)
        if line.size and above.size == line.size and len(above.text) > 30
    )
    usual = sorted(drop for drop in drops if 0.8 < drop < 2.6)
    return usual[len(usual) // 3] if len(usual) > 2 else 1.3


def _continues(group: list[Line], line: Line, leading: float, new_page: bool) -> bool:
    last = group[-1]
    drop = last.y - line.y
    if last.depth or line.depth:
        alike = (last.depth, last.size) == (line.depth, line.size)
        return alike and not new_page and 0 <= drop < 1.6 * line.size
    if _BULLET.match(line.text):
        return False
    if last.text.endswith(BREAK) and (last.size == line.size or 0 < drop < 1.5 * last.size):
        return True
    if not new_page and abs(drop) < 0.7 * max(last.size, line.size):
        return True  # a superscript or a formula has broken the line
    if abs(last.size - line.size) > 0.15 * line.size:
        return False
    if new_page or drop < 0:
        return _resumes(last, line)
    if drop > 1.2 * leading * line.size:
        return False
    if group[0].face == "mono" or line.face == "mono":
        return group[0].face == line.face or len(line.text) < 20 < len(last.text) - 30
    if last.text.endswith(_ENDINGS):
        indented = len(group) > 1 and line.left > last.left + 0.7 * line.size
        return not (indented or _NUMBERED.match(line.text) or _ended_early(group, line))
    return line.text[0].islower() or not (_NUMBERED.match(line.text) or _ended_early(group, line))


def _resumes(last: Line, line: Line) -> bool:
    """Whether a line in the next column or on the next page takes up an unfinished sentence."""
    unfinished = not last.text.endswith(_ENDINGS) and len(last.text) > 30 and not last.depth
    mid_sentence = last.text[-1].islower() and len(line.text) > 30 and line.face == last.face
    follows = line.text[0].islower() or (mid_sentence and not _NUMBERED.match(line.text))
    return unfinished and follows and not line.depth and "mono" not in (last.face, line.face)


def _interrupted(groups: list[tuple[int, list[Line]]], line: Line) -> int:
    """How far back (as a negative index) is the paragraph that footnotes cut off from `line`."""
    for back in range(1, min(len(groups), 10) + 1):
        last = groups[-back][1][-1]
        if last.size >= line.size:
            return -back if back > 1 and last.size == line.size and _resumes(last, line) else 0
    return 0


def _ended_early(group: list[Line], line: Line) -> bool:
    """Whether the next line's first word would have fitted on the last one, with room to spare."""
    margin = max(line.right, *(above.right for above in group[-3:]))
    word = len(line.text.partition(" ")[0][:12])
    return margin - group[-1].right > (word + 4) * 0.55 * line.size


def _block(lines: list[Line], fragment: str, hyphens: Hyphens) -> Block:
    if not lines[0].depth and all(line.face == "mono" for line in lines):
        code = "\n".join(line.text for line in lines).replace(BREAK, "-")
        return Block(mend(code).strip(), "code", place=fragment)
    text = " ".join(line.text for line in lines)
    if lines[0].depth:
        return Block(_joined(text, hyphens), "heading", place=fragment, depth=lines[0].depth)
    bullet = _BULLET.match(text)
    kind: BlockKind = "item" if bullet or _NUMBERED.match(text) else "paragraph"
    text = _joined(text[bullet.end() :] if bullet else text, hyphens)
    stretches: list[str] = []
    running = False
    for line in lines:
        for stretch in line.emphasis:
            if running and line.text.startswith(stretch):
                stretches[-1] += f" {stretch}"
            else:
                stretches.append(stretch)
            running = False
        running = bool(line.emphasis) and line.text.endswith(line.emphasis[-1])
    emphasis = (_joined(stretch, hyphens).strip(".,;:()“”") for stretch in stretches)
    return Block(text, kind, tuple(e for e in emphasis if len(e) > 1 and e in text), fragment)


def _joined(text: str, hyphens: Hyphens) -> str:
    if not text.isascii():
        text = _LOOSE_ACCENT.sub(_composed, _WRAPPED_HAN.sub("", text)).replace(" ¨", "")
    return tidy(hyphens.mend(text))


def _composed(loose: re.Match[str]) -> str:
    accent, letter = loose[0][0], loose[0][1]
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
