"""What the tests must say differently to each kind of database server."""

from contextlib import suppress

from django.db import OperationalError, connection

from testkit.processes import database_url, run


def rows(sql, *values):
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []


class PostgreSQL:
    own_id = "SELECT pg_backend_pid()"
    waits_for_a_lock = "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND wait_event_type = 'Lock'"

    def drop_other_connections(self):
        assert rows(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND backend_type = 'client backend'"
            " AND pid <> pg_backend_pid()"
        )

    def copy(self, source, target, dump):
        run("pg_dump", "--format=custom", f"--file={dump}", database_url(source))
        run("pg_restore", "--no-owner", f"--dbname={database_url(target)}", dump)


class MariaDB:
    own_id = "SELECT CONNECTION_ID()"
    waits_for_a_lock = (
        "SELECT 1 FROM information_schema.processlist"
        " WHERE id = %s AND command = 'Query' AND time_ms > 500"
    )
    """InnoDB tells of its locks only to a user with rights over the whole server."""

    def drop_other_connections(self):
        others = rows(
            "SELECT id FROM information_schema.processlist"
            " WHERE db = DATABASE() AND id <> CONNECTION_ID()"
        )
        assert others
        for [other] in others:
            with suppress(OperationalError):  # it has just ended by itself
                rows("KILL %s", other)

    def copy(self, source, target, dump):
        known = connection.settings_dict
        login = [f"--{name.lower()}={known[name]}" for name in _LOGIN if known[name]]
        options = ["--single-transaction", "--hex-blob", "--max-allowed-packet=1G"]
        run("mariadb-dump", *login, *options, f"--result-file={dump}", source)
        run("mariadb", *login, f"--execute=source {dump}", target)


_LOGIN = "HOST", "PORT", "USER", "PASSWORD"
SERVERS = {"postgresql": PostgreSQL(), "mysql": MariaDB()}


def server():
    return SERVERS[connection.vendor]
