"""Keeps only the elements, attributes and URLs that can neither run nor fetch anything."""

import re
from urllib.parse import unquote

import nh3

from phrasemine_app.formats.markup import highlighting
from phrasemine_app.formats.markup.extraction import PLACE, UNMINED, UNSHOWN
from phrasemine_app.formats.markup.parsing import BREAKING

ID_PREFIX = "doc-"
"""It keeps an author's ids apart from those of the page around the document."""

_FORMULAS = {
    *("math", "mrow", "mi", "mn", "mo", "ms", "mtext", "mspace", "mstyle", "mpadded"),
    *("msub", "msup", "msubsup", "mover", "munder", "munderover", "mmultiscripts", "mprescripts"),
    *("none", "mfrac", "msqrt", "mroot", "menclose", "mtable", "mtr", "mtd"),
}
_FORMULA_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "linethickness", "notation"),
    *("stretchy", "fence", "separator", "form", "largeop", "movablelimits", "symmetric"),
    *("accent", "accentunder", "columnalign", "columnspan", "rowspan"),
}
_INLINE = {
    *("a", "abbr", "b", "bdi", "br", "cite", "code", "del", "dfn", "em", "i", "img", "ins", "kbd"),
    *("mark", "q", "rp", "rt", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub"),
    *("sup", "tt", "u", "var", "wbr", "thead", "tbody", "tfoot", "td", "th"),
}
_AS_DIVISIONS = re.compile(
    r"<(/?)(?:article|main|header|footer|nav|address|center|form|fieldset|legend)(?=[ >])"
)
"""These would be landmarks or forms of the page around the document."""
_ATTRIBUTES = {
    "*": {"id", "class", "lang", "dir"},
    **dict.fromkeys(_FORMULAS, _FORMULA_ATTRIBUTES),
    "math": {"display", "data-text"},
    "mspace": {"width"},
    "a": {"href", "title", "data-embed"},
    "abbr": {"title"},
    "img": {"src", "alt", "width", "height"},
    "ol": {"start", "type", "reversed"},
    "li": {"value"},
    "td": {"colspan", "rowspan", "data-align"},
    "th": {"colspan", "rowspan", "scope", "data-align"},
    "pre": {"data-language"},
    "section": {"data-place"},
    "details": {"open"},
}
_CLASSES = {
    "aside": {"notes"},
    "sup": {"mark"},
    **UNMINED,
    "span": set(highlighting.CLASSES.values()),
}
_VALUES = {
    "data-place": PLACE,
    "data-align": re.compile("right|center"),
    "data-embed": re.compile("youtube|vimeo|picture"),
    "data-language": re.compile(r"[\w+#.-]{1,30}"),
    "lang": re.compile(r"[a-zA-Z]{2,3}(?:-[a-zA-Z0-9]{2,8})*"),
    **dict.fromkeys(("width", "height"), re.compile(r"[1-9]\d{0,3}|\d?\.?\d{1,6}(?:em|ex)")),
}
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_HELD = re.compile(r"asset:[0-9a-f]+$|data:image/[\w+]+;base64,")


def sanitise(markup: str) -> str:
    clean = nh3.clean(
        markup,
        tags=BREAKING | _INLINE | _FORMULAS,
        clean_content_tags=UNSHOWN,
        attributes=_ATTRIBUTES,
        attribute_filter=_safe_value,
        url_schemes={"http", "https", "mailto", "asset", "data"},
    )
    return _AS_DIVISIONS.sub(r"<\1div", clean).strip()


def as_browsers_read(url: str) -> str:
    """Return a URL without the characters that browsers pass over, and with any `//` completed."""
    url = re.sub(r"[\t\n\r]", "", url).strip("".join(map(chr, range(33))))
    if _SCHEME.match(url):
        return url
    url = url.replace("\\", "/")
    return f"https:{url}" if url.startswith("//") else url


def is_relative(url: str) -> bool:
    return bool(url) and not _SCHEME.match(url)


def _safe_value(tag: str, attribute: str, value: str) -> str | None:
    # Nothing here may raise an error, for nh3 would then keep the value as it was.
    if attribute == "class":
        return next((name for name in value.split() if name in _CLASSES.get(tag, ())), None)
    if attribute == "id":
        return _prefixed(value) if value else None
    if attribute == "href":
        return _link(as_browsers_read(value))
    if attribute == "src":
        url = as_browsers_read(value)
        return url if is_relative(url) or _HELD.match(url) else None
    if attribute in _VALUES:
        return value if _VALUES[attribute].fullmatch(value) else None
    return value


def _link(url: str) -> str | None:
    if not is_relative(url):
        return url if url.lower().startswith(("http://", "https://", "mailto:")) else None
    path, _, fragment = url.partition("#")
    if fragment and not PLACE.fullmatch(fragment):
        return f"{path}#{_prefixed(unquote(fragment))}"
    return url if path or fragment else None


def _prefixed(name: str) -> str:
    return ID_PREFIX + re.sub(r"[^\w.:-]", "-", name.removeprefix(ID_PREFIX))
