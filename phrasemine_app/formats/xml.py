"""Parses untrusted XML: no entity is resolved, and nothing outside the bytes is loaded."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any, TypeAlias

from lxml import etree

from phrasemine_app.formats.document import ReadError

Element: TypeAlias = etree._Element

_SAFE: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_MAX_TAGS = 3_000_000
"""A tree takes over a hundred bytes of memory for each tag, however short the tag."""


def parse(data: bytes, name: str) -> Element:
    if data.count(b"<") > _MAX_TAGS:
        raise ReadError(f"{name} has more than the limit of {_MAX_TAGS:,} XML tags. Split it up.")
    try:
        root = etree.fromstring(data.lstrip(), etree.XMLParser(**_SAFE))
    except etree.XMLSyntaxError as error:
        raise _damaged(name, error) from None
    _refuse_entities(root, name)
    return root


def stream(data: bytes, name: str, tag: str) -> Iterator[Element]:
    """Each `tag` element as it is completed, forgetting the ones before it."""
    try:
        for count, (_, element) in enumerate(etree.iterparse(BytesIO(data), tag=tag, **_SAFE)):
            if not count:
                _refuse_entities(element, name)
            yield element
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise _damaged(name, error) from None


def serialised(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def local(element: Element) -> str:
    """The tag without its namespace, which differs between versions of most formats."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str) -> str:
    """The value of an attribute in any namespace, or "" if it or the element is missing."""
    for key, value in () if element is None else element.items():
        if str(key).rpartition("}")[2] == name:
            return str(value)
    return ""


def number(element: Element | None, name: str) -> int:
    """The value of an attribute as a whole number, or 0 if it is not one."""
    given = attribute(element, name)[:18]
    return int(given) if given.removeprefix("-").isdecimal() else 0


def remove(element: Element) -> None:
    """Take an element out of its tree, with the text that follows it."""
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def text(element: Element | None, path: str) -> str:
    """The text at a path such as `general/title`, in any namespace."""
    steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
    return "" if element is None else (element.findtext(steps) or "").strip()


def _refuse_entities(element: Element, name: str) -> None:
    dtd: Any = element.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():
        raise ReadError(f"{name} declares XML entities, which are not read. Export it again.")


def _damaged(name: str, error: etree.XMLSyntaxError) -> ReadError:
    return ReadError(f"{name} is damaged: its XML breaks at line {error.lineno}. Export it again.")
