"""Measure pictures, tell a figure from an ornament, and make thumbnails."""

import re
import warnings
from io import BytesIO
from typing import IO

from phrasemine_app.formats.document import Asset, ReadError
from phrasemine_app.formats.markup.pictures import picture

Size = tuple[int, int]

BOX = (288, 192)
"""Three times the size at which lists show a thumbnail."""
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
_LEAST_SIDE, _LEAST_AREA, _LONGEST = 64, 16_000, 4
_MOST_PIXELS = 50_000_000
_LARGEST_DRAWING = 200_000
"""In bytes. An SVG picture is its own thumbnail."""
_SVG_HEADER = 10_000
_SVG_TAG = re.compile(r"<svg\s[^>]*")
_SVG_SIDE = re.compile(r"""\s(width|height)=["'](\d{1,5}(?:\.\d+)?)(|px|pt|pc|mm|cm|in)["']""")
_VIEW_BOX = re.compile(r"""\sviewBox=["'](?:[-\d.]+[ ,]+){2}(\d{1,5})[.\d]*[ ,]+(\d{1,5})""")
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_UNSIZED_WIDTH = 600
_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)


def measure(file: IO[bytes]) -> Size | None:
    """Return the size at which browsers show a picture, from its header."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(file, formats=_FORMATS)
            turned = image.format == "JPEG" and image.getexif().get(_ORIENTATION) in _ON_ITS_SIDE
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        file.seek(0)
        return _measure_drawing(file.read(_SVG_HEADER).decode(errors="replace"))
    return (image.height, image.width) if turned else image.size


def is_figure(width: int, height: int) -> bool:
    """Whether a picture is larger than an icon, and less long than a banner or a rule."""
    short, long = sorted((width, height))
    return short >= _LEAST_SIDE and short * long >= _LEAST_AREA and long <= _LONGEST * short


def thumbnail(data: bytes) -> Asset:
    """Shrink a picture to fit `BOX`, on white. Raises `ReadError` if it makes no thumbnail."""
    from PIL import Image, ImageOps

    drawing = picture(data) if len(data) <= _LARGEST_DRAWING else None
    if drawing and drawing.media_type == "image/svg+xml":
        return drawing
    size = measure(BytesIO(data))
    if size is None or size[0] * size[1] > _MOST_PIXELS:
        raise ReadError("The picture is too large, or is of no known format.")
    try:
        image: Image.Image = Image.open(BytesIO(data), formats=_FORMATS)
        image.draft("RGB", (2 * BOX[0], 2 * BOX[0]))
        image = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError):
        raise ReadError("The picture is damaged.") from None
    image.thumbnail(BOX)
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    darkest, lightest = flat.convert("L").getextrema()
    if darkest == lightest:
        raise ReadError("The picture is blank.")
    flat.save(small := BytesIO(), "WEBP", quality=70)
    return Asset("image/webp", small.getvalue())


def _measure_drawing(header: str) -> Size | None:
    """Return an SVG picture's size. One that has only a shape is about as wide as the text."""
    tag = found[0] if (found := _SVG_TAG.search(header)) else ""
    sides = {name: float(number) * _PIXELS[unit] for name, number, unit in _SVG_SIDE.findall(tag)}
    width, height = round(sides.get("width", 0)), round(sides.get("height", 0))
    if not (width and height) and (box := _VIEW_BOX.search(tag)) and int(box[1]):
        width = width or min(_UNSIZED_WIDTH, 2 * int(box[1]))
        height = width * int(box[2]) // int(box[1])
    return (width, height) if width and height else None
