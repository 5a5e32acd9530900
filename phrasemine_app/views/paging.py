"""Choose the page of a list that a request asks for."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest

from phrasemine_app.web.paging import Page, page_of

T = TypeVar("T")

PAGE_SIZE = 25


def paged(
    request: HttpRequest,
    items: "Sequence[T] | QuerySet[Any, T]",
    size: int = PAGE_SIZE,
    default: int = 1,
) -> Page[T]:
    """Return the page that `?page=` asks for, or the first if there is no such page."""
    asked = request.GET.get("page", "")
    number = int(asked) if re.fullmatch(r"[1-9][0-9]{0,6}", asked) else default
    page = page_of(items, number, size)
    return page if page.items or number == 1 else page_of(items, 1, size)
