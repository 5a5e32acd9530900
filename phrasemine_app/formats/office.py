"""The zip container that DOCX, PPTX, XLSX, ODT and EPUB files share."""

import posixpath
from io import BytesIO
from typing import NamedTuple

from phrasemine_app.formats import xml
from phrasemine_app.formats.archives import Archive, Budget, open_zip
from phrasemine_app.formats.document import Limits, ReadError

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OBJECTS = ("footnoteReference", "endnoteReference", "blip", "imagedata", "relIds", "chart")


class Relation(NamedTuple):
    kind: str
    target: str


def open_container(data: bytes, limits: Limits) -> Archive:
    if data.startswith(_COMPOUND_FILE):
        raise ReadError(
            "The file is protected by a password, or is in an old Office format. "
            "Save it again in the current format, without a password."
        )
    return open_zip(BytesIO(data), Budget(limits, len(data)))


def relations(archive: Archive, part: str) -> dict[str, Relation]:
    """The parts and URLs that an Office Open XML part refers to, by their ids."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    found = {}
    for link in archive.xml(listing) if listing in archive.members else ():
        target = link.get("Target", "")
        if link.get("TargetMode") != "External":
            target = archive.locate(target, folder)
        found[link.get("Id", "")] = Relation(link.get("Type", "").rpartition("/")[2], target)
    return found


def related(links: dict[str, Relation], kind: str) -> list[str]:
    return [link.target for link in links.values() if link.kind == kind]


def main_part(archive: Archive, root_tag: str, what: str) -> tuple[str, xml.Element]:
    """Return the name and XML of the main part, which must have this root tag."""
    for name in related(relations(archive, ""), "officeDocument"):
        if xml.local(root := archive.xml(name)) == root_tag:
            return name, root
    raise ReadError(f"The file is not {what}. Check its extension, or save it again.")


def clear(elements: list[xml.Element]) -> bool:
    """Empty these elements, and say whether any of them held text, a note or a picture."""
    found = False
    for element in elements:
        for inner in element.iter("{*}t", "{*}delText", *(f"{{*}}{tag}" for tag in _OBJECTS)):
            found |= xml.local(inner) in _OBJECTS or bool((inner.text or "").strip())
        element.clear()
    return found
