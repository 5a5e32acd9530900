"""The concept hierarchy."""

from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from msgspec import UNSET, Meta, Struct, UnsetType

from phrasemine_app.api.codecs import Page, Paging
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ResourceOut, resources_out
from phrasemine_app.models import Concept
from phrasemine_app.services import selectors

Parent = Annotated[str, Meta(pattern="^([0-9]{1,10}|none)$", description="`none` is the top.")]


class ConceptQuery(Paging):
    parent: Parent | UnsetType = UNSET


class ConceptOut(Struct):
    """A concept. One that only gathers others has no `terms`."""

    id: int
    label: str
    parent: int | None
    terms: list[str]
    url: str


class ConceptEndpoint(CourseEndpoint):
    def concepts(self) -> QuerySet[Concept]:
        return self.viewer.concepts_with_terms().select_related("parent")

    def find(self, number: int) -> Concept:
        return get_object_or_404(self.concepts(), number=number)

    def described(self, concepts: list[Concept]) -> list[ConceptOut]:
        return [
            ConceptOut(
                id=concept.number,
                label=concept.title,
                parent=concept.parent.number if concept.parent else None,
                terms=[term.text for term in concept.terms.all()],
                url=self.page_url("concept", concept.number),
            )
            for concept in concepts
        ]


class Concepts(ConceptEndpoint):
    @operation()
    def get(self, query: ConceptQuery) -> Page[ConceptOut]:
        """List concepts: all, or those just below one."""
        found = self.concepts()
        if query.parent is not UNSET:
            parent = None if query.parent == "none" else self.find(int(query.parent))
            found = found.filter(parent=parent)
        return self.page(query, found, self.described)


class OneConcept(ConceptEndpoint):
    @operation()
    def get(self, id: int) -> ConceptOut:
        """Get a concept."""
        return self.described([self.find(id)])[0]


class ConceptResources(ConceptEndpoint):
    @operation()
    def get(self, id: int, query: Paging) -> Page[ResourceOut]:
        """List the resources that its terms retrieve, those with the most of them first."""
        ids = selectors.concepts.retrieved(self.viewer, list(self.find(id).terms.all()))
        return self.page(
            query,
            ids,
            lambda some: resources_out(
                self, selectors.concepts.resources_in_order(self.viewer, some)
            ),
        )
