"""Recognises pictures by their bytes, and makes an SVG one unable to run or fetch anything."""

import re
from base64 import b64decode, b64encode
from urllib.parse import unquote_to_bytes

from lxml import etree

from phrasemine_app.formats import xml
from phrasemine_app.formats.document import Asset, ReadError

_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/avif": re.compile(rb"....ftypavi[fs]", re.DOTALL),
    "image/bmp": re.compile(rb"BM....\0\0\0\0", re.DOTALL),
}
_SVG = "http://www.w3.org/2000/svg"
_DRAWING = {
    *("svg", "g", "defs", "symbol", "use", "switch", "a", "style", "image", "marker", "pattern"),
    *("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "clipPath", "mask"),
    *("text", "tspan", "textPath", "linearGradient", "radialGradient", "stop", "filter"),
}
_FILTER = re.compile(r"fe[A-Z]\w+")
_ATTRIBUTE_SPACES = ("{http://www.w3.org/1999/xlink}href", "{http://www.w3.org/XML/1998/namespace}")
_OWN_URL = re.compile(r"#|data:image/(?:png|jpe?g|gif|webp)[;,]")
_FETCHING = re.compile(
    r"@import[^;]*|(?:url|image-set|src)\((?!\s*['\"]?\s*(?:#|data:))[^)]*|\\", re.IGNORECASE
)
"""CSS that loads another file, and the backslash with which it could be disguised."""
_DOCTYPE_ENTITY = re.compile(rb'<!ENTITY\s+(\w+)\s+"([^"<&]{0,100})"\s*>')
_MOST_ENTITIES = 20


def picture(data: bytes) -> Asset | None:
    """Return a picture that is safe to serve, or None if browsers would not show these bytes."""
    for media_type, signature in _SIGNATURES.items():
        if signature.match(data):
            return Asset(media_type, data)
    return _svg(data) if b"svg" in data[:10_000] else None


def from_data_url(url: str) -> Asset | None:
    header, _, content = url.partition(",")
    data = unquote_to_bytes(content.encode(errors="replace"))
    try:
        return picture(b64decode(data + b"==") if header.lower().endswith(";base64") else data)
    except ValueError:
        return None


def data_url(asset: Asset) -> str:
    return f"data:{asset.media_type};base64,{b64encode(asset.data).decode()}"


def _svg(data: bytes) -> Asset | None:
    """Keep only what draws. Comments, metadata and what an editor's author hid go as well."""
    # Illustrator names its namespaces by entities, which the XML parser refuses.
    for name, value in _DOCTYPE_ENTITY.findall(data[:10_000])[:_MOST_ENTITIES]:
        data = data.replace(b"&%b;" % name, value)
    try:
        root = xml.parse(_DOCTYPE_ENTITY.sub(b"", data), "The picture")
    except ReadError:
        return None
    if root.tag != f"{{{_SVG}}}svg":
        return None
    for element in list(root.iterdescendants()):
        if not _is_drawn(element):
            element.clear(keep_tail=True)  # type: ignore[call-arg]
            element.tag = "unwanted"
    etree.strip_elements(root, "unwanted", with_tail=False)
    for element in root.iter():
        _disarm(element)
    return Asset("image/svg+xml", etree.tostring(root, encoding="utf-8"))


def _is_drawn(element: xml.Element) -> bool:
    name = xml.local(element)
    if element.tag != f"{{{_SVG}}}{name}" or not (name in _DRAWING or _FILTER.fullmatch(name)):
        return False
    if _style(element, "display") == "none":
        return False
    is_hidden = _style(element, "visibility") == "hidden"  # a child may show itself again
    return not is_hidden or any(_style(e, "visibility") == "visible" for e in element.iter("*"))


def _style(element: xml.Element, name: str) -> str:
    declared = re.search(rf"(?<![\w-]){name}\s*:\s*(\w+)", element.get("style", ""))
    return declared[1] if declared else element.get(name, "")


def _disarm(element: xml.Element) -> None:
    tag = xml.local(element)
    if tag == "style":
        element.text = _FETCHING.sub("", "".join(map(str, element.itertext())))
        del element[:]
        if _FETCHING.search(element.text):  # cutting one out has made another
            element.text = ""
    for key, value in element.items():
        name, given = str(key), str(value)
        foreign = name.startswith("{") and not name.startswith(_ATTRIBUTE_SPACES)
        local = name.rpartition("}")[2].lower()
        leads_out = local == "href" and (tag == "a" or not _OWN_URL.match(given))
        # draw.io keeps its whole source in `content`, with any hidden layers.
        unwanted = local.startswith(("on", "data-")) or local in ("base", "content")
        if foreign or leads_out or unwanted or _FETCHING.search(given):
            del element.attrib[key]
