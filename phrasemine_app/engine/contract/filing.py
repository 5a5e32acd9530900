"""Where the teacher has put a resource in a course."""

import msgspec


class Filing(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A resource's place in the course's outline."""

    position: int
    """Rises in the order taught. Only the order of two positions means anything."""
    section: tuple[str, ...] = ()
    """The names of the sections that hold it, outermost first."""
    source: str = ""
    """The same for resources that came together, such as a folder's files or a book's parts."""
    kind: str = ""
    """Such as "slides" or "captions"."""
    path: str = ""
    """What its source calls it, such as a file's path in a folder. A part has its upload's."""
    chapter: str = ""
    """Such as "2", if its name is numbered "2.1"."""
    digest: str = ""
    """Of a program's or a data file's name and bytes, as its mined words cannot tell a copy."""

    @property
    def places(self) -> tuple[str, ...]:
        """Its sections, and within them its chapter."""
        return (*self.section, self.chapter) if self.chapter else self.section
