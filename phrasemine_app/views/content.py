"""Render a resource's text as HTML, with anchors for pages and slides, and phrases marked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape, unescape
from itertools import groupby

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from phrasemine_app.blocks import Block
from phrasemine_app.formats import display
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.headings import unnumbered
from phrasemine_app.models import Resource

PAGE_CHARACTERS = 300_000
"""A longer text is shown a page at a time."""
MOST_MARKS = 12

_TAG = re.compile(r"""(<(?:[^>"]|"[^"]*")*>)""")
# Scripts before the CJK blocks put spaces between words, so a match there must be a whole word.
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\U0010ffff]"


def paginate(blocks: Sequence[Block]) -> list[list[Block]]:
    """Divide a long text into pages of about `PAGE_CHARACTERS`, between its blocks."""
    found: list[list[Block]] = [[]]
    room = PAGE_CHARACTERS
    for block in blocks:
        if room <= 0:
            found.append([])
            room = PAGE_CHARACTERS
        found[-1].append(block)
        room -= len(block.text)
    return found


def first_marked(pages: Sequence[Sequence[Block]], phrases: Sequence[str]) -> int:
    """Return the number of the first page with one of the phrases, or else 1."""
    if len(pages) > 1 and (pattern := _marking(phrases)):
        for number, page in enumerate(pages, 1):
            if any(pattern.search(block.text) for block in page):
                return number
    return 1


def authored_html(resource: Resource) -> str | None:
    """Return the author's own markup, sanitised, or None where only blocks were kept."""
    if resource.part_of_id:
        return None
    with suppress(ReadError, OSError):  # the blocks can still be shown
        if not resource.file:
            return display.display_html(_unheaded(resource), resource.format, resource.title)  # type: ignore[arg-type]
        if display.has_html(resource.filename):
            with resource.file.open("rb") as file:
                return display.file_html(resource.filename, file.read(), resource.title)
    return None


def _unheaded(resource: Resource) -> str:
    """Return a typed text without an opening heading that only repeats its section's name."""
    headings = (f"<h2>{escape(unnumbered(name))}</h2>" for name in resource.section)
    return resource.body.removeprefix(next(filter(resource.body.startswith, headings), ""))


def blocks_html(blocks: Sequence[Block]) -> str:
    return "".join(_placed(blocks))


def finished(markup: str, phrases: Sequence[str]) -> SafeString:
    """Finish sanitised HTML: turn each `h1` into an `h2`, and put `phrases` in `mark` elements."""
    pieces = _TAG.split(markup)
    pieces[1::2] = [re.sub(r"^<(/?)h1\b", r"<\1h2", tag) for tag in pieces[1::2]]
    if pattern := _marking(phrases):
        pieces[::2] = [_wrapped(unescape(text), pattern, "mark") for text in pieces[::2]]
    return mark_safe("".join(pieces).replace("<mark>", '<mark id="marked">', 1))


def place_name(place: str) -> str:
    """Name a position in a file: `page=12` is "Page 12", and `t=83` is "1:23"."""
    unit, _equals, number = place.partition("=")
    if unit == "t" and number.isdecimal():
        minutes, seconds = divmod(int(number), 60)
        hours, minutes = divmod(minutes, 60)
        return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    names = {"page": _("Page %(number)s"), "slide": _("Slide %(number)s")}
    return names[unit] % {"number": number} if unit in names else place


def _placed(blocks: Sequence[Block]) -> Iterator[str]:
    top = min((block.depth for block in blocks if block.kind == "heading"), default=1)
    for place, there in groupby(blocks, lambda block: block.place):
        if place:
            anchor, name = escape(place), escape(place_name(place))
            yield f'<p class="pm-place pm-label" id="{anchor}"><a href="#{anchor}">{name}</a></p>'
        for kind, run in groupby(there, lambda block: block.kind):
            elements = "".join(_element(block, top) for block in _with_listings(run))
            yield f"<ul>{elements}</ul>" if kind == "item" else elements


def _with_listings(blocks: Iterable[Block]) -> Iterator[Block]:
    """Join one-line code blocks, since slides and word processors store each line apart."""
    for single, run in groupby(blocks, lambda b: b.kind == "code" and "\n" not in b.text):
        if single:
            yield Block("\n".join(block.text for block in run), "code")
        else:
            yield from run


def _element(block: Block, top: int) -> str:
    stressed = _any_of(block.emphasis) if block.kind != "heading" else None
    text = _wrapped(block.text, stressed, "strong") if stressed else escape(block.text)
    if block.kind == "note":
        label = escape(_("Speaker's note"))
        return f'<p class="pm-note"><span class="pm-label">{label}</span> {text}</p>'
    heading = f"h{min(6, block.depth - top + 2)}"
    tag = {"heading": heading, "item": "li", "code": "pre"}.get(block.kind, "p")
    return f"<{tag}>{text}</{tag}>"


def _marking(phrases: Sequence[str]) -> re.Pattern[str] | None:
    return _any_of([phrase[:200] for phrase in phrases[:MOST_MARKS]], re.IGNORECASE)


def _any_of(phrases: Sequence[str], flags: int = 0) -> re.Pattern[str] | None:
    """Compile a pattern for the longest of the phrases, however it is spaced or hyphenated."""
    worded = [phrase.split() for phrase in sorted(phrases, key=len, reverse=True)]
    choices = "|".join(r"[\s-]+".join(map(re.escape, words)) for words in worded if words)
    return re.compile(f"(?<!{_LETTER})({choices})(?!{_LETTER})", flags) if choices else None


def _wrapped(text: str, pattern: re.Pattern[str], tag: str) -> str:
    pieces = [escape(piece) for piece in pattern.split(text)]
    pieces[1::2] = [f"<{tag}>{piece}</{tag}>" for piece in pieces[1::2]]
    return "".join(pieces)
