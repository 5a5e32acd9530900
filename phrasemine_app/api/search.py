"""Search a course."""

from typing import Annotated

from django.http import Http404
from msgspec import Meta, Struct

from phrasemine_app.api.codecs import Address, Page, Paging
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ResourceOut, resource_out
from phrasemine_app.engine.search.query import MOST_CHARACTERS
from phrasemine_app.models import Resource
from phrasemine_app.services import search
from phrasemine_app.services.learners import searches

Text = Annotated[str, Meta(max_length=MOST_CHARACTERS, description='Words and "quoted phrases".')]


class SearchQuery(Paging):
    q: Text
    as_typed: Annotated[bool, Meta(description="Correct no spelling.")] = False
    topic: Address | None = None
    section: (
        Annotated[str, Meta(pattern="^[0-9a-f]{12}$", description="A section's id.")] | None
    ) = None
    kind: Annotated[str, Meta(pattern=f"^({'|'.join(Resource.Kind.values)})$")] | None = None


class Hit(Struct):
    """A search result. `matches` are the words of the plain `snippet` that answer the query.

    `url` opens the resource at the snippet. `copies` has the ids of the matching resources with
    the same text, such as a deck's PDF, which are not listed again.
    """

    resource: ResourceOut
    score: float
    snippet: str
    matches: list[str]
    place: str
    url: str
    copies: list[int]


class Hits(Page[Hit]):
    """One page of results. `searched` is the query, with its spelling corrected."""

    searched: str


class Search(CourseEndpoint):
    @operation()
    def get(self, query: SearchQuery) -> Hits:
        """Search the resources by words and meaning, best first."""
        topic = self.viewer.topic_at(query.topic) if query.topic else None
        if query.topic and topic is None:
            raise Http404
        within = search.Narrowing(topic, query.section or "", query.kind or "")
        results = search.search(self.viewer, query.q, within, as_typed=query.as_typed)
        page = self.page(query, results, self._described)
        if page.previous is None:
            searches.note(query.q, results)
        return Hits(page.results, page.next, page.previous, results.searched)

    def _described(self, hits: list[search.Hit]) -> list[Hit]:
        return [
            Hit(
                resource=resource_out(self, hit.resource, hit.home),
                score=hit.score,
                snippet=hit.snippet.text,
                matches=hit.matches,
                place=hit.snippet.place,
                url=self.absolute(hit.url),
                copies=[copy.pk for copy in hit.copies],
            )
            for hit in hits
        ]
