"""Leases, by which one worker at a time holds some rows, and loses them if it dies."""

import math
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from celery.exceptions import SoftTimeLimitExceeded
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import QuerySet
from django.utils import timezone

from phrasemine_app.conf import options

OUTAGE = (OperationalError, InterfaceError, SoftTimeLimitExceeded)
"""What is raised when the database is down, busy or gone, or Celery cuts a task short."""
IDLE_LEASES = 10.0
"""For how many leases' time a worker may be silent in the middle of a transaction."""
FREE = {"holder": "", "leased_until": None}
"""The values of a row that no one holds. Writing them revokes a lease."""


@contextmanager
def transactions_limited() -> Iterator[None]:
    """Have the database end this connection if it freezes in a transaction, and so free its locks.

    MySQL has no such limit, and SQLite no server to keep one.
    """
    seconds = math.ceil(IDLE_LEASES * options().lease_seconds)
    if connection.vendor == "postgresql":
        setting, value = "idle_in_transaction_session_timeout", seconds * 1000
    elif getattr(connection, "mysql_is_mariadb", False):
        setting, value = "idle_transaction_timeout", seconds
    else:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(f"SET SESSION {setting} = {value}")
    try:
        yield
    finally:  # the host's own tasks use the connection too
        with suppress(DatabaseError, InterfaceError), connection.cursor() as cursor:
            cursor.execute(f"SET SESSION {setting} = DEFAULT")


class Lease:
    """A worker's hold on `Leasable` rows, which runs out unless it is renewed."""

    def __init__(self, rows: QuerySet[Any]) -> None:
        self._wanted, self._token = rows, secrets.token_hex(8)
        self.rows = rows.filter(holder=self._token)
        """The rows that it still holds."""

    def take(self, **values: object) -> bool:
        """Take the rows that no one holds and give them these values. Returns if there were any."""
        return self._extend(self._wanted.exclude(leased_until__gt=timezone.now()), **values)

    def release(self, **values: object) -> bool:
        """Free the rows and give them these values. Returns False if the lease was lost."""
        return bool(self.rows.update(**FREE, **values))

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """Renew the lease from a thread, so that a lease can be short and the work long."""
        done, interval = threading.Event(), options().lease_seconds / 3

        def renew() -> None:
            while not done.wait(interval):
                with suppress(*OUTAGE):  # at worst the lease runs out, which the commit checks
                    self._extend(self.rows)
                connection.close()

        threading.Thread(target=renew, name="phrasemine-lease", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _extend(self, rows: QuerySet[Any], **values: object) -> bool:
        end = timezone.now() + timedelta(seconds=options().lease_seconds)
        return bool(rows.update(holder=self._token, leased_until=end, **values))
