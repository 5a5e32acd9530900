"""An item of a package as an import sees it: its keys, its digest and its text."""

from functools import cached_property

from msgspec.structs import replace

from phrasemine_app.conf import options
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.isolation.parent import read_isolated
from phrasemine_app.formats.packages import Item
from phrasemine_app.formats.reading import LANGUAGES, extension, is_attachment, read_text
from phrasemine_app.formats.titles import title_from_name
from phrasemine_app.models.fields import TITLE_LENGTH, URL_LENGTH, fitted, storable
from phrasemine_app.services.importing import likeness


class Arrival:
    """An item, with its values as a row can store them. Its text is read when first asked for."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.key = fitted(item.key)
        """The key that it would like its resource to have."""
        self.source_key = fitted(item.id) if item.listing else self.key
        self.path = fitted(item.path)
        self.is_attachment = bool(item.filename) and is_attachment(item.filename)
        self.title = storable(_title(item))[:TITLE_LENGTH]
        self.body = storable(item.body)
        self.url = storable(item.url) if len(item.url) <= URL_LENGTH else ""
        self.digest = item.digest()

    @cached_property
    def former(self) -> "Arrival":
        """The same item as an earlier release would have stored it."""
        if not (heading := self.item.former_heading):
            return self
        return Arrival(replace(self.item, body=heading + self.item.body, former_heading=""))

    @property
    def digests(self) -> tuple[str, str]:
        return self.digest, self.former.digest

    @property
    def words(self) -> list[str] | None:
        """Its words, or None if it cannot be read."""
        return None if isinstance(self._reading, str) else self._reading

    @property
    def fault(self) -> str:
        """Why it may not replace a sound resource, or "". Only a file has to be read for this."""
        if self.item.error or not self.item.filename:
            return self.item.error
        return self._reading if isinstance(self._reading, str) else ""

    @cached_property
    def _reading(self) -> list[str] | str:
        item, limits = self.item, options().limits
        if item.error:
            return item.error
        try:
            if item.filename:
                document = read_isolated(item.filename, item.data, limits)
            else:
                document = read_text(item.body, item.format, item.title, limits)
        except ReadError as error:
            return str(error)
        return likeness.words_of(document)


def _title(item: Item) -> str:
    """An item's title, tidied if its package calls it only by a file's name."""
    suffix = extension(item.filename)
    is_name = suffix and suffix not in LANGUAGES and item.title.lower().endswith(suffix)
    return title_from_name(item.title.replace("/", " ")) if is_name else item.title
