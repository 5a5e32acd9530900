"""The zip container that DOCX, PPTX, XLSX, ODT and EPUB files share."""

import posixpath
from io import BytesIO
from typing import NamedTuple

from phrasemine_app.formats import xml
from phrasemine_app.formats.archives import Archive, Budget, open_zip
from phrasemine_app.formats.document import Limits, ReadError

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
ON = ("1", "true")
_OBJECTS = ("footnoteReference", "endnoteReference", "blip", "imagedata", "relIds", "chart")


class Relation(NamedTuple):
    kind: str
    target: str
    external: bool = False
    """Whether `target` is a URL, and not the name of a part."""


class Part(NamedTuple):
    """An XML file in an Office Open XML container, with what it refers to."""

    archive: Archive
    name: str
    root: xml.Element
    links: dict[str, Relation]

    @classmethod
    def open(cls, archive: Archive, name: str) -> "Part":
        return cls(archive, name, archive.xml(name), relations(archive, name))

    def related(self, *kinds: str) -> list["Part"]:
        names = (name for kind in kinds for name in related(self.links, kind))
        return [Part.open(self.archive, name) for name in dict.fromkeys(names)]

    def member(self, key: str) -> str:
        """Return the name of the file that a relation's id means, or "" if none is held."""
        link = self.links.get(key)
        held = link and not link.external and link.target in self.archive.members
        return link.target if link and held else ""

    def url(self, key: str) -> str:
        """Return the URL that a relation's id means, or "" if it means a part."""
        link = self.links.get(key)
        return link.target if link and link.external else ""

    def follow(self, key: str) -> "Part | None":
        return Part.open(self.archive, name) if (name := self.member(key)) else None


def open_container(data: bytes, limits: Limits) -> Archive:
    if data.startswith(COMPOUND_FILE):
        raise ReadError(
            "The file is protected by a password, or is in an old Office format. "
            "Save it again in the current format, without a password."
        )
    return open_zip(BytesIO(data), Budget(limits, len(data)))


def relations(archive: Archive, part: str) -> dict[str, Relation]:
    """The parts and URLs that an Office Open XML part refers to, by their ids."""
    found = {}
    for link in archive.xml(listing(part)) if listing(part) in archive.members else ():
        target, external = link.get("Target", ""), link.get("TargetMode") == "External"
        if not external:
            target = archive.locate(target, posixpath.dirname(part))
        kind = link.get("Type", "").rpartition("/")[2]
        found[link.get("Id", "")] = Relation(kind, target, external)
    return found


def listing(part: str) -> str:
    """Return the name of the file that lists a part's relations."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def relation_id(element: xml.Element | None) -> str:
    """Return an element's `r:id`, which is not its plain `id`."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if str(key).endswith("}id")), "")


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
