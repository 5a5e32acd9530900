"""When learners may see each resource and file of a Common Cartridge or a SCORM package."""

from collections import defaultdict
from functools import cached_property

from phrasemine_app.formats import xml
from phrasemine_app.formats.access import CLOSED, OPEN, Access, all_of, any_of, closed_if, inherited
from phrasemine_app.formats.packages import links
from phrasemine_app.formats.packages.ims.canvas import Canvas
from phrasemine_app.formats.packages.ims.manifest import Entry, Manifest
from phrasemine_app.formats.packages.source import Source

_Rules = defaultdict[str, list[Access]]


class CartridgeAccess:
    def __init__(self, source: Source, manifest: Manifest) -> None:
        self._source, self._manifest = source, manifest
        self._listed = {entry.resource for entry in manifest.entries}
        rules: _Rules = defaultdict(list)
        for identifier, resource in manifest.resources.items():
            rules[identifier].append(closed_if(_for_staff(resource.element)))
        for entry in manifest.entries:
            rules[entry.resource].append(entry.access)
        files: _Rules = defaultdict(list)
        self._limits: dict[str, Access] = {}
        self.indents: dict[str, int] = {}
        """Of the items in Canvas's modules, which it records with their limits."""
        if manifest.is_scorm:
            self.resources = self._launched(rules)
        else:
            canvas = Canvas(source, manifest)
            self._limits, self.indents = canvas.limits, canvas.indents()
            for identifier, access in canvas.rules():
                rules[identifier].append(access)
            self.resources = canvas.navigated(self._inherited(rules))
            for name, access in canvas.file_rules():
                files[name].append(access)
        for identifier, resource in manifest.resources.items():
            for name in resource.files:
                files[name].append(self.resources[identifier])
        # SCORM's lessons share pages as a matter of course. Elsewhere, a second listing is a doubt.
        combined = any_of if manifest.is_scorm else all_of
        self.files = {name: combined(found) for name, found in files.items()}

    def of_picture(self, name: str) -> Access:
        """When a file shows inside a page that is open."""
        return self._embedded.get(name, OPEN)

    @cached_property
    def _embedded(self) -> dict[str, Access]:
        if self._manifest.is_scorm:
            return {}
        canvas = Canvas(self._source, self._manifest, embedded=True)
        rules: _Rules = defaultdict(list)
        for identifier, access in canvas.rules():
            if resource := self._manifest.resources.get(identifier):
                for name in resource.files:
                    rules[name] += access, closed_if(_for_staff(resource.element))
        for name, access in canvas.file_rules():
            rules[name].append(access)
        return {name: all_of(found) for name, found in rules.items()}

    def of_title(self, entry: Entry) -> Access:
        """When learners may see an entry's title in the table of contents."""
        own = self.resources.get(entry.resource, OPEN) if entry.resource else OPEN
        return own & entry.access & self._limits.get(entry.path[-1], OPEN)

    def _launched(self, rules: _Rules) -> dict[str, Access]:
        """Open each SCORM asset whenever a lesson that uses it is open."""
        needs = {key: resource.dependencies for key, resource in self._manifest.resources.items()}
        assets = {asset for used in needs.values() for asset in used} - self._listed
        own = {key: all_of(found) for key, found in rules.items()}
        reached = links.reachable(needs.keys() - assets, needs, own)
        return {key: reached.get(key, CLOSED) for key in needs}

    def _inherited(self, rules: _Rules) -> dict[str, Access]:
        """Close each attachment with its owner, and each fallback copy with its original."""
        bound: defaultdict[str, list[str]] = defaultdict(list)
        for identifier, resource in self._manifest.resources.items():
            bound[identifier] += resource.dependencies
            for variant in resource.element.iterchildren("{*}variant"):
                bound[identifier].append(original := variant.get("identifierref", ""))
                bound[original].append(identifier)
            if resource.is_quiz:  # what its questions show is a part of them
                for part in set(resource.dependencies) - self._listed:
                    rules[part].append(CLOSED)
        return inherited({identifier: all_of(own) for identifier, own in rules.items()}, bound)


def _for_staff(resource: xml.Element) -> bool:
    roles = {xml.text(role, "value") for role in resource.iter("{*}intendedEndUserRole")}
    return (bool(roles) and "Learner" not in roles) or resource.get("intendeduse") == "lessonplan"
