"""Keeps what the outline says of a course's resources, and how far the texts bear it out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice

import msgspec
import numpy as np

from phrasemine_app.engine.clustering.vectors import Nearest
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.outline import timeline
from phrasemine_app.engine.outline.formats import Mentions, format_folders
from phrasemine_app.engine.outline.names import is_about_the_course
from phrasemine_app.engine.outline.openers import opener
from phrasemine_app.engine.outline.overlay import Overlay, share_of_topic
from phrasemine_app.engine.outline.supporting import may_support, supporting_files
from phrasemine_app.engine.outline.units import Unit, UnitFinder, all_units
from phrasemine_app.engine.structures.arrays import Floats
from phrasemine_app.engine.structures.hierarchy import Hierarchy

_NEIGHBOURS = 8
_JUDGED_AFTER = 0.2
"""The lines are found again once one source has changed by this share of its size."""
_LEAST_JUDGED = 0.005
"""That change must also be this share of the course, since judging reads all of it."""
_GAIN, _BONUS = 3.0, 1.2
"""Adjacent items' similarity S becomes S(1 + _GAIN), plus _BONUS times the usual similarity."""
_TREE_WIDTH = 8
"""The width of closeness for the tree, whose topics span more places than a cluster does."""
_GRAIN_STEP = 2.0


class Outline(msgspec.Struct):
    """The teacher's order and sections, as evidence for clustering."""

    filings: dict[int, Filing] = {}
    titles: dict[int, str] = {}
    about_the_course: set[int] = set()
    """Such as the syllabus. Beside units, these are in no topic unless they are filed in one."""
    neighbours: dict[int, list[int]] = {}
    """Each item's nearest by content alone, as they were when it arrived."""
    lines: list[list[int]] = []
    """The sequences that are truly in order."""
    formats: set[str] = set()
    """The names of the sections that sort material by its format."""
    sizes_when_judged: dict[str, int] = {}
    """By source."""
    changes_since_judged: dict[str, int] = {}
    overlay: Overlay = msgspec.field(default_factory=Overlay)
    unit_names: dict[int, dict[int, str]] = {}
    """For the node of each unit, the name that each of its filed items' sections gives it."""
    unjoined: list[int] = []
    """The items whose unit is to be chosen by the next `arrange`."""

    def entitle(self, titles: Mapping[int, str]) -> None:
        """Record the titles of new or edited items."""
        self.titles.update(titles)
        self.about_the_course.difference_update(titles)
        self.about_the_course.update(item for item in titles if is_about_the_course(titles[item]))

    def file(
        self, filings: Mapping[int, Filing], removed: Iterable[int], mentions: Mentions
    ) -> None:
        """Record where items are filed, whether they are new or have moved, and forget others."""
        gone = set(removed)
        for item in gone & self.filings.keys():
            del self.filings[item]
            self.titles.pop(item, None)
            self.about_the_course.discard(item)
            self.neighbours.pop(item, None)
        moved = {item for item, new in filings.items() if self.filings.get(item, new) != new}
        self.filings.update(filings)
        if gone:
            self.lines = [[item for item in line if item not in gone] for line in self.lines]
        if moved:
            self.unjoined += sorted(moved)
            self._judge(mentions)

    def position(self, item: int) -> int:
        return self.filings[item].position if item in self.filings else item

    def digest(self, item: int) -> str:
        return self.filings[item].digest if item in self.filings else ""

    @property
    def first_lesson(self) -> int | None:
        """The item that opens the course, if most of the course is in a true order."""
        line = max(self.lines, key=len, default=[])
        return line[0] if 2 * len(line) > len(self.neighbours) else None

    def supporting(self, items: Sequence[int]) -> set[int]:
        """Return those of some items that are supporting files."""
        if any(may_support(self.filings[item]) for item in items if item in self.filings):
            return supporting_files(self.filings).intersection(items)
        return set()

    def observe(self, found: Mapping[int, Nearest], mentions: Mentions, *, refit: bool) -> None:
        """Take in new items' nearest by content, and bring the lines up to date."""
        if refit:
            self.neighbours = {}
        new = [item for item in found if item in self.filings]
        for item in new:
            self.neighbours[item] = [*islice(found[item], _NEIGHBOURS)]
            source = self.filings[item].source
            self.changes_since_judged[source] = self.changes_since_judged.get(source, 0) + 1
        self.unjoined += dict.fromkeys(o for item in new for o in (item, *self.neighbours[item]))
        least = _LEAST_JUDGED * len(self.filings)
        if refit or any(
            changes > max(least, _JUDGED_AFTER * self.sizes_when_judged.get(source, 0))
            for source, changes in self.changes_since_judged.items()
        ):
            self._judge(mentions)
        elif self.lines:
            self._put_on_lines(new)

    def with_order(
        self, found: Mapping[int, Nearest], usual: float, floor: float, present: Collection[int]
    ) -> dict[int, Nearest]:
        """Return the same lists, with the items that are close on a line made more similar.

        `usual` is the similarity of near neighbours. `present` has the earlier items in the graph.
        """
        boosted = dict(found)
        for line in self.lines:
            breaks = cache(partial(timeline.breaks_after, line, self.neighbours))
            for at, item in enumerate(line):
                if item not in found:
                    continue
                scores = dict(found[item])
                for other, closeness in timeline.around(line, at, breaks):
                    if other in found or other in present:
                        score = scores.get(other, 0.0)
                        scores[other] = score + closeness * (_GAIN * score + _BONUS * usual)
                kept = (pair for pair in scores.items() if pair[1] > floor)
                boosted[item] = dict(sorted(kept, key=lambda pair: -pair[1]))
        return boosted

    def links_between(self, groups: Sequence[Sequence[int]]) -> Floats:
        """Return (groups, groups) weights for their items' closeness, at most 1 for each item."""
        links = np.zeros((len(groups), len(groups)), np.float32)
        group_of = {item: at for at, group in enumerate(groups) for item in group}
        distances = np.arange(1, 3 * _TREE_WIDTH)
        weights = timeline.closeness(distances, _TREE_WIDTH)
        for line in self.lines:
            row = np.array([group_of.get(item, -1) for item in line], np.intp)
            for distance, weight in zip(distances, weights / (2 * weights.sum()), strict=True):
                first, second = row[:-distance], row[distance:]
                both = (first >= 0) & (second >= 0)
                np.add.at(links, (first[both], second[both]), weight)
        return links + links.T

    def arrange(
        self,
        mined: Hierarchy,
        leads: Mapping[int, int],
        new_id: Callable[[], int],
        *,
        grain: int,
        inherited: Hierarchy | None,
    ) -> Hierarchy:
        """Return the mined tree with the units laid over it.

        In a rebuild, `inherited` is the tree that was shown, which is to stay as it was.
        """
        due, self.unjoined = self.unjoined, []
        scale, overlay = _GRAIN_STEP**grain, self.overlay
        for follower in leads:  # an edit may have made it one
            self.neighbours.pop(follower, None)
        find = partial(UnitFinder, self.filings, self.neighbours, self.formats, grain=scale)
        units = self._inherited_units(find, inherited) if inherited else find(overlay.has).find()
        if not units:
            self.overlay, self.unit_names = Overlay(), {}
            return mined
        if inherited:
            overlay.inherit(units, inherited, mined, new_id)
        else:
            has_new_unit = not all(map(overlay.has, units))
            overlay.join(units, self.neighbours, self.neighbours if has_new_unit else due, mined)
        filed = {item for unit in units for item in unit.names}
        aside = {item for item in self.about_the_course if item not in filed}
        tree = overlay.apply(units, mined, leads, aside, self.neighbours, new_id, scale)
        self.unit_names = {overlay.ids[unit.key]: self._names(unit) for unit in all_units(units)}
        return tree

    def _names(self, unit: Unit) -> dict[int, str]:
        """Return what a unit's sections call it, unless the page that opens it says that better."""
        if not unit.below.keys() >= {item for item, name in unit.names.items() if name}:
            return unit.names
        if 2 * sum(may_support(self.filings[item]) for item in unit.names) > len(unit.names):
            # Programs offer nothing better than `pdo`. Capitals are not taken for shorthand.
            return {item: name.upper() for item, name in unit.names.items()}
        return opener(unit.folder, unit.below, self.titles) or unit.names

    def _inherited_units(self, finder: Callable[..., UnitFinder], shown: Hierarchy) -> list[Unit]:
        """Find the units, asking less evidence of them if they are just those that a tree shows."""
        share = share_of_topic(shown, {item for item, f in self.filings.items() if f.places})
        units = finder(lambda section: share(section) > 1 / 2).find()
        exact = share_of_topic(shown, {item for unit in units for item in unit.names})
        if all(exact(unit) == 1 for unit in all_units(units)):
            return units
        return finder(lambda section: False).find()

    def _judge(self, mentions: Mentions) -> None:
        trusted = {item for line in self.lines for item in line}
        self.formats = format_folders(self.filings, mentions)
        self.lines = timeline.find_lines(self.filings, self.neighbours, self.formats, trusted)
        self.sizes_when_judged, self.changes_since_judged = {}, {}
        for filing in self.filings.values():
            self.sizes_when_judged[filing.source] = self.sizes_when_judged.get(filing.source, 0) + 1

    def _put_on_lines(self, items: list[int]) -> None:
        """Put each new item after the one before it in its source, if that one is on a line."""
        waiting = set(items).difference(*self.lines)
        sources = {self.filings[item].source for item in waiting}
        order = sorted(
            (filing.position, item)
            for item, filing in self.filings.items()
            if filing.source in sources and item in self.neighbours
        )
        latest: dict[tuple[str, bool], int] = {}
        following = defaultdict(list)
        for _, item in order:
            track = self.filings[item].source, bool(self.filings[item].section)
            if item not in waiting:
                latest[track] = item
            elif track in latest:
                following[latest[track]].append(item)
        self.lines = [
            [each for item in line for each in (item, *following.get(item, ()))]
            for line in self.lines
        ]
