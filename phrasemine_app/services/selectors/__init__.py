"""Read-only queries: a `Viewer` goes in, and the rows that a page or the API shows come out.

Import the package and name the module in the call, as in `selectors.resources.listed(viewer)`.
It may import `uploads` and the packages below that.
"""

from phrasemine_app.services.selectors import (
    concepts,
    editor,
    glossary,
    links,
    lms,
    outline,
    pages,
    previews,
    recordings,
    renditions,
    resources,
    staff,
    topics,
    uploads,
)

__all__ = [
    "concepts",
    "editor",
    "glossary",
    "links",
    "lms",
    "outline",
    "pages",
    "previews",
    "recordings",
    "renditions",
    "resources",
    "staff",
    "topics",
    "uploads",
]
