"""Finds the folders that sort material by its format, whatever they are called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.outline.names import read_name
from phrasemine_app.engine.structures.arrays import sample

Mentions = Callable[[str, Sequence[int]], int]
"""Counts those of some items whose text holds a phrase."""

_SMALLEST = 8
_OF_ONE_KIND, _RARE_ELSEWHERE, _MENTIONED = 0.9, 0.3, 0.25
_SAMPLE = 20


def format_folders(filings: Mapping[int, Filing], mentions: Mentions) -> set[str]:
    """Return the names of sections that hold a course's decks, say, and so name no subject.

    Such a section has resources of one kind, which is rare outside it, and few of them mention its
    name. A folder of transcripts called `whisper` is one.
    """
    members = defaultdict(list)
    for item, filing in filings.items():
        for name in filing.section:
            members[name].append(item)
    kinds, found = Counter(filing.kind for filing in filings.values()), set()
    for name, items in members.items():
        parts, outside = read_name(name), len(filings) - len(items)
        if len(items) < _SMALLEST or parts.is_numbered or not parts.subject:
            continue
        [(kind, inside)] = Counter(filings[item].kind for item in items).most_common(1)
        if inside >= _OF_ONE_KIND * len(items) and kinds[kind] - inside < _RARE_ELSEWHERE * outside:
            some = sample(items, _SAMPLE)
            if mentions(parts.subject, some) < _MENTIONED * len(some):
                found.add(name)
    return found
