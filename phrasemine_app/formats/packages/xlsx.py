"""Reads the visible sheets of an Excel workbook as tables, with openpyxl."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.utils import get_column_letter
from openpyxl.xml.constants import ARC_STYLE, REL_NS, SHEET_MAIN_NS

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import Limits, ReadError
from phrasemine_app.formats.packages.tables import Linked, Table

_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 200
_CONTROL_CHARACTER = re.compile(r"_x00([01][0-9A-Fa-f])_")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"\s*[,)]')
_STRICT = re.compile(
    rb"http://purl\.oclc\.org/ooxml/(?:(spreadsheetml/main)|officeDocument/relationships)"
)
"""The namespaces of a Strict workbook, which openpyxl knows only by their usual names."""


def read(data: bytes, limits: Limits) -> Iterator[Table]:
    """Yield each sheet that is not hidden. A formula gives the value that it last showed."""
    archive = office.open_container(data, limits)
    name, root = office.main_part(archive, "workbook", "an Excel workbook")
    parts = office.relations(archive, name)
    with _as_read_error(), warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(_checked_copy(archive), read_only=True, data_only=True)
    sheets = {sheet.title: sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"}
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        part = parts.pop(xml.attribute(entry, "id"), None)
        if part and (title := entry.get("name", "")) in sheets:
            yield _rows(sheets[title], _cell_links(archive, part.target))


def _checked_copy(archive: Archive) -> BytesIO:
    """Unpack the workbook within our limits, so that openpyxl inflates nothing by itself."""
    copy = BytesIO()
    with ZipFile(copy, "w") as plain:
        for name in archive.members:
            # No value depends on the styles, and openpyxl refuses those of some programs.
            if name.endswith((".xml", ".rels")) and name != ARC_STYLE:
                plain.writestr(name, _STRICT.sub(_usual_namespace, archive.read(name)))
    return copy


def _usual_namespace(strict: re.Match[bytes]) -> bytes:
    return (SHEET_MAIN_NS if strict[1] else REL_NS).encode()


def _rows(sheet: Any, links: dict[str, str]) -> Table:
    sheet.reset_dimensions()  # some programs state them wrongly
    with _as_read_error():
        for number, row in enumerate(sheet.iter_rows(max_row=_MOST_ROWS, values_only=True), 1):
            cells = [_text(value) for value in row[:_MOST_COLUMNS]]
            for column, text in enumerate(cells if links else ()):
                if url := links.get(f"{get_column_letter(column + 1)}{number}"):
                    cells[column] = linked = Linked(text)
                    linked.url = url
            if any(cells):
                yield f"row {number} of {sheet.title}", cells


def _text(value: object) -> str:
    if value is None or value in ERROR_CODES:
        return ""
    if isinstance(value, int | float):
        return str(+value).removesuffix(".0")  # the sign turns a truth value into 1 or 0
    return _CONTROL_CHARACTER.sub(lambda code: "" if code[1].upper() == "0D" else " ", str(value))


def _cell_links(archive: Archive, part: str) -> dict[str, str]:
    """Return the URL of each linked cell, which openpyxl does not read when it streams a sheet."""
    data, targets = archive.read(part), office.relations(archive, part)
    links = {
        link.get("ref", "").partition(":")[0]: target.target
        for link in (xml.stream(data, part, "{*}hyperlink") if targets else ())
        if (target := targets.get(xml.attribute(link, "id")))
    }
    for row in xml.stream(data, part, "{*}row") if b"HYPERLINK(" in data else ():
        for cell in row:
            if formula := _LINK_FORMULA.match(cell.findtext("{*}f") or ""):
                links[cell.get("r", "")] = formula[1]
    return links


@contextmanager
def _as_read_error() -> Iterator[None]:
    """Report a damaged workbook, for which openpyxl has no exception of its own."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, SyntaxError, OSError):
        raise ReadError("The workbook is damaged. Open it in Excel and save it again.") from None
