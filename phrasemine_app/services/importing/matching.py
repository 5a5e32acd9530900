"""Find the stored resource, if any, that each item of an upload is a version of.

A name or an id alone proves nothing: two weeks each have a `notes.txt`, and two catalogues a row 1.
So an item is a version of a namesake only if the two read alike, or if the folder, catalogue or
export around it is recognised as the one that the namesake came from.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from phrasemine_app.formats.packages import Item
from phrasemine_app.formats.packages.item import Listing
from phrasemine_app.models import Tombstone
from phrasemine_app.models.fields import fitted
from phrasemine_app.models.provenance import export_digest
from phrasemine_app.services.importing.items import Arrival
from phrasemine_app.services.importing.likeness import ALIKE, NEARLY_SAME, RELATED, overlap
from phrasemine_app.services.importing.stored import Origin, Stored, StoredResources
from phrasemine_app.services.resources.tombstones import key_digest

IDENTICAL = 2.0
"""The score of the same content, which is above any overlap."""
MOST_COMPARED = 20
"""How many of an item's namesakes are read, since a site's folders may all hold an `index.md`."""


class Candidate(NamedTuple):
    """A resource that an item may be a version of."""

    resource: Stored
    score: float
    same_key: bool
    """They share an id or a whole path, and not only a file name."""


@dataclass
class Group:
    """The items of one catalogue or export in an upload, or else its loose files."""

    listing: Listing | None
    candidates: dict[int, list[Candidate]] = field(default_factory=dict)
    """By an item's number in the upload."""
    recognised: set[Origin] = field(default_factory=set)
    """The earlier imports whose keys name the same things as this one's."""
    earlier: list[Stored] = field(default_factory=list)
    """Their resources, if this import takes their place. A short list of corrections does not."""

    @cached_property
    def path(self) -> str:
        return fitted(self.listing.path) if self.listing else ""

    @cached_property
    def course(self) -> str:
        return export_digest(self.listing.course if self.listing else "")

    @property
    def partial(self) -> bool:
        return bool(self.listing and self.listing.partial)


@dataclass
class Matching:
    """How an upload stands to the course. Items are named by their numbers in the upload."""

    source: str
    """The name that the upload's resources are listed under."""
    groups: dict[Listing | None, Group]
    matched: dict[int, Stored]
    unmatched: dict[int, list[Candidate]]
    """The other items, each with its namesakes that no item is a version of."""
    tombstones: dict[int, Tombstone]
    """For those of them that staff have deleted before."""

    @property
    def starts_afresh(self) -> bool:
        """Whether it holds only what was deleted, so that staff plainly want that back."""
        return not self.matched and len(self.tombstones) == len(self.unmatched)


def match_document(
    stored: StoredResources, arrival: Arrival
) -> tuple[Stored | None, list[Candidate]]:
    """Match a file that came in no package with the namesake, in any folder, that is most alike.

    Also returns all of its namesakes.
    """
    candidates = _candidates(stored, arrival, copies=[])
    free = (each for each in candidates if each.resource.id not in stored.taken)
    best = max(free, key=lambda each: (each.score, each.same_key), default=None)
    if best is None or best.score < ALIKE:
        return None, candidates
    stored.taken.add(best.resource.id)
    return best.resource, candidates


def match_package(stored: StoredResources, name: str, items: Iterable[Item]) -> Matching:
    """Match the items of a folder, an archive, an export or a catalogue that is called `name`."""
    groups: dict[Listing | None, Group] = {}
    digests: dict[int, tuple[str, str]] = {}
    for number, item in enumerate(items):
        group = groups.get(item.listing) or groups.setdefault(item.listing, Group(item.listing))
        if stored.has_history:
            arrival = Arrival(item)
            digests[number] = key_digest(group.path, arrival.source_key), arrival.digest
            copies = stored.copies(arrival)
            group.candidates[number] = _candidates(stored, arrival, copies, name, group.course)
    for group in groups.values():
        _recognise(stored, group, name)
    matched = _assign(groups.values(), name)

    taken = {resource.id for resource in matched.values()}
    unmatched = {
        number: [each for each in candidates if each.resource.id not in taken]
        for group in groups.values()
        for number, candidates in group.candidates.items()
        if number not in matched
    }
    origins = {origin for group in groups.values() for origin in group.recognised}
    same_name = sorted(origin.source for origin in origins if origin.is_named(name))
    source = same_name[0] if same_name else stored.unused_source(name)
    sources = {source, *(origin.source for origin in origins)}
    tombstones = {
        number: tombstone
        for number in unmatched
        if (tombstone := stored.tombstones.take(digests[number][0], sources, digests[number][1]))
    }
    return Matching(source, groups, matched, unmatched, tombstones)


def resembles_unpublished(namesakes: Iterable[Candidate]) -> bool:
    """Whether a new item may be a rewriting of something that staff unpublished."""
    return any(each.resource.approved is False and each.score >= RELATED for each in namesakes)


def _candidates(
    stored: StoredResources,
    arrival: Arrival,
    copies: list[Stored],
    name: str = "",
    course: str = "",
) -> list[Candidate]:
    """Score how alike an item and each of its namesakes are, reading no more than is needed.

    `name` is that of the item's package, and `course` the identity of its export.
    """
    by_key = stored.with_key_of(arrival)
    namesakes = list(dict.fromkeys([*by_key, *stored.with_filename_of(arrival)]))
    identical = [*copies, *(each for each in namesakes if each.digest in arrival.digests)]
    if identical:
        scores = dict.fromkeys(by_key[:MOST_COMPARED], 0.0) | dict.fromkeys(identical, IDENTICAL)
    else:
        namesakes.sort(key=lambda each: (each not in by_key, not each.origin.is_named(name)))
        compared = namesakes[:MOST_COMPARED]
        scores = {each: _score(stored, arrival, each, name, course) for each in compared}
    return [Candidate(each, score, each in by_key) for each, score in scores.items()]


def _score(
    stored: StoredResources, arrival: Arrival, namesake: Stored, name: str, course: str
) -> float:
    """The overlap of two texts, or just `ALIKE` where something else shows them to be versions."""
    if course and namesake.source_course:
        return ALIKE if course == namesake.source_course else 0
    # Each week's catalogue may have a row 1 called "Reading", so the package must agree as well.
    same_package = bool(course) or not namesake.source or namesake.origin.is_named(name)
    title = "" if arrival.title == arrival.source_key else arrival.title
    least = ALIKE if same_package and title and title in namesake.titles else 0
    if arrival.url and namesake.source_url and arrival.url != namesake.source_url:
        return least  # links to different things are often described alike: "Read this page."
    if arrival.is_attachment:  # it has no words, and each week's folder may have a `data.csv`
        return ALIKE if same_package else 0
    ours, theirs = arrival.words, stored.words_of(namesake)
    if ours is None or theirs is None:
        return least if ours is theirs else ALIKE  # a damaged file, and a sound one of its name
    return max(least, overlap(ours, theirs))


def _recognise(stored: StoredResources, group: Group, name: str) -> None:
    """Set `group.recognised` and `group.earlier`."""
    follows = True
    if group.course:
        group.recognised = {origin for origin in stored.by_origin if origin.course == group.course}
    if not group.recognised:
        verdicts = [
            (verdict, origin)
            for origin, scores in _votes(group).items()
            if (verdict := _verdict(group, name, origin, scores, stored.size_of(origin)))
        ]
        if verdicts:
            (*_, follows), origin = max(verdicts)
            group.recognised = {origin}
    if follows:
        group.earlier = [each for origin in group.recognised for each in stored.by_origin[origin]]


def _votes(group: Group) -> dict[Origin, list[float]]:
    """For each earlier import, the best score of each item that has a namesake in it."""
    votes = defaultdict(list)
    for candidates in group.candidates.values():
        best: dict[Origin, float] = {}
        for resource, score, same_key in candidates:
            if resource.source and (same_key or score >= NEARLY_SAME):
                best[resource.origin] = max(score, best.get(resource.origin, 0))
        for origin, score in best.items():
            votes[origin].append(score)
    return votes


def _verdict(
    group: Group, name: str, origin: Origin, scores: list[float], size: int
) -> tuple[int, bool, bool] | None:
    """Whether an earlier import of `size` resources is the same package, by its items' votes.

    If so, returns how many items are alike, whether the names agree, and whether the group takes
    its place. If not, returns None.
    """
    if origin.course and group.course:
        return None
    same_name = origin.is_named(name) and origin.listing == group.path
    enough = ALIKE if same_name or group.course else NEARLY_SAME
    alike = sum(score >= enough for score in scores)
    unlike = len(scores) - alike
    holds_half = 2 * alike >= size
    if group.listing:
        alike_in_text = sum(score > ALIKE for score in scores)
        agrees = alike > unlike or (same_name and alike_in_text >= max(unlike, 1))
        # A catalogue in a folder cannot take the place of that folder's loose files.
        comparable = bool(origin.listing or not group.path)
        follows = same_name or (comparable and (2 * alike > size or bool(group.course)))
    elif same_name:
        # Two folders of one name may well share a licence, so that alone replaces nothing.
        agrees, follows = alike > unlike and (holds_half or not unlike), holds_half
    else:
        agrees = alike > max(unlike, 1) and 2 * alike > min(size, len(group.candidates))
        follows = False
    return (alike, same_name, follows) if agrees else None


def _assign(groups: Iterable[Group], name: str) -> dict[int, Stored]:
    """Pair items with resources, one to one, taking the strongest claims first."""
    claims = [
        ((rank, candidate.score), number, candidate.resource)
        for group in groups
        for number, candidates in group.candidates.items()
        for candidate in candidates
        if (rank := _rank(group, name, candidate))
    ]
    matched: dict[int, Stored] = {}
    taken: set[int] = set()
    for _, number, resource in sorted(claims, key=lambda claim: claim[0], reverse=True):
        if number not in matched and resource.id not in taken:
            matched[number] = resource
            taken.add(resource.id)
    return matched


def _rank(group: Group, name: str, candidate: Candidate) -> int:
    """How strong a resource's claim on an item is, from 4 down to 0 for none."""
    resource, score, same_key = candidate
    recognised, same_name = resource.origin in group.recognised, resource.origin.is_named(name)
    same_listing = resource.source_listing == group.path
    if recognised and same_key and (group.listing or same_name):
        return 4 if same_listing else 3
    if score == IDENTICAL or (recognised and score >= NEARLY_SAME):
        return 2 if same_key else 1
    if not resource.source:
        return int(score >= ALIKE and same_listing)
    return int(score > ALIKE and same_listing and same_name and same_key)
