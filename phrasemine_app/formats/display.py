"""HTML for a page that has no stored HTML, and resolves no link to another file."""

from html import escape
from importlib import import_module

from msgspec.structs import replace

from phrasemine_app.formats.document import DEFAULT_LIMITS, Document, TextFormat
from phrasemine_app.formats.markup import parsing, pictures
from phrasemine_app.formats.markup.documents import without_notes
from phrasemine_app.formats.markup.sanitising import is_relative
from phrasemine_app.formats.reading import READERS, extension, show_text, titled


def display_html(body: str, format: TextFormat, title: str = "") -> str:
    """Return a typed text as safe HTML, without an opening heading that repeats `title`."""
    return _standing_alone(show_text(body, format, title or "-"))


def has_html(name: str) -> bool:
    """Whether `file_html` can show this file. Other files are shown from their blocks."""
    return READERS.get(extension(name)) in ("text", "rst", "markdown", "webpage")


def file_html(name: str, data: bytes, title: str = "") -> str:
    """Return safe HTML for a text, Markdown or HTML file that has been read without error."""
    reader = import_module(f"{__package__}.readers.{READERS[extension(name)]}")
    return _standing_alone(titled(replace(reader.read(data, DEFAULT_LIMITS), title=title or "-")))


def _standing_alone(document: Document) -> str:
    root = parsing.body_of(parsing.parse(f"<body>{without_notes(document.html)}"))
    for link in root.css("a[href]:not([href^='#'])"):
        if is_relative(link.attributes["href"] or ""):
            del link.attrs["href"]
    for picture in root.css("img:not([src^='data:'])"):
        given = picture.attributes
        if asset := document.assets.get((given.get("src") or "").removeprefix("asset:")):
            picture.attrs["src"] = pictures.data_url(asset)
        else:
            parsing.substitute(picture, f"<i>{escape(given.get('alt') or '')}</i>")
    return root.inner_html or ""
