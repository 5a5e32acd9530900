"""The section of each entry in a package's table of contents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from phrasemine_app.formats.access import OPEN
from phrasemine_app.formats.packages import numbering
from phrasemine_app.formats.packages.ims.access import CartridgeAccess
from phrasemine_app.formats.packages.ims.manifest import Entry
from phrasemine_app.formats.sections import MAX_DEPTH, Section


def sections_of(contents: Sequence[Entry], access: CartridgeAccess) -> dict[str, Section]:
    """Return each listed resource's section. One that holds others comes first in its own."""
    parents = _parents(contents, access.indents)
    holders = set(parents)
    found: dict[str, Section] = {}
    for index, entry in enumerate(contents):
        line: list[Entry] = []
        at = index if index in holders else parents[index]
        while at is not None and len(line) <= MAX_DEPTH:
            line.append(contents[at])
            at = parents[at]
        # A heading may be hidden while what stands under it is not.
        own = access.resources.get(entry.resource, OPEN)
        shown = (each.title for each in reversed(line) if own & access.of_title(each) == own)
        found.setdefault(entry.resource, tuple(filter(None, shown)))
    return found


def _parents(contents: Sequence[Entry], indents: dict[str, int]) -> list[int | None]:
    """The index of the entry that each is under: by the tree, and then by indents or numbers."""
    parents = [entry.parent for entry in contents]
    families = defaultdict(list)
    for index, parent in enumerate(parents):
        families[parent].append(index)
    for family in families.values():
        if any(contents[index].path[-1] in indents for index in family):
            nested = _by_indent([contents[index] for index in family], indents)
        else:
            family = [index for index in family if not contents[index].resource]
            nested = numbering.parents(contents[index].title for index in family)
        for index, at in zip(family, nested, strict=True):
            if at is not None:
                parents[index] = family[at]
    return parents


def _by_indent(entries: list[Entry], indents: dict[str, int]) -> Iterator[int | None]:
    """Nest a Canvas module's items. A text header holds what follows, even with no indent."""
    levels = [indents.get(entry.path[-1], 0) for entry in entries]
    above: list[tuple[int, float]] = []
    for index, entry in enumerate(entries):
        level: float = levels[index]
        is_header = not entry.resource
        if is_header and levels[index + 1 : index + 2] <= [levels[index]]:
            level -= 0.5
        above = [(at, outer) for at, outer in above if outer < level]
        yield above[-1][0] if above else None
        above.append((index, level))
