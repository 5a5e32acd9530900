"""Decks in the old PowerPoint format or in OpenDocument's, which LibreOffice converts to PPTX."""

import posixpath
import zipfile
from io import BytesIO

from msgspec.structs import replace

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import Document, Limits, ReadError, Withheld
from phrasemine_app.formats.readers.hiding.odt import remove_hidden_shapes
from phrasemine_app.formats.readers.office import odt
from phrasemine_app.formats.readers.office.libreoffice import (
    LibreOffice,
    is_closed_picture,
    libreoffice,
)
from phrasemine_app.formats.readers.office.slides import pptx

_PARTS = ("content.xml", "styles.xml")
_UNWANTED = ("{*}scripts", "{*}event-listeners", "{*}binary-data", "{*}font-face-src")


def read(data: bytes, limits: Limits) -> Document:
    with libreoffice(limits, "PPTX") as converter:
        converted, withheld = as_pptx(data, converter)
    document = pptx.read(converted, limits)
    return replace(document, withheld=document.withheld | withheld)


def as_pptx(data: bytes, converter: LibreOffice) -> tuple[bytes, set[Withheld]]:
    """Convert a deck to PPTX unless it is one, and say what was withheld on the way.

    In writing PPTX, LibreOffice shows hidden shapes and takes in the files that a deck links to.
    So it is given neither, and a PPT file first becomes ODP, from which they can be removed.
    """
    if data.startswith(office.COMPOUND_FILE):
        data = converter.convert(data, "MS PowerPoint 97", "odp")
    archive = office.open_container(data, converter.limits)
    if "content.xml" not in archive.members:
        return data, set()
    odt.refuse_encrypted(archive)
    parts = {n: archive.xml(n) for n in archive.members if posixpath.basename(n) in _PARTS}
    if parts["content.xml"].find("{*}body/{*}presentation") is None:
        raise ReadError("The file is not an OpenDocument presentation. Check its extension.")
    hid = remove_hidden_shapes(list(parts.values()))
    converted = converter.convert(_closed_copy(archive, parts), "impress8", "pptx")
    return converted, {"hidden"} if hid else set()


def _closed_copy(archive: Archive, parts: dict[str, xml.Element]) -> bytes:
    """Return an ODP file of these parts and their pictures, which refers to nothing outside."""
    files = {n: archive.read(n) for n in ("mimetype", odt.MANIFEST) if n in archive.members}
    for name, root in parts.items():
        for element in list(root.iter(*_UNWANTED)):
            xml.remove(element)
        for element in root.iter():
            for key in [str(key) for key in element.attrib if str(key).endswith("}href")]:
                if xml.local(element) == "a":
                    continue
                folder = posixpath.dirname(name)
                target = archive.locate(element.get(key, ""), folder)
                if target in archive.members and target not in files:
                    data = archive.read(target)
                    files |= {target: data} if is_closed_picture(data) else {}
                is_held = target in files or f"{target}/content.xml" in parts
                is_inside = is_held and target.startswith(folder) and ":" not in target
                element.set(key, target.removeprefix(folder).lstrip("/") if is_inside else "")
        files[name] = xml.serialised(root)
    with zipfile.ZipFile(copy := BytesIO(), "w") as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    return copy.getvalue()
