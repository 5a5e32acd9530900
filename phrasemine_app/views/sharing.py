"""The parts of a page that are the same for all learners who may see the same resources."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Any, cast

from django.http import HttpRequest
from django.utils import timezone, translation
from django.utils.functional import cached_property

from phrasemine_app.services.access import Viewer
from phrasemine_app.services.caching import cached


@dataclass(frozen=True)
class Shared:
    """The context of a template's `{% shared %}` blocks, which is made only if one is not cached.

    `make` is given a request with the address alone, so that nothing personal gets into it.
    """

    request: HttpRequest
    viewer: Viewer
    make: Callable[[HttpRequest], dict[str, Any]]
    parameters: Collection[str] = ()
    """Those of the query that it depends on. It is not shown the others."""
    variant: Hashable = None
    """Whatever else it depends on."""

    @cached_property
    def bare_request(self) -> HttpRequest:
        bare: Any = HttpRequest()
        bare.path = self.request.path
        for name in self.parameters:
            if values := self.request.GET.getlist(name):
                bare.GET.setlist(name, values)
        return cast(HttpRequest, bare)

    @cached_property  # Django's, since that of Python 3.11 has one lock for all requests
    def context(self) -> dict[str, Any]:
        return {"request": self.bare_request, **self.make(self.bare_request)}

    def html(self, block: str, render: Callable[[], str]) -> str:
        """Return the HTML of one block, which `render` makes if it is not cached."""
        address = self.bare_request.path, self.bare_request.GET.urlencode()
        locale = translation.get_language(), timezone.get_current_timezone_name()
        return cached(self.viewer, (block, self.variant, *address, *locale), render)
