"""The glossary, and the concept hierarchy."""

from typing import Annotated

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from phrasemine_app.api.codecs import Page, Paging
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ResourceOut, resources_out
from phrasemine_app.engine.concepts.headwords import LONGEST
from phrasemine_app.engine.search.query import MOST_CHARACTERS
from phrasemine_app.models import Concept, Definition, Resource
from phrasemine_app.services import selectors
from phrasemine_app.services.selectors.glossary import Entry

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
        if (concept := selectors.concepts.concept_at(self.viewer, number)) is None:
            raise Http404
        return get_object_or_404(self.concepts(), pk=concept.pk)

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
        """Get a concept. The id of one that is no more gives the one that has its terms."""
        return self.described([self.find(id)])[0]


class ConceptResources(ConceptEndpoint):
    @operation()
    def get(self, id: int, query: Paging) -> Page[ResourceOut]:
        """List the resources of the terms at or below it, those with the most of them first."""
        ids = selectors.concepts.retrieved(self.viewer, self.find(id))
        return self.page(
            query,
            ids,
            lambda some: resources_out(
                self, selectors.concepts.resources_in_order(self.viewer, some)
            ),
        )


class GlossaryQuery(Paging):
    filter: Annotated[str, Meta(max_length=LONGEST, description="Letters in the term.")] = ""
    defined: Annotated[bool, Meta(description="Only terms that have a definition.")] = False


class DefinitionQuery(Struct):
    q: Annotated[str, Meta(max_length=MOST_CHARACTERS, description="A search.")]


class ResourceLink(Struct):
    id: int
    title: str
    url: str


class DefinitionOut(Struct):
    """The words of a `resource` that define a term. `url` opens it at them."""

    term: str
    text: str
    resource: ResourceLink
    place: str
    url: str


class Answer(Struct):
    definition: DefinitionOut | None


class TermLink(Struct):
    id: str
    term: str


class KeyTermOut(TermLink):
    """A term. It has no `definition` if no sentence that you may see defines it."""

    definition: DefinitionOut | None
    url: str


class TermOut(KeyTermOut):
    """A term of the glossary. `resources` are where else it is taught."""

    other_definitions: list[DefinitionOut]
    resources: list[ResourceLink]
    related: list[TermLink]
    concept: int | None


def _definition(endpoint: CourseEndpoint, found: Definition) -> DefinitionOut:
    source, url = _link(endpoint, found.resource), endpoint.absolute(found.get_absolute_url())
    return DefinitionOut(found.term, found.text, source, found.place, url)


def _link(endpoint: CourseEndpoint, resource: Resource) -> ResourceLink:
    return ResourceLink(resource.pk, str(resource), endpoint.absolute(resource.get_absolute_url()))


def _key_term(endpoint: CourseEndpoint, entry: Entry) -> KeyTermOut:
    definition = _definition(endpoint, entry.definition) if entry.definition else None
    url = endpoint.page_url("term", entry.headword)
    return KeyTermOut(entry.headword, entry.term, definition, url)


def _term(endpoint: CourseEndpoint, entry: Entry) -> TermOut:
    return TermOut(
        **structs.asdict(_key_term(endpoint, entry)),
        other_definitions=[_definition(endpoint, each) for each in entry.definitions[1:]],
        resources=[_link(endpoint, resource) for resource in entry.resources],
        related=[TermLink(link.headword, link.term) for link in entry.related],
        concept=entry.concept.number if entry.concept else None,
    )


class Glossary(CourseEndpoint):
    @operation()
    def get(self, query: GlossaryQuery) -> Page[TermOut]:
        """List the terms from A to Z, each with the first few of its resources."""
        headwords = selectors.glossary.headwords(self.viewer, query.filter, defined=query.defined)
        return self.page(query, headwords, self._described)

    def _described(self, headwords: list[str]) -> list[TermOut]:
        return [_term(self, entry) for entry in selectors.glossary.entries(self.viewer, headwords)]


class OneTerm(CourseEndpoint):
    @operation()
    def get(self, id: str) -> TermOut:
        """Get a term by its id, or by its words in any case and number."""
        if (entry := selectors.glossary.entry(self.viewer, id)) is None:
            raise Http404
        return _term(self, entry)


class Defining(CourseEndpoint):
    @operation()
    def get(self, query: DefinitionQuery) -> Answer:
        """Get the definition that the search page shows above its results, if there is one."""
        found = selectors.glossary.definition_of(self.viewer, query.q)
        return Answer(_definition(self, found) if found else None)


class KeyTerms(CourseEndpoint):
    @operation()
    def get(self, id: int, query: Paging) -> Page[KeyTermOut]:
        """List the terms that a resource defines, and then others that it uses."""
        resource = get_object_or_404(self.viewer.resources(), pk=id)
        entries = selectors.glossary.key_terms(self.viewer, resource)
        return self.page(query, entries, lambda some: [_key_term(self, each) for each in some])
