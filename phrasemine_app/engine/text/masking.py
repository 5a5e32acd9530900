r"""Blanks out what stands in a text without being its words: markup, speakers and file names.

>>> mask(r"The slope $\frac{dy}{dx}$ is steep")
'The slope  ·  is steep'
"""

from collections import Counter

import regex

from phrasemine_app.engine.text.analysis import MARKS, Level
from phrasemine_app.engine.text.generic_words import DIVISIONS

NUMERAL_ONE = "I_"
"""Stands for the "I" of "World War I", which would otherwise be taken for the pronoun."""

_GAP = " · "
_LATEX = regex.compile(
    r"\$\$?[^$\\\x01-\x05]{0,80}\\[^$\x01-\x05]{1,800}\$\$?"
    r"|\\(?:begin|end|label|ref|cite|usepackage)\{[^{}]{0,60}\}|\\[A-Za-z]+"
)
_SPEAKER = regex.compile(r": (?<=\b((?:\p{Lu}[\p{L}'’-]{1,20} ){0,2}\p{Lu}[\p{L}'’-]{1,20}): )")
_TURNS = 4
"""A name before a colon is a speaker's if a text has it so this often."""
_NAME = r"\p{Lu}\p{Ll}+"
_NUMERAL = regex.compile(
    rf" I\b(?![.'’/-]\w)(?:(?<={_NAME} {_NAME} I)|(?<=\p{{L}}{{3}} I)(?=[.,:;)]| and | is )"
    rf"|(?<={_NAME} I)(?=$| [\x01-\x05]| {_NAME}))"
)
_STAMP = regex.compile(r"\w*\d{6}[\w.-]*")
_FORMAT = regex.compile(
    r"(?i)\b(?:\L<divisions> (?:\d+|x)|end[ -]of[ -]\L<divisions>)\b"
    r"|(?: [-–—|] |: |[(\[])(?:solution|answer)s?[)\]]? *$",
    divisions=[*DIVISIONS.split(), "step"],
)
"""What a title says of a resource's place or kind, as in "Module 2 quiz (answers)"."""
_EXTENSION = regex.compile(
    r"\.(?<=\w\.)(?:csv|docx?|html?|ipynb|md|mp[34]|pdf|png|pptx?|py|srt|txt|vtt|xlsx?|zip)\b"
)
_FILE_SUFFIX = regex.compile(r"(?<=^ *[\p{Ll}\d_-]+)(?:[_-]?\d+)?\.\p{Ll}{1,4} *$")
"""What ends a title that is a file's name, such as `error2.php`."""
_JOINING_DASH = regex.compile(r"–(?<=\p{L}–)(?=\p{L})")
"""As in "Navier–Stokes", which is one name."""
_RUN_TOGETHER = regex.compile(r"\b\p{L}*\p{Ll}\p{Lu}\p{L}+")
_TITLE_PARTS = regex.compile(r"(: | [|–—-] |[()])")
_PUBLISHER = regex.compile(
    r"\b(?:Academy|Boundless|College|Coursera|Institute|LibreTexts|OpenCourseWare|OpenStax|TEDx?"
    r"|Universi(?:dad|dade|tät|té|ty)|Wiki(?:books|pedia|versity)|YouTube)\b"
)
_NUMBER = regex.compile(r"\d+(?:\.\d+)*")
_LETTERED = regex.compile(r"\p{Ll}{2} [A-H](?= *$)")
"""The end of "Objects B", the second of a series, or of "Vitamin B", which its text says too."""
_WORD = regex.compile(r"\p{L}+")
_BRIEF = 500


def mask(text: str) -> str:
    """Return the text of an `Analysis` with a break in place of all that may name nothing."""
    if text.startswith(MARKS[Level.TITLE]):
        end = min((at for mark in MARKS if (at := text.find(mark, 1)) > 0), default=len(text))
        text = text[0] + _mask_title(text[1:end], text[end:]) + text[end:]
    text = _EXTENSION.sub(_GAP, text)
    if "–" in text:
        text = _JOINING_DASH.sub("-", text)
    if "\\" in text:
        text = _LATEX.sub(_GAP, text)
    for name, turns in Counter(_SPEAKER.findall(text)).most_common():
        if turns >= _TURNS:
            text = text.replace(f" {name}: ", _GAP)
    return _NUMERAL.sub(f" {NUMERAL_ONE}", text) if " I" in text else text


def _mask_title(title: str, rest: str) -> str:
    title = _FORMAT.sub(_GAP, _FILE_SUFFIX.sub(_GAP, title))
    parts = _TITLE_PARTS.split(title)
    if len(parts) > 1:
        title = "".join(_GAP if _PUBLISHER.search(part) else part for part in parts)
    is_file_name = len(_NUMBER.findall(title)) > 1 or title.islower()
    title = _STAMP.sub(_GAP, title)
    if len(rest) > _BRIEF and (lettered := _LETTERED.search(title)) and lettered[0] not in rest:
        title = title.rstrip()[:-1]
    suspects = _WORD if is_file_name else _RUN_TOGETHER
    if len(rest) > _BRIEF and suspects.search(title):
        # A file's name is full of codes, which the text itself does not use.
        said = rest.lower()
        title = suspects.sub(lambda word: word[0] if _is_said(word[0], said) else _GAP, title)
    return title


def _is_said(word: str, text: str) -> bool:
    """Whether a text has a word, in any inflection unless it is short."""
    word = word.lower()
    return f" {word[:-2]}" in text if len(word) > 5 else f" {word} " in text or f" {word}s " in text
