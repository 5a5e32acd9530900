"""Splits off the author or publisher that a reading list puts before a title."""

import re

_CREDITED = re.compile(r"""([^"“„«]{2,150}?(?::|['’]s|s['’]))\s*["“„«]\s*(\S.*)""")


def split_credit(title: str) -> tuple[str, str]:
    """The credit, if any, and the work's own title.

    >>> split_credit('Open College: Ann Lee’s "Tides"')
    ('Open College: Ann Lee’s', 'Tides')
    """
    credited = _CREDITED.fullmatch(title)
    return (credited[1], credited[2].rstrip('"”“» ')) if credited else ("", title)
