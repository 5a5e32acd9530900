"""Catalogues, with one resource to a row: JSON Lines, CSV and XLSX."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain, islice, zip_longest

from msgspec.structs import replace

from phrasemine_app.formats import publication
from phrasemine_app.formats.access import Access
from phrasemine_app.formats.attachments import is_table
from phrasemine_app.formats.characters import decoded_lines, tidy
from phrasemine_app.formats.document import Limits, ReadError, TextFormat, check_size
from phrasemine_app.formats.headings import Keys, slug
from phrasemine_app.formats.packages import learner_data, tables
from phrasemine_app.formats.packages.catalogue_outline import (
    in_given_order,
    section_columns,
    section_of,
)
from phrasemine_app.formats.packages.item import Item, Listing
from phrasemine_app.formats.packages.listings import listed
from phrasemine_app.formats.packages.source import web_url
from phrasemine_app.formats.sections import Section, rank


def _qualified(*names: str) -> list[str]:
    """Return column names such as "lesson-title", with the most specific first."""
    things = ("resource", "item", "document", "video", "page", "lesson", "module", "course")
    return [f"{thing}-{name}" for thing in things for name in names]


# The names that each field goes by, the most exact first.
_NAMES = {
    "id": ("id", "key", "identifier", *_qualified("id"), "code", "slug"),
    "title": ("title", "name", *_qualified("title", "name"), "titel", "título", "titre"),
    "html": ("html",),
    "markdown": ("markdown",),
    "text": ("text", "body", "content", *_qualified("text", "content"), "texto", "texte"),
    "description": (
        *("description", *_qualified("description"), "abstract", "summary"),
        *("beschreibung", "descripción", "descrição"),
    ),
    "url": ("url", "link", "address", "href", *_qualified("url", "link")),
    "order": (
        *("order", "position", "sort-order", "reihenfolge", "orden", "posición", "ordre"),
        *("ordem", "ordine", "volgorde"),
    ),
}
_FORMATS: tuple[TextFormat, ...] = ("html", "markdown", "text")
_CLOSING_TAG = re.compile(r"</(?:p|div|li|h[1-6])>")
_NUMBER = re.compile(r"[-+$€£]?\d[\d.,]*(?:[eE][-+]?\d+|%)?")
_SAMPLE = 50
"""The rows by which a table is told from a data set."""

_Layout = tuple[dict[str, int], dict[int, str]]
"""The column of each field, and the columns that give the section."""
_Record = tuple[dict[str, str], Access, Section]
"""A row's fields, what its other columns say about publishing it, and its section."""
_Row = tuple[str, _Record | str]
"""Where it is in its file, and what it holds or else what is wrong with it."""


def read(name: str, data: bytes, limits: Limits) -> Iterator[Item]:
    return listed(in_given_order(_items(name, data, limits)), Listing("catalogue"))


def is_catalogue(name: str, data: bytes, limits: Limits) -> bool:
    """Whether a file lists resources, unlike a data set or a worksheet."""
    if not is_table(name):
        return True
    headed = map(_under_header, sheets(name, data, limits, _known_columns))
    return any(header and not _is_data(header, rows) for header, rows in headed)


def sheets(
    name: str, data: bytes, limits: Limits, is_header: tables.HeaderTest
) -> Iterator[tables.Table]:
    """Yield the visible sheets of a workbook, or the one table of a CSV file."""
    if name.lower().endswith(".xlsx"):
        from phrasemine_app.formats.packages import xlsx  # openpyxl is slow to import

        yield from xlsx.read(data, limits)
    else:
        yield tables.read_delimited(data, is_header)


def _known_columns(cells: list[str]) -> int:
    return len(_columns(cells))


def _is_data(header: list[str], rows: tables.Table) -> bool:
    """Whether a table is a log, or has measurements of what it names and no texts or links."""
    columns, outline = _layout(header)
    sample = [cells for _, cells in islice(rows, _SAMPLE) if isinstance(cells, list)]
    if learner_data.is_log([header, *sample]):
        return True
    is_ragged = len(header) > 2 and len({len(cells) for cells in sample}) > 1
    if is_ragged and len(columns) == 1 and not columns.keys() & {"title", "url"}:
        return True  # one cell of a table with no header happens to say "Text"
    if not sample or columns.keys() & _FORMATS:
        return False
    if any(isinstance(cell, tables.Linked) for cells in sample for cell in cells):
        return False
    filled = [
        [cell for cell in column if cell.strip()] for column in zip_longest(*sample, fillvalue="")
    ]
    if any(web_url(cell) for cell in dict(enumerate(filled)).get(columns.get("url", -1), ())):
        return False
    measurements = sum(
        2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)
        and not set(cells) <= {"0", "1"}
        for at, cells in enumerate(filled)
        if at not in outline and at not in columns.values()
    )
    if "description" in columns:
        return measurements >= 3
    return measurements >= 2 or ("url" in columns and slug(header[columns["url"]]) == "address")


def _items(name: str, data: bytes, limits: Limits) -> Iterator[tuple[Item, float | None]]:
    """Yield each row's item, with the number in its column for the order."""
    if is_table(name):
        rows = _table_rows(sheets(name, data, limits, _known_columns))
    else:
        rows = _json_rows(_unzipped(data, limits) if name.lower().endswith(".gz") else data)
    keys = Keys()
    count = length = 0
    for count, (where, record) in enumerate(rows, 1):
        if count > limits.rows:
            raise ReadError(f"It has more than the limit of {limits.rows:,} rows. Split it up.")
        # A row that cannot be taken must not replace the resource that an earlier import made.
        failed = Item(f"{name}, {where}", f"{name}, {where}")
        if isinstance(record, str):
            yield replace(failed, error=f"{where.capitalize()} {record}"), None
            continue
        fields, access, section = record
        length += sum(map(len, fields.values()))  # a workbook's rows can share one long text
        check_size(length, limits.file_size, "The catalogue's text")
        item = _item(fields).within(access).under(*section)
        if not (item.title or item.body or item.url):
            item = replace(item, key=keys.claim(item.key or failed.key))
        elif item.key in keys:
            error = f"{where.capitalize()} repeats the id “{item.key}”. Give it one of its own."
            item = replace(item, key=failed.key, error=error)
        else:
            wanted = item.key or slug(item.title) or item.url or slug(item.body) or failed.key
            item = replace(item, key=keys.claim(wanted))
        yield item, rank(fields.get("order"))
    if not count:
        raise ReadError("The catalogue has no rows. Add one for each resource.")


def _item(fields: dict[str, str]) -> Item:
    if not fields.get("text", "").strip():
        fields["text"] = fields.get("description", "")
    filled = [format for format in _FORMATS if fields.get(format, "").strip()]
    format: TextFormat = filled[0] if filled else "text"
    body = fields.get(format, "")
    url = web_url(fields.get("url", ""))
    return Item(
        fields.get("id", ""),
        tidy(fields.get("title", "")) or ("" if body else url),
        body=body,
        format=format,
        url=url,
    )


def _columns(header: Iterable[str]) -> dict[str, int]:
    """Each field's column, if this is a catalogue's header. A class list has only names."""
    names = [slug(cell) for cell in header]
    columns = tables.named_columns(names, _NAMES)
    described = columns.keys() & {*_FORMATS, "description", "url"} or "title" in names
    return columns if described else {}


def _layout(header: Sequence[str]) -> _Layout:
    columns = _columns(header)
    return columns, section_columns(header, columns.values())


def _record(
    fields: dict[str, str], header: Sequence[str], cells: Sequence[object], outline: dict[int, str]
) -> _Record | str:
    try:
        section = section_of(outline, cells)
    except ValueError as error:
        return f"has a section that cannot be used. {error}"
    return fields, publication.access(zip(header, cells, strict=False)), section


def _table_rows(sheets: Iterable[tables.Table]) -> Iterator[_Row]:
    for sheet in sheets:
        header, rows = _under_header(sheet)
        if header is None:
            continue
        columns, outline = _layout(header)
        for where, cells in rows:
            if isinstance(cells, str):
                yield where, cells
            elif cells != header and any(map(str.strip, cells)):
                fields = _table_fields({f: cells[n] for f, n in columns.items() if n < len(cells)})
                yield where, _record(fields, header, cells, outline)


def _under_header(sheet: tables.Table) -> tuple[list[str] | None, tables.Table]:
    """Return a sheet's header and rows, skipping a title row such as "Title, Biology"."""
    opening = list(islice(sheet, tables.HEADER_WITHIN))
    fuller = any(isinstance(cells, list) and len(_columns(cells)) > 1 for _, cells in opening)
    rows = chain(opening, sheet)
    return tables.find_header(rows, lambda cells: len(_columns(cells)) > fuller), rows


def _table_fields(cells: dict[str, str]) -> dict[str, str]:
    fields = {field: cell.strip() for field, cell in cells.items()}
    text = fields.get("text") or fields.get("description", "")
    if _CLOSING_TAG.search(text):  # as an LMS's reports write it
        fields["html"] = fields.get("html") or text
    for cell in (cells.get("url"), cells.get("title")):
        if isinstance(cell, tables.Linked) and not web_url(fields.get("url", "")):
            fields["url"] = cell.url
    return fields


def _json_rows(data: bytes) -> Iterator[_Row]:
    layouts: dict[tuple[str, ...], _Layout] = {}
    for number, line in enumerate(decoded_lines(data), 1):
        if line.strip("\x1a \t\n"):
            yield f"line {number}", _json_fields(line, layouts)


def _json_fields(line: str, layouts: dict[tuple[str, ...], _Layout]) -> _Record | str:
    try:
        record = json.loads(line, strict=False, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        return 'is not a JSON object. Write each resource on one line: {"id", "title", "text"}.'
    names, values = tuple(record), list(record.values())
    if names not in layouts:
        layouts[names] = _layout(names)
    columns, outline = layouts[names]
    if not columns:
        return 'has no "title", "text" or "html". Add them.'
    fields = {}
    for field, position in columns.items():
        value = values[position]
        if isinstance(value, list | dict) and field != "order":
            return f'has a list or an object as its "{names[position]}". Make it a string.'
        # JSON can spell a NUL or half a surrogate pair, which a database cannot store.
        text = "" if value is None else str(value).replace("\0", "")
        fields[field] = text.encode(errors="replace").decode()
    return _record(fields, names, values, outline)


def _unzipped(data: bytes, limits: Limits) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=BytesIO(data)).read(limits.file_size + 1)
    except (OSError, EOFError, zlib.error):
        raise ReadError("The file is damaged or cut short. Compress it again.") from None
    check_size(len(plain), limits.file_size, "Unpacked, the catalogue")
    return plain
