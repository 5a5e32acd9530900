"""Prepares RTF for LibreOffice, which would take in linked files and undo pictures' crops."""

import re
import struct

import regex

from phrasemine_app.formats.readers.office.pictures import View, shown

_FIELD = re.compile(
    rb"\\fldinst(?:(?=(?:[\s{}]|\\[a-z]+-?\d*){0,40}+"
    rb"((?:HYPERLINK|SYMBOL|TOC) (?:[^\\{}]|\\\\){0,2000})))?"
)
_PICTURE = regex.compile(
    rb"(\\nonshppict\s*)?\{\\pict\b(?:[^{}]++|(?<group>\{(?:[^{}]++|(?&group))*+\}))*+(?:\}|$)"
)
_BITMAP = re.compile(rb"\s(?:89504e47|ffd8ff)[0-9a-f\s]*+(?=\}$)", re.IGNORECASE)
_SETTING = re.compile(rb"\\pic(crop[ltrb]|[wh]goal|scale[xy])(-?\d{1,9})")


def prepared(data: bytes) -> tuple[bytes, int]:
    """Return RTF that is safe to convert, and how many cropped pictures had to be left out."""
    lost = 0

    def cropped(picture: "regex.Match[bytes]") -> bytes:
        nonlocal lost
        is_spare = picture[1]  # a copy for older programs
        made = _cropped(picture[0].removeprefix(is_spare or b""))
        lost += not (made or is_spare)
        return bytes(is_spare or b"") + made

    return _PICTURE.sub(cropped, _FIELD.sub(_harmless, _escaped(data))), lost


def _escaped(data: bytes) -> bytes:
    """Spell out the UTF-8 that scripts write into RTF, which would be read as a code page."""

    def spelled(found: re.Match[str]) -> str:
        units = struct.iter_unpack("<h", found[0].encode("utf-16-le"))
        return "{\\uc0" + "".join(f"\\u{unit}" for (unit,) in units) + "}"

    try:
        return data if b"\\bin" in data else re.sub(r"[^\0-\x7f]+", spelled, data.decode()).encode()
    except UnicodeDecodeError:
        return data


def _cropped(picture: bytes) -> bytes:
    """Return a `pict` group with only the part that is shown, or nothing if it cannot be cut."""
    given = {name.decode(): int(number) for name, number in _SETTING.findall(picture)}
    left, top, right, bottom = (max(given.get(f"crop{side}", 0), 0) for side in "ltrb")
    if not (left or top or right or bottom):
        return picture
    width, height = given.get("wgoal", 0), given.get("hgoal", 0)
    digits = b"".join(found[0].split()) if (found := _BITMAP.search(picture)) else b""
    if min(width, height) <= 0 or len(digits) % 2:
        return b""
    view = View((left / width, top / height, right / width, bottom / height))
    if not (asset := shown(bytes.fromhex(digits.decode()), view)):
        return b""
    size = rb"\picwgoal%d\pichgoal%d" % (width - left - right, height - top - bottom)
    scale = rb"\picscalex%d\picscaley%d" % (given.get("scalex", 100), given.get("scaley", 100))
    kind = asset.media_type.removeprefix("image/").encode()
    return rb"{\pict%b%b\%bblip %b}" % (size, scale, kind, asset.data.hex().encode())


def _harmless(field: re.Match[bytes]) -> bytes:
    """Set an RTF field's instruction aside, since some make LibreOffice take in another file.

    The field still shows its last result. Links, symbols and tables of contents stay as they are.
    """
    return rb"\fldinst %b}{\*\unread " % (field[1] or b"UNREAD")
