"""SRT and WebVTT captions, joined into paragraphs that keep the time at which they start."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape, unescape
from typing import NamedTuple

from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import Document, Limits, ReadError, Withheld
from phrasemine_app.formats.markup.documents import document_from_html

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d+))?"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*(?:{_TIME})?")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt|\d+:\d+)\b[^<>]*>|\{\\[^{}]*\}", re.I)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]{1,60})>")
_SOUND = re.compile(r"(?<!\w)\[[^\W\d][\w ]{2,30}\]|♪")
_LABEL = re.compile(r"(>> ?|- )?(?:([^\W\d_][\w.,'’()/ -]{0,50}?)[:：](?: |$|(?<=：)))?")
"""A sign that the speaker changes, and what may be the new one's name."""
_ROLE = re.compile(
    r"(?:prof(?:essor)?|dr|teacher|instructor|lecturer|presenter|student|audience(?: member)?|"
    r"speaker|narrator|voice-?over|host|interviewer|moderator|man|woman)\.?(?: [\w.'’-]+){0,3}",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(?:\n[ \t]*\n|\AWEBVTT.*\n)NOTE(?=\s)(.*(?:\n.*\S.*)*)")
_TOOL_NOTE = re.compile(
    r"(?:confidence|duration|language|recognizability|paragraph)\b\W*\S*|[\da-f-]{36}|", re.I
)
"""What a transcription service notes beside its cues."""
_SENTENCE_ENDS = ".?!。？！"
_KEEPS_CAPITALS = re.compile(r"I|\w*\d\w*|(?!MRS?$|DR$|ST$|HM+$)[B-DF-HJ-NP-TV-XZ]{2,}")
"""In captions that are all in capitals: the pronoun, and what cannot be a spoken word."""
_SHORTEST, _LONGEST = 250, 900
"""In characters: a paragraph ends with the first sentence past one, or else at the other."""
_MOST_ROWS = 8
"""Of roll-up captions, on the screen at once."""


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class _Speech(NamedTuple):
    second: int
    text: str
    speaker: str = ""
    """The name that the line gives, if any."""


def read(data: bytes, limits: Limits) -> Document:
    text = decode(data)
    if "-->" not in text:
        raise ReadError("The file has no timed captions. Export it again as SRT or VTT.")
    speech = _in_sentence_case(_with_speakers(list(_unrolled(_cues(text)))))
    commented = any(not _TOOL_NOTE.fullmatch(note.strip()) for note in _NOTE.findall(text))
    withheld: set[Withheld] = {"comments"} if commented else set()
    return document_from_html("".join(_paragraphs(speech)), kind="captions", withheld=withheld)


def as_track(data: bytes) -> str:
    """Rewrite captions as WebVTT for a player, with the cues' words and none of the notes."""
    blocks = ["WEBVTT"]
    for start, end, lines in _cues(decode(data)):
        spoken = filter(None, (tidy(unescape(_MARKUP.sub("", line))) for line in lines))
        if words := escape("\n".join(spoken), quote=False):
            blocks.append(f"{_timestamp(start)} --> {_timestamp(end)}\n{words}")
    return "\n\n".join(blocks) + "\n"


def _cues(text: str) -> list[_Cue]:
    """Return the cues, without the file's header, its notes and styles, and the cues' names."""
    lines = [line.strip() for line in text.split("\n")]
    filled = [(number, line) for number, line in enumerate(lines) if line]
    cues: list[_Cue] = []
    in_cue = False
    for (number, line), (_, following) in zip(filled, [*filled[1:], (0, "")], strict=False):
        opens_block = number == 0 or not lines[number - 1]
        if timing := _TIMING.match(line):
            cues.append(_Cue(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]), []))
            in_cue = True
        elif opens_block and re.match(r"(?:NOTE|STYLE|REGION)(?:\s|$)", line):
            in_cue = False
        elif in_cue:
            touches = bool(following) and lines[number + 1] == following
            # A number that stands apart from the next timing, and under its own, is speech.
            names_cue = (opens_block or touches) if line.isdecimal() else (opens_block and touches)
            if not (names_cue and _TIMING.match(following)):
                cues[-1].lines.append(line)
    return cues


def _seconds(
    hours: str | None, minutes: str | None, seconds: str | None, part: str | None
) -> float:
    whole = int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds or 0)
    return whole + float(f"0.{(part or '')[:3]}")


def _timestamp(seconds: float) -> str:
    minutes = int(seconds // 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds % 60:06.3f}"


def _unrolled(cues: list[_Cue]) -> Iterator[_Speech]:
    """Yield each line once, though roll-up captions show it again as it moves up or grows."""
    shown: list[str] = []
    pending: list[_Speech] = []
    end = 0
    for cue in cues:
        lines = [
            line for line in (_spoken(int(cue.start), line) for line in cue.lines) if line.text
        ]
        texts = [line.text for line in lines]
        # A lone line that comes again after a pause was said again.
        rolls = int(cue.start) <= end + 1 or max(len(shown), len(texts)) > 1
        again = _overlap(shown, texts) if rolls else 0
        if again:
            pending[-1] = pending[-1]._replace(text=texts[again - 1])
        if lines[again:]:
            yield from pending
            pending = lines[again:]
        shown, end = texts or shown, int(cue.end)
    yield from pending


def _spoken(second: int, line: str) -> _Speech:
    voice = _VOICE.search(line)
    text = tidy(_SOUND.sub("", unescape(_MARKUP.sub("", line))))
    return _Speech(second, text, tidy(unescape(voice[1])) if voice else "")


def _overlap(shown: list[str], lines: list[str]) -> int:
    """Count the lines at the top of a cue that were at the bottom of the one before."""
    for count in range(min(len(shown), len(lines), _MOST_ROWS), 0, -1):
        last, grown = shown[-1], lines[count - 1]
        goes_on = last[-1] not in _SENTENCE_ENDS and grown.startswith(f"{last} ")
        if shown[-count:-1] == lines[: count - 1] and (grown == last or goes_on):
            return count
    return 0


def _with_speakers(speech: list[_Speech]) -> list[_Speech]:
    """Take speakers' names out of their lines. A term before a colon, as in "DNA: ...", stays."""
    labels = [label for line in speech if (label := _LABEL.match(line.text))]
    counts = Counter(label[2] for label in labels if label[2])
    names = {label[2] for label in labels if label[2] and _is_name(label, counts, len(speech))}
    found, speaker = [], ""
    for line, label in zip(speech, labels, strict=True):
        is_named = label[2] in names
        speaker = label[2] if is_named else line.speaker or speaker
        if text := line.text[label.end() if is_named else max(label.end(1), 0) :]:
            found.append(_Speech(line.second, text, speaker))
            speaker = ""
    return found


def _is_name(label: re.Match[str], counts: Counter[str], lines: int) -> bool:
    name, said = label[2], label.string[label.end() :]
    words = name.partition("(")[0].split()
    if len(words) > 5:
        return False
    # A meeting's transcript names nearly every line, and far fewer people than it has lines.
    if counts.total() * 2 > lines > 2 and (counts[name] > 1 or counts.total() > 4 * len(counts)):
        return True
    if not (words[0][0].isupper() and not words[-1][0].islower()):
        return False
    if (label[1] or "").startswith(">>") or _ROLE.fullmatch(name):
        return True
    if said[:1].islower() or any(map(str.isdigit, name)):
        return False
    stands_out = name.isupper() and not said.isupper()
    return counts[name] > 2 or (len(words) > 1 and (stands_out or counts[name] > 1))


def _in_sentence_case(speech: list[_Speech]) -> list[_Speech]:
    """Lower captions that are all in capitals, in which every word would pass for an acronym."""
    whole = " ".join(line.text for line in speech)
    if len(whole) < 40 or sum(map(str.islower, whole)) * 50 >= sum(map(str.isupper, whole)):
        return speech
    opens = True

    def cased(word: re.Match[str]) -> str:
        nonlocal opens
        text, was_first, opens = word[1], opens, bool(word[2])
        if not _KEEPS_CAPITALS.fullmatch(text):
            text = text.capitalize() if was_first else text.lower()
        return text + (word[2] or "")

    words = re.compile(r"(\w+)([.?!]+(?!\w))?")
    return [line._replace(text=words.sub(cased, line.text)) for line in speech]


def _paragraphs(speech: Iterable[_Speech]) -> Iterator[str]:
    """Write a section for each paragraph. A new speaker starts one, and is named at its head."""
    speaker, length = "", 0
    for line in speech:
        changes = line.speaker not in ("", speaker)
        if changes and length:
            yield "</p></section>"
            length = 0
        yield " " if length else f'<section data-place="t={line.second}"><p>'
        if changes:
            speaker = line.speaker
            yield f'<cite class="speaker">{escape(speaker)}:</cite> '
        yield escape(line.text)
        length += len(line.text)
        if length > _LONGEST or (length > _SHORTEST and line.text[-1] in _SENTENCE_ENDS):
            yield "</p></section>"
            length = 0
    yield "</p></section>" * bool(length)
