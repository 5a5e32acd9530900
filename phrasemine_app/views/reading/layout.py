"""Fit a sheet of a document to the page: name its places, and let wide things scroll."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.translation import gettext as _
from selectolax.lexbor import LexborNode

from phrasemine_app.formats.markup.parsing import body_of, parse, substitute
from phrasemine_app.formats.markup.sheets import Heading, Sheet
from phrasemine_app.web.embeds import embed

_LONG_PAGE, _FEWEST_HEADINGS, _MOST_ENTRIES = 4000, 3, 60
"""A page has a contents list if it has this many characters of HTML, and this many headings."""
_SHORT_FORMULA, _SHORT_CELL, _LONG_CELL = 10, 24, 25
"""In characters."""
_BARS = frozenset("¯‾―_\u0305\u0332")
_ITEMS, _TERMS = re.compile("(?:li )+"), re.compile("(?:(?:dt )++(?:dd )++)+")


class Entry(NamedTuple):
    """A line of a contents list."""

    heading: Heading
    sheet: int
    is_below: bool


def contents(sheets: Sequence[Sheet], is_drawn: bool = False) -> list[Entry]:
    """List a long page's headings of the top two levels, or of the top one if that gives many."""
    found = [(each, number) for number, sheet in enumerate(sheets, 1) for each in sheet.headings]
    is_long = is_drawn or sum(len(sheet.html) for sheet in sheets) >= _LONG_PAGE
    if len(found) < _FEWEST_HEADINGS or not is_long:
        return []
    levels = sorted(heading.level for heading, _number in found)
    top = levels[1]  # a level with one heading holds only the document's own title
    deepest = top + (sum(level <= top + 1 for level in levels) <= _MOST_ENTRIES)
    # A slide that goes on from the last one has the same title.
    return [
        Entry(heading, number, heading.level > top)
        for at, (heading, number) in enumerate(found)
        if heading.level <= deepest and not (at and found[at - 1][0].text == heading.text)
    ]


def place_name(place: str) -> str:
    """Name a position in a file: `page=12` is "Page 12", and `t=83` is "1:23"."""
    unit, _equals, number = place.partition("=")
    if unit == "t" and number.isdecimal():
        minutes, seconds = divmod(int(number), 60)
        hours, minutes = divmod(minutes, 60)
        return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    names = {"page": _("Page %(number)s"), "slide": _("Slide %(number)s")}
    return names[unit] % {"number": number} if unit in names else place


def fit(root: LexborNode) -> None:
    _name_places(root)
    for notes in root.css("aside.notes"):
        notes.attrs["role"] = "note"
        _prepend(notes, format_html('<p class="pm-label">{}</p>', _("Speaker's notes")))
    for picture in root.css("img"):
        picture.attrs["loading"] = "lazy"
    for link in root.css("a[data-embed]"):
        _offer(link)
    for link in root.css("a[href]"):
        _name_link(link)
    for details in root.css("details:has(#marked)"):
        details.attrs["open"] = ""
    _mend_lists(root)
    _rule_bars(root)
    _let_scroll(root)


def link_sheets(root: LexborNode, sheets: Sequence[Sheet], number: int) -> None:
    """Point each link within a document at the sheet that has its target, as to a footnote."""
    if len(sheets) == 1 or not (links := root.css("a[href^='#']")):
        return
    homes = {
        anchor: at
        for at, sheet in reversed(list(enumerate(sheets, 1)))
        for anchor in re.findall(r' (?:id|data-place)="([^"]*)"', sheet.html)
    }
    for link in links:
        fragment = link.attributes["href"] or ""
        if (home := homes.get(fragment[1:], number)) != number:
            link.attrs["href"] = f"?page={home}{fragment}"


def _name_places(root: LexborNode) -> None:
    named = set()
    for section in root.css("section[data-place]"):
        if (place := section.attributes["data-place"] or "") not in named:
            named.add(place)
            label = '<p class="pm-place pm-label"{}><a href="#{}">{}</a></p>'
            own = format_html(' id="{}"', section.id) if section.id else ""
            _prepend(section, format_html(label, own, place, place_name(place)))
            section.attrs["id"] = place


def _offer(link: LexborNode) -> None:
    """Make a link to another site's video or picture one that shows it in place, on a click."""
    url = link.attributes.get("href") or ""
    words = link.attributes.get("title") or ""
    if link.attributes["data-embed"] == "picture":
        context = {"url": url, "words": words, "site": _site(url)}
        substitute(link, render_to_string("phrasemine/reading/remote_picture.html", context))
    elif video := embed(url):
        playing = {"url": url, "words": words, "video": video}
        substitute(link, render_to_string("phrasemine/reading/embed.html", playing))


def _name_link(link: LexborNode) -> None:
    """Give a name to a link that is only a picture, and take away one with nothing to press."""
    if link.text().strip() or link.css_first("img[alt]:not([alt=''])"):
        return
    if link.css_first("img"):
        site = _site(link.attributes["href"] or "")
        link.attrs["aria-label"] = link.attributes.get("title") or site or _("Open")
    else:
        del link.attrs["href"]


def _site(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def _mend_lists(root: LexborNode) -> None:
    """Keep screen readers from announcing as a list what an author used only to indent."""
    for node in root.css("ul, ol, dl"):
        items = [
            child
            for child in node.iter(include_text=True)
            if child.tag != "-text" or child.text().strip()
        ]
        shape = " ".join(child.tag or "" for child in items) + " "
        if not (_TERMS if node.tag == "dl" else _ITEMS).fullmatch(shape):
            node.attrs["role"] = "none"
    for stray in root.css("li:not(ul > *, ol > *), :is(dt, dd):not(dl > *)"):
        stray.attrs["role"] = "none"


def _rule_bars(root: LexborNode) -> None:
    """Have a bar over or under a term drawn as a rule, since Chromium does not stretch its sign."""
    for sign in root.css(":is(mover, munder) > mo:nth-child(2)"):
        if sign.parent and sign.text().strip() in _BARS:
            sign.parent.attrs["class"] = "pm-barred"


def _let_scroll(root: LexborNode) -> None:
    for listing in root.css("pre"):
        listing.attrs["tabindex"] = "0"
    for cell in root.css("td, th"):
        text = cell.text().strip()
        if len(text) <= _SHORT_CELL and cell.tag == "td" and any(map(str.isdigit, text)):
            cell.attrs["class"] = "pm-whole"
        elif len(text) > _LONG_CELL:
            cell.attrs["class"] = "pm-wordy"
    for formula in root.css("math:not(math *, table *)"):
        if formula.attributes.get("display") == "block":
            _wrap(formula, "span", "pm-scroll pm-display", _("Formula"))
        elif len(formula.text()) > _SHORT_FORMULA:
            _wrap(formula, "span", "pm-scroll", _("Formula"))
    for table in root.css("table:not(table *)"):
        _wrap(table, "div", "pm-scroll", _("Table"))


def _wrap(node: LexborNode, tag: str, classes: str, label: str) -> None:
    around = '<{0} class="{1}" tabindex="0" role="group" aria-label="{2}">'
    substitute(node, f"{format_html(around, tag, classes, label)}{node.html}</{tag}>")


def _prepend(node: LexborNode, markup: str) -> None:
    new = body_of(parse(markup)).child
    if new and node.child:
        node.child.insert_before(new)
    elif new:
        node.insert_child(new)
