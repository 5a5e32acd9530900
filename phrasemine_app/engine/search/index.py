"""A course's segments as one viewer may search them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple

from phrasemine_app.engine.search.segments import MOST_RESOURCES, Segment

GONE = 0
"""In place of a resource's version, it says that no entry of it counts."""

Ranges = Iterable[tuple[str, str]]
"""Stretches of the sorted terms, each from one term to another."""


class Ranked(NamedTuple):
    id: int
    version: int
    language: str
    score: float
    by_words: bool
    """It holds some word of the query."""


class Index:
    """Segments, less the entries that must have no part in any result, score or correction.

    An entry's key combines the number of its segment and its row there.
    """

    def __init__(
        self,
        segments: Sequence[Segment],
        versions: Mapping[int, int],
        load: Callable[[dict[int, set[int]]], None],
    ) -> None:
        """Of each resource, the version in `versions` counts, or else the latest that is indexed.

        `load` puts leaves in the segments, given their numbers by the number of their segment.
        """
        self.segments, self._load = segments, load
        edited = (
            compress(each.contents.entries(), map((1).__lt__, each.contents.versions.cast("I")))
            for each in segments
        )
        current = dict(sorted(entry for entries in edited for entry in entries)) | dict(versions)
        self.withheld: set[int] = set()
        """Keys."""
        self.languages: Counter[str] = Counter()
        """How many resources are in each."""
        words = 0
        for at, contents in enumerate(each.contents for each in segments):
            ids, own = contents.ids.cast("q"), contents.versions.cast("I")
            listed = compress(count(), map(current.__contains__, ids)) if current else ()
            rows = [row for row in listed if own[row] != current[ids[row]]]
            self.withheld.update(at * MOST_RESOURCES + row for row in rows)
            codes, lengths = list(contents.languages), contents.lengths.cast("I")
            self.languages.update(contents.languages)
            self.languages -= Counter(codes[contents.language_numbers[row]] for row in rows)
            words += contents.words - sum(lengths[row] for row in rows)
        self.size = self.languages.total()
        self.mean_length = max(1, words / max(1, self.size))

    def fetch(self, ranges: Callable[[str], Ranges]) -> None:
        """Load the leaves that hold some terms, which `ranges` gives for each language."""
        codes = {code for segment in self.segments for code in segment.contents.languages}
        sought = {code: list(ranges(code)) for code in codes}
        missing = {
            at: numbers
            for at, segment in enumerate(self.segments)
            if (
                numbers := {
                    number
                    for code in segment.contents.languages
                    for first, last in sought[code]
                    for number in segment.leaf_numbers(first, last)
                    if number not in segment.leaves
                }
            )
        }
        if missing:
            self._load(missing)

    def entry(self, key: int, score: float, by_words: bool = True) -> Ranked:
        at, row = divmod(key, MOST_RESOURCES)
        contents = self.segments[at].contents
        language = list(contents.languages)[contents.language_numbers[row]]
        return Ranked(
            contents.ids.cast("q")[row], contents.versions.cast("I")[row], language, score, by_words
        )

    def in_order(self, scores: Mapping[int, float]) -> list[int]:
        """Sort keys by their scores, the best first, and then by their resources' ids."""
        ids = [each.contents.ids.cast("q") for each in self.segments]
        keys = sorted(scores, key=lambda key: ids[key // MOST_RESOURCES][key % MOST_RESOURCES])
        return sorted(keys, key=scores.__getitem__, reverse=True)
