"""The names of a Moodle course's sections, and how they nest."""

from phrasemine_app.formats import xml
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.packages import numbering
from phrasemine_app.formats.packages.moodle.access import BackupAccess, field
from phrasemine_app.formats.sections import MAX_DEPTH, Section


def section_paths(sections: dict[str, xml.Element], access: BackupAccess) -> dict[str, Section]:
    """Return the place in the outline of each section, by its id."""
    names = {key: _name(section, access.course_format) for key, section in sections.items()}
    parents = dict(access.parents)
    roots = [key for key in sections if key not in parents]
    for key, at in zip(roots, numbering.parents(names[key] for key in roots), strict=True):
        if at is not None:
            parents[key] = roots[at]
    paths = {}
    for key in sections:
        line = [key]
        while (parent := parents.get(line[0], key)) not in line and len(line) < MAX_DEPTH:
            line.insert(0, parent)
        # Moodle shows "2.1" even if "Unit 2" is hidden, but it does not show that unit's name.
        own = access.section(key)
        shown = (each for each in line if own & access.section(each) == own)
        paths[key] = tuple(names[each] for each in shown if each in names)
    return paths


def _name(section: xml.Element, course_format: str) -> str:
    default = numbering.default_name(field(section, "number"), course_format)
    return tidy(field(section, "name")) or default
