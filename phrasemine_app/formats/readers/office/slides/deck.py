"""Opens a PowerPoint deck as the slides and shapes that learners may see, in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import Limits, Withheld
from phrasemine_app.formats.readers.hiding import slides as hiding
from phrasemine_app.formats.readers.hiding.covers import Covers
from phrasemine_app.formats.readers.office.drawingml import QUARTER_TURN, is_box
from phrasemine_app.formats.readers.office.slides.reading_order import (
    Box,
    enclosing,
    grids,
    reading_order,
)

_BOILERPLATE = {"sldNum", "ftr", "hdr", "dt", "sldImg"}
_LONGEST_CELL = 30
TITLES = ("title", "ctrTitle")


@dataclass
class Template:
    """A layout or a master, from which a slide's placeholders take their place and style."""

    root: xml.Element
    by_index: dict[str, xml.Element]
    by_role: dict[str, xml.Element]


@dataclass
class Slide:
    number: int
    """From 1, counting the hidden slides too."""
    part: office.Part
    templates: list[Template]
    """Its layout, and then its master."""
    title: xml.Element | None = None
    shapes: list[xml.Element] = field(default_factory=list)
    """Its title first, and no footers. A group's shapes stand in for the group."""
    grids: list[list[list[xml.Element]]] = field(default_factory=list)
    """The rows of each table that some of its `shapes` form."""
    notes: list[office.Part] = field(default_factory=list)

    @cached_property
    def covers(self) -> Covers:
        return Covers(self.part.root)

    def inherited(self, shape: xml.Element) -> list[xml.Element]:
        """Return a shape, and then the placeholders of the layout and master that it fills."""
        chain = [shape]
        for template in self.templates if role(shape) else ():
            index = xml.attribute(_placeholder(chain[-1]), "idx")
            by_index = template.by_index if template is self.templates[0] else {}
            parent = by_index.get(index, template.by_role.get(_family(chain[-1])))
            chain += [] if parent is None else [parent]
        return chain


class Deck:
    """A deck, from whose XML all that is hidden or marked as a solution has been removed."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        self.archive: Archive = office.open_container(data, limits)
        name, root = office.main_part(self.archive, "presentation", "a PowerPoint presentation")
        self.slides: list[Slide] = []
        self.withheld: set[Withheld] = set()
        self.pruned: dict[str, xml.Element] = {name: root}
        """The parts' XML by their names, where it may differ from what the archive holds."""
        self.size = root.find("{*}sldSz")
        self._right_to_left = root.get("rtl") in office.ON
        self._templates: dict[str, list[Template]] = {}
        links = office.relations(self.archive, name)
        for number, entry in enumerate(root.findall("{*}sldIdLst/{*}sldId"), 1):
            link = links.get(office.relation_id(entry))
            if link is None or link.target in self.pruned:
                xml.remove(entry)
            else:
                self._open_slide(number, office.Part.open(self.archive, link.target))
        self._remove_solutions()

    def _open_slide(self, number: int, part: office.Part) -> None:
        self.pruned[part.name] = part.root
        if part.root.get("show") in ("0", "false"):
            hiding.blank(part.root)
            self.withheld.add("hidden")
            return
        if hiding.remove_hidden(part.root, self.size):
            self.withheld.add("hidden")
        if any(len(comments.root) for comments in part.related("comments")):
            self.withheld.add("comments")
        slide = Slide(number, part, self._templates_of(part, ("slideLayout", "slideMaster")))
        slide.notes = part.related("notesSlide")
        self._arrange(slide)
        self.slides.append(slide)

    def _templates_of(self, part: office.Part, kinds: tuple[str, ...]) -> list[Template]:
        for name in office.related(part.links, kinds[0]) if kinds else ():
            if name not in self._templates and name in self.archive.members:
                parent = office.Part.open(self.archive, name)
                held = [shape for shape in shapes(parent.root) if role(shape)][::-1]
                by_index = {xml.attribute(_placeholder(shape), "idx"): shape for shape in held}
                by_index.pop("", None)
                template = Template(parent.root, by_index, {_family(s): s for s in held})
                hiding.remove_hidden(parent.root, None)
                self.pruned.setdefault(name, parent.root)
                self._templates[name] = [template, *self._templates_of(parent, kinds[1:])]
            return self._templates.get(name, [])
        return []

    def _arrange(self, slide: Slide) -> None:
        slide.grids = []
        ordered = list(self._in_reading_order(slide, slide.part.root))
        cells = {shape for rows in slide.grids for row in rows for shape in row}
        slide.title = _title(ordered)
        if slide.title in cells:
            slide.title = None
        slide.shapes = sorted(ordered, key=lambda shape: shape is not slide.title)

    def _in_reading_order(self, slide: Slide, parent: xml.Element) -> Iterator[xml.Element]:
        members = list(_members(parent))
        boxes = [next(filter(None, map(box, slide.inherited(shape))), None) for shape in members]
        placed = {shape: at for shape, at in zip(members, boxes, strict=True) if at}
        cells = [shape for shape in placed if _could_be_cell(shape)]
        units = []
        for grid in grids([placed[shape] for shape in cells]):
            slide.grids.append(rows := [[cells[index] for index in row] for row in grid])
            held = [shape for row in rows for shape in row]
            units.append((held, enclosing([placed.pop(shape) for shape in held])))
        # An arrow would cross the very gap that sets two shapes apart.
        units += [([shape], at) for shape, at in placed.items() if _has_content(shape)]
        order = reading_order([at for _, at in units], self._right_to_left)
        for shape in dict.fromkeys([*(s for index in order for s in units[index][0]), *members]):
            is_group = xml.local(shape) == "grpSp"
            yield from self._in_reading_order(slide, shape) if is_group else [shape]

    def _remove_solutions(self) -> None:
        def flow(slide: Slide, ordered: list[xml.Element]) -> hiding.Flow:
            held = [(shape, slide.part) for shape in ordered]
            held += [(shape, notes) for notes in slide.notes for shape in shapes(notes.root)]
            return hiding.Flow(slide.part.root, held)

        as_seen = [flow(slide, slide.shapes) for slide in self.slides]
        as_made = [
            flow(slide, sorted(shapes(slide.part.root), key=lambda shape: shape is not slide.title))
            for slide in self.slides
        ]
        if hiding.remove_solutions(as_seen, as_made):
            self.withheld.add("solutions")
            self.slides = [slide for slide in self.slides if len(slide.part.root)]
            for slide in self.slides:
                self._arrange(slide)


def shapes(parent: xml.Element) -> Iterator[xml.Element]:
    """Yield the shapes of a slide or group, from back to front."""
    for shape in _members(parent):
        yield from shapes(shape) if xml.local(shape) == "grpSp" else [shape]


def role(shape: xml.Element) -> str | None:
    """Return the type of a placeholder, or None for any other shape."""
    placeholder = _placeholder(shape)
    return None if placeholder is None else placeholder.get("type", "body")


def box(shape: xml.Element) -> Box | None:
    """Return where a shape itself says that it is, in the units of its group."""
    frame = next(iter(shape.findall("{*}xfrm") or shape.findall("*/{*}xfrm")), None)
    if frame is None:
        return None
    left, top = (xml.number(frame.find("{*}off"), name) for name in ("x", "y"))
    width, height = (xml.number(frame.find("{*}ext"), name) for name in ("cx", "cy"))
    if round(xml.number(frame, "rot") / QUARTER_TURN) % 2:
        return Box(left + (width - height) / 2, top + (height - width) / 2, height, width)
    return Box(left, top, width, height)


def magnification(shape: xml.Element) -> float:
    """Return how many of the slide's units one unit of a shape's group is."""
    factor = 1.0
    for group in shape.iterancestors("{*}grpSp"):
        outer, inner = (group.find(f"*/{{*}}xfrm/{{*}}{tag}") for tag in ("ext", "chExt"))
        if xml.number(inner, "cx") > 0:
            factor *= xml.number(outer, "cx") / xml.number(inner, "cx")
    return factor


def text_of(shape: xml.Element) -> str:
    return "".join(run.text or "" for run in shape.iter("{*}t")).strip()


def _members(parent: xml.Element) -> Iterator[xml.Element]:
    for element in parent:
        tag = xml.local(element)
        if tag in ("sp", "pic", "graphicFrame", "cxnSp", "grpSp", "contentPart"):
            if role(element) not in _BOILERPLATE:
                yield element
        elif tag in ("cSld", "spTree"):
            yield from _members(element)
        elif tag == "AlternateContent":
            # Text with formulas is read. Ink, models and the like have a picture to fall back on.
            branches = [b for b in element if xml.local(b) == "Fallback" or text_of(b)]
            yield from _members(branches[0]) if branches else ()


def _placeholder(shape: xml.Element) -> xml.Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _family(shape: xml.Element) -> str:
    return "title" if role(shape) in TITLES else "body"


def _could_be_cell(shape: xml.Element) -> bool:
    is_plain = xml.local(shape) == "sp" and is_box(shape) and shape.find(".//{*}blip") is None
    return is_plain and not role(shape) and len(text_of(shape)) <= _LONGEST_CELL


def _has_content(shape: xml.Element) -> bool:
    return bool(text_of(shape)) or next(shape.iter("{*}blip", "{*}graphicData"), None) is not None


def _title(ordered: list[xml.Element]) -> xml.Element | None:
    """The title placeholder, or else the one short text that is set larger than all the rest."""
    sized = []
    for shape in ordered:
        if words := text_of(shape):
            if role(shape) in TITLES:
                return shape
            size = max((xml.number(run, "sz") for run in shape.iter("{*}rPr")), default=0)
            sized.append((size or 1800, len(words), shape))
    sized.sort(key=lambda entry: -entry[0])
    if len(sized) > 1 and sized[0][0] > sized[1][0] and 3 < sized[0][1] < 80:
        return sized[0][2] if xml.local(sized[0][2]) == "sp" else None
    return None
