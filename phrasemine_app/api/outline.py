"""The teacher's outline, and a learner's own progress through it."""

from django.http import Http404
from msgspec import Struct

from phrasemine_app.api.codecs import Page, Paging
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ProgressOut, ResourceOut, progress_out, resources_out
from phrasemine_app.models import Resource
from phrasemine_app.services import selectors
from phrasemine_app.services.learners import progress
from phrasemine_app.services.selectors.outline import Outline, section_id


class SectionOut(Struct):
    """A section, with its names from the outermost. `size` counts the resources at or below it.

    `next` is the id of the resource to continue with. It and `progress` are a learner's own.
    """

    id: str
    parent: str | None
    section: list[str]
    size: int
    progress: ProgressOut | None
    next: int | None
    url: str


class EntryOut(Struct):
    """A resource in a section. `opened` and `done` are null unless activity is recorded of you."""

    resource: ResourceOut
    opened: bool | None
    done: bool | None


class LinkOut(Struct):
    """A resource of which only the title is shown here. `lms_url` is where the LMS shows it."""

    id: int
    title: str
    section: list[str]
    lms_url: str


class OutlineEndpoint(CourseEndpoint):
    def read(self) -> tuple[Outline, progress.OutlineProgress | None]:
        outline, history = Outline(self.viewer), progress.own_history(self.viewer)
        return outline, progress.OutlineProgress(outline, history) if history else None


class Sections(OutlineEndpoint):
    @operation()
    def get(self, query: Paging) -> Page[SectionOut]:
        """List the sections in the order taught. The first has no name, and is the whole course."""
        (outline, own), url = self.read(), self.page_url("outline")
        return self.page(
            query,
            list(outline.root.walk()),
            lambda some: [
                SectionOut(
                    id=each.id,
                    parent=section_id(each.names[:-1]) if each.names else None,
                    section=list(each.names),
                    size=len(each.resource_ids()),
                    progress=progress_out(own.of(each) if own else None),
                    next=own.next_in(each) if own else None,
                    url=f"{url}?section={each.id}",
                )
                for each in some
            ],
        )


class SectionResources(OutlineEndpoint):
    @operation()
    def get(self, id: str, query: Paging) -> Page[EntryOut]:
        """List the resources at or below a section, in the order taught."""
        outline, own = self.read()
        if (section := outline.find(id)) is None:
            raise Http404

        def describe(ids: list[int]) -> list[EntryOut]:
            found = selectors.resources.listed(self.viewer).in_bulk(ids)
            return [
                EntryOut(each, each.id in own.opened, each.id in own.done)
                if own
                else EntryOut(each, None, None)
                for each in resources_out(self, (found[pk] for pk in ids if pk in found))
            ]

        return self.page(query, section.resource_ids(), describe)


class LmsLinks(CourseEndpoint):
    @operation()
    def get(self, query: Paging) -> Page[LinkOut]:
        """List the resources that you must open in the LMS, while our copies are out of date."""

        def describe(some: list[Resource]) -> list[LinkOut]:
            return [LinkOut(r.pk, str(r), r.section, self.in_lms.of(r)) for r in some]

        return self.page(query, self.viewer.links().filter(part_of=None), describe)
