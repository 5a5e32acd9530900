"""Colours code, with a few of Pygments' classes."""

import re
from functools import lru_cache
from html import escape
from itertools import groupby
from typing import Any

from selectolax.lexbor import LexborNode

CLASSES = {
    "Token.Keyword": "k",
    "Token.Operator.Word": "k",
    "Token.Name.Tag": "k",
    "Token.Literal.String": "s",
    "Token.Comment": "c",
    "Token.Literal.Number": "m",
    "Token.Name.Builtin": "nb",
    "Token.Name.Function": "nf",
    "Token.Name.Class": "nf",
    "Token.Generic.Prompt": "gp",
}
_LONGEST_LISTING, _LONGEST_LINE, _MOST_CHARACTERS = 60_000, 500, 300_000
"""Past these, code stays plain: Pygments is slow, and some of its patterns are quadratic."""
_MARKED_UP = ":not(pre, code, span, a:empty), pre pre"
"""What an author has put in a listing, and colouring would lose."""
_NAMED = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|sourceCode |brush: ?)(\S+)")
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")


def highlight(root: LexborNode) -> None:
    """Give each listing that names its language `data-language`, and colour it."""
    room = _MOST_CHARACTERS
    for node in reversed(root.css("pre")):
        if not (language := _language(node)):
            continue
        node.attrs["data-language"] = language
        if room <= 0 or node.css_first(_MARKED_UP):
            continue
        code = node.text()
        if len(code) > _LONGEST_LISTING or max(map(len, code.split("\n"))) > _LONGEST_LINE:
            continue
        is_session = language.startswith("py") and code.startswith(">>> ")
        if lexer := _lexer("pycon" if is_session else language):
            room -= len(code)
            node.inner_html = f"<code>{_coloured(code, lexer)}</code>"


def _language(listing: LexborNode) -> str:
    """Return the language that a listing, its `code` or a wrapper around it names."""
    parent = listing.parent
    for node in filter(
        None, (listing, listing.css_first("code"), parent, parent and parent.parent)
    ):
        given = node.attributes
        named = _NAMED.search(given.get("class") or "")
        name = given.get("data-language") or given.get("data-lang") or (named[1] if named else "")
        if found := _LANGUAGE.match(name):
            return found[0].lower()
    return ""


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        name = "python" if language.startswith("ipython") else language
        return get_lexer_by_name(name, stripnl=False, startinline=True)
    except ClassNotFound:
        return None


def _coloured(code: str, lexer: Any) -> str:
    tokens = list(lexer.get_tokens(f"{code}\n"))
    if "".join(text for _, text in tokens) != f"{code}\n":  # a lexer may drop or change text
        return escape(code)
    tokens[-1] = (tokens[-1][0], tokens[-1][1][:-1])
    pieces = []
    for name, run in groupby(tokens, lambda token: _class(token[0])):
        text = escape("".join(text for _, text in run))
        pieces.append(f'<span class="{name}">{text}</span>' if name else text)
    return "".join(pieces)


@lru_cache(maxsize=512)
def _class(token: Any) -> str:
    return CLASSES.get(str(token)) or (_class(token.parent) if token.parent else "")
