"""Reads the text and pictures of H5P content. Its questions are left out, with their answers."""

import json
from collections.abc import Callable, Iterator
from html import escape
from io import BytesIO
from typing import Any

from phrasemine_app.formats.archives import Budget, open_zip
from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Asset, Document, Limits, Notice, ReadError
from phrasemine_app.formats.markup.documents import document_from_tree
from phrasemine_app.formats.markup.pictures import picture
from phrasemine_app.formats.readers import html
from phrasemine_app.formats.readers.hiding import marks

_TEXTS = {"H5P.AdvancedText", "H5P.Text", "H5P.Table", "H5P.ContinuousText"}
_LAYOUTS = {
    *("H5P.Accordion", "H5P.Column", "H5P.CoursePresentation", "H5P.DocumentationTool"),
    *("H5P.ImageHotspots", "H5P.ImageSlide", "H5P.ImageSlider", "H5P.InteractiveBook"),
    *("H5P.InteractiveVideo", "H5P.Row", "H5P.RowColumn", "H5P.StandardPage", "H5P.Collage"),
}
"""These only arrange other content. Any library that is not named here may hold an answer."""
_DEEPEST = 40
_DAMAGED = "The H5P content is damaged. Download it again, and upload the new copy."


class OnlyQuestionsError(ReadError):
    """The content is sound, but has no text apart from its questions."""


def read(data: bytes, limits: Limits) -> Document:
    archive = open_zip(BytesIO(data), Budget(limits, len(data)))
    about, parameters = (
        parse(decode(archive.read(name, limits.text_size)))
        for name in ("h5p.json", "content/content.json")
    )
    assets: dict[str, Asset] = {}

    def held(path: str) -> str:
        member = archive.locate(path, "content")
        if member not in archive.members or not (asset := picture(archive.read(member))):
            return ""
        assets[asset.name] = asset
        return f"asset:{asset.name}"

    content = Content(str(about.get("mainLibrary", "")), parameters, held)
    root, withheld = html.parse_text(content.markup)
    if not root.text(strip=True):
        raise OnlyQuestionsError(
            "This H5P content has only questions or media. Questions are not imported, because "
            "they hold their answers."
        )
    return document_from_tree(
        root,
        kind="page",
        title=str(about.get("title", "")),
        assets=assets,
        notices=[Notice("interactive", content.left_out)] if content.left_out else [],
        withheld=withheld | {"solutions"} if content.left_out else withheld,
    )


def parse(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        raise ReadError(_DAMAGED) from None
    if not isinstance(value, dict):
        raise ReadError(_DAMAGED)
    return value


class Content:
    """The parameters of one H5P library as HTML. `source` gives the URL of a picture's path."""

    def __init__(self, library: str, parameters: Any, source: Callable[[str], str]) -> None:
        self._source = source
        self.left_out = 0
        """The number of questions, and of other parts that are not text."""
        markup = "".join(self._library(library, parameters, 0))
        self.markup = markup.encode(errors="replace").decode()

    def _library(self, library: str, given: Any, depth: int) -> Iterator[str]:
        name = library.partition(" ")[0]
        if not isinstance(given, dict):
            return
        if name in _TEXTS or (not name and given.keys() == {"text"}):
            yield f"<div>{given.get('text', '')}</div>"
        elif name == "H5P.Image" and isinstance(file := given.get("file"), dict):
            url, words = self._source(str(file.get("path", ""))), str(given.get("alt", ""))
            yield f'<p><img src="{escape(url)}" alt="{escape(words)}"></p>'
        elif name in _LAYOUTS:
            yield from self._inside(given, depth + 1)
        else:
            self.left_out += 1

    def _inside(self, value: Any, depth: int) -> Iterator[str]:
        """Yield what the libraries in a value show. Loose strings are settings or feedback."""
        if depth > _DEEPEST or not isinstance(value, dict | list):
            return
        if isinstance(value, list):
            for each in value:
                yield from self._inside(each, depth + 1)
            return
        about = value.get("metadata")
        label = str(about.get("title", "")) if isinstance(about, dict) else ""
        heading = str(value.get("title") or value.get("header") or "") if "content" in value else ""
        if any(map(marks.is_solution_label, (label, heading, str(value.get("label", ""))))):
            self.left_out += 1
        elif "library" in value:
            if label and str(value["library"]).startswith("H5P.Column ") and depth < 4:
                yield f"<h2>{escape(label)}</h2>"  # a book's chapter
            yield from self._library(str(value["library"]), value.get("params"), depth)
        else:
            yield f"<h3>{heading}</h3>" if heading else ""
            for each in value.values():
                yield from self._inside(each, depth + 1)
