"""PowerPoint decks, with their pictures, tables, diagrams and notes. What is hidden stays out."""

from collections.abc import Iterator
from html import escape

from msgspec.structs import replace

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.document import Document, Limits, Page
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.readers.office import drawingml, flow
from phrasemine_app.formats.readers.office.flow import Cell, Marker, Paragraph, Piece, Run, Table
from phrasemine_app.formats.readers.office.pictures import Gallery, stand_in
from phrasemine_app.formats.readers.office.slides import deck, flowcharts

_SLIDE_WIDTH = 960
"""In pixels. A picture takes the same share of this as of its slide."""
_PLAYED = ("{*}videoFile", "{*}audioFile", "{*}wavAudioFile", "{*}quickTimeFile")


def read(data: bytes, limits: Limits) -> Document:
    opened = deck.Deck(data, limits)
    reader = _Reader(opened)
    document = document_from_html(
        "".join(map(reader.section, opened.slides)),
        kind="slides",
        assets=reader.gallery.assets,
        notices=reader.gallery.notices,
        withheld=opened.withheld,
    )
    first = document.blocks[:1]
    titles = [block.text for block in first if (block.kind, block.place) == ("heading", "slide=1")]
    size = [xml.number(opened.size, side) // drawingml.EMU_PER_PIXEL for side in ("cx", "cy")]
    width, height = size if min(size) > 0 else (4, 3)
    pages = tuple(Page(slide.number, width, height) for slide in opened.slides)
    return replace(document, title="".join(titles), pages=pages)


class _Reader:
    def __init__(self, opened: deck.Deck) -> None:
        self.gallery = Gallery(opened.archive)
        self._withheld = opened.withheld
        width = xml.number(opened.size, "cx")
        self._scale = _SLIDE_WIDTH / width if width > 0 else 1 / drawingml.EMU_PER_PIXEL

    def section(self, slide: deck.Slide) -> str:
        self.gallery.place = f"slide={slide.number}"
        grids = {shape: rows for rows in slide.grids for row in rows for shape in row}
        steps, written = flowcharts.steps(slide), []
        for shape in slide.shapes:
            if shape in steps:
                written.append(flow.html(_step(shape, steps[shape], slide)))
            elif shape not in grids:
                written.append(flow.html(self._shape(shape, slide)))
            elif shape is grids[shape][0][0]:
                cells = [[Cell([*_text(each, slide)]) for each in row] for row in grids[shape]]
                written.append(flow.html([Table(cells)]))
        drawn = [s for s in slide.shapes if xml.local(s) in ("sp", "cxnSp") and s not in grids]
        if drawingml.is_drawing(drawn):
            self.gallery.lose("drawing")
        if notes := flow.html(piece for part in slide.notes for piece in _notes(part)):
            self._withheld.add("notes")
            written.append(f'<aside class="notes">{notes}</aside>')
        return f'<section data-place="{self.gallery.place}">{"".join(written)}</section>'

    def _shape(self, shape: xml.Element, slide: deck.Slide) -> Iterator[Piece]:
        match xml.local(shape):
            case "pic":
                yield self._picture(shape, slide)
                yield from self._player(shape, slide.part)
            case "graphicFrame":
                yield from self._frame(shape, slide)
            case "contentPart":  # ink
                self.gallery.lose("drawing")
            case _:
                if drawingml.is_picture(shape):
                    yield self._picture(shape, slide)
                yield from _text(shape, slide)

    def _picture(self, shape: xml.Element, slide: deck.Slide) -> Paragraph:
        names, scale = shape.find("*/{*}cNvPr"), self._scale * deck.magnification(shape)
        blip = shape.find(".//{*}blip")
        if self.gallery.is_metafile(slide.part.member(xml.attribute(blip, "embed"))):
            self.gallery.lose("drawing")  # only from the text, for the drawn slide shows it
            return Paragraph([stand_in(drawingml.description(names))])
        covered = slide.covers.over(shape)
        return Paragraph(
            [drawingml.picture(shape, names, slide.part, self.gallery, scale, covered)]
        )

    def _player(self, shape: xml.Element, part: office.Part) -> Iterator[Piece]:
        for played in shape.iter(*_PLAYED):
            url = part.url(xml.attribute(played, "link"))
            if url.lower().startswith(("http://", "https://")):
                yield f'<p><iframe src="{escape(url)}"></iframe></p>'
            else:
                self.gallery.lose("media")

    def _frame(self, frame: xml.Element, slide: deck.Slide) -> Iterator[Piece]:
        for data in frame.iter("{*}graphicData"):
            if (table := data.find("{*}tbl")) is not None:
                yield drawingml.table(table, slide.part)
            elif (words := drawingml.graphic(data, slide.part, self.gallery)) is not None:
                yield from words
            elif "equation" in xml.attribute(data.find(".//{*}oleObj"), "progId").lower():
                self.gallery.lose("formula")
            elif (preview := data.find(".//{*}pic")) is not None:
                yield self._picture(preview, slide)
            else:
                self.gallery.lose("interactive")


def _text(shape: xml.Element, slide: deck.Slide) -> list[Paragraph]:
    body, role = shape.find("{*}txBody"), deck.role(shape)
    if body is None:
        return []
    styles = [s for each in slide.inherited(shape) for s in each.iterfind("{*}txBody/{*}lstStyle")]
    if role and slide.templates:
        kind = "titleStyle" if role in deck.TITLES else "bodyStyle"
        styles += slide.templates[-1].root.iterfind(f"{{*}}txStyles/{{*}}{kind}")
    lines = drawingml.paragraphs(body, slide.part, styles, role == "body" and not slide.templates)
    if shape is not slide.title:
        return lines
    runs = [run for line in lines for run in (*line.runs, Run(" "))]
    return [
        Paragraph([run._replace(text=run.text.replace("\n", " ")) for run in runs], "heading", 1)
    ]


def _step(shape: xml.Element, arrows: list[flowcharts.Arrow], slide: deck.Slide) -> list[Paragraph]:
    """Return a step of a flowchart, with a list of where its arrows lead. A last step has none."""

    def line(held: xml.Element | None) -> list[Run]:
        lines = [] if held is None else _text(held, slide)
        return [run for each in lines for run in (*each.runs, Run(" "))]

    items = [
        Paragraph([*line(label), Run("→ "), *line(target)], marker=Marker())
        for label, target in arrows
    ]
    return [Paragraph(line(shape)), *items] if items else []


def _notes(part: office.Part) -> Iterator[Piece]:
    for shape in deck.shapes(part.root):
        yield from (drawingml.table(table, part) for table in shape.iter("{*}tbl"))
        for body in shape.iterfind("{*}txBody"):
            yield from drawingml.paragraphs(body, part)
