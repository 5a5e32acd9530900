"""Decodes bytes into text, and normalises typeset text for searching."""

import re
import string
import unicodedata
from collections.abc import Iterator
from io import BytesIO, StringIO, TextIOWrapper

from phrasemine_app.formats import misdecoding
from phrasemine_app.formats.document import ReadError

_PLAIN = string.printable.encode() + b"\x1b"  # the escape that starts a terminal's colour code
_LIGATURES = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_CONTROLS = r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
# Soft hyphens, zero-width signs, lone surrogates and the private glyphs of symbol fonts.
_INVISIBLE = r"\xad\u200b\u2060-\u2064\ud800-\uf8ff\ufeff\ufffe\uffff"
_COLOUR_CODE = r"\x1b\[[0-9;?]{0,40}[A-Za-z]"
_ODD = re.compile(rf"{_COLOUR_CODE}|[{_CONTROLS}{_INVISIBLE}\ufb00-\ufb06]")
_MOST_MARKS = 30
"""On one letter, as in Unicode's stream-safe format. Sorting them takes quadratic time."""
_LONG_RUN_OF_SIGNS = re.compile(
    rf"[^\0-\u02ff](?:[^\w\s\0-\u02ff]|[\uff9e\uff9f]){{{_MOST_MARKS},}}"
)


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, with `\\n` ending its lines."""
    return "".join(decoded_lines(data))


def decoded_lines(data: bytes) -> Iterator[str]:
    is_plain = not data.translate(None, _PLAIN)
    lines = TextIOWrapper(BytesIO(data), "ascii") if is_plain else StringIO(_decoded(data), None)
    return (line.lstrip("\ufeff").replace("\0", "") for line in lines)


def _decoded(data: bytes) -> str:
    import chardet

    # Left to choose among DOS and mainframe code pages too, it misreads short Western texts.
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data), prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise ReadError("The file does not hold text. Check its extension, or save it as UTF-8.")
    is_unicode = encoding.lower().startswith(("utf", "ascii"))
    if not is_unicode:
        _refuse_damaged_utf8(data)
    try:
        text = data.decode(encoding) if is_unicode else misdecoding.likeliest(data, encoding)
    except UnicodeError:
        raise ReadError("The file's text encoding is damaged or mixed. Save it as UTF-8.") from None
    return misdecoding.restored(text)


def _refuse_damaged_utf8(data: bytes) -> None:
    """Refuse UTF-8 with a stray byte, which chardet would take for another encoding.

    Text that is truly in another encoding seldom forms a UTF-8 character by chance.
    """
    text = data.decode(errors="replace")
    stray = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    if sound >= stray > 0:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise ReadError(
            f"The file is UTF-8, but line {line:,} has a character in another encoding. "
            "Type that character again, and save the file as UTF-8."
        )


def mend(text: str) -> str:
    """Spell ligatures out, compose accents and drop invisible characters."""
    return composed(_ODD.sub(lambda odd: _LIGATURES.get(odd[0], ""), text))


def composed(text: str) -> str:
    """Normalise to NFC, after dropping the marks past the 30th on any one letter."""
    return unicodedata.normalize("NFC", _LONG_RUN_OF_SIGNS.sub(_thinned, text))


def _thinned(run: re.Match[str]) -> str:
    kept, rest = run[0][:_MOST_MARKS], run[0][_MOST_MARKS:]
    signs = (c for c in rest if not unicodedata.combining(unicodedata.normalize("NFKD", c)[0]))
    return kept + "".join(signs)


def tidy(text: str) -> str:
    """Return `text` mended and on one line, with single spaces."""
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    if text.isprintable() and unicodedata.is_normalized("NFKC", text):
        return text.strip()  # most text needs no mending, and these checks are far cheaper
    return " ".join(mend(text).split())
