"""The keys that importing a course's export gives to the pages of Moodle and Open edX."""

import re
from urllib.parse import parse_qsl, unquote

_MOODLE = re.compile(r"https?://[^?#]+/mod/(\w+)/view\.php\?([^#]*)")
_OPEN_EDX = re.compile(r".*block-v1:[^/]+[+ ]type@([\w-]+)[+ ]block@([^/?#&]+)")


def key_of(address: str) -> str:
    """Return the key of the page at an LMS's address, or "" for any other name.

    >>> key_of("https://moodle.example/mod/book/view.php?id=14&chapterid=3")
    'book_14/3'
    >>> key_of("https://edx.example/xblock/block-v1:U+Bio+2026+type@vertical+block@cells")
    'vertical/cells'
    """
    if page := _MOODLE.match(address):
        query = dict(parse_qsl(page[2]))
        part = query.get("chapterid") or query.get("pageid")
        return "/".join(filter(None, [f"{page[1]}_{query['id']}", part])) if "id" in query else ""
    block = _OPEN_EDX.match(unquote(address[:2000]))
    return f"{block[1]}/{block[2]}" if block else ""
