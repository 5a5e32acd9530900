"""What an import did with each item, as lists of keys and as sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

MOST_NAMED = 5


@dataclass
class Report:
    """Each item is on one of the first four lists, unless it is `deleted` or `refused`."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    """Changed, with the new version waiting for review."""
    unchanged: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    """Left out, since staff deleted them from an earlier import."""
    refused: dict[str, str] = field(default_factory=dict)
    """Why an item could not replace the resource with this key, which stays as it was."""

    beside: list[str] = field(default_factory=list)
    """Added beside different material that has the same name or id."""
    edited: list[str] = field(default_factory=list)
    """Still as staff edited them, and not as their source has them."""
    unpublished: list[str] = field(default_factory=list)
    """Not published as asked, since staff had unpublished them."""
    held: list[str] = field(default_factory=list)
    """Closed to students by their source."""
    gone: list[str] = field(default_factory=list)
    """No longer in their source, and left as they are."""
    withdrawn: list[str] = field(default_factory=list)
    """No longer in their source, and unpublished."""

    source: str = ""
    """The `source` of the last package's resources."""
    has_learner_data: bool = False

    @property
    def keys(self) -> list[str]:
        return [*self.added, *self.updated, *self.waiting, *self.unchanged]

    def remarks(self, most_named: int | None = MOST_NAMED) -> list[str]:
        """A sentence for each thing that was done and that the uploader may not expect."""
        sentences = (
            (self.beside, _("Added beside different material with the same name or id: %s.")),
            (self.waiting, _("Changed, and waiting for review while the old version stays: %s.")),
            (self.edited, _("Kept as it was edited on this site: %s.")),
            (self.unpublished, _("Not published, since staff had unpublished it: %s.")),
            (self.deleted, _("Left out, since staff had deleted it: %s.")),
            (self.withdrawn, _("No longer in the source, so unpublished: %s.")),
            (self.gone, _("No longer in the source, and kept: %s.")),
        )
        return [sentence % _some_of(keys, most_named) for keys, sentence in sentences if keys]


def _some_of(keys: Sequence[str], most: int | None) -> str:
    named, more = ", ".join(keys[:most]), len(keys) - len(keys[:most])
    return _("%(named)s and %(more)d more") % {"named": named, "more": more} if more else named
