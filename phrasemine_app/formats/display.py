"""HTML that is safe to put in a page, made on demand from what an author wrote."""

import re
from html import escape

import nh3
from selectolax.lexbor import LexborNode

from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import TextFormat
from phrasemine_app.formats.readers import html, markdown, rst, webpage
from phrasemine_app.formats.readers.hiding.html import notes_under
from phrasemine_app.formats.readers.hiding.regions import without_solutions
from phrasemine_app.formats.reading import READERS, extension

_FORMULAS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "msub", "msup", "msubsup", "mfrac", "msqrt"),
    *("mroot", "mover", "munder", "munderover", "mtable", "mtr", "mtd"),
}
_TAGS = nh3.ALLOWED_TAGS - {"map", "area", "nav", "header", "footer"} | _FORMULAS
_UNSHOWN = {"script", "style", "title", "noscript", "template", "svg", "annotation"}
_MEDIA = ("img", "iframe", "video", "audio", "embed", "object")
_PLAYER = re.compile(
    r"^(?:https?:)?//(?:www\.)?youtube(?:-nocookie)?\.com/embed/([\w-]{11})(?<!videoseries)\b.*"
)
"""It plays only inside another page, so its link leads to the video's own."""
_HELD_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,")
_OPENING_HEADING = re.compile(r"\s*<h1>(.*?)</h1>", re.DOTALL)


def display_html(body: str, format: TextFormat, title: str = "") -> str:
    """Return a typed text as safe HTML, without an opening heading that repeats `title`.

    What it hides is left out, and so are speaker's notes.
    """
    if format == "text":
        shown, _ = without_solutions(body)
        paragraphs = filter(None, map(str.strip, re.split(r"\n\s*\n", shown)))
        return "".join(f"<p>{escape(text)}</p>".replace("\n", "<br>") for text in paragraphs)
    tree, _ = html.parse_shown(markdown.to_html(body) if format == "markdown" else body)
    return _sanitised(tree.body, title)


def _sanitised(content: LexborNode | None, title: str) -> str:
    if content is None:
        return ""
    html.remove(notes_under(content))
    _link_media(content)
    clean = nh3.clean(
        content.inner_html or "",
        tags=_TAGS,
        clean_content_tags=_UNSHOWN,
        url_schemes={"http", "https", "mailto", "data"},
        attribute_filter=_safe_url,
    )
    opening = _OPENING_HEADING.match(clean)
    if opening and [block.text for block in html.read_blocks(opening[1])] == [tidy(title)]:
        return clean[opening.end() :]
    return clean


def has_html(name: str) -> bool:
    """Whether `file_html` can show this file. Other files are shown from their blocks."""
    return READERS.get(extension(name)) in ("text", "rst", "markdown", "webpage")


def file_html(name: str, data: bytes, title: str = "") -> str:
    """Return safe HTML for a text, Markdown or HTML file that has been read without error."""
    text = decode(data)
    reader = READERS[extension(name)]
    if reader == "webpage":
        return _sanitised(webpage.extract(text)[1], title)
    if reader == "rst":
        text, _ = rst.remove_hidden(text)
    return display_html(text, "markdown" if reader == "markdown" else "text", title)


def _link_media(content: LexborNode) -> None:
    """Replace embedded media with links, so that a learner's browser calls no other site."""
    for node in reversed(content.css(", ".join(_MEDIA))):
        given = node.attributes
        inner = node.css_first("source[src]")
        url = (inner.attributes if inner else given).get("src") or given.get("data") or ""
        url = _PLAYER.sub(r"https://www.youtube.com/watch?v=\1", url)
        words = tidy(given.get("alt") or given.get("title") or "")
        if node.tag == "img" and _HELD_PICTURE.match(url):
            node.attrs["alt"] = words
            continue
        decoration = node.tag == "img" and "alt" in given and not words
        site = None if decoration else re.match(r"(?:https?:)?//(?:www\.)?([^/?#]+)", url)
        if site and not (node.parent and node.parent.tag == "a"):
            name = f"{words} ({site[1]})" if words else url[site.start(1) :][:80]
            url = url if url.startswith("http") else f"https:{url}"
            shown = f'<a href="{escape(url)}">{escape(name)}</a>'
        else:
            shown = f"<i>{escape(words or (site[1] if site else ''))}</i>"
        node.replace_with(html.parse(shown).css("a, i")[0])


def _safe_url(tag: str, attribute: str, value: str) -> str | None:
    """Drop a relative URL, which meant the author's site and here would mean ours."""
    if attribute == "href" and not value.lower().startswith(("http://", "https://", "mailto:")):
        return None
    return None if attribute == "src" and not _HELD_PICTURE.match(value) else value
