"""Reads a program. Learners see all of it, and its comments and names are what is mined."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

from msgspec.structs import replace
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, String

from phrasemine_app.blocks import Block
from phrasemine_app.formats.characters import decode, mend, tidy
from phrasemine_app.formats.document import MB, Document, check_size
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.readers.hiding.cells import shown_of_script

_LARGEST = 2 * MB
_LONGEST_LINE = 500
"""A longer line is data or minified, and some of Pygments' patterns are quadratic."""
_SIGNS = re.compile(r"""^\s*(?:[rRuU]?(?:"{3}|'{3})|[#%;/*!'-]+)|(?:"{3}|'{3}|[*/#=-]+)\s*$""")
_NOT_PROSE = re.compile(r"[=;{}\[\]]|\w\(|>>>|://|-\*-|^@|^Created on |^\w+:?$")
"""A comment with these is code that was switched off, an address or an editor's stamp."""
_LEGAL = re.compile(r"(?i)copyright|licen[cs]ed under|SPDX-|all rights reserved")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{2,}(?![a-z])")


def read(data: bytes, language: str, title: str) -> Document:
    """Read a program in one of Pygments' languages.

    Unlike any other document's, its blocks are not its HTML's text, whose keywords would make
    all programs alike.
    """
    check_size(len(data), _LARGEST, "The program")
    code, withheld = shown_of_script(mend(decode(data)))
    markup = f'<pre data-language="{language}">{escape(code)}</pre>'
    document = document_from_html(markup, kind="code", title=title, withheld=withheld)
    return replace(document, blocks=list(_blocks(code, language)) or document.blocks)


def _blocks(code: str, language: str) -> Iterator[Block]:
    short = "\n".join(line for line in code.split("\n") if len(line) <= _LONGEST_LINE)
    tokens = get_lexer_by_name(language, startinline=True).get_tokens(short)
    seen: set[str] = set()
    for role, run in groupby(_parts(tokens), lambda part: part[0]):
        texts = [text for _, text in run]
        if role == "comment":
            yield from _paragraphs("\n".join(texts))
        elif role == "definition":
            yield from (Block(words, "item") for name in texts if (words := _spelled_out(name)))
        elif new := [text for text in dict.fromkeys(texts) if text not in seen]:
            seen.update(new)
            yield Block(tidy(", ".join(new)), "code")


def _parts(tokens: Iterator[tuple[Any, str]]) -> Iterator[tuple[str, str]]:
    """Yield each comment, each name that is defined, and the other names and the strings."""
    for kind, text in tokens:
        is_directive = kind in Comment.Preproc or kind in Comment.PreprocFile
        if kind in String.Doc or (kind in Comment and not is_directive):
            if kind not in Comment.Hashbang:
                yield "comment", text.rstrip("\n")
        elif kind in (Name.Function, Name.Class):
            yield "definition", text
            yield "name", text
        elif kind in Name and kind not in Name.Builtin and kind not in Name.Function.Magic:
            if words := _spelled_out(text):
                yield "name", text if words == text.lower() else f"{text} ({words})"
        elif kind in String and kind not in String.Escape and _WORD.search(text):
            yield "name", text.strip("\"'")


def _paragraphs(comment: str) -> Iterator[Block]:
    if _LEGAL.search(comment):
        return
    lines = (_SIGNS.sub("", line).strip() for line in comment.split("\n"))
    for has_words, run in groupby(lines, lambda line: bool(_WORD.search(line))):
        for is_code, some in groupby(
            run if has_words else (), lambda s: bool(_NOT_PROSE.search(s))
        ):
            if not is_code:
                yield Block(tidy(" ".join(some)))


def _spelled_out(name: str) -> str:
    """The words of a name: `countWords` and `count_words` both give "count words"."""
    return " ".join(_WORD.findall(name)).lower()
