"""Make requests of Canvas's REST API, whose lists come in pages."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO, Any, TypeVar
from urllib.parse import quote, urlencode

import msgspec
from django.utils.translation import gettext as _

from phrasemine_app.lti import outgoing
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.sync import connector
from phrasemine_app.sync.canvas.answers import Course, Module, ModuleItem
from phrasemine_app.sync.connector import Connector, is_throttled, patiently
from phrasemine_app.sync.export import AbsentError

T = TypeVar("T")

PER_PAGE = 100
MOST_PAGES = 1000


class Api(Connector):
    @cached_property
    def course(self) -> Course:
        """The course with the launch's context id. A custom parameter could name any course."""
        path = f"courses/lti_context_id:{quote(self.context, safe='')}"
        return self.get(path, Course, include=["syllabus_body"])

    @cached_property
    def home(self) -> str:
        """The course's path, under the site and under the API alike."""
        return f"courses/{self.course.id}"

    def get(self, path: str, shape: type[T], **query: Any) -> T:
        return self.parsed(self._request(self._address(path, query)).body, shape)

    def each(self, path: str, shape: type[T], **query: Any) -> list[T]:
        """Fetch every page of a list."""
        answers = self.pages(path, **query)
        return [self.parsed(row, shape) for rows in answers for row in self.parsed(rows, list[Any])]

    def pages(self, path: str, **query: Any) -> Iterator[Any]:
        url = self._address(path, query | {"per_page": PER_PAGE})
        for _page in range(MOST_PAGES):
            body, url = self._request(url)
            yield body
            if not url:
                return
        raise LtiError(_("The pages of one of Canvas's lists do not end."))

    def send(self, method: str, path: str, shape: type[T], **fields: Any) -> T:
        answer = self._request(self._address(path, {}), method, msgspec.json.encode(fields))
        return self.parsed(answer.body, shape)

    def modules(self, **query: Any) -> list[Module]:
        """Fetch the course's modules, each with all of its items."""
        modules = self.each(f"{self.home}/modules", Module, include=["items"], **query)
        for module in modules:
            if module.items is None:
                path = f"{self.home}/modules/{module.id}/items"
                module.items = self.each(path, ModuleItem, **query)
        return modules

    def download(self, url: str, file: IO[bytes], most_bytes: int) -> None:
        if not url:
            raise LtiError(_("Canvas does not let the token's account download it."))
        limits: dict[str, Any] = {"most_bytes": most_bytes, "seconds": connector.FILE_SECONDS}
        with self._explained(_("the file")):
            patiently(lambda: outgoing.download(url, self.site, file, token=self._token, **limits))

    def _address(self, path: str, query: dict[str, Any]) -> str:
        named = {f"{k}[]" if isinstance(v, list) else k: v for k, v in query.items()}
        return f"{self.url}/api/v1/{path}?{urlencode(named, doseq=True)}".rstrip("?")

    def _request(self, url: str, method: str = "GET", body: bytes | None = None) -> outgoing.Answer:
        with self._explained(url.partition("/api/v1/")[2].partition("?")[0]):
            return patiently(
                lambda: outgoing.fetch(
                    url,
                    [self.site],
                    token=self._token,
                    body=body,
                    method=method,
                    most_bytes=connector.ANSWER_BYTES,
                    seconds=connector.ANSWER_SECONDS,
                )
            )

    @contextmanager
    def _explained(self, asked: str) -> Iterator[None]:
        try:
            yield
        except outgoing.RefusalError as refusal:
            if is_throttled(refusal):
                raise LtiError(_("Canvas asks for fewer requests at present.")) from None
            # Without this header, 401 means that the account lacks a right.
            if refusal.status == 401 and "WWW-Authenticate" in refusal.headers:
                text = _("Canvas does not accept the token. It may have expired or been deleted.")
                raise LtiError(text) from None
            reason = str(refusal)
            with suppress(msgspec.DecodeError, LookupError, TypeError):
                reason = str(msgspec.json.decode(refusal.said)["errors"][0]["message"])
            text = _("Canvas refused %(asked)s: “%(reason)s”.")
            text %= {"asked": self.quoted(asked), "reason": self.quoted(reason)}
            raise (AbsentError if refusal.status == 404 else LtiError)(text) from None
