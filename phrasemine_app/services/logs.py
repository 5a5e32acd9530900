"""Import a log of activity that was uploaded, and word the outcome for its uploader."""

import zlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from phrasemine_app.conf import options
from phrasemine_app.formats.activity import logs, moodle
from phrasemine_app.formats.document import ReadError, check_size
from phrasemine_app.formats.isolation.parent import sheet_isolated
from phrasemine_app.models import Course
from phrasemine_app.services.learners import activity

UNREAD = (".ods", ".json", ".html")
FORMS = (".csv", ".tsv", ".xlsx", *UNREAD)
"""What a log may be downloaded as."""
REASONS_SHOWN = 5
_OPENING = 64 * 1024
_DAMAGED = (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error)


def is_log(path: Path, name: str) -> bool:
    """Whether a file that was sent as course material is a log."""
    if not name.lower().endswith(FORMS):
        return False
    if name.lower().endswith(".xlsx"):
        try:
            return logs.is_log(name, sheet_isolated(path, options().limits, most_rows=50))
        except ReadError:
            return False
    if name.lower().endswith(".ods"):
        with suppress(*_DAMAGED), ZipFile(path) as book, book.open("content.xml") as content:
            return logs.is_log(name, content.read(_OPENING))
    with path.open("rb") as file:
        return logs.is_log(name, file.read(_OPENING))


def record(course: Course, path: Path, name: str, order: str = "") -> activity.Receipt:
    """Record the events of a log in CSV or XLSX. Raises `ReadError` if it cannot be read."""
    if name.lower().endswith(UNREAD):
        raise ReadError(_("A log is not read in this form. Download it as CSV or Excel."))
    limits = options().limits
    check_size(path.stat().st_size, limits.file_size)
    data = sheet_isolated(path, limits) if name.lower().endswith(".xlsx") else path.read_bytes()
    return activity.record_rows(course, logs.read(data, limits, order))


def remarks(receipt: activity.Receipt) -> list[str]:
    """Say what became of a log's rows."""
    reasons = Counter(reason for _where, reason in receipt.refused)
    counts = {
        "added": receipt.added,
        "repeated": receipt.repeated,
        "ignored": receipt.ignored + reasons.pop(moodle.OF_STAFF, 0),
        "other": reasons.pop(moodle.NOT_ACTIVITY, 0),
    }
    said = [
        _(
            "Events added: %(added)d. Known already: %(repeated)d. Of staff, or of learners who "
            "opted out: %(ignored)d. Neither a view nor a completion: %(other)d."
        )
        % counts
    ]
    first = {reason: where for where, reason in reversed(receipt.refused)}
    for reason, count in reasons.most_common(REASONS_SHOWN):
        text = ngettext(
            "%(count)d row was not used, at %(where)s. %(reason)s",
            "%(count)d rows were not used, the first at %(where)s. %(reason)s",
            count,
        )
        said.append(text % {"count": count, "where": first[reason], "reason": reason})
    if rest := sum(count for _reason, count in reasons.most_common()[REASONS_SHOWN:]):
        text = ngettext("%d more row was not used.", "%d more rows were not used.", rest)
        said.append(text % rest)
    return said
