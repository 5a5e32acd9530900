"""What an import did with each item, as lists of keys and as sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from phrasemine_app.formats.attachments import is_table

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
    restored: list[str] = field(default_factory=list)
    """Added again after staff had deleted them."""
    closed: list[str] = field(default_factory=list)
    """Open until now, and closed to students by their source."""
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
    attached: list[str] = field(default_factory=list)
    """Added as attachments, whose content is not read."""
    doubtful: list[str] = field(default_factory=list)
    """Added and held, since they may be private."""
    passed_over: list[str] = field(default_factory=list)
    """The paths of tooling, and of pictures that lie among pages' pictures and are not shown."""

    source: str = ""
    """The `source` of the last package's resources."""
    superseded: set[str] = field(default_factory=set)
    """The sources whose place it took, which may include its own."""
    has_learner_data: bool = False
    has_deleted_words: bool = False
    """It holds the very text of something that staff deleted."""
    titles: dict[str, str] = field(default_factory=dict)
    """By key, for those whose key is an id that would mean little to a reader."""

    @property
    def keys(self) -> list[str]:
        return [*self.added, *self.updated, *self.waiting, *self.unchanged]

    def remarks(self, most_named: int | None = MOST_NAMED) -> list[str]:
        """A sentence for each thing that was done and that the uploader may not expect."""
        sentences = (
            (self.beside, _("Added beside different material with the same name or id: %s.")),
            (self.restored, _("Added again, after staff had deleted it: %s.")),
            (self.updated, _("Replaced, and the earlier version is kept under Versions: %s.")),
            (self.waiting, _("Changed, and waiting for review while the old version stays: %s.")),
            (self.edited, _("Kept as staff chose to have it on this site: %s.")),
            (self.closed, _("Now hidden in the source, so kept from learners: %s.")),
            (self.unpublished, _("Not published, since staff had unpublished it: %s.")),
            (self.deleted, _("Left out, since staff had deleted it: %s.")),
            (self.withdrawn, _("No longer in the source, so unpublished: %s.")),
            (self.gone, _("No longer in the source, and kept: %s.")),
            (self.attached, _("Added as an attachment, whose content is not read: %s.")),
            (
                self.doubtful,
                _("Hidden until you publish it, as it may hold answers or be private: %s."),
            ),
            (self.passed_over, _("Passed over as tooling, or as a spare picture: %s.")),
        )
        remarks = [
            sentence % _some_of([self.titles.get(key) or key for key in keys], most_named)
            for keys, sentence in sentences
            if keys
        ]
        if self.attached == self.keys and len(self.attached) == 1 and is_table(self.attached[0]):
            remarks.append(_("To make a resource of each row, name the columns title and text."))
        return remarks


def _some_of(keys: Sequence[str], most: int | None) -> str:
    named, more = ", ".join(keys[:most]), len(keys) - len(keys[:most])
    return _("%(named)s and %(more)d more") % {"named": named, "more": more} if more else named
