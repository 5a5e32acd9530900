"""Holds a document's pictures, and makes links of what another site would have to send."""

import re
from collections import Counter
from collections.abc import Mapping
from html import escape

from selectolax.lexbor import LexborNode

from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import Asset, NoticeKind
from phrasemine_app.formats.markup import pictures
from phrasemine_app.formats.markup.parsing import substitute
from phrasemine_app.formats.markup.sanitising import as_browsers_read, is_relative

TAGS = ("img", "svg", "iframe", "video", "audio", "embed", "object", "canvas")
SELECTOR = "img, svg:not(svg *), iframe, video, audio, embed:not(object *), object, canvas"

_PLAYERS = {
    "youtube": (
        re.compile(
            r"https?://(?:www\.)?youtube(?:-nocookie)?\.com/(?:embed|v)/([\w-]{11})(?<!videoseries)\b"
        ),
        "https://www.youtube.com/watch?v={}",
    ),
    "vimeo": (re.compile(r"https?://player\.vimeo\.com/video/(\d+)"), "https://vimeo.com/{}"),
}
_SITE = re.compile(r"https?://(?:www\.)?([^/?#]+)", re.IGNORECASE)
_SVG_SPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
_LARGEST_ICON = 32
_PICTURE_URL = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp)(?:$|[?#])")


def unlink_previews(root: LexborNode) -> None:
    """Take a picture on another site out of a link that only enlarges it.

    The picture becomes a link itself, which shows it when pressed, and links cannot nest.
    """
    for picture in root.css("a[href] > img[src*='//']:only-child"):
        link = picture.parent
        is_remote = _SITE.match(as_browsers_read(picture.attributes["src"] or ""))
        is_bare = link and not link.text().strip()
        if link and is_bare and is_remote and _PICTURE_URL.search(link.attributes["href"] or ""):
            link.unwrap()


class Media:
    """Goes through a document's media, and gathers the pictures to keep and what was lost."""

    def __init__(self, assets: Mapping[str, Asset], inline: bool) -> None:
        self.assets = dict(assets)
        self.lost: Counter[tuple[NoticeKind, str]] = Counter()
        self._inline = inline

    def settle(self, node: LexborNode) -> None:
        """Make an element a picture that may be shown, a link, or else its description."""
        given = node.attributes
        words = tidy(given.get("alt") or given.get("title") or given.get("aria-label") or "")
        if node.tag == "svg":
            return self._draw(node, words)
        inner = node.css_first("source[src], embed[src]")
        url = given.get("src") or given.get("data") or (inner and inner.attributes["src"]) or ""
        url = as_browsers_read(url or given.get("data-src") or "")
        is_picture = node.tag == "img" or (given.get("type") or "").startswith("image/")
        if is_picture and (source := self._source(url)):
            if node.tag == "img":
                node.attrs["src"], node.attrs["alt"] = source, words
            else:
                substitute(node, f'<img src="{escape(source)}" alt="{escape(words)}">')
        elif is_picture and _is_decoration(node, words):
            substitute(node, " ")
        elif _SITE.match(url) or is_relative(url):
            substitute(node, _link(node, url, words, is_picture))
        else:
            heard = node.tag in ("video", "audio")
            self.lose(node, "picture" if is_picture else "media" if heard else "interactive")
            substitute(node, _description(words))
        return None

    def lose(self, node: LexborNode, kind: NoticeKind) -> None:
        above = node.parent
        while above and not (above.tag == "section" and "data-place" in above.attributes):
            above = above.parent
        self.lost[kind, (above.attributes["data-place"] or "") if above else ""] += 1

    def _source(self, url: str) -> str:
        if url.startswith("asset:"):
            return url if url.removeprefix("asset:") in self.assets else ""
        if url[:5].lower() == "data:":
            return self._hold(pictures.from_data_url(url))
        return url if is_relative(url) else ""

    def _hold(self, asset: Asset | None) -> str:
        if asset is None:
            return ""
        if self._inline:
            return pictures.data_url(asset)
        self.assets[name := asset.name] = asset
        return f"asset:{name}"

    def _draw(self, node: LexborNode, words: str) -> None:
        """Make a picture of an SVG element, unless it is an icon or only defines shapes."""
        given = {name.lower(): value for name, value in node.attributes.items()}
        sizes = re.findall(r"[\d.]+", given.get("viewbox") or "")[2:] or [given.get("width") or ""]
        small = all(
            size.isdecimal() and len(size) < 3 and int(size) <= _LARGEST_ICON for size in sizes
        )
        drawn = any(child.tag not in ("defs", "symbol", "use", "title") for child in node.iter())
        if small or not drawn or given.get("aria-hidden") == "true":
            return substitute(node, "")
        for name, space in _SVG_SPACES.items():
            if name not in given:
                node.attrs[name] = space
        title = node.css_first("title")
        words = words or (tidy(title.text()) if title else "")
        drawing = (node.html or "").replace("&nbsp;", "&#160;")
        if source := self._hold(pictures.picture(drawing.encode())):
            return substitute(node, f'<img src="{source}" alt="{escape(words)}">')
        self.lose(node, "drawing")
        return substitute(node, _description(words))


def _is_decoration(node: LexborNode, words: str) -> bool:
    """Whether a picture that cannot be shown is one that nobody would miss."""
    given = node.attributes
    tiny = {given.get("width"), given.get("height")} & {"0", "1"}
    return bool(tiny) or (given.get("role") in ("presentation", "none") and not words)


def _link(node: LexborNode, url: str, words: str, is_picture: bool) -> str:
    embed = ' data-embed="picture"' if is_picture else ""
    for name, (player, watch) in _PLAYERS.items():
        if found := player.match(url):
            start = re.search(r"[?&#](?:start|t)=(\d+)", url)
            secret = re.search(r"[?&]h=(\w+)", url)  # an unlisted Vimeo video needs it
            url, embed = watch.format(found[1]), f' data-embed="{name}"'
            url += f"/{secret[1]}" if secret and name == "vimeo" else ""
            url += f"{'&' if '?' in url else '#'}t={start[1]}" if start else ""
    if site := _SITE.match(url):
        name = f"{words} ({site[1]})" if words else url[site.start(1) :][:80]
    else:
        name = words or url.partition("?")[0].rpartition("/")[2]
    above = node.parent
    while above and above.tag != "a":
        above = above.parent
    if above:
        return _description(words or (site[1] if site else name))
    embed += f' title="{escape(words)}"' if embed and words else ""
    return f'<a class="media" href="{escape(url)}"{embed}>{escape(name)}</a>'


def _description(words: str) -> str:
    return f'<i class="media">{escape(words)}</i>' if words else " "
