"""Notices text that was decoded with the wrong encoding, and puts it right or refuses it."""

import re
from contextlib import suppress

from phrasemine_app.formats.document import ReadError

_OTHER_WESTERN = ("mac_roman", "cp850")
"""What Excel writes as "CSV (Macintosh)" and "CSV (MS-DOS)". Detectors take them for Windows'."""
_SAMPLE = 200_000
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_OUT_OF_PLACE = re.compile(
    r"[\x80-\x9f\ufffd]|ƒ(?=[a-z])"
    # Inside a word: a capital, a sign, or a letter of another script.
    r"|(?<=[a-z])[À-ÖØ-ÞŠŒŽŸ]"
    r"|(?<=[A-Za-z])[^\0-\x7fÀ-ÖØ-öø-ɏḀ-ỿ\u0300-\u036f‘’´–—…·\xa0\xad“”](?=[a-z])"
)
_WINDOWS_SIGNS = bytes(range(0x80, 0xA0)).decode("cp1252", "ignore")
_AS_BYTES = {ord(sign): sign.encode("cp1252")[0] for sign in _WINDOWS_SIGNS}
_TWICE_ENCODED = re.compile(rf"[Â-ô][\x80-\xbf{_WINDOWS_SIGNS}]")
_LOST_ACCENT = re.compile(
    r"(?<=[^\W\d_])[\x80-\x84\x86-\x90\x98-\x9f\ufffd](?!(?:s|t|d|m|re|ve|ll)\b)(?=[^\W\d_])"
)
_OEM_CODE_PAGE = re.compile(r"(?i)(?:cp|ibm)(?:850|852|866|932|949)|gb18030|big5.*")
_NOT_WESTERN = re.compile(r"[^\0-\x7fÀ-ÖØ-öø-ÿ°ºª]|[^\0-\x7f]{3}|(?<![A-Za-z])[^\0-\x7f]{2}")
_SEVERAL = 2
_LETTERS_PER_ACCENT = 500
"""A text with fewer damaged words than this makes is English with a foreign name or two."""


def likeliest(data: bytes, guess: str) -> str:
    """Decode bytes that are not Unicode as a detector guessed, unless that garbles words."""
    sample = data[:_SAMPLE]
    guessed = sample.decode(guess, "replace")
    if 3 * len(_NOT_ASCII.findall(guessed)) > len(re.findall("[A-Za-z]", guessed)) + 10:
        return data.decode(guess)  # it is not in the Latin script
    # Only old Macintosh programs end their lines with a carriage return alone.
    from_mac = b"\r" in data and b"\n" not in data
    choices = (_OTHER_WESTERN[0], guess) if from_mac else (guess,)
    faults = {
        encoding: len(_OUT_OF_PLACE.findall(sample.decode(encoding, "replace")))
        for encoding in (*choices, *_OTHER_WESTERN)
    }
    best = min(faults, key=faults.__getitem__)
    if best not in choices and 4 * faults[guess] < len(_NOT_ASCII.findall(guessed)):
        best = guess  # a sign here and there, such as "m²", is no garbling
    if faults[best] >= max(_SEVERAL, len(_NOT_ASCII.findall(guessed)) / 2):
        raise ReadError(
            "The file's accented letters are in an encoding that cannot be told. Save it as UTF-8."
        )
    return data.decode(best)


def restored(text: str) -> str:
    """Undo an earlier program's reading of UTF-8 as Windows-1252. Refuse lost accents."""
    if len(_TWICE_ENCODED.findall(text, 0, _SAMPLE)) >= _SEVERAL:
        with suppress(UnicodeError):  # it is undone only if all of the text bears it out
            text = text.lstrip("\ufeff").translate(_AS_BYTES).encode("latin-1").decode()
    sample = text[:_SAMPLE]
    lost = [found.start() for found in _LOST_ACCENT.finditer(sample)]
    sound = sum(map(str.isalpha, _NOT_ASCII.findall(sample)))
    if len(lost) >= max(_SEVERAL, sound, len(sample) / _LETTERS_PER_ACCENT):
        line = sample.count("\n", 0, lost[0]) + 1
        raise ReadError(
            f"The file lost its accented letters, as on line {line:,}, when a program opened it "
            "with the wrong encoding and saved it. Export it again from the original, as UTF-8."
        )
    return text


def of_names(names: list[bytes]) -> str:
    """The code page in which Windows wrote these names in a zip."""
    joined = b" ".join(names)[:_SAMPLE]
    for encoding in ("cp437", "cp850"):
        text = joined.decode(encoding)
        if not (_OUT_OF_PLACE.search(text) or _NOT_WESTERN.search(text)):
            return encoding
    import chardet

    guesses = (each["encoding"] or "" for each in chardet.detect_all(joined, ignore_threshold=True))
    return next((guess for guess in guesses if _OEM_CODE_PAGE.fullmatch(guess)), "cp437")
