"""Reads the text, tables, pictures, diagrams and charts that Word and PowerPoint draw alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.readers.hiding.covers import WHOLE, Area
from phrasemine_app.formats.readers.office import charts, fonts, omml
from phrasemine_app.formats.readers.office.flow import (
    Cell,
    Look,
    Marker,
    Paragraph,
    Piece,
    Run,
    Table,
    markup,
)
from phrasemine_app.formats.readers.office.pictures import Gallery, View, image

EMU_PER_PIXEL = 9525
QUARTER_TURN = 5_400_000
_HUNDRED_PER_CENT = 100_000
_NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_BULLETS = ("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip")
_BOXES = ("", "rect", "roundRect")
_MOST_PANELS = 3
"""More boxes than this with a colour or an outline are a diagram."""
_DEEPEST = 8


def paragraphs(
    body: xml.Element, part: office.Part, styles: Sequence[xml.Element] = (), bulleted: bool = False
) -> list[Paragraph]:
    """Read a text body. It inherits from these list styles, nearest first, and then `bulleted`."""
    read: list[Paragraph] = []
    last: dict[int, Marker] = {}
    for element in body.iterchildren("{*}p"):
        own = element.findall("{*}pPr")
        level = min(max(xml.number(own[0], "lvl"), 0), _DEEPEST) if own else 0
        layers = [*own, *(p for style in styles for p in style.iterfind(f"{{*}}lvl{level + 1}pPr"))]
        defaults = [run for layer in layers for run in layer.iterfind("{*}defRPr")]
        read.append(paragraph := Paragraph(list(_runs(element, part, defaults))))
        if paragraph.is_blank:
            continue
        bullet = next((mark for layer in layers for mark in layer.iterchildren(*_BULLETS)), None)
        usual = "buChar" if bulleted and not paragraph.is_monospaced else "buNone"
        tag = usual if bullet is None else xml.local(bullet)
        if tag == "buAutoNum":
            style = _NUMBER_STYLES.get(xml.attribute(bullet, "type")[:7], "1")
            before = last.get(level, Marker())
            start = xml.number(bullet, "startAt") or 1
            # PowerPoint counts on while the items at one level have the same style and start.
            goes_on = (before.style, before.label) == (style, str(start))
            paragraph.marker = Marker(level, style, before.number + 1 if goes_on else start)
            last[level] = paragraph.marker._replace(label=str(start))
        else:
            last.pop(level, None)
            if tag != "buNone":
                paragraph.marker = Marker(level)
            elif level and paragraph.is_monospaced:
                paragraph.runs.insert(0, Run("    " * level))
            elif level:
                paragraph.inside = level - 1
        last = {above: marker for above, marker in last.items() if above <= level}
    return read


def _runs(parent: xml.Element, part: office.Part, defaults: list[xml.Element]) -> Iterator[Run]:
    for element in parent:
        match xml.local(element):
            case "r" | "fld" if element.get("type") != "slidenum":
                yield _run(element, part, defaults)
            case "br":
                yield Run("\n")
            case "oMath" | "oMathPara":
                yield markup(omml.mathml(element))
            case "m" | "AlternateContent" | "Choice":
                yield from _runs(element, part, defaults)


def _run(run: xml.Element, part: office.Part, defaults: list[xml.Element]) -> Run:
    own = run.find("{*}rPr")
    layers = defaults if own is None else [own, *defaults]

    def setting(name: str) -> str:
        return next((layer.get(name, "") for layer in layers if name in layer.attrib), "")

    def font(kind: str) -> str:
        found = (face for layer in layers for face in layer.iterchildren(f"{{*}}{kind}"))
        return xml.attribute(next(found, None), "typeface")

    href = link(own, part)
    raised = setting("baseline").rstrip("%").lstrip("0")
    look = Look(
        href,
        "" if not raised else "sub" if raised.startswith("-") else "sup",
        bold=setting("b") in office.ON,
        italic=setting("i") in office.ON,
        underlined=setting("u") not in ("", "none") and not href,
        struck=setting("strike") not in ("", "noStrike"),
        monospaced=fonts.is_monospaced(face := font("latin")),
    )
    return Run(fonts.as_unicode(run.findtext("{*}t") or "", face, font("sym")), look)


def link(properties: xml.Element | None, part: office.Part) -> str:
    """Return the URL that a click on a run or a shape opens."""
    click = None if properties is None else properties.find("{*}hlinkClick")
    return "" if click is None else part.url(office.relation_id(click))


def table(element: xml.Element, part: office.Part) -> Table:
    has_header = xml.attribute(element.find("{*}tblPr"), "firstRow") in office.ON
    rows = [
        [
            Cell(
                [p for body in cell.iterfind("{*}txBody") for p in paragraphs(body, part)],
                xml.number(cell, "gridSpan"),
                xml.number(cell, "rowSpan"),
                has_header and not number,
            )
            for cell in row.iterfind("{*}tc")
            if cell.get("hMerge") not in office.ON and cell.get("vMerge") not in office.ON
        ]
        for number, row in enumerate(element.iterfind("{*}tr"))
    ]
    return Table(rows)


def picture(
    shape: xml.Element,
    names: xml.Element | None,
    part: office.Part,
    gallery: Gallery,
    scale: float,
    covered: tuple[Area, ...],
) -> Run:
    """Return a picture, or a shape's picture fill, at `scale` pixels to each of its units.

    `names` is the element that has its description and its link.
    """
    blip, frame = shape.find(".//{*}blip"), shape.find("{*}spPr/{*}xfrm")
    view = View(
        _crop(shape),
        is_oval=_geometry(shape) == "ellipse",
        mirrored=xml.attribute(frame, "flipH") in office.ON,
        upended=xml.attribute(frame, "flipV") in office.ON,
        quarter_turns=round(xml.number(frame, "rot") / QUARTER_TURN) % 4,
        covered=covered,
    )
    member = "" if WHOLE in covered else part.member(xml.attribute(blip, "embed"))
    source = gallery.source(member, view)
    if not source and not (any(view.crop) or covered):
        source = part.url(xml.attribute(blip, "link"))
    extent = None if frame is None else frame.find("{*}ext")
    size = [xml.number(extent, name) * scale for name in ("cx", "cy")]
    width, height = size[::-1] if view.quarter_turns % 2 else size
    return image(source, description(names), width, height, link(names, part))


def description(names: xml.Element | None) -> str:
    return xml.attribute(names, "descr") or xml.attribute(names, "title")


def _crop(shape: xml.Element) -> tuple[float, ...]:
    """Return what is cut from a picture's sides, and then what reaches past its shape's edges."""
    cut, inset = (
        [_share(xml.attribute(shape.find(f".//{{*}}{tag}"), side)) for side in "ltrb"]
        for tag in ("srcRect", "fillRect")
    )
    return tuple(
        cut[side] + max(-inset[side], 0) * kept / max(filled, 0.01)
        for side in range(4)
        for kept, filled in [[1 - each[side] - each[side - 2] for each in (cut, inset)]]
    )


def _share(given: str) -> float:
    """Read a percentage, which is in thousandths unless it has its sign."""
    try:
        return min(
            float(given[:-1]) / 100 if given.endswith("%") else int(given or 0) / _HUNDRED_PER_CENT,
            1,
        )
    except (ValueError, OverflowError):
        return 1  # what is meant to be cut is not known, so none of the picture is shown


def graphic(data: xml.Element, part: office.Part, gallery: Gallery) -> list[Piece] | None:
    """Return the words of a diagram or a chart, or None if a `graphicData` holds neither."""
    for element in data.iterchildren("{*}relIds", "{*}chart"):
        gallery.lose("drawing")
        held = part.follow(xml.attribute(element, "dm") or office.relation_id(element))
        if held is None:
            return []
        return charts.chart(held.root) if xml.local(element) == "chart" else _diagram(held)
    return None


def _diagram(part: office.Part) -> list[Piece]:
    """Return a SmartArt diagram's text as the nested list in which it was typed."""
    points = {point.get("modelId"): point for point in part.root.iterfind("{*}ptLst/{*}pt")}
    children = defaultdict(list)
    for edge in sorted(part.root.iter("{*}cxn"), key=lambda edge: xml.number(edge, "srcOrd")):
        if edge.get("type", "parOf") == "parOf":
            children[edge.get("srcId")].append(edge.get("destId"))
    below = {child for held in children.values() for child in held}
    waiting = [(key, 0) for key in sorted(points, key=below.__contains__)][::-1]
    pieces: list[Piece] = []
    while waiting:
        key, level = waiting.pop()
        if (point := points.pop(key, None)) is None:
            continue
        lines = [p for t in point.iterfind("{*}t") for p in paragraphs(t, part) if not p.is_blank]
        for line in lines:
            line.marker = Marker(min(level, _DEEPEST))
        pieces += lines
        waiting += [(child, level + bool(lines)) for child in reversed(children[key])]
    return pieces


def is_drawing(shapes: Sequence[xml.Element]) -> bool:
    """Whether shapes say something by their lines and forms, unlike text boxes and a lone rule."""
    bare = framed = 0
    for shape in shapes:
        form = _geometry(shape)
        ends = shape.iterfind("{*}spPr/{*}ln/*[@type]")
        if any(end.get("type") != "none" for end in ends):
            return True
        if xml.local(shape) == "cxnSp" or "line" in form or "Connector" in form:
            bare += 1
        elif not is_box(shape) or _has_backdrop(shape):
            return True
        elif shape.findall("{*}style") or shape.findall("{*}spPr//{*}solidFill"):
            is_bare = next(shape.iter("{*}t", "{*}ph", "{*}blip"), None) is None
            bare, framed = bare + is_bare, framed + 1
    return bare > 1 or framed > _MOST_PANELS


def is_box(shape: xml.Element) -> bool:
    return _geometry(shape) in _BOXES and shape.find("{*}spPr/{*}custGeom") is None


def is_picture(shape: xml.Element) -> bool:
    """Whether a shape is a picture, or is filled with one that is there for its own sake."""
    is_filled = shape.find("{*}spPr/{*}blipFill") is not None
    return xml.local(shape) == "pic" or (is_filled and not _has_backdrop(shape))


def _has_backdrop(shape: xml.Element) -> bool:
    """Whether a shape is filled with a texture, or with a picture behind its text."""
    fill = shape.find("{*}spPr/{*}blipFill")
    has_text = any((text.text or "").strip() for text in shape.iter("{*}t"))
    return fill is not None and (has_text or fill.find("{*}tile") is not None)


def _geometry(shape: xml.Element) -> str:
    return xml.attribute(shape.find("{*}spPr/{*}prstGeom"), "prst")
