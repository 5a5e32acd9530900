"""What resources say now, even if no worker has read their last edit."""

from collections.abc import Collection
from contextlib import suppress
from typing import cast

from phrasemine_app.blocks import Block
from phrasemine_app.conf import options
from phrasemine_app.engine.text.folding import folded
from phrasemine_app.formats.document import TextFormat
from phrasemine_app.formats.reading import read_text
from phrasemine_app.models import Pending, Resource, ResourceText
from phrasemine_app.services.texts.documents import without_notes
from phrasemine_app.services.texts.store import unpacked

MOST_CHARACTERS = 1_000_000
"""Of typed text that one save reads, since it holds the course's lock."""


class PresentTexts(dict[int, str]):
    """Folded texts by resource, with the names of its section, fetched when first asked for.

    What would take a worker to read, such as a new file, counts as empty. `same_file` has the
    edited resources whose file is known not to be new.
    """

    def __init__(self, same_file: Collection[int] = ()) -> None:
        self._same_file, self._characters_left = set(same_file), MOST_CHARACTERS

    def __missing__(self, pk: int) -> str:
        self[pk] = "\n".join(map(folded, self._passages(pk)))
        return self[pk]

    def _passages(self, pk: int) -> list[str]:
        names = ["title", "version", "file", "part_of", "section"]
        rows = Resource.objects.filter(pk=pk).values_list(*names)
        for title, version, file, upload, section in rows:
            if upload and self._has_new_file(upload):
                return list(section)
            stored = ResourceText.objects.filter(pk=pk).values_list("version", "packed_blocks")
            blocks = [
                block
                for read, data in stored
                if read == version or ((file or upload) and pk in self._same_file)
                for block in unpacked(data, list[Block]) or ()
            ]
            if not (blocks or file):
                blocks = self._typed(pk, title)
            return [title, *section, *(block.text for block in blocks)]
        return []

    def _has_new_file(self, upload: int) -> bool:
        unread = Pending.objects.filter(resource_id=upload, job=Pending.Job.READ)
        return upload not in self._same_file and unread.exists()

    def _typed(self, pk: int, title: str) -> list[Block]:
        rows = Resource.objects.filter(pk=pk).values_list("body", "format", "notes_shared")
        for body, text_format, notes_shared in rows:
            if len(body) <= self._characters_left:
                self._characters_left -= len(body)
                return typed_blocks(title, body, text_format, notes_shared=notes_shared)
        return []


def typed_blocks(title: str, body: str, text_format: str, *, notes_shared: bool) -> list[Block]:
    """Read in this process what learners see of a typed text. An unreadable one has no blocks."""
    with suppress(Exception):  # the save stands, and the worker will say what is wrong
        blocks = read_text(body, cast(TextFormat, text_format), title, options().limits).blocks
        return blocks if notes_shared else without_notes(blocks)
    return []
