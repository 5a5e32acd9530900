"""A search's results, whose rows and snippets are made only when they are asked for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, overload

from django.db.models import QuerySet
from django.utils.functional import cached_property

from phrasemine_app.blocks import Block
from phrasemine_app.engine.search.index import Index, Ranked
from phrasemine_app.engine.search.passages import Passage
from phrasemine_app.engine.search.query import Query
from phrasemine_app.engine.search.ranking import Matches
from phrasemine_app.engine.search.snippets import Highlighter, Piece, Snippet
from phrasemine_app.models import Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.caching import cached_each
from phrasemine_app.services.search import edits, narrowing
from phrasemine_app.services.search.narrowing import Choices, Found, Narrowing

MOST_RESULTS = 200
MOST_COPIES = 5


class _HitFields(NamedTuple):
    resource: Resource
    """With its `text`."""
    home: Topic | None
    score: float
    title: list[Piece]
    snippet: Snippet


class Hit(_HitFields):
    """A result. It unpacks into its five fields, which `copies` is not one of."""

    copies: Sequence[Resource] = ()
    """Other matching resources with the same text, such as a deck's PDF."""

    @property
    def matches(self) -> list[str]:
        """The words of the snippet that the query has."""
        return list(dict.fromkeys(piece.text for piece in self.snippet.pieces if piece.matches))

    @property
    def url(self) -> str:
        """The address that opens the resource at the snippet, and marks it."""
        matches, snippet = self.matches, self.snippet
        # One that was found by its title alone has no passage to show.
        by_title = not matches and any(piece.matches for piece in self.title)
        if not snippet.pieces or (by_title and not snippet.block):
            return self.resource.get_absolute_url()
        return self.resource.url_marking(matches, snippet.text.strip(" \xa0…"), snippet.place)


class Answer(NamedTuple):
    """What the index and the vectors say to a query."""

    text: str
    query: Query
    entries: Index
    scores: Mapping[int, float]
    matches: Matches
    passages: Callable[[int, int], Sequence[Passage]] = lambda resource, version: ()
    """Gives the cosine of each passage of one version of a resource."""


@dataclass(frozen=True)
class Results(Sequence[Hit]):
    """Ranked search hits, best first."""

    viewer: Viewer
    answer: Answer
    within: Narrowing

    @property
    def searched(self) -> str:
        """The query, with any corrections."""
        return self.answer.text

    @property
    def ranked(self) -> list[Ranked]:
        return [each.ranked for each in self._found[:MOST_RESULTS]]

    @property
    def capped(self) -> bool:
        """Whether the viewer may see more matches than these `MOST_RESULTS`."""
        return len(self._found) > MOST_RESULTS

    def choices(self) -> Choices:
        """List what the best results can be narrowed by, whatever they are narrowed by now."""
        best = self._best(Narrowing(), MOST_RESULTS) if any(self.within) else []
        return narrowing.choices(self.viewer, [*best, *self._found])

    def __len__(self) -> int:
        return min(len(self._found), MOST_RESULTS)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self[:])

    @overload
    def __getitem__(self, which: int) -> Hit: ...
    @overload
    def __getitem__(self, which: slice) -> list[Hit]: ...
    def __getitem__(self, which: int | slice) -> Hit | list[Hit]:
        if isinstance(which, int):
            return self._hits([self._found[:MOST_RESULTS][which]])[0]
        return self._hits(self._found[:MOST_RESULTS][which])

    def first(self, count: int) -> list[Hit]:
        """Return the best few, without the work of counting the rest."""
        return self._hits(self._best(self.within, min(count, MOST_RESULTS)))

    def resources(self, count: int) -> list[Resource]:
        """Return the best few resources, without the work of making their snippets."""
        ids = [each.ranked.id for each in self._found[:count]]
        rows = cached_each(self.viewer, "hits", ids, self._rows)
        return [rows[pk] for pk in ids if pk in rows]

    @cached_property
    def _order(self) -> list[int]:
        return self.answer.entries.in_order(self.answer.scores)

    @cached_property
    def _found(self) -> list[Found]:
        return self._best(self.within, MOST_RESULTS + 1)

    def _best(self, within: Narrowing, most: int) -> list[Found]:
        index, scores, worded = self.answer.entries, self.answer.scores, self.answer.matches.scores
        ranked = (index.entry(key, scores[key], key in worded) for key in self._order)
        return narrowing.results(self.viewer, ranked, within, most)

    def _hits(self, found: Sequence[Found]) -> list[Hit]:
        rows = cached_each(self.viewer, "hits", (each.ranked.id for each in found), self._rows)
        found = [each for each in found if each.ranked.id in rows]
        others = [pk for each in found for pk in each.copies[:MOST_COPIES]]
        copies = cached_each(self.viewer, "copies", others, self._copies)
        homes = selectors.resources.with_homes(self.viewer, (rows[f.ranked.id] for f in found))
        for resource in (*rows.values(), *copies.values()):
            resource.course = self.viewer.course  # so that its URL takes no query
        blocks = _blocks(rows)
        highlighter = cache(
            partial(Highlighter, self.answer.query, rarity=self.answer.matches.rarity)
        )
        hits = []
        for each, (resource, home) in zip(found, homes, strict=True):
            marker = highlighter(each.ranked.language)
            near = self.answer.passages(resource.pk, resource.version)
            snippet = marker.snippet(
                blocks.get(resource.pk, []), near, by_words=each.ranked.by_words
            )
            hits.append(
                Hit(resource, home, each.ranked.score, marker.pieces(str(resource)), snippet)
            )
            hits[-1].copies = [copies[pk] for pk in each.copies if pk in copies]
        return hits

    def _copies(self, ids: list[int]) -> dict[int, Resource]:
        return self.viewer.resources().in_bulk(ids)

    def _rows(self, ids: list[int]) -> dict[int, Resource]:
        return {resource.pk: resource for resource in _with_texts(self.viewer, ids)}


@prepared_for_viewer
def _with_texts(viewer: Viewer, ids: list[int]) -> QuerySet[Resource]:
    listed = selectors.resources.listed(viewer).select_related("text").filter(pk__in=ids)
    unused = ("analysis", "embedding", "packed_staff_blocks", "shared_phrases")
    return listed.defer(*(f"text__{name}" for name in unused))


def _blocks(resources: Mapping[int, Resource]) -> dict[int, list[Block]]:
    """Return what the resources say now, even if their last edit has not been read."""
    read = {
        pk: resource.text.blocks
        for pk, resource in resources.items()
        if hasattr(resource, "text") and resource.text.version == resource.version
    }
    unread = resources.keys() - read.keys()
    return read | {pk: said.blocks() for pk, said in (edits.wordings(unread) if unread else ())}
