"""Paging that never counts a list, so that a long list costs no more than a short one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    """One page of a list. Numbers start at 1."""

    items: list[T]
    number: int
    has_next: bool


def page_of(items: "Sequence[T] | QuerySet[Any, T]", number: int, size: int) -> Page[T]:
    """Cut one page from a list. It fetches one more item, to learn whether a page follows."""
    found = list(items[(number - 1) * size : number * size + 1])
    return Page(found[:size], number, has_next=len(found) > size)
