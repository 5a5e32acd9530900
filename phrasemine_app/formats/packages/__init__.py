"""Reads course exports, archives, folders and catalogues.

A path or an upload goes in, and a lazy sequence of `Item`s comes out, each with the times at which
learners may see it. It may import the rest of `formats`, except `activity` and `isolation`.
"""

from phrasemine_app.formats.packages.item import Item, Listing, Package
from phrasemine_app.formats.packages.opening import EXTENSIONS, is_package, open_package, size_limit

__all__ = ["EXTENSIONS", "Item", "Listing", "Package", "is_package", "open_package", "size_limit"]
