"""Reads Markdown, by rendering it as HTML."""

from msgspec.structs import replace

from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Document, Limits
from phrasemine_app.formats.readers import front_matter, html
from phrasemine_app.formats.readers.hiding.markdown import PARSER, remove_hidden


def read(data: bytes, limits: Limits) -> Document:
    return read_document(decode(data))


def read_document(text: str) -> Document:
    front, body = front_matter.split(text)
    document = read_body(body)
    return replace(document, title=front.title, withheld=document.withheld | front.withheld)


def read_body(body: str) -> Document:
    """Read Markdown that has no front matter."""
    shown, withheld = remove_hidden(body)
    document = html.read_document(PARSER.render(shown))
    return replace(document, withheld=document.withheld | withheld)


def to_html(text: str) -> str:
    """Render a whole text. Raw HTML passes through, neither sanitised nor rid of what it hides."""
    shown, _ = remove_hidden(front_matter.split(text)[1])
    markup: str = PARSER.render(shown)
    return markup
