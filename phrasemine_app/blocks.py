"""The form that text takes between the readers, which make it, and the engine, which mines it."""

from typing import Literal

import msgspec

BlockKind = Literal["paragraph", "heading", "item", "term", "code", "note"]


class Block(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A paragraph, heading, list item or table row, piece of code, or speaker's note.

    A `term` is that of a definition list, and the item after it is its definition.
    """

    text: str
    kind: BlockKind = "paragraph"
    emphasis: tuple[str, ...] = ()
    """The stretches of `text` that are bold or italic."""
    place: str = ""
    """Where the block is in its file, as a URL fragment: `page=12`, `slide=3` or `t=83`."""
    depth: int = 0
    """A heading's level, from 1."""
