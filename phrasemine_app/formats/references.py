"""Relative URLs between the files of one folder or export, and the paths that they mean."""

import posixpath
import re
from urllib.parse import quote, unquote

from phrasemine_app.formats.characters import composed

_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


def normalised(url: str) -> str:
    """A relative URL as a path, without its query and fragment. It is "" for any other URL.

    `./fig/cell%201.png?raw=1` gives `fig/cell 1.png`, and `https://example.org/` gives "".
    """
    bare = re.split("[?#]", url.strip(), maxsplit=1)[0]
    if not bare or _ELSEWHERE.match(bare):
        return ""
    return composed(posixpath.normpath(unquote(bare).replace("\\", "/").replace("\0", "")))


def resolve(base: str, url: str) -> str:
    """The path that a URL means in the file at the path `base`, or "" if it is not relative."""
    path = normalised(url)
    return path and posixpath.normpath(posixpath.join("/", base, "..", path)).lstrip("/")


def relative(base: str, target: str) -> str:
    """The URL by which the file at the path `base` refers to the one at `target`."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{base}")), errors="replace")
