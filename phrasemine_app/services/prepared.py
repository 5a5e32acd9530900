"""Compile a queryset once in each process, and then run it with other values.

Django takes several times as long to build and compile a query as the database does to answer it,
which is most of what a learner's page would cost.
"""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import Expression, Field, QuerySet

from phrasemine_app.models.bulk import among

P = ParamSpec("P")
T = TypeVar("T")

_LARGEST_INTEGER = 2**63 - 1


def prepared(build: Callable[P, "QuerySet[Any, T]"]) -> Callable[P, list[T]]:
    """Make a function that builds a queryset return its rows, without building it each time.

    Its positional arguments are whole numbers, strings or collections of either, and it may only
    give them to lookups such as `exact`, `gte` and `in`. It is run once for each set of keyword
    arguments, and whatever else it depends on must be one of those. So it cannot ask the time.
    """
    builder: Callable[..., QuerySet[Any, T]] = build

    @lru_cache(maxsize=64)
    def statement(*are_empty: bool, **fixed: Any) -> _Statement:
        # SQL has no empty list, so Django writes another statement for one.
        slots = (() if is_empty else _Slot(at) for at, is_empty in enumerate(are_empty))
        return _Statement(builder(*slots, **fixed))

    @wraps(build)
    def fetch(*values: Any, **fixed: Any) -> list[T]:
        if all(map(_fits_a_slot, values)):
            are_empty = [_is_many(each) and not each for each in values]
            return statement(*are_empty, **fixed).fetch(values)
        return unprepared(builder, *values, **fixed)

    return fetch


def unprepared(build: Callable[..., "QuerySet[Any, T]"], *values: Any, **fixed: Any) -> list[T]:
    """Return the rows that `prepared` would, by building the queryset for these values."""
    return list(build(*(among(each) if _is_many(each) else each for each in values), **fixed))


class _Slot(Expression):
    """Stands for a positional argument, and is found again among the statement's parameters."""

    def __init__(self, number: int) -> None:
        super().__init__(Field())
        self.number = number

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "(%s)", (self,)


class _Statement:
    """A queryset with its SQL. Threads share it, so it is never changed."""

    def __init__(self, rows: QuerySet[Any, Any]) -> None:
        self._rows, self._compiler = rows, rows.query.get_compiler(rows.db)
        try:
            self._sql, self._parameters = self._compiler.as_sql()
        except EmptyResultSet:
            self._sql, self._parameters = "", ()

    def fetch(self, values: Sequence[Any]) -> list[Any]:
        """Have Django run the SQL and make the rows, as if it had just compiled it."""
        if not self._sql:
            return []
        rows: Any = self._rows.all()
        compiler: Any = copy(self._compiler)
        compiler.using, compiler.connection = rows.db, connections[rows.db]
        compiler.as_sql = lambda: self._filled(values)
        rows.query.get_compiler = lambda *_args, **_kwargs: compiler
        return list(rows)

    def _filled(self, values: Sequence[Any]) -> tuple[str, list[Any]]:
        marks: list[str] = []
        parameters: list[Any] = []
        for each in self._parameters:
            value = values[each.number] if isinstance(each, _Slot) else each
            items = value if isinstance(each, _Slot) and _is_many(value) else [value]
            if len(items) > 1 and all(type(item) is int for item in items):
                marks.append(", ".join(map(str, items)))  # as `among` does, so any number fit
            else:
                marks.append(", ".join(["%s"] * len(items)))
                parameters += items
        return self._sql.replace("%%", "%%%%") % tuple(marks), parameters


def _is_many(value: object) -> bool:
    return not isinstance(value, int | str) and isinstance(value, Collection)


def _fits_a_slot(value: Any) -> bool:
    """Whether every database takes a value as it is. Django has rules for the others."""
    items = value if _is_many(value) else [value]
    return all(
        type(item) is str or (type(item) is int and abs(item) <= _LARGEST_INTEGER) for item in items
    )
