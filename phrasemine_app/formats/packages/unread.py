"""Exports that are recognised only to be refused, so that their files are not taken for pages."""

import posixpath
from collections.abc import Callable

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import ReadError

_LIBRARY = (
    "This is an Open edX library, whose problems hold their answers. "
    "Export a course that uses it, and upload that."
)
QUESTIONS = (
    "This package holds only quiz questions, which are not imported because they hold their "
    "answers. Export the course's content, and upload that."
)


def _is_library(archive: Archive, name: str) -> bool:
    try:
        root = archive.xml(name)
    except ReadError:
        return _beside(archive, name, "policies/", "problem/")
    return root.tag == "library" and not {"org", "library", "url_name"}.isdisjoint(root.keys())


def _beside(archive: Archive, name: str, *others: str) -> bool:
    starts = tuple(posixpath.join(posixpath.dirname(name), other) for other in others)
    return any(member.startswith(starts) for member in archive.members)


# By the file that marks its root: the test that the file means what it seems to, and the reason.
REFUSED: dict[str, tuple[Callable[[Archive, str], bool], str]] = {
    "library.xml": (_is_library, _LIBRARY),
    "package.toml": (lambda archive, name: _beside(archive, name, "entities/xblock"), _LIBRARY),
    "moodle.xml": (
        lambda archive, name: name == "moodle.xml",
        "This backup is from Moodle 1.9. Restore it in a newer Moodle and export that.",
    ),
    "files.xml": (
        lambda archive, name: _beside(archive, name, "activities/", "sections/", "users.xml"),
        "This Moodle backup lacks its moodle_backup.xml. Make the backup again.",
    ),
}
