"""Course exports, archives, folders and catalogues, as a lazy sequence of items."""

from phrasemine_app.formats.packages.item import Item, Listing, Package
from phrasemine_app.formats.packages.opening import EXTENSIONS, is_package, open_package, size_limit

__all__ = ["EXTENSIONS", "Item", "Listing", "Package", "is_package", "open_package", "size_limit"]
