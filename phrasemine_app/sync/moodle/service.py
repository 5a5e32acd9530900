"""Call the functions of Moodle's REST web service, which sends its errors with status 200."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import IO, Any, TypeVar
from urllib.parse import urlencode

import msgspec
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from phrasemine_app.lti import outgoing
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.sync import connector
from phrasemine_app.sync.connector import Connector, patiently
from phrasemine_app.sync.export import AbsentError
from phrasemine_app.sync.moodle.answers import SiteInfo

T = TypeVar("T")

INFO = "core_webservice_get_site_info"
CONTENTS = "core_course_get_contents"

_NO_FUNCTION = ("accessexception", "invalidfunction")
_ERROR_BYTES = 16 * 1024
_ABSENT = gettext_lazy("Moodle cannot find it, or does not let the token's account read it.")


class MoodleError(LtiError):
    """Moodle has answered, and refuses. `code` is its own name for the reason."""

    def __init__(self, text: str, code: str) -> None:
        super().__init__(text)
        self.code = code


class LackingError(MoodleError):
    """The token's service has no such function."""

    def __init__(self, function: str) -> None:
        text = _("The token's service lacks %(function)s. Moodle's administrator can add it.")
        super().__init__(text % {"function": function}, "")


class Service(Connector):
    """The token goes in the body of each request, so that no server's log holds it."""

    @cached_property
    def info(self) -> SiteInfo | None:
        """What the service offers, unless it lacks the very function that says so."""
        try:
            return self.parsed(self._post(INFO, {}), SiteInfo)
        except MoodleError as error:
            if error.code != "accessexception":
                raise
        return None

    @property
    def course_id(self) -> int:
        if not (self.context.isascii() and self.context.isdecimal()):
            raise LtiError(_("The launch did not name a course of Moodle's."))
        return int(self.context)

    def offers(self, function: str) -> bool:
        """Whether the service lists a function. With no list, any function is worth a try."""
        return self.info is None or any(each.name == function for each in self.info.functions)

    def call(self, function: str, shape: type[T], **arguments: Any) -> T:
        if not self.offers(function):
            raise LackingError(function)
        try:
            return self.parsed(self._post(function, arguments), shape)
        except MoodleError as error:
            if error.code not in _NO_FUNCTION:
                raise
        self.try_token()
        raise LackingError(function)

    def try_call(self, function: str, shape: type[T], **arguments: Any) -> T | None:
        """Call a function that can be done without. Returns None if the token may not use it."""
        try:
            return self.call(function, shape, **arguments)
        except MoodleError as error:
            if not (isinstance(error, LackingError) or error.code == "nopermissions"):
                raise
        return None

    def try_token(self) -> None:
        """Raise `LtiError` if Moodle refuses the token itself, as it refuses a missing function."""
        brief = [{"name": "excludemodules", "value": 1}]
        with suppress(MoodleError):  # with no course, it says that it finds none
            self._post(CONTENTS, {"courseid": self.context or 0, "options": brief})

    def download(self, url: str, file: IO[bytes], most_bytes: int) -> None:
        if not url.startswith(f"{self.url}/webservice/pluginfile.php"):
            raise LtiError(_("Moodle lists it at an address that is not Moodle's own."))
        form, seconds = urlencode({"token": self._token}).encode(), connector.FILE_SECONDS
        try:
            kind = patiently(
                lambda: outgoing.download(
                    url, self.site, file, form=form, most_bytes=most_bytes, seconds=seconds
                )
            )
        except outgoing.RefusalError as refusal:
            if refusal.status == 404:
                raise AbsentError(_ABSENT) from None
            raise
        if kind == outgoing.JSON and file.tell() < _ERROR_BYTES:
            file.seek(0)
            with suppress(msgspec.DecodeError, UnicodeError):
                self._raise_for(msgspec.json.decode(file.read()), _("the file"))

    def _post(self, function: str, arguments: dict[str, Any]) -> Any:
        form = {
            "wstoken": self._token,
            "wsfunction": function,
            "moodlewsrestformat": "json",
            "moodlewssettingraw": 1,  # texts as they were written, which is how a backup has them
            **dict(_flattened(arguments)),
        }
        answer = patiently(
            lambda: outgoing.fetch(
                f"{self.url}/webservice/rest/server.php",
                [self.site],
                body=urlencode(form).encode(),
                content_type=outgoing.FORM,
                most_bytes=connector.ANSWER_BYTES,
                seconds=connector.ANSWER_SECONDS,
            )
        )
        self._raise_for(answer.body, function)
        return answer.body

    def _raise_for(self, answer: Any, asked: str) -> None:
        if not (isinstance(answer, dict) and "errorcode" in answer):
            return
        code, said = str(answer["errorcode"]), answer.get("message") or answer.get("error")
        if code == "invalidrecord" and "external_functions" in str(said):
            code = "invalidfunction"  # this version of Moodle has none of that name
        if code == "filenotfound":
            raise AbsentError(_ABSENT)
        # An expired token is first refused as a want of access, and is then deleted.
        if code == "invalidtoken" or (code, asked) == ("accessexception", CONTENTS):
            text = _(
                "Moodle does not accept the token. It may have expired, or its account may not use "
                "web services, or its service may lack core_course_get_contents."
            )
            raise LtiError(text)
        text = _("Moodle refused %(asked)s: “%(reason)s”.")
        raise MoodleError(text % {"asked": asked, "reason": self.quoted(str(said or code))}, code)


def _flattened(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Name nested arguments as PHP reads them, such as `groups[0][name]`."""
    if not isinstance(value, dict | list):
        yield name, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _flattened(inner, f"{name}[{key}]" if name else str(key))
