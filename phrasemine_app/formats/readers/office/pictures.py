"""Gathers an Office file's pictures as they are shown in it: cropped, turned and partly covered."""

import re
from html import escape
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import Asset, Notice, NoticeKind, check_size
from phrasemine_app.formats.markup.pictures import picture
from phrasemine_app.formats.readers.hiding.covers import Area
from phrasemine_app.formats.readers.office.flow import Run, markup
from phrasemine_app.formats.readers.office.libreoffice import METAFILE

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
_PHOTOGRAPHS = ("JPEG", "MPO")
_MOST_PIXELS = 64_000_000
_LONGEST_SIDE = 2400
"""Of a picture that has to be encoded again anyway."""
_USUAL_DPI = 96
_COVER = "lightgrey"
_PIXELS = {"in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72, "pc": 16, "px": 1}
_FILE_NAME = re.compile(r".*\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg|pdf|eps)", re.IGNORECASE)
_DAMAGED = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)


class View(NamedTuple):
    """How a picture is shown."""

    crop: tuple[float, ...] = (0, 0, 0, 0)
    """What is cut from its left, top, right and bottom, as shares of its width and height."""
    in_inches: bool = False
    """Whether `crop` is in inches instead, at the picture's own resolution."""
    is_oval: bool = False
    mirrored: bool = False
    upended: bool = False
    quarter_turns: int = 0
    """Clockwise, after it is mirrored or upended."""
    covered: tuple[Area, ...] = ()
    """The parts that other shapes hide, once it is turned."""


class Gallery:
    """The pictures of one file, and the notices of what it cannot show."""

    def __init__(self, archive: Archive) -> None:
        self.assets: dict[str, Asset] = {}
        self.notices: list[Notice] = []
        self.place = ""
        self._archive = archive
        self._names: dict[tuple[str, View], str] = {}
        self._size = 0

    def lose(self, kind: NoticeKind) -> None:
        self.notices.append(Notice(kind, 1, self.place))

    def is_metafile(self, member: str) -> bool:
        """Whether a picture is in EMF or WMF, which LibreOffice draws and browsers do not."""
        return member in self._archive.members and bool(METAFILE.match(self._archive.read(member)))

    def source(self, member: str, view: View) -> str:
        """Return the URL of a picture in the file, or "" if it cannot be shown as it is there."""
        if member not in self._archive.members:
            return ""
        if (member, view) not in self._names:
            asset = shown(self._archive.read(member), view)
            self._names[member, view] = name = asset.name if asset else ""
            if asset and name not in self.assets:
                self.assets[name] = asset
                self._size += len(asset.data)
                check_size(self._size, self._archive.limits.file_size, "The text with its pictures")
        return f"asset:{name}" if (name := self._names[member, view]) else ""


def image(
    source: str, description: str, width: float = 0, height: float = 0, href: str = ""
) -> Run:
    """Return an `img`, with its size in pixels. One with no source is counted as not shown."""
    alt = _alt(description)
    size = f' width="{width:.0f}" height="{height:.0f}"' * (min(width, height) >= 1)
    return markup(f'<img src="{escape(source)}" alt="{escape(alt)}"{size}>', href if alt else "")


def stand_in(description: str) -> Run:
    """Return the words that stand for a picture whose notice has already been given."""
    alt = _alt(description)
    return markup(f'<i class="media">{escape(alt)}</i>') if alt else Run("")


def _alt(description: str) -> str:
    # Editors fill the description in with the file's name, or its path on the author's computer.
    return "" if _FILE_NAME.fullmatch(description.strip()) else " ".join(description.split())


def pixels(length: str) -> float:
    """Return a length such as `2.5cm` in pixels, or 0 if it is not one."""
    found = re.fullmatch(r"(-?\d{0,6}\.?\d{1,20})([a-z]{2})", length.strip())
    return float(found[1]) * _PIXELS.get(found[2], 0) if found else 0


def shown(data: bytes, view: View) -> Asset | None:
    """Return a picture as it is shown, or None if it cannot be shown so."""
    is_whole = not any(cut > 0 for cut in view.crop) and not (view.is_oval or view.covered)
    is_upright = not (view.mirrored or view.upended or view.quarter_turns)
    if is_whole and is_upright and (asset := picture(data)):
        return asset
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as opened:
            if opened.width * opened.height > _MOST_PIXELS:
                return None
            return _encoded(
                _viewed(opened, view), opened.format in _PHOTOGRAPHS and not view.is_oval
            )
    except _DAMAGED:
        return picture(data) if is_whole else None


def _viewed(whole: Image.Image, view: View) -> Image.Image:
    # LibreOffice, which measured the crop, takes no resolution from a photograph's Exif data.
    is_stated = whole.format not in _PHOTOGRAPHS or whole.info.get("jfif_unit")
    dpi = [float(d) if is_stated and d > 1 else _USUAL_DPI for d in whole.info.get("dpi", (0, 0))]
    scales = 2 * (dpi if view.in_inches else [*whole.size])
    left, top, right, bottom = (
        round(max(c, 0) * s) for c, s in zip(view.crop, scales, strict=True)
    )
    if left + right >= whole.width or top + bottom >= whole.height:
        raise ValueError("All of it is cut away.")
    part = whole.crop((left, top, whole.width - right, whole.height - bottom))
    part = part.convert("RGBA" if whole.has_transparency_data or view.is_oval else "RGB")
    part.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    if view.is_oval:
        oval = Image.new("RGBA", part.size)
        ImageDraw.Draw(oval).ellipse((0, 0, *part.size), "white")
        part = ImageChops.multiply(part, oval)  # the corners lose their colours too
    if view.mirrored:
        part = part.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if view.upended:
        part = part.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    part = part.rotate(-90 * view.quarter_turns, expand=True)
    for area in view.covered:
        corners = [share * side for share, side in zip(area, 2 * part.size, strict=True)]
        ImageDraw.Draw(part).rectangle(corners, _COVER)
    return part


def _encoded(part: Image.Image, is_photograph: bool) -> Asset:
    part.info.clear()  # it can hold a thumbnail of the whole picture
    file = BytesIO()
    if is_photograph:
        part.save(file, "JPEG", quality=90)
    else:
        part.save(file, "PNG", compress_level=3)
    return Asset("image/jpeg" if is_photograph else "image/png", file.getvalue())
