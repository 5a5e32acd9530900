"""Read and write one table's rows as plain tuples.

A queryset takes ten times as long to build as its query takes to run, and a model ten times as long
as a tuple. No signal is sent here, and no delete cascades.

A condition is written `field=value` or `field__in=values`. One of a call's conditions may be of the
second kind, with any number of values.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from typing import Any, TypeVar

import msgspec
from django.db import DEFAULT_DB_ALIAS, connection, connections, models

T = TypeVar("T")
Model = type[models.Model]
Row = Any
"""A tuple, with an item for each field that was named."""

_MOST_PARAMETERS = 5000


def chunks(items: Iterable[T], size: int = _MOST_PARAMETERS) -> Iterator[list[T]]:
    """Lists short enough for any database's limit on the parameters of a query."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def select_rows(model: Model, names: Sequence[str], **conditions: Any) -> list[Row]:
    """The values of the fields in `names`, in no set order."""
    fields = _fields(model, names)
    rows: list[Row] = []
    for where, values in _clauses(model, conditions):
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {_columns(fields)} FROM {_table(model)} WHERE {where}", values)
            rows += cursor.fetchall()
    return _converted(fields, rows)


def select_values(model: Model, name: str, **conditions: Any) -> set[Any]:
    return {value for (value,) in select_rows(model, [name], **conditions)}


def has_rows(model: Model, **conditions: Any) -> bool:
    for where, values in _clauses(model, conditions):
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT 1 FROM {_table(model)} WHERE {where} LIMIT 1", values)
            if cursor.fetchone():
                return True
    return False


def insert_rows(
    model: Model, names: Sequence[str], rows: Iterable[Sequence[Any]], **fixed: Any
) -> None:
    """Insert rows of values for the fields in `names`. Other fields take `fixed` or a default."""
    fields = _fields(model, names)
    others = [f for f in model._meta.concrete_fields if f not in fields and not f.primary_key]
    same = _saved(others, [fixed[f.name] if f.name in fixed else f.get_default() for f in others])
    sql = f"INSERT INTO {_table(model)} ({_columns([*fields, *others])}) VALUES "
    slots = f"({_slots(len(fields) + len(others))})"
    whole = ([*row, *same] for row in _prepared(fields, rows))
    if any(isinstance(field, models.TextField | models.BinaryField) for field in fields):
        _execute(sql + slots, whole)  # a statement of many such rows could be too long to send
        return
    for some in chunks(whole, _MOST_PARAMETERS // (len(fields) + len(others))):
        _execute(sql + ", ".join([slots] * len(some)), [list(chain.from_iterable(some))])


def insert_records(model: Model, records: Iterable[Mapping[str, Any]], **fixed: Any) -> None:
    """Insert rows that are given as values by field name, and need not all name the same fields."""
    for names, run in groupby(records, tuple):
        insert_rows(model, names, (tuple(record.values()) for record in run), **fixed)


def update_rows(model: Model, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Set the fields in `names`. Each row holds their values and then the primary key."""
    fields, key = _fields(model, names), _columns([model._meta.pk])
    sql = f"UPDATE {_table(model)} SET {_assignments(fields)} WHERE {key} = %s"
    _execute(sql, _prepared(fields, rows))


def set_rows(model: Model, new: Mapping[str, Any], **conditions: Any) -> None:
    """Give all these rows the same new values."""
    fields = _fields(model, new)
    sql, same = f"UPDATE {_table(model)} SET {_assignments(fields)}", _saved(fields, new.values())
    for where, values in _clauses(model, conditions):
        with connection.cursor() as cursor:
            cursor.execute(f"{sql} WHERE {where}", [*same, *values])


def delete_rows(model: Model, **conditions: Any) -> None:
    """Any rows that refer to these must be gone already."""
    sql = f"DELETE FROM {_table(model)}"
    if connection.vendor == "mysql":
        # For several rows it may scan the table, and wait for each locked row of any other course.
        keys = sorted(select_values(model, "pk", **conditions))
        _execute(f"{sql} WHERE {_columns([model._meta.pk])} = %s", [[pk] for pk in keys])
        return
    for where, values in _clauses(model, conditions):
        with connection.cursor() as cursor:
            cursor.execute(f"{sql} WHERE {where}", values)


def _clauses(model: Model, conditions: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """A WHERE clause with its parameters, for each chunk. Values are numbers or text."""
    listed = next((name for name in conditions if name.endswith("__in")), "")
    equal = {name: value for name, value in conditions.items() if name != listed}
    terms = [f"{_columns([field])} = %s" for field in _fields(model, equal)]
    if not listed:
        yield " AND ".join(terms), [*equal.values()]
        return
    column = _columns(_fields(model, [listed.removesuffix("__in")]))
    for some in chunks(sorted(set(conditions[listed]))):
        among = f"{column} IN ({_slots(len(some))})"
        yield " AND ".join([*terms, among]), [*equal.values(), *some]


def _fields(model: Model, names: Iterable[str]) -> list[Any]:
    return [model._meta.pk if name == "pk" else model._meta.get_field(name) for name in names]


def _table(model: Model) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _columns(fields: Sequence[Any]) -> str:
    return ", ".join(map(connection.ops.quote_name, [field.column for field in fields]))


def _assignments(fields: Sequence[Any]) -> str:
    return ", ".join(f"{_columns([field])} = %s" for field in fields)


def _slots(count: int) -> str:
    return ", ".join(["%s"] * count)


def _saved(fields: Sequence[Any], values: Iterable[Any]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    return [f.get_db_prep_save(value, database) for f, value in zip(fields, values, strict=True)]


def _prepared(fields: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Iterator[list[Any]]:
    """Drivers take numbers, text and bytes as they are, but not JSON, times or a host's UUIDs."""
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


def _converted(fields: Sequence[Any], rows: list[Row]) -> list[Row]:
    """With the values that a queryset would give."""
    if not rows:
        return rows
    database = connections[DEFAULT_DB_ALIAS]
    columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
    for at, field in enumerate(fields):
        column = field.cached_col
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database):
            columns[at] = [convert(value, column, database) for value in columns[at]]
    return list(zip(*columns, strict=True))


def _execute(sql: str, rows: Iterable[list[Any]]) -> None:
    """The last row goes alone, since psycopg's `executemany` ends in a way that leaves PostgreSQL's
    `idle_in_transaction_session_timeout` off. A worker paused then would keep its locks."""
    for *some, last in chunks(rows):
        with connection.cursor() as cursor:
            if some:
                cursor.executemany(sql, some)
            cursor.execute(sql, last)
