"""Tell a fault of the machine, which may pass, from a fault of a file."""

import errno
import re

DISK_FULL = "The server's disk is full."
_DATABASE_FULL = re.compile(r"(?i)no space left on device|disk (?:is )?full|table '.*' is full")


class OutageError(Exception):
    """The work could not be done just now, through no fault of what it was given."""


def is_disk_full(error: BaseException | None) -> bool:
    """Whether an error, or one that led to it, says that a disk or a database has no room."""
    while error is not None:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            return True
        # Each database driver has a class of this name, and words of its own.
        if type(error).__name__ == "OperationalError" and _DATABASE_FULL.search(str(error)):
            return True
        error = error.__context__
    return False


def reason_of(error: BaseException) -> str:
    """Say what is wrong with the machine, or return "" if the error is no such fault."""
    if is_disk_full(error):
        return DISK_FULL
    return str(error) if isinstance(error, OutageError) else ""
