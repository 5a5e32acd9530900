"""Write many rows as plain tuples, filter by a list of any length, and outlast a deadlock.

A model takes ten times as long to build as a tuple. These writes send no signal, and a delete does
not cascade.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from itertools import chain, groupby, islice
from typing import Any, ParamSpec, TypeVar

import msgspec
from django.db import (
    DEFAULT_DB_ALIAS,
    OperationalError,
    connection,
    connections,
    models,
    transaction,
)
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

P = ParamSpec("P")
T = TypeVar("T")
Model = type[models.Model]

_MOST_PARAMETERS = 5000
_MOST_CHARACTERS = 500_000
"""In the rows of one statement, which a server may refuse if it is long."""
_DEADLOCK_TRIES = 5
_MARIADB_DEADLOCK, _POSTGRESQL_DEADLOCK = 1213, "40P01"


def atomic_retried(function: Callable[P, T]) -> Callable[P, T]:
    """Run a function in a transaction, and again if the database ends that as a deadlock.

    MariaDB scans small tables to delete from them, and so locks other courses' rows too. Inside
    a wider transaction nothing is tried again, since all of that has been rolled back.
    """

    @wraps(function)
    def retried(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(0 if connection.in_atomic_block else _DEADLOCK_TRIES - 1):
            try:
                with transaction.atomic():
                    return function(*args, **kwargs)
            except OperationalError as error:
                state = getattr(error.__cause__, "sqlstate", getattr(error.__cause__, "pgcode", ""))
                if error.args[:1] != (_MARIADB_DEADLOCK,) and state != _POSTGRESQL_DEADLOCK:
                    raise
        with transaction.atomic():
            return function(*args, **kwargs)

    return retried


def chunks(items: Iterable[T], size: int = _MOST_PARAMETERS) -> Iterator[list[T]]:
    """Split items into lists short enough for any database's limit on the parameters of a query."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def among(values: Collection[Any]) -> Any:
    """Return the right side of an `__in` condition that lists these values.

    Django takes longer to prepare each value than the database does to look it up, so whole numbers
    are written into the statement.
    """
    if values and all(type(value) is int for value in values):
        return RawSQL(", ".join(map(str, values)), ())
    return values


def filter_in(rows: "QuerySet[Any, T]", **conditions: Any) -> list[T]:
    """Fetch `rows.filter(**conditions)`, where one `__in` condition may list any number of values.

    It makes one query for each chunk of that list, so an ordering holds only within a chunk.
    """
    return [row for some in _chunked(conditions) for row in rows.filter(**some)]


def insert_rows(
    model: Model, names: Sequence[str], rows: Iterable[Sequence[Any]], **fixed: Any
) -> None:
    """Insert rows of values for the fields in `names`. Other fields take `fixed` or a default."""
    fields = _fields(model, names)
    others = [f for f in model._meta.concrete_fields if f not in fields and not f.primary_key]
    same = [f.get_db_prep_save(fixed.get(f.name, f.get_default()), connection) for f in others]
    sql = f"INSERT INTO {_table(model)} ({_columns([*fields, *others])}) VALUES "
    slots = f"({', '.join(['%s'] * (len(fields) + len(others)))})"
    whole = ([*row, *same] for row in _prepared(fields, rows))
    for some in _statements(whole):
        _execute(sql + ", ".join([slots] * len(some)), [list(chain.from_iterable(some))])


def insert_records(model: Model, records: Iterable[Mapping[str, Any]], **fixed: Any) -> None:
    """Insert rows that are given as values by field name, and need not all name the same fields."""
    for names, run in groupby(records, tuple):
        insert_rows(model, names, (tuple(record.values()) for record in run), **fixed)


def update_rows(model: Model, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Set the fields in `names`. Each row holds their values and then the primary key."""
    fields, key = _fields(model, names), _columns([model._meta.pk])
    assignments = ", ".join(f"{_columns([field])} = %s" for field in fields)
    sql = f"UPDATE {_table(model)} SET {assignments} WHERE {key} = %s"
    _execute(sql, _prepared(fields, rows))


def set_rows(model: Model, new: Mapping[str, Any], **conditions: Any) -> None:
    """Give the same new values to the rows that match, with conditions as `filter_in` takes."""
    for some in _chunked(conditions):
        QuerySet(model).filter(**some).update(**new)


def delete_rows(model: Model, **conditions: Any) -> None:
    """Delete the rows that match. Any rows that refer to them must be gone already."""
    keys = filter_in(QuerySet(model).order_by("pk").values_list("pk", flat=True), **conditions)
    sql = f"DELETE FROM {_table(model)} WHERE {_columns([model._meta.pk])} IN "
    if connection.vendor == "mysql":
        # One at a time by key, or it may scan the table and wait for other courses' locked rows.
        _execute(sql + "(%s)", zip(keys))
    else:
        for some in chunks(keys):
            _execute(sql + f"({', '.join(['%s'] * len(some))})", [some])


def _statements(rows: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    """Divide rows among statements. A row that is too long to share one has its own."""
    some: list[list[Any]] = []
    total = 0
    for row in rows:
        size = sum([len(value) for value in row if isinstance(value, str | bytes | memoryview)])
        is_full = (len(some) + 1) * len(row) > _MOST_PARAMETERS or total + size > _MOST_CHARACTERS
        if some and is_full:
            yield some
            some, total = [], 0
        some.append(row)
        total += size
    if some:
        yield some


def _chunked(conditions: dict[str, Any]) -> list[dict[str, Any]]:
    name = next((name for name in conditions if name.endswith("__in")), None)
    if name is None:
        return [conditions]
    return [{**conditions, name: among(some)} for some in chunks(sorted(set(conditions[name])))]


def _fields(model: Model, names: Iterable[str]) -> list[Any]:
    return [model._meta.pk if name == "pk" else model._meta.get_field(name) for name in names]


def _table(model: Model) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _columns(fields: Sequence[Any]) -> str:
    return ", ".join(map(connection.ops.quote_name, [field.column for field in fields]))


def _prepared(fields: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Iterator[list[Any]]:
    """Convert the values that drivers do not take as they are: JSON, times and a host's UUIDs."""
    database = connections[DEFAULT_DB_ALIAS]
    adapters: list[tuple[int, Callable[..., Any]]] = []
    for at, field in enumerate(fields):
        stored = getattr(field, "target_field", field)
        if isinstance(stored, models.JSONField):
            adapters.append((at, lambda value, _: msgspec.json.encode(value).decode()))
        elif isinstance(stored, models.DateTimeField | models.UUIDField):
            adapters.append((at, field.get_db_prep_save))
    for row in rows:
        values = list(row)
        for at, adapt in adapters:
            values[at] = adapt(values[at], database)
        yield values


def _execute(sql: str, rows: Iterable[Sequence[Any]]) -> None:
    """Run a statement once for each row of parameters."""
    # The last row goes alone, since psycopg's `executemany` leaves PostgreSQL's
    # `idle_in_transaction_session_timeout` off. A worker paused then would keep its locks.
    for *some, last in chunks(rows):
        with connection.cursor() as cursor:
            if some:
                cursor.executemany(sql, some)
            cursor.execute(sql, last)
