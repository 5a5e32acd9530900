"""An IMS manifest: its resources, their files, and their entries in its table of contents."""

import posixpath
from typing import NamedTuple

from phrasemine_app.formats import xml
from phrasemine_app.formats.access import OPEN, Access, all_of, closed_if, period
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.packages.multilang import Multilang
from phrasemine_app.formats.packages.source import Source, is_set, web_url

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
DESCRIBED = ("imswl", "imsdt", "assignment", "imsbasiclti")
"""The types of resource whose first file is XML that describes a link, a discussion or a task."""


class Entry(NamedTuple):
    """A resource's entry in the table of contents."""

    resource: str = ""
    title: str = ""
    module: str = ""
    access: Access = OPEN
    path: tuple[str, ...] = ()
    """The identifiers of this entry and of those that it is in."""
    parent: int | None = None
    """The index in `Manifest.contents` of the entry that it is in."""


class Resource(NamedTuple):
    element: xml.Element
    kind: str
    files: list[str]
    """Its members, the one that it opens with first."""
    dependencies: list[str]

    @property
    def is_quiz(self) -> bool:
        return self.kind.startswith("imsqti")


class Manifest:
    def __init__(self, source: Source) -> None:
        self._archive = source.archive
        self.root = root = source.xml("imsmanifest.xml")
        self.languages = Multilang()
        for heading in root.iter("{*}title", "{*}string"):
            heading.text = self.languages.resolved(heading.text or "")
        self.resources = {
            element.get("identifier", ""): self._resource(element)
            for element in root.iter("{*}resource")
        }
        self.is_scorm = any(
            xml.attribute(element, "scormType") or xml.attribute(element, "scormtype")
            for element in root.iter("{*}resource")
        )
        self._shared_rules = {
            rules.get("ID"): _sequencing(rules)
            for rules in root.iterfind("{*}sequencingCollection/{*}sequencing")
        }
        organisations = root.findall("{*}organizations/{*}organization")
        default = xml.attribute(root.find("{*}organizations"), "default")
        organisations.sort(key=lambda organisation: organisation.get("identifier") != default)
        self.contents: list[Entry] = []
        """The whole table of contents, with its folders and headings."""
        for organisation in organisations:
            self._add_entries(organisation, Entry(), None)
        self.entries = [e for e in self.contents if e.resource and e.resource in self.resources]
        title = xml.text(root, "metadata/lom/general/title/string")
        self.title = tidy(title or xml.text(next(iter(organisations), None), "title"))

    def _resource(self, resource: xml.Element) -> Resource:
        bases = [element.get(_XML_BASE, "") for element in (resource, *resource.iterancestors())]
        folder = posixpath.join(*reversed(bases))
        urls = [element.get("href") for element in (resource, *resource.iter("{*}file"))]
        local = (url for url in urls if url and not web_url(url))
        return Resource(
            resource,
            resource.get("type", ""),
            list(dict.fromkeys(self._archive.locate(url, folder) for url in local)),
            [link.get("identifierref", "") for link in resource.iterchildren("{*}dependency")],
        )

    def _add_entries(self, parent: xml.Element, outer: Entry, index: int | None) -> None:
        for item in parent.iterchildren("{*}item"):
            entry = Entry(
                item.get("identifierref", ""),
                tidy(xml.text(item, "title")),
                outer.title,
                outer.access & self._access(item),
                (*outer.path, item.get("identifier", "")),
                index,
            )
            self.contents.append(entry)
            self._add_entries(item, entry, len(self.contents) - 1)

    def _access(self, item: xml.Element) -> Access:
        rules = [
            closed_if(item.get("isvisible", "true").strip().lower() not in ("true", "1")),
            closed_if(xml.text(item, "prerequisites")),  # SCORM 1.2
            # Brightspace
            closed_if(is_set(item.get("isHidden")) or item.get("condition_set")),
            period(item.get("date_start", ""), item.get("date_end", "")),
        ]
        for own in item.iterchildren("{*}sequencing"):
            rules += _sequencing(own), self._shared_rules.get(own.get("IDRef"), OPEN)
        return all_of(rules)


def _sequencing(rules: xml.Element) -> Access:
    """SCORM 2004 can bar an activity on a condition, or outside a period."""
    actions = rules.iterfind("{*}sequencingRules/{*}preConditionRule/{*}ruleAction")
    limits = rules.find("{*}limitConditions")
    barred = any(action.get("action") in ("disabled", "hiddenFromChoice") for action in actions)
    opens, closes = xml.attribute(limits, "beginTimeLimit"), xml.attribute(limits, "endTimeLimit")
    return closed_if(barred) & period(opens, closes)
