"""Reads Markdown, by rendering it as HTML."""

from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Document, Limits
from phrasemine_app.formats.markup.documents import document_from_tree
from phrasemine_app.formats.readers import front_matter, html
from phrasemine_app.formats.readers.hiding.markdown import PARSER, remove_hidden


def read(data: bytes, limits: Limits) -> Document:
    front, body = front_matter.split(decode(data))
    root, withheld = parse_body(body)
    withheld |= front.withheld
    return document_from_tree(root, kind="page", title=front.title, withheld=withheld)


def parse_text(text: str) -> html.Shown:
    front, body = front_matter.split(text)
    root, withheld = parse_body(body)
    return root, withheld | front.withheld


def parse_body(body: str) -> html.Shown:
    """Parse Markdown that has no front matter."""
    source, withheld = remove_hidden(body)
    root, hidden = html.parse_text(PARSER.render(source))
    return root, hidden | withheld


def to_html(text: str) -> str:
    """Render a whole text. Raw HTML passes through, neither sanitised nor rid of what it hides."""
    source, _ = remove_hidden(front_matter.split(text)[1])
    markup: str = PARSER.render(source)
    return markup
