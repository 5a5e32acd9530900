"""Search a course, and suggest what to search for.

The index holds every resource that has been read. Only those in the viewer's querysets are
ranked, so a change of access needs no change to the index.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from operator import or_
from typing import NamedTuple, overload

from django.db.models import Q

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.search.query import Query, parse, unfinished, words_in
from phrasemine_app.engine.search.ranking import Ranked, Ranking
from phrasemine_app.engine.search.segments import INDEX_STAMP, Contents, Leaf, Segment
from phrasemine_app.engine.search.snippets import Highlighter, Piece, Snippet
from phrasemine_app.models import IndexLeaf, IndexSegment, Keyphrase, Pending, Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer

MOST_RESULTS = 200
SUGGESTED_PHRASES, SUGGESTED_TITLES = 6, 4

_SUGGESTING_RESOURCES = 60


class Hit(NamedTuple):
    resource: Resource
    """With its `text`."""
    home: Topic | None
    score: float
    title: list[Piece]
    snippet: Snippet


@dataclass(frozen=True)
class Results(Sequence[Hit]):
    """Ranked search hits. Only the slice that is asked for has its rows and snippets made."""

    viewer: Viewer
    query: Query
    ranked: list[Ranked]
    capped: bool = False
    """The viewer may see more matches than these `MOST_RESULTS`."""

    def __len__(self) -> int:
        return len(self.ranked)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self[:])

    @overload
    def __getitem__(self, which: int) -> Hit: ...
    @overload
    def __getitem__(self, which: slice) -> list[Hit]: ...
    def __getitem__(self, which: int | slice) -> Hit | list[Hit]:
        if isinstance(which, slice):
            return self._hits(self.ranked[which])
        return self._hits([self.ranked[which]])[0]

    def _hits(self, ranked: Sequence[Ranked]) -> list[Hit]:
        read = selectors.resources.listed(self.viewer).filter(text__isnull=False)
        found = read.select_related("text").defer("text__analysis").in_bulk([r.id for r in ranked])
        ranked = [each for each in ranked if each.id in found]
        rows = selectors.resources.with_homes(self.viewer, (found[each.id] for each in ranked))
        highlighter = cache(partial(Highlighter, self.query))
        return [
            Hit(
                resource,
                home,
                each.score,
                highlighter(each.language).pieces(str(resource)),
                highlighter(each.language).snippet(resource.text.blocks),
            )
            for each, (resource, home) in zip(ranked, rows, strict=True)
        ]


class Suggestions(NamedTuple):
    phrases: list[str]
    resources: list[Resource]


def search(viewer: Viewer, text: str) -> Results:
    """Find resources with any of the words and all the quoted phrases. Any text is a query."""
    segments = _segments(viewer) if words_in(text) else {}
    query = parse(text, _languages(segments.values()))
    ranked = _best(viewer, segments, query, MOST_RESULTS + 1)
    return Results(viewer, query, ranked[:MOST_RESULTS], capped=len(ranked) > MOST_RESULTS)


def suggest(viewer: Viewer, text: str) -> Suggestions:
    """Suggest keyphrases and titles that complete what has been typed."""
    segments = _segments(viewer)
    query = unfinished(text, _languages(segments.values()))
    ids = [each.id for each in _best(viewer, segments, query, _SUGGESTING_RESOURCES)]
    found = viewer.resources().filter(pk__in=ids)
    rows = {
        pk: (title, keyphrases or [], topic)
        for pk, title, keyphrases, topic in found.values_list(
            "pk", "title", "placement__keyphrases", "placement__topic"
        )
    }
    best = [(pk, *rows[pk]) for pk in ids if pk in rows]
    homes = viewer.topics().filter(pk__in={topic for *_, topic in best}).order_by()
    of_topics = Keyphrase.objects.filter(topic__in=homes.values("pk")).order_by("rank", "topic_id")
    offered = Counter(phrase for _, _, keyphrases, _ in best for phrase in keyphrases)
    offered.update(of_topics.values_list("text", flat=True))

    typed = " " + " ".join(words_in(text))
    phrases: dict[str, str] = {}
    for phrase, _ in offered.most_common():
        if typed in (spelled := " " + " ".join(words_in(phrase))):
            phrases.setdefault(spelled, phrase)
    titled = [pk for pk, title, *_ in best if typed in " " + " ".join(words_in(title))]
    resources = viewer.resources().in_bulk(titled[:SUGGESTED_TITLES])
    return Suggestions(
        list(phrases.values())[:SUGGESTED_PHRASES],
        [resources[pk] for pk in titled if pk in resources],
    )


def _segments(viewer: Viewer) -> dict[int, Segment]:
    readable = IndexSegment.objects.filter(course=viewer.course, stamp=INDEX_STAMP)
    rows = readable.values_list("pk", "contents")
    return {pk: Segment(codec.load(contents, Contents)) for pk, contents in rows}


def _languages(segments: Iterable[Segment]) -> Counter[str]:
    return sum((Counter(segment.contents.languages) for segment in segments), Counter())


def _best(viewer: Viewer, segments: dict[int, Segment], query: Query, most: int) -> list[Ranked]:
    if not (segments and query.wanted):
        return []
    # The parts of an edited upload keep their versions until it is read.
    unread = Pending.objects.filter(course=viewer.course, job=Pending.Job.READ)
    edited = Resource.objects.filter(pk__in=unread.values("resource_id"), state="pending")
    findable = viewer.resources().exclude(part_of__in=edited.values("pk"))
    current = set(findable.order_by().values_list("pk", "version"))
    ranking = Ranking(list(segments.values()), query, current)
    needed = {pk: ranking.leaves_needed(segment) for pk, segment in segments.items()}
    wanted = reduce(or_, (Q(segment=pk, number__in=numbers) for pk, numbers in needed.items()))
    for pk, number, data in IndexLeaf.objects.filter(wanted).values_list(
        "segment", "number", "data"
    ):
        segments[pk].leaves[number] = codec.load(data, Leaf)
    if any(needed[pk] - segment.leaves.keys() for pk, segment in segments.items()):
        # A worker has just replaced a segment.
        if (now := _segments(viewer)).keys() == segments.keys():
            raise LookupError("The search index has lost a leaf. Run phrasemine_rebuild.")
        return _best(viewer, now, query, most)
    return list(ranking.ranked(most))
