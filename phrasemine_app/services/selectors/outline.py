"""The teacher's outline: a course's sections, nested, with their resources in the order taught.

It is built from the resources that the viewer may see, so a section with none does not exist.
"""

import json
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from phrasemine_app.models import Resource
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.caching import cached
from phrasemine_app.services.resources import parts

_LINKED = ("course", "key", "title", "file", "host_url", "section")
"""What a link to the previous or the next resource shows."""


def section_id(names: Sequence[str]) -> str:
    """Return what stands for a section in a URL, which gives away no word of its name."""
    return sha256(json.dumps(list(names)).encode()).hexdigest()[:12]


@dataclass(eq=False)
class Section:
    """A section or, with no `names`, the whole course."""

    names: tuple[str, ...]
    entries: "list[Section | int]" = field(default_factory=list)
    """Its subsections and the ids of its own resources, in order."""

    @property
    def id(self) -> str:
        return section_id(self.names)

    def walk(self) -> "Iterator[Section]":
        """Yield it and every section below it, each before its subsections."""
        yield self
        for entry in self.entries:
            if isinstance(entry, Section):
                yield from entry.walk()

    def resource_ids(self) -> list[int]:
        """List the resources at or below it, in order."""
        found = []
        for entry in self.entries:
            found += entry.resource_ids() if isinstance(entry, Section) else [entry]
        return found


class Outline:
    """A viewer's outline, read with three values from each resource and two more from each book."""

    def __init__(self, viewer: Viewer) -> None:
        self.root = Section(())
        self.upload_of: dict[int, int] = {}
        """For each part of a long upload, that upload's id."""
        self._sections = {self.root.names: self.root}
        rows = viewer.resources().order_by("position", "pk")
        # As text, so that each section is decoded once and not once for each resource.
        decoded: dict[str, Section] = {}
        for pk, upload, text in rows.values_list("pk", "part_of", Cast("section", TextField())):
            if text not in decoded:
                decoded[text] = self._section(tuple(json.loads(text)))
            decoded[text].entries.append(pk)
            if upload:
                self.upload_of[pk] = upload
        self._file_books(viewer)

    def find(self, wanted: str) -> Section | None:
        """Return the section that has this id."""
        return next((each for each in self._sections.values() if each.id == wanted), None)

    def _file_books(self, viewer: Viewer) -> None:
        """Move each long upload to the start of the section that its parts make."""
        books = viewer.resources().values_list("pk", "section", "title")
        for pk, outer, title in filter_in(books, pk__in=set(self.upload_of.values())):
            own = self._sections.get(parts.section_of(outer, title))
            beside = self._sections.get(tuple(outer))
            if own and beside and own is not beside and pk in beside.entries:
                beside.entries.remove(pk)
                own.entries.insert(0, pk)

    def _section(self, names: tuple[str, ...]) -> Section:
        if names not in self._sections:
            self._sections[names] = Section(names)
            self._section(names[:-1]).entries.append(self._sections[names])
        return self._sections[names]


def either_side(viewer: Viewer, resource: Resource) -> tuple[Resource | None, Resource | None]:
    """Return the visible resources just before and just after this one in the outline."""
    pk = resource.pk
    previous, following = (
        next(iter(beside(viewer, resource.position, pk)), None) for beside in (_before, _after)
    )
    if all(each and each.section == resource.section for each in (previous, following)):
        return previous, following
    # This is the edge of a section, to which a later upload may have added at any position.
    order = cached(viewer, "order taught", lambda: array("q", Outline(viewer).root.resource_ids()))
    if pk not in order:  # it has just been withdrawn
        return None, None
    at = order.index(pk)
    ids = order[at - 1] if at else 0, order[at + 1] if at + 1 < len(order) else 0
    found = {each.pk: each for each in (previous, following) if each}
    found |= viewer.resources().in_bulk({*ids} - {0, *found})
    return found.get(ids[0]), found.get(ids[1])


@prepared_for_viewer
def _before(viewer: Viewer, position: int, pk: int) -> QuerySet[Resource]:
    rows = viewer.resources().filter(position__lte=position).exclude(position=position, pk__gte=pk)
    return rows.only(*_LINKED).order_by("-position", "-pk")[:1]


@prepared_for_viewer
def _after(viewer: Viewer, position: int, pk: int) -> QuerySet[Resource]:
    rows = viewer.resources().filter(position__gte=position).exclude(position=position, pk__lte=pk)
    return rows.only(*_LINKED).order_by("position", "pk")[:1]
