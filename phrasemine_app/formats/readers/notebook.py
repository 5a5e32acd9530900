"""Jupyter notebooks: their prose, their code and its outputs, without solutions."""

import json
from base64 import b64encode
from html import escape
from typing import Any
from urllib.parse import unquote

import msgspec

from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Document, Limits, Notice, ReadError, Withheld
from phrasemine_app.formats.markup import formulas
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.markup.parsing import remove
from phrasemine_app.formats.readers import front_matter, html, markdown
from phrasemine_app.formats.readers.hiding.cells import CellFilter, slide_type
from phrasemine_app.formats.readers.hiding.regions import without_solutions

_Bundle = dict[str, Any]
"""One thing in several forms, by media type."""

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_LONGEST_OUTPUT = 50_000
"""Of a longer text that a cell printed, only the start and the end are shown."""


class _Output(msgspec.Struct):
    output_type: str = ""
    name: str = ""
    text: Any = ""
    data: _Bundle = {}
    traceback: list[str] = []


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}
    outputs: list[_Output] | None = None
    attachments: dict[str, _Bundle] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: dict[str, Any] = {}


def read(data: bytes, limits: Limits) -> Document:
    notebook, front = _load(data)
    sources = ["".join(cell.source) for cell in notebook.cells]
    cells, macros = CellFilter(sources), formulas.Macros()
    withheld = set(front.withheld)
    shown: list[tuple[_Cell, str, list[_Output]]] = []
    for cell, source in zip(notebook.cells, sources, strict=True):
        kept, outputs = cells.shown(cell.cell_type, source, cell.metadata), []
        if cell.cell_type == "markdown":
            markup, cut = markdown.render(kept)
            root, hidden = html.parse_text(markup, macros=macros)
            withheld |= cut | hidden
            for picture in root.css("img[src^='attachment:']"):
                name = unquote(picture.attributes["src"] or "").removeprefix("attachment:")
                picture.attrs["src"] = _picture_url((cell.attachments or {}).get(name, {}))
            shown.append((cell, root.inner_html or "", []))
        elif cell.cell_type == "code":
            outputs = [each for each in cell.outputs or () if cells.shows_output(each.name)]
            shown.append((cell, _listing(kept, notebook.metadata), outputs))
    # What any cell printed may be an answer, so the tools that cut solutions clear all outputs.
    has_answers = "solutions" in cells.withheld
    pieces, notices = [], list[Notice]()
    for cell, markup, outputs in shown:
        written = (_output(each, notices, withheld) for each in outputs)
        if not has_answers and (results := "".join(written)):
            markup += f'<div class="output">{results}</div>'
        if slide_type(cell.metadata) == "notes" and markup.strip():
            markup = f'<aside class="notes">{markup}</aside>'
            withheld.add("notes")
        pieces.append(markup)
    return document_from_html(
        "".join(pieces),
        kind="notebook",
        title=front.title,
        notices=notices,
        withheld=withheld | cells.withheld,
    )


def is_draft(data: bytes) -> bool:
    """Whether the front matter in its first cell, or its metadata, says it is not published."""
    notebook, front = _load(data)
    return front.is_draft or front_matter.is_draft(notebook.metadata)


def _load(data: bytes) -> tuple[_Notebook, front_matter.FrontMatter]:
    """The notebook, with any front matter taken out of its first cell."""
    try:
        # Python's own parser takes the NaN that a plot's data may hold.
        notebook = msgspec.convert(json.loads(decode(data)), _Notebook)
    except (ValueError, msgspec.ValidationError, RecursionError):
        raise ReadError(
            "The notebook is damaged or older than version 4. Open it in Jupyter and save it again."
        ) from None
    front = front_matter.FrontMatter()
    if notebook.cells and (first := notebook.cells[0]).cell_type != "code":
        front, first.source = front_matter.split("".join(first.source))
    return notebook, front


def _listing(code: str, metadata: dict[str, Any]) -> str:
    named = (("language_info", "name"), ("kernelspec", "language"))
    given = (metadata[key].get(name) for key, name in named if isinstance(metadata.get(key), dict))
    language = escape(str(next(filter(None, given), "python")))
    return f'<pre data-language="{language}">{escape(code)}</pre>' if code.strip() else ""


def _output(output: _Output, notices: list[Notice], withheld: set[Withheld]) -> str:
    """Return the HTML of an output, in the richest of its forms that needs no script."""
    forms = output.data
    if url := _picture_url(forms):
        return f'<p><img src="{escape(url)}"></p>'
    for media_type in ("text/html", "text/markdown", "text/latex"):
        if source := _joined(forms.get(media_type)):
            if markup := _rich(source, media_type, withheld):
                return markup
            if "<script" not in source:
                return ""
    if any(
        name.startswith("application/") or name == "text/html"
        for name in forms.keys() - {"application/json"}
    ):
        notices.append(Notice("interactive"))
        return ""
    text = _joined(forms.get("text/plain") or output.text) or "\n".join(output.traceback)
    # A progress bar writes its line again and again.
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    text, cut = without_solutions(text)  # it may have printed a file
    withheld |= cut
    if len(text) > _LONGEST_OUTPUT:
        notices.append(Notice("output"))
        text = f"{text[: _LONGEST_OUTPUT // 2]}\n[…]\n{text[-_LONGEST_OUTPUT // 2 :]}"
    return f"<pre>{escape(text.rstrip())}</pre>" if text.strip() else ""


def _rich(source: str, media_type: str, withheld: set[Withheld]) -> str:
    """Return an output's HTML, Markdown or TeX as HTML, or "" if nothing of it can be seen."""
    root, cut = (html.parse_text if media_type == "text/html" else markdown.parse_body)(source)
    withheld |= cut & {"solutions"}  # what else it hides is a library's own buttons and comments
    remove(root.css("script, style, button"))
    seen = root.text(strip=True) or root.css_first("img, svg, iframe, video, audio")
    return (root.inner_html or "") if seen else ""


def _picture_url(forms: _Bundle) -> str:
    for media_type in _PICTURES:
        if content := _joined(forms.get(media_type)):
            if content.lstrip().startswith("<"):
                content = b64encode(content.encode(errors="replace")).decode()
            return f"data:{media_type};base64,{content}"
    return ""


def _joined(text: object) -> str:
    """Return a notebook's text, which may be a list of lines."""
    return (
        "".join(map(str, text)) if isinstance(text, list) else text if isinstance(text, str) else ""
    )
