"""Finds the order in which a course is taught, where its texts bear one out.

A *track* is a sequence that may be in order: a book, a folder, or the resources that were added one
by one. Tracks that run through the same subjects, as a book and its slides do, are interleaved. The
result is a *line*, and resources that are close on a trusted line are likely to share a topic.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import chain, pairwise, takewhile
from statistics import mean, median

import numpy as np
from scipy import sparse

from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.outline.names import read_name
from phrasemine_app.engine.outline.units import Neighbours, cohesion
from phrasemine_app.engine.structures.arrays import Floats, Ints

WIDTH = 2.5
"""Closeness falls by a factor of e with every so many places between two resources."""

_NEARNESS = [math.exp(-further / WIDTH) for further in range(9)]
"""The closeness of the places on one side of a place, as far as it counts."""
_SIDE, _TIGHT = 3, 0.6
_TRUSTED_FROM = 0.08
"""True orders score 0.11 or more, and shuffled ones at most 0.05."""
_ORDER_BEYOND_CHANCE, _PARALLEL_BEYOND_CHANCE = 2.0, 2.5
"""In standard errors, which matters for short tracks."""
_KEPT_FROM = 0.5
"""What is already trusted needs only this share of the evidence, so that a verdict holds still."""
_JUDGED_BY = 6
_SHORTEST_TRACK = 12
_SHORTEST_PARALLEL = 5
_MIXED_BELOW = 0.3
_LEAST_CORRELATION, _LEAST_COVERAGE = 0.5, 0.4
_LETTERS = re.compile(r"[^\W\d_]+")
_IN_A_SERIES = re.compile(r"((?:.*/)?[^\d/]+)(\d{1,3})(?!\d)[^/]*\.\w+$")
_ASCENDING = 0.9
_DIAGONAL = 0.5
"""Where texts say nothing, tracks are aligned by the share of each that has gone by."""


def closeness(distance: Ints, width: float = WIDTH) -> Floats:
    """Return how close two places on a line are: 1 for adjacent ones, falling towards 0."""
    return np.asarray(np.exp((1 - np.asarray(distance, float)) / width))


def around(line: list[int], at: int, breaks: Callable[[int], bool]) -> Iterator[tuple[int, float]]:
    """Yield the items near a place on a line with their closeness, as far as a break allows."""
    for direction in (-1, 1):
        for distance, nearness in enumerate(_NEARNESS, 1):
            place = at + direction * distance
            if not 0 <= place < len(line) or breaks(min(place, place - direction)):
                break
            yield line[place], nearness


def breaks_after(line: list[int], neighbours: Neighbours, at: int) -> bool:
    """Whether one subject plainly ends at a place on a line, and an unrelated one begins.

    As in TextTiling, it compares the links across the gap with those on each side of it.
    """
    before, after = line[max(0, at + 1 - _SIDE) : at + 1], line[at + 1 : at + 1 + _SIDE]

    def share_linked(ours: list[int], theirs: list[int]) -> float:
        pairs = [(a, b) for a in ours for b in theirs if a != b]
        linked = sum(b in neighbours.get(a, ()) or a in neighbours.get(b, ()) for a, b in pairs)
        return linked / max(1, len(pairs))

    if share_linked(before, after):
        return False
    return max(share_linked(before, before), share_linked(after, after)) >= _TIGHT


def find_lines(
    filings: Mapping[int, Filing], neighbours: Neighbours, formats: Set[str], trusted: Set[int]
) -> list[list[int]]:
    """Return the trusted lines, each as items in order.

    `formats` has the names of format folders, and `trusted` the items that were on a line before.
    """
    lines: list[list[int]] = []
    interleaved: set[int] = set()
    line_of: dict[int, int] = {}
    linked: dict[int, list[int]] = defaultdict(list)
    for item, nearest in neighbours.items():
        linked[item] += nearest
        for other in nearest:
            linked[other].append(item)
    for track in sorted(_tracks(filings, neighbours, formats), key=len, reverse=True):
        if _is_alphabetical([filings[item].path for item in track]):
            continue
        # Trying every line would cost the square of the number of tracks.
        reach = Counter(
            at for item in track for at in {line_of[o] for o in linked[item] if o in line_of}
        )
        for at in sorted(at for at, count in reach.items() if _are_enough(count, len(track))):
            links = _links(track, lines[at], neighbours)
            if _runs_alongside(links):
                lines[at] = _interleave(track, lines[at], links)
                interleaved.add(at)
                break
        else:
            at = len(lines)
            lines.append(track)
        line_of.update(dict.fromkeys(track, at))
    return [
        line
        for at, line in enumerate(lines)
        if at in interleaved or _is_in_order(line, neighbours, trusted)
    ]


def _tracks(
    filings: Mapping[int, Filing], neighbours: Neighbours, formats: Set[str]
) -> list[list[int]]:
    """Divide the items into tracks. Sources that are too short to judge make one together."""
    by_source = defaultdict(list)
    for item in sorted(neighbours, key=lambda item: (filings[item].position, item)):
        by_source[filings[item].source].append(item)
    tracks, rest = [], []
    for items in by_source.values():
        parallel, sequential = _parallel_sections(items, filings, neighbours, formats)
        series = [each for group in (*parallel, *sequential) for each in _series(group, filings)]
        taken = set(chain.from_iterable(series))
        parallel, sequential = (
            [[item for item in group if item not in taken] for group in groups]
            for groups in (parallel, sequential)
        )
        tracks += [*series, *filter(None, parallel)]
        for group in sequential:
            if len(group) >= _SHORTEST_TRACK:
                tracks.append(group)
            else:
                rest += group
    rest.sort(key=lambda item: (filings[item].position, item))
    return [*tracks, rest] if rest else tracks


def _series(items: list[int], filings: Mapping[int, Filing]) -> list[list[int]]:
    """Return the series of files that share their numbers, as `lab3` and `lecture3` do."""
    numbers: dict[str, dict[int, int]] = defaultdict(dict)
    for item in items:
        if named := _IN_A_SERIES.match(filings[item].path):
            numbers[named[1]][item] = int(named[2])
    long = [each for each in numbers.values() if len(set(each.values())) >= _SHORTEST_PARALLEL]
    uses = Counter(number for each in long for number in set(each.values()))
    return [list(each) for each in long if median(map(uses.__getitem__, each.values())) > 1]


def _parallel_sections(
    items: list[int], filings: Mapping[int, Filing], neighbours: Neighbours, formats: Set[str]
) -> tuple[list[list[int]], list[list[int]]]:
    """Split one source into its sections that are tracks, and its filed and its loose remainder.

    A section is a track if it is a kind of material, such as `slides`, or if its source's sections
    all have the same subjects.
    """
    paths = {filings[item].section for item in items} - {()}
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    depth = len(list(shared)) if len(paths) > 1 else 0
    filed = [item for item in items if len(filings[item].section) > depth]
    sections = defaultdict(list)
    for item in filed:
        sections[filings[item].section[depth]].append(item)
    mixed = len(sections) > 1 and cohesion(sections.values(), neighbours) < _MIXED_BELOW
    parallel = [
        members
        for text, members in sections.items()
        if len(members) >= _SHORTEST_PARALLEL
        and not (name := read_name(text)).is_numbered
        and (mixed or text in formats or not name.subject)
    ]
    apart = set(chain.from_iterable(parallel))
    loose = [item for item in items if len(filings[item].section) <= depth]
    return parallel, [[item for item in filed if item not in apart], loose]


def _is_alphabetical(paths: list[str]) -> bool:
    """Whether files are only in the order of their names' first words, which no teacher chose.

    Series such as `optics-1` and `optics-2` would make that order look true.
    """
    steps = []
    for pair in pairwise(paths):
        names = next(
            (n for n in zip(*(p.split("/") for p in pair), strict=False) if n[0] != n[1]), ()
        )
        first_words = [word[0].casefold() for name in names if (word := _LETTERS.match(name))]
        if len(set(first_words)) == 2:
            steps.append(first_words[0] < first_words[1])
    return len(steps) > max(_SHORTEST_PARALLEL, len(paths) / 2) and mean(steps) >= _ASCENDING


def _is_in_order(line: list[int], neighbours: Neighbours, trusted: Set[int]) -> bool:
    """Whether items are closer to their nearest by content than a shuffled line would put them."""
    size, place = len(line), {item: at for at, item in enumerate(line)}
    # On a short line, an item's sixth nearest is as good as any other item.
    judged_by = min(_JUDGED_BY, size // 4)
    distances = [
        abs(place[other] - at)
        for at, item in enumerate(line)
        for other in neighbours[item][:judged_by]
        if other in place
    ]
    if size <= _JUDGED_BY + 1 or not distances:
        return False
    every = np.arange(1, size)
    chances = (size - every) / (size - every).sum()  # of each distance, in a shuffled line
    by_chance = float(chances @ closeness(every))
    spread = float(chances @ (closeness(every) - by_chance) ** 2) ** 0.5
    at_most = float(closeness(np.arange(judged_by) // 2 + 1).mean())
    # Most neighbours are mutual, so only half of them are separate evidence.
    error = spread / (len(distances) / 2) ** 0.5
    needed = max(_TRUSTED_FROM * (at_most - by_chance), _ORDER_BEYOND_CHANCE * error)
    if 2 * sum(item in trusted for item in line) > size:
        needed *= _KEPT_FROM
    return float(closeness(np.array(distances)).mean()) - by_chance >= needed


def _links(track: list[int], line: list[int], neighbours: Neighbours) -> sparse.csr_matrix:
    """Return (track, line) weights of the pairs of which one is among the other's nearest."""
    row = {item: at for at, item in enumerate(track)}
    column = {item: at for at, item in enumerate(line)}
    weights = sparse.dok_matrix((len(track), len(line)))
    for item in chain(track, line):
        for rank, other in enumerate(neighbours[item]):
            ours, theirs = (item, other) if item in row else (other, item)
            if ours in row and theirs in column:
                weights[row[ours], column[theirs]] += 1 / (1 + rank) ** 0.5
    return weights.tocsr()


def _are_enough(linked: int, size: int) -> bool:
    """Whether enough of a track's items have links to a line for it to run alongside that."""
    return linked >= max(_SHORTEST_PARALLEL, _LEAST_COVERAGE * size)


def _runs_alongside(links: sparse.csr_matrix) -> bool:
    """Whether the later an item is on a track, the later its neighbours are on a line."""
    linked = np.flatnonzero(np.diff(links.indptr))
    places = [median(links.indices[links.indptr[at] : links.indptr[at + 1]]) for at in linked]
    if np.ptp(places) < _LEAST_COVERAGE * links.shape[1]:
        return False
    correlation = np.corrcoef(np.argsort(np.argsort(places)), np.arange(len(linked)))[0, 1]
    return bool(correlation > max(_LEAST_CORRELATION, _PARALLEL_BEYOND_CHANCE / len(linked) ** 0.5))


def _interleave(track: Sequence[int], line: Sequence[int], links: sparse.csr_matrix) -> list[int]:
    """Put a track's items into a line, in their own order, where their neighbours are.

    It is dynamic time warping: the monotone alignment with the most link weight.
    """
    columns = np.arange(len(line), dtype=np.min_scalar_type(len(line)))  # small, as `steps` is big
    totals, steps = np.zeros(len(line)), []
    for at in range(len(track)):
        best_before = np.maximum.accumulate(totals)
        steps.append(np.maximum.accumulate(np.where(totals == best_before, columns, 0)))
        gains = np.convolve(links[at].toarray()[0], [0.2, 0.5, 1, 0.5, 0.2])[2:-2]
        totals = best_before + gains - _DIAGONAL * abs(at / len(track) - columns / len(line))
    place, following = int(totals.argmax()), defaultdict(list)
    for item, step in zip(reversed(track), reversed(steps), strict=True):
        following[place].append(item)
        place = int(step[place])
    return [each for at, item in enumerate(line) for each in (item, *reversed(following[at]))]
