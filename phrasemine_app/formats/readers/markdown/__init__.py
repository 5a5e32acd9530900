"""Reads Markdown, in the dialects of Pandoc, R Markdown, Quarto, MyST, MkDocs, Jekyll and Hugo.

Its text goes in, and HTML comes out. `containers`, `tables` and `spans` rewrite the dialects' own
syntax as CommonMark, once what it hides has been cut out. Of the readers it may import only `html`.
"""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Document, Limits, Withheld
from phrasemine_app.formats.markup.documents import document_from_tree
from phrasemine_app.formats.readers import front_matter, html
from phrasemine_app.formats.readers.hiding.markdown import remove_hidden
from phrasemine_app.formats.readers.markdown import containers, spans, tables

_EMPTY_HEADER = re.compile(r"<thead>\n<tr>\n(?:<th[^>]*></th>\n)+</tr>\n</thead>")
"""A pipe table must have a header, so one that needs none is given a blank one."""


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
    markup, withheld = render(body)
    root, hidden = html.parse_text(markup)
    return root, hidden | withheld


def render(body: str) -> tuple[str, set[Withheld]]:
    """Render Markdown without what it hides. Its raw HTML and its TeX are for `html` to read."""
    source, withheld = remove_hidden(body)
    for dialect in (containers, tables, spans):
        source = dialect.as_commonmark(source)
    return _EMPTY_HEADER.sub("", _PARSER.render(source)), withheld


def _heading(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """Open a heading with the id that GitHub gives it, by which links refer to it."""
    words = (t.content for t in tokens[at + 1].children or () if t.type in ("text", "code_inline"))
    name = re.sub(r"[^\w -]", "", "".join(words).strip().lower()).replace(" ", "-")[:100]
    counts = env.setdefault("headings", {})
    counts[name] = count = counts.get(name, -1) + 1
    tokens[at].attrSet("id", f"{name}-{count}" if count else name)
    return str(renderer.renderToken(tokens, at, options, env))


_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PARSER.use(deflist_plugin).use(footnote_plugin).disable("footnote_inline")
_PARSER.add_render_rule("heading_open", _heading)
_PARSER.add_render_rule("footnote_anchor", lambda *_: "")
_PARSER.validateLink = lambda url: True  # type: ignore[method-assign]  # the sanitiser judges URLs
