"""The parts of LTI's messages that the app reads."""

import uuid
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from django.utils.translation import gettext as _
from msgspec import Struct, field

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Role
from phrasemine_app.models.fields import storable

T = TypeVar("T")

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
NAMES_AND_ROLES = "https://purl.imsglobal.org/spec/lti-nrps/"
ROSTER_SCOPE = NAMES_AND_ROLES + "scope/contextmembership.readonly"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEACHING = {"Instructor", "Administrator", "ContentDeveloper"}
ATTENDING = {"Learner", "Member", "Manager", "Officer"}
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#"

CUSTOM_PARAMETERS = {"username": "$User.username", "canvas_user_id": "$Canvas.user.id"}
"""What a registration asks the LMS to fill in, for its group files."""

Id = Annotated[str, msgspec.Meta(min_length=1, max_length=255, pattern=r"^[^\x00\ud800-\udfff]*$")]


class Person(Struct):
    """What the LMS tells of someone. It may withhold all but the subject and the role."""

    subject: str
    role: Role | None
    details: dict[str, str]
    """Values for the fields of `Identity`, with none blank."""
    may_teach: bool = False
    """The LMS would call them a learner even if they taught."""


class PersonClaims(Struct, kw_only=True):
    """The claims about a person that launches and rosters share."""

    roles: list[str]
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def _person(self, subject: str, role: Role | None, **ids: object) -> Person:
        name = self.name or f"{self.given_name or ''} {self.family_name or ''}"
        told = {key: tidy(text) for key, text in {"name": name, "email": self.email, **ids}.items()}
        return Person(subject, role, {k: v for k, v in told.items() if v})


class Context(Struct):
    id: Id
    title: str | None = None
    label: str | None = None


class ResourceLink(Struct):
    id: Id


class Site(Struct):
    guid: str | None = None
    name: str | None = None
    product_family_code: str | None = None


class RosterService(Struct):
    context_memberships_url: str


class LinkRequest(Struct):
    """The settings of a Deep Linking 2.0 request."""

    deep_link_return_url: str
    accept_types: list[str]
    data: Any = None


class Launch(PersonClaims, kw_only=True):
    """An ID token's claims, for a resource link or for deep linking."""

    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = field(
        name=LTI + "message_type"
    )
    version: Literal["1.3.0"] = field(name=LTI + "version")
    deployment: Id = field(name=LTI + "deployment_id")
    roles: list[str] = field(name=LTI + "roles")
    sub: Id | None = None
    preferred_username: str | None = None
    context: Context | None = field(name=LTI + "context", default=None)
    site: Site | None = field(name=LTI + "tool_platform", default=None)
    resource_link: ResourceLink | None = field(name=LTI + "resource_link", default=None)
    link_request: LinkRequest | None = field(
        name=DEEP_LINKING + "deep_linking_settings", default=None
    )
    roster: RosterService | None = field(
        name=NAMES_AND_ROLES + "claim/namesroleservice", default=None
    )
    # PHP writes an empty object as an empty list.
    custom: dict[str, Any] | list[Any] | None = field(name=LTI + "custom", default=None)
    lis: dict[str, Any] | list[Any] | None = field(name=LTI + "lis", default=None)
    moodle: dict[str, Any] | list[Any] | None = field(name=LTI + "ext", default=None)

    def parameter(self, name: str) -> str:
        """Return a custom parameter, or "" if the LMS left it as a `$variable`."""
        value = _entry(self.custom, name)
        return "" if value.startswith("$") else value

    def person(self) -> Person:
        if self.sub is None:
            raise LtiError(_("The LMS did not say who you are. Sign in to it first."))
        username = self.parameter("username") or _entry(self.moodle, "user_username")
        return self._person(
            self.sub,
            course_role(self.roles) or self._role_in_older_open_edx(),
            username=username or self.preferred_username,
            sis_id=_entry(self.lis, "person_sourcedid"),
            canvas_id=self.parameter("canvas_user_id"),
        )

    def _role_in_older_open_edx(self) -> Role | None:
        """Before lti-consumer-xblock 11.1, Open edX words a role in the course as the school's.

        It names no product. It is known by its course keys, or by the guid that it derives from
        the site's name.
        """
        site, context = self.site or Site(), self.context.id if self.context else ""
        derived = uuid.uuid5(uuid.NAMESPACE_DNS, storable(site.name or ""))
        if site.guid != str(derived) and not context.startswith(("course-v1:", "ccx-v1:")):
            return None
        if INSTITUTION + "Instructor" in self.roles:
            return Role.INSTRUCTOR
        return Role.LEARNER if INSTITUTION + "Student" in self.roles else None


class Member(PersonClaims, kw_only=True):
    """One entry of a roster, in Names and Role Provisioning Services 2.0."""

    user_id: Id | int
    status: str = "Active"
    lis_person_sourcedid: str | None = None
    ext_user_username: str | None = None

    def person(self) -> Person:
        ids = {"username": self.ext_user_username, "sis_id": self.lis_person_sourcedid}
        person = self._person(str(self.user_id), course_role(self.roles), **ids)
        # This short form is Moodle's, which gives it to everyone who cannot edit the course.
        person.may_teach = "Learner" in self.roles
        return person


def course_role(roles: list[str]) -> Role | None:
    """Map LTI roles to a role in the course. Roles in the institution do not count."""
    if TEST_USER in roles:  # Canvas's Student View
        return Role.OBSERVER
    principal = {role.removeprefix(MEMBERSHIP + "#") for role in roles}
    # A sub-role speaks only where no principal role does. Open edX sends a learner who helps in
    # the forum as Learner with Instructor#TeachingAssistant.
    implied = {role.removeprefix(MEMBERSHIP + "/").partition("#")[0] for role in roles}
    for names in (principal, implied):
        if names & TEACHING:
            return Role.INSTRUCTOR
        if names & ATTENDING:
            return Role.LEARNER
        if "Mentor" in names:
            return Role.OBSERVER
    return None


def parse(message: object, schema: type[T]) -> T:
    """Convert decoded JSON to a type, or raise `LtiError`."""
    try:
        return msgspec.convert(message, schema)
    except msgspec.ValidationError as error:
        text = _("The LMS's message is not valid LTI 1.3: %(fault)s.")
        raise LtiError(text % {"fault": error}) from None


def tidy(value: object) -> str:
    """Reduce a value to one line that fits a database column."""
    return " ".join(storable(str(value or "")).split())[:255]


def _entry(claim: object, name: str) -> str:
    return tidy(claim.get(name)) if isinstance(claim, dict) else ""
