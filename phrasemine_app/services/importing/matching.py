"""Find the stored resource, if any, that each item of an upload is a version of.

A name or an id alone proves nothing: two weeks each have a `notes.txt`, and two catalogues a row 1.
So an item is a version of a namesake only if the two read alike, or if the folder, catalogue or
export around it is recognised as the one that the namesake came from.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from phrasemine_app.formats.packages import Item
from phrasemine_app.formats.packages.item import Listing
from phrasemine_app.services.importing import likeness
from phrasemine_app.services.importing.items import Arrival
from phrasemine_app.services.importing.stored import Origin, Stored, StoredResources
from phrasemine_app.services.keys import fitted

IDENTICAL = 2.0
"""The score of the same content, which is above any overlap."""


@dataclass
class Group:
    """The items of one catalogue or export in an upload, or else its loose files."""

    listing: Listing | None
    namesakes: dict[int, dict[Stored, float]] = field(default_factory=dict)
    """By an item's number in the upload, its namesakes with a score for how alike they are."""
    earlier: list[Stored] = field(default_factory=list)
    """The resources from the earlier import that this one follows, if there is one."""

    @cached_property
    def path(self) -> str:
        return fitted(self.listing.path) if self.listing else ""

    @property
    def partial(self) -> bool:
        return bool(self.listing and self.listing.partial)

    @cached_property
    def course(self) -> str:
        identity = self.listing.course if self.listing else ""
        return sha256(identity.encode(errors="replace")).hexdigest() if identity else ""


@dataclass
class Matching:
    """How an upload stands to the course. Items are named by their numbers in the upload."""

    source: str
    """The name that the upload's resources are listed under."""
    groups: dict[Listing | None, Group]
    matched: dict[int, Stored]
    beside: set[int]
    """The new items that share a name or an id with different material."""


def match_document(stored: StoredResources, arrival: Arrival) -> tuple[Stored | None, bool]:
    """Match a file that was uploaded alone with the namesake, in any folder, that is most alike.

    Also returns whether it has any namesakes.
    """
    namesakes = stored.namesakes(arrival, alone=True)
    scores = _scores(arrival, [each for each in namesakes if each.id not in stored.taken])
    best = max(scores, key=lambda each: (scores[each], each.key == arrival.key), default=None)
    if best is None or scores[best] < likeness.ALIKE:
        return None, bool(namesakes)
    stored.taken.add(best.id)
    return best, True


def match_package(stored: StoredResources, name: str, items: Iterable[Item]) -> Matching:
    """Match the items of a folder, an archive, an export or a catalogue that is called `name`."""
    groups: dict[Listing | None, Group] = {}
    copies: dict[int, list[Stored]] = {}
    for number, item in enumerate(items):
        group = groups.get(item.listing) or groups.setdefault(item.listing, Group(item.listing))
        if stored.by_origin:
            arrival = Arrival(item)
            copies[number] = stored.copies(arrival)
            namesakes = stored.namesakes(arrival, alone=False)
            group.namesakes[number] = _scores(arrival, namesakes, name, group.course)

    proposals = [each for group in groups.values() for each in _proposals(stored, group, name)]
    proposals += [((0, 0.0), number, copy) for number, found in copies.items() for copy in found]
    matched: dict[int, Stored] = {}
    taken: set[int] = set()
    for _, number, resource in sorted(proposals, key=lambda each: each[0], reverse=True):
        if number not in matched and resource.id not in taken:
            matched[number] = resource
            taken.add(resource.id)
    beside = {
        number
        for group in groups.values()
        for number, scores in group.namesakes.items()
        if number not in matched and any(each.id not in taken for each in scores)
    }
    origins = {resource.origin for group in groups.values() for resource in group.earlier}
    same_name = sorted(origin.source for origin in origins if origin.is_named(name))
    source = same_name[0] if same_name else stored.unused_source(name)
    return Matching(source, groups, matched, beside)


def _scores(
    arrival: Arrival, namesakes: list[Stored], name: str = "", course: str = ""
) -> dict[Stored, float]:
    """Score how alike an item and each of its namesakes are, reading no more than is needed.

    `name` is that of the item's package, and `course` the identity of its export.
    """
    if any(each.digest == arrival.digest for each in namesakes):
        return {each: IDENTICAL if each.digest == arrival.digest else 0 for each in namesakes}
    return {each: _score(arrival, each, name, course) for each in namesakes}


def _score(arrival: Arrival, namesake: Stored, name: str, course: str) -> float:
    if course and namesake.source_course:
        return likeness.ALIKE if course == namesake.source_course else 0
    # Each week's catalogue may have a row 1 called "Reading", so the package's name must agree too.
    same_title = arrival.source_key != arrival.title == (namesake.source_title or namesake.title)
    if arrival.title and same_title and (not namesake.source or namesake.origin.is_named(name)):
        return likeness.ALIKE
    if arrival.url and namesake.source_url and arrival.url != namesake.source_url:
        return 0  # links to different things are often described alike: "Read this page."
    ours, theirs = arrival.words, namesake.words()
    if ours is None or theirs is None:
        return likeness.ALIKE  # a damaged file and a sound one of one name belong together
    return likeness.overlap(ours, theirs)


def _proposals(
    stored: StoredResources, group: Group, name: str
) -> list[tuple[tuple[int, float], int, Stored]]:
    """The matches that a group's items could have, each after its rank. Sets `group.earlier`."""
    recognised, follows = _recognise(stored, group, name)
    if follows:
        group.earlier = [each for origin in recognised for each in stored.by_origin[origin]]
    return [
        ((rank, score), number, each)
        for number, scores in group.namesakes.items()
        for each, score in scores.items()
        if (rank := _rank(group, name, each, score, recognised=each.origin in recognised))
    ]


def _rank(group: Group, name: str, namesake: Stored, score: float, *, recognised: bool) -> int:
    """How strong a namesake's claim on an item is, from 3 down to 0 for none."""
    same_listing = namesake.source_listing == group.path
    same_name = namesake.origin.is_named(name)
    if recognised and (group.listing or same_name or score >= likeness.NEARLY_SAME):
        return 3 if same_listing else 2
    nothing_against = same_listing and (same_name or not namesake.source)
    return int(score == IDENTICAL or (score >= likeness.ALIKE and nothing_against))


def _recognise(stored: StoredResources, group: Group, name: str) -> tuple[set[Origin], bool]:
    """Find the earlier imports whose keys name the same things as the group's do.

    Also returns whether the group takes their place, which a short list of corrections does not.
    """
    if group.course and (own := {o for o in stored.by_origin if o.course == group.course}):
        return own, True
    scores_by_origin = defaultdict(list)
    for scores in group.namesakes.values():
        for each, score in scores.items():
            scores_by_origin[each.origin].append(score)
    found = []
    for origin, resources in stored.by_origin.items():
        if not origin.source or _of_other_courses(origin, group):
            continue
        same_name = origin.is_named(name) and origin.listing == group.path
        enough = likeness.ALIKE if same_name else likeness.NEARLY_SAME
        alike = sum(score >= enough for score in scores_by_origin[origin])
        unlike = len(scores_by_origin[origin]) - alike
        size = sum(not each.gone for each in resources)
        if group.listing:
            agrees = alike > unlike or (same_name and alike == unlike > 0)
            # A catalogue in a folder cannot take the place of that folder's loose files.
            follows = same_name or (2 * alike > size and bool(origin.listing or not group.path))
        elif same_name:
            # Two folders of one name may well share a licence, so half must be there again.
            agrees, follows = not unlike or (alike >= unlike and 2 * alike >= size), True
        else:
            agrees, follows = alike > unlike and 2 * alike > size, False
        if agrees:
            found.append((alike, same_name, origin, follows))
    if not found:
        return set(), False
    *_, origin, follows = max(found)
    return {origin}, follows


def _of_other_courses(origin: Origin, group: Group) -> bool:
    return bool(origin.course and group.course) and origin.course != group.course
