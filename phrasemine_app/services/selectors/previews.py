"""Compare the preview of organising a course again with the topics that it has now."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from phrasemine_app.models import MiningState, Reorganisation, Topic
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.selectors import staff
from phrasemine_app.services.topics.descriptions import described
from phrasemine_app.services.topics.reorganising import Preview, ProposedTopic


@dataclass
class Node:
    """A topic of either tree. It stays if it is both `present` and `proposed`."""

    present: Any
    proposed: ProposedTopic | None
    successor: ProposedTopic | None
    below: "list[Node]"


class Fate(NamedTuple):
    """A correction in words, and what becomes of its topic, if it has one."""

    sentence: str
    node: Node | None


@dataclass(frozen=True)
class Comparison:
    """Both trees as their top-level topics, and how many topics stay, are new and retire."""

    present: list[Node]
    proposed: list[Node]
    staying: int
    new: int
    retiring: int
    corrections: list[Fate]
    is_behind: bool
    """The course has been mined since the preview was made."""


def compare(viewer: Viewer, reorganisation: Reorganisation) -> Comparison:
    preview = msgspec.convert(reorganisation.preview, Preview, str_keys=True)
    present: dict[int, Topic] = {topic.number: topic for topic in viewer.topics()}
    proposed = {topic.number: topic for topic in preview.topics}
    numbers: dict[int | None, int] = {topic.pk: number for number, topic in present.items()}

    def node(number: int, below: list[Node]) -> Node:
        successor = proposed.get(preview.successors.get(number) or 0)
        return Node(present.get(number), proposed.get(number), successor, below)

    def nested(parents: Iterable[tuple[int, int | None]]) -> list[Node]:
        below = defaultdict[int | None, list[Node]](list)
        for number, parent in parents:
            below[parent].append(node(number, below[number]))
        return below[None]

    mined = MiningState.objects.filter(pk=viewer.course.pk, mined__gt=reorganisation.previewed)
    return Comparison(
        present=nested((n, numbers.get(topic.parent_id)) for n, topic in present.items()),
        proposed=nested((n, topic.parent) for n, topic in proposed.items()),
        staying=len(present.keys() & proposed.keys()),
        new=len(proposed.keys() - present.keys()),
        retiring=len(present.keys() - proposed.keys()),
        corrections=[
            Fate(sentence, node(numbers[each.topic_id], []) if each.topic_id in numbers else None)
            for each, sentence, _lapse in described(staff.corrections(viewer))
        ],
        is_behind=mined.exists(),
    )


def lacks_sections(viewer: Viewer) -> bool:
    """Whether the course has resources, and none but the parts of books has a section."""
    wholes = viewer.resources().filter(part_of=None)
    return wholes.exists() and not wholes.filter(section__0__isnull=False).exists()
