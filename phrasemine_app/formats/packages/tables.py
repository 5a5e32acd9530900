"""Tables as rows of text: finds their header, and reads them from CSV."""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice

from phrasemine_app.formats.characters import decoded_lines

Table = Iterator[tuple[str, list[str] | str]]
"""For each row: where it is, and its cells or else what is wrong with it."""
HeaderTest = Callable[[list[str]], int]
"""How many columns it knows in a row, or just whether the row is a header."""

HEADER_WITHIN = 30


class Linked(str):
    """The text of a cell that is a link."""

    url: str


def find_header(table: Table, is_header: HeaderTest) -> list[str] | None:
    """Consume the table as far as its header, past any title rows."""
    for _, cells in islice(table, HEADER_WITHIN):
        if isinstance(cells, list) and is_header(cells):
            return cells
    return None


def named_columns(names: list[str], wanted: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The column of each field that is there, by the first of its names that the header has."""
    return {
        field: names.index(name)
        for field, aliases in wanted.items()
        if (name := next((alias for alias in aliases if alias in names), None))
    }


def read_delimited(data: bytes, is_header: HeaderTest) -> Table:
    """Yield the rows of a CSV file from its header on, detecting the delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), len(data)))
    lines = decoded_lines(data)
    opening = list(islice(lines, HEADER_WITHIN))
    # The delimiter is the one that makes a header. One cell that reads "Content" may be a title.
    headers = [
        ((known > 1, len(cells) > 1), -number, len(cells), delimiter)
        for number, line in enumerate(opening)
        for delimiter in ";\t|,"
        for cells in [next(csv.reader([line[:10_000]], delimiter=delimiter), [])]
        if (known := is_header(cells))
    ]
    if not headers:
        return
    _, above, width, delimiter = max(headers, key=lambda header: (*header[:3], header[3] == ","))
    rest = chain(opening[-above:], lines)
    reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        where = f"line {reader.line_num + 1 - above}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield where, "has a quotation mark that is not closed or doubled. Correct it."
            continue
        if any(map(str.strip, cells[width:])):
            yield (
                where,
                f"has more cells than the header. Put quotes round text with “{delimiter}”.",
            )
        else:
            yield where, cells
