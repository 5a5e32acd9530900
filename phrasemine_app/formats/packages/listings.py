"""Tell each item of a course export or a catalogue which one it came from."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from phrasemine_app.formats.headings import Keys
from phrasemine_app.formats.packages.item import ARCHIVES, Item, Listing


def listed(items: Iterable[Item], listing: Listing) -> Iterator[Item]:
    """Give each item this listing, in place of any inner one such as a SCORM package's."""
    ids = Keys()
    for item in items:
        # A file that fails is still listed. Anything else may have stood for other items.
        if item.error and (not item.filename or item.filename.lower().endswith(ARCHIVES)):
            listing = replace(listing, partial=True)
        yield replace(item, listing=listing, id=ids.claim(item.key))


def under_path(item: Item, path: str) -> Item:
    """Return the item with `path` put before its own path and that of its listing."""
    if item.path and path:
        item = replace(item, path=f"{path}/{item.path}")
    if item.listing is None:
        return item
    inside = f"{path}/{item.listing.path}".strip("/")
    return replace(item, listing=replace(item.listing, path=inside))


def as_partial(item: Item) -> Item:
    """Return the item with its listing marked as partial."""
    return replace(item, listing=replace(item.listing, partial=True)) if item.listing else item
