"""The other sites whose videos and pictures a page shows once a learner asks for them."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

_YOUTUBE, _VIMEO = "https://www.youtube-nocookie.com", "https://player.vimeo.com"
_ON_YOUTUBE = re.compile(
    r"https?://(?:(?:www\.|m\.)?youtube\.com/(?:watch\?(?:[^#]*&)?v=|shorts/|embed/)|youtu\.be/)"
    r"([\w-]{11})(?<!videoseries)(?![\w-])",
    re.ASCII,
)
_ON_VIMEO = re.compile(r"https?://(?:www\.)?vimeo\.com/(\d+)(?:/(\w+))?(?:[?#]|/?$)", re.ASCII)
_TIME = re.compile(r"(?:(\d{1,3})h)?(?:(\d{1,4})m)?(?:(\d{1,6})s?)?", re.ASCII)


class Embed(NamedTuple):
    site: str
    """Its name, as people know it."""
    player: str
    """The URL for a frame, which starts playing."""


def embed(url: str) -> Embed | None:
    """Return the player for the URL of a video's own page on YouTube or Vimeo."""
    if video := _ON_YOUTUBE.match(url):
        query = urlencode({"autoplay": 1, "rel": 0, "start": _start(url)})
        return Embed("YouTube", f"{_YOUTUBE}/embed/{video[1]}?{query}")
    if video := _ON_VIMEO.match(url):
        query = urlencode({"autoplay": 1, "dnt": 1} | ({"h": video[2]} if video[2] else {}))
        return Embed("Vimeo", f"{_VIMEO}/video/{video[1]}?{query}#t={_start(url)}s")
    return None


def content_policy(own: str = "'self'") -> str:
    """Return a Content-Security-Policy under which the pages work, given the site's own sources."""
    return (
        f"default-src {own}; img-src {own} data: https:; frame-src {own} {_YOUTUBE} {_VIMEO}; "
        "object-src 'none'; base-uri 'none'"
    )


def _start(url: str) -> int:
    """Return the second at which a URL starts its video, which it gives as `t=83` or `t=1m23s`."""
    parts = urlsplit(url)
    given = parse_qs(f"{parts.query}&{parts.fragment}")
    time = _TIME.fullmatch((given.get("t") or given.get("start") or [""])[0])
    hours, minutes, seconds = (int(each or 0) for each in time.groups()) if time else (0, 0, 0)
    return 3600 * hours + 60 * minutes + seconds
