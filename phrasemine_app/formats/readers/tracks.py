"""Rewrites SRT or WebVTT captions as a WebVTT track for a player, with only the cues' words."""

import re
from html import escape, unescape

from phrasemine_app.formats.characters import decode

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3})\d*)?"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*\n?", re.MULTILINE)
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt|\d+:\d+)\b[^<>]*>|\{\\[^{}]*\}", re.I)
_NO_CUE = re.compile(r"\s*(?:NOTE|STYLE|REGION)(?:\s|$)")


def as_track(data: bytes) -> str:
    cues = ["WEBVTT"]
    for block in re.split(r"\n{2,}|\n[ \t]+\n(?=NOTE\s)", decode(data)):
        timings = [] if _NO_CUE.match(block) else list(_TIMING.finditer(block))
        for timing, following in zip(timings, [*timings[1:], None], strict=False):
            text = block[timing.end() : following and following.start()]
            lines = [unescape(_MARKUP.sub("", line)).strip() for line in text.splitlines()]
            if following and lines and lines[-1].isdecimal():  # the next cue's number
                lines.pop()
            if words := "\n".join(filter(None, "\n".join(lines).splitlines())):
                start, end = _time(*timing.groups()[:4]), _time(*timing.groups()[4:])
                cues.append(f"{start} --> {end}\n{escape(words, quote=False)}")
    return "\n\n".join(cues) + "\n"


def _time(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> str:
    return f"{int(hours or 0):02}:{int(minutes):02}:{int(seconds):02}.{fraction or '':0<3}"
