"""Moodle's file areas, and the links in its texts, as a backup records them."""

import re
from collections.abc import Collection, Iterable
from hashlib import sha256
from html import unescape
from typing import NamedTuple
from urllib.parse import quote, unquote

from phrasemine_app.formats import xml
from phrasemine_app.sync.export import Export, Remote, element
from phrasemine_app.sync.moodle.answers import File

_OWN = "@@PLUGINFILE@@"


class Area(NamedTuple):
    context: int | None
    """None for the course's own, which no answer gives."""
    component: str
    name: str
    item: str = ""


class Areas:
    """Gathers a backup's `files.xml`. `url` is Moodle's, and `modules` are the course's ids."""

    def __init__(self, export: Export, url: str, modules: Collection[int]) -> None:
        self._export, self._url, self._modules = export, re.escape(url), modules
        self.records: list[xml.Element] = []

    def add(self, area: Area, files: Iterable[File]) -> None:
        """Add the files that Moodle lists for an area."""
        for file in files:
            if file.fileurl:
                # A file in another repository may have changed there since Moodle measured it.
                size = None if file.isexternalfile else file.filesize
                self._add(area, file, (file.filesize, file.timemodified, file.content), size)

    def text(self, area: Area, text: str, listed: Iterable[File] | None, version: int = 0) -> str:
        """Add a text's files, and return the text with a backup's marks for them and for its links.

        Where Moodle has not `listed` the files, they are those that the text names in its own area.
        An address anywhere else is never fetched, since it could be another course's.
        """
        context = area.context or r"\d+"
        # A page's files are under its revision, which changes at each edit.
        step = f"/{area.item}" if area.item else r"(?:/\d+)?" if area.name == "content" else ""
        start = (
            rf"{self._url}/webservice/pluginfile\.php/{context}/{area.component}/{area.name}{step}"
        )
        if listed is not None:
            self.add(area, listed)
        else:
            found = re.findall(rf"""({start})(/[^"'<>?#\s]+)""", text)
            for base, path in dict.fromkeys(found):
                folder, _, name = unquote(unescape(path)).rpartition("/")
                if ".." not in folder.split("/"):
                    file = File(name, f"{folder}/", base + quote(f"{folder}/{name}"))
                    self._add(
                        area, file, (version or sha256(ascii(text).encode()).hexdigest(),), None
                    )
        text = re.sub(f"{start}(?=/)", _OWN, text)
        activity = (
            rf"{self._url}/mod/(\w+)/view\.php\?id=(\d+)(?:&(?:amp;)?(?:chapter|page)id=(\d+))?"
        )
        return re.sub(activity, self._link, text)

    def _link(self, found: re.Match[str]) -> str:
        if int(found[2][:18]) not in self._modules:
            return found[0]
        return f"$@{found[1].upper()}VIEWBYID*{'*'.join(filter(None, found.groups()[1:]))}@$"

    def _add(self, area: Area, file: File, version: tuple[object, ...], size: int | None) -> None:
        version = (*area, file.filepath, file.filename, *version)
        digest = sha256(ascii(version).encode()).hexdigest()
        remote = Remote(file.filename, file.fileurl or "", version, size)
        if self._export.add_file(f"files/{digest[:2]}/{digest}", remote):
            fields = {
                "contenthash": digest,
                "contextid": area.context,
                "component": area.component,
                "filearea": area.name,
                "itemid": area.item or 0,
                "filepath": file.filepath or "/",
                "filename": file.filename,
                "sortorder": file.sortorder,
            }
            self.records.append(element("file", fields=fields))
