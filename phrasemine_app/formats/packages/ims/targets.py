"""What the links in a cartridge's pages lead to, in Common Cartridge's syntax and Canvas's."""

import posixpath
import re
from html import unescape
from urllib.parse import unquote

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.packages.ims.manifest import Manifest

SYLLABUS = "course_settings/syllabus.html"
LINK = re.compile(
    r"(?:\$|%24)(IMS.CC.FILEBASE|(?:WIKI|CANVAS_OBJECT|CANVAS_COURSE)_REFERENCE)(?:\$|%24)/?"
    r"""((?:[^"'<>?#]|(?<=\w)'(?=\w)){0,1000})"""
    r"|\$@[A-Z_]{1,50}[*\d]{0,60}@\$"  # Moodle's, whose ids are not in the cartridge
)


class Targets:
    def __init__(self, archive: Archive, manifest: Manifest) -> None:
        self._archive, self._resources = archive, manifest.resources
        self._by_file = {name: key for key, each in self._resources.items() for name in each.files}
        self._opening = {
            holder: entry.resource for entry in reversed(manifest.entries) for holder in entry.path
        }
        """The first resource of each module, and the resource of each of its items."""

    def identifier(self, url: str) -> str:
        """The identifier of what a URL leads to, or "modules" for the list of them."""
        if not ((link := LINK.search(url)) and link[1]):
            return ""
        if "FILEBASE" in link[1]:
            return self._by_file.get(self._file(link[2], ""), "")
        steps = unquote(link[2]).strip("/").split("/")
        if steps[0] in ("files", "file_ref"):
            return "".join(steps[1:2])
        name = SYLLABUS if steps[-1] == "syllabus" and steps[0] == "assignments" else ""
        return self._by_file.get(name or f"wiki_content/{steps[-1]}.html", steps[-1])

    def path(self, base: str, link: re.Match[str]) -> str:
        """The path that a link means in the file `base`, or "" for one of Canvas's own lists."""
        if not link[1]:
            return ""
        if "FILEBASE" in link[1]:
            return self._file(unescape(link[2]), posixpath.dirname(base))
        identifier = self.identifier(link[0])
        if identifier not in self._resources:
            identifier = self._opening.get(identifier, identifier)
        if resource := self._resources.get(identifier):
            return next(iter(resource.files), identifier)
        return f"missing/{identifier}" if "/" in link[2].strip("/") else ""

    def _file(self, url: str, own_folder: str) -> str:
        """Canvas keeps all files in one folder. Other cartridges put them beside the page."""
        found = [self._archive.locate(url, folder) for folder in ("web_resources", own_folder, "")]
        return next((name for name in found if name in self._archive.members), found[0])
