"""Search a course."""

from typing import Annotated

from msgspec import Meta, Struct

from phrasemine_app.api.codecs import Page, Paging
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ResourceOut, resource_out
from phrasemine_app.engine.search.query import MOST_CHARACTERS
from phrasemine_app.services import search


class SearchQuery(Paging):
    q: Annotated[str, Meta(max_length=MOST_CHARACTERS, description='Words and "quoted phrases".')]


class Hit(Struct):
    """A search result. `matches` are the words of the plain `snippet` that answer the query."""

    resource: ResourceOut
    score: float
    snippet: str
    matches: list[str]
    place: str


class Search(CourseEndpoint):
    @operation()
    def get(self, query: SearchQuery) -> Page[Hit]:
        """Search the resources, best first."""
        return self.page(query, search.search(self.viewer, query.q), self._described)

    def _described(self, hits: list[search.Hit]) -> list[Hit]:
        return [
            Hit(
                resource=resource_out(self, hit.resource, hit.home),
                score=hit.score,
                snippet="".join(piece.text for piece in hit.snippet.pieces),
                matches=list(dict.fromkeys(p.text for p in hit.snippet.pieces if p.matches)),
                place=hit.snippet.place,
            )
            for hit in hits
        ]
