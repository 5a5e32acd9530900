"""Let an invited LMS register itself, by LTI Dynamic Registration 1.0."""

from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from msgspec import Struct, field

from phrasemine_app.lti.claims import CUSTOM_PARAMETERS, ROSTER_SCOPE, Id, parse
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.outgoing import fetch, require_allowed
from phrasemine_app.lti.refusals import explained
from phrasemine_app.models import Invitation, Platform
from phrasemine_app.models.lti import origin

TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
INVITATION_LIFE = timedelta(days=7)


class ToolUrls(NamedTuple):
    """The tool's URLs that an LMS must know."""

    login: str
    launch: str
    keys: str

    @classmethod
    def at(cls, request: HttpRequest) -> "ToolUrls":
        paths = (reverse(f"phrasemine:lti_{name}") for name in cls._fields)
        return cls(*map(request.build_absolute_uri, paths))


class Product(Struct):
    product_family_code: str = ""


class Configuration(Struct):
    """The platform's OpenID configuration."""

    issuer: Id
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    product: Product = field(name=PLATFORM, default_factory=Product)


class Installed(Struct):
    deployment_id: Id | None = None


class Client(Struct):
    client_id: Id
    tool: Installed = field(name=TOOL, default_factory=Installed)


def invitation_with(secret: str) -> Invitation:
    """Find the unexpired invitation with this secret, or raise `LtiError`."""
    fresh = Invitation.objects.filter(created__gt=timezone.now() - INVITATION_LIFE)
    if invitation := fresh.filter(secret=secret).first():
        return invitation
    raise LtiError(_("This registration address has been used, or has expired. Ask for a new one."))


def sites_of(invitation: Invitation) -> set[str]:
    return set(map(origin, invitation.sites.split()))


def register(invitation: Invitation, url: str, token: str, tool: ToolUrls) -> Platform:
    """Read the configuration at `url`, register with the platform, and spend the invitation."""
    sites = sites_of(invitation)
    # Canvas wants the token for its configuration too.
    with explained():
        offered = parse(fetch(url, sites, token=token).body, Configuration)
    # Or an LMS could register under another's name, or name more sites to be trusted.
    endpoints = (offered.authorization_endpoint, offered.token_endpoint, offered.jwks_uri)
    for address in (offered.issuer, *endpoints):
        require_allowed(address, sites)
    platform = Platform(
        name=invitation.name,
        sites=invitation.sites,
        issuer=offered.issuer,
        login_url=offered.authorization_endpoint,
        token_url=offered.token_endpoint,
        keys_url=offered.jwks_uri,
        token_audience=offered.authorization_server or "",
    )
    _validate(platform, exclude=["client_id"])
    body = msgspec.json.encode(_description(tool, offered.product))
    with explained():
        answer = fetch(offered.registration_endpoint, sites, token=token, body=body)
    client = parse(answer.body, Client)
    platform.client_id = client.client_id
    with transaction.atomic():
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise LtiError(_("This registration address has just been used."))
        platform = _updated(platform, offered.registration_endpoint) or platform
        _validate(platform)
        platform.save()
        if client.tool.deployment_id:
            platform.deployments.get_or_create(key=client.tool.deployment_id)
    return platform


def _updated(new: Platform, endpoint: str) -> Platform | None:
    """Find the platform that registers again, as on Moodle's "Update", and give it the new URLs.

    They must all be on its own sites. Schools on hosted Canvas share an issuer, and one must not
    take over another's platform by naming its client id.
    """
    known = Platform.objects.filter(issuer=new.issuer, client_id=new.client_id).first()
    if known is not None:
        for address in (endpoint, new.login_url, new.token_url, new.keys_url):
            require_allowed(address, known.origins)
        for name in ("login_url", "token_url", "keys_url", "token_audience"):
            setattr(known, name, getattr(new, name))
    return known


def _validate(platform: Platform, exclude: list[str] | None = None) -> None:
    try:
        platform.full_clean(exclude)
    except ValidationError as error:
        raise LtiError(" ".join(error.messages)) from None


def _description(tool: ToolUrls, product: Product) -> dict[str, Any]:
    link: dict[str, Any] = {"type": "LtiResourceLinkRequest", "label": _("Topics")}
    choice: dict[str, Any] = {"type": "LtiDeepLinkingRequest", "label": _("Embed a topic")}
    settings = {
        "domain": urlsplit(tool.launch).netloc,
        "target_link_uri": tool.launch,
        "description": _("The course's material, organised into topics."),
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "custom_parameters": CUSTOM_PARAMETERS,
    }
    if product.product_family_code == "canvas":
        link["placements"] = ["course_navigation"]
        choice["placements"] = ["link_selection", "editor_button"]
        settings["https://canvas.instructure.com/lti/privacy_level"] = "public"
    messages = [message | {"target_link_uri": tool.launch} for message in (link, choice)]
    return {
        "application_type": "web",
        "client_name": "PhraseMine",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": tool.login,
        "redirect_uris": [tool.launch],
        "jwks_uri": tool.keys,
        "scope": ROSTER_SCOPE,
        TOOL: settings | {"messages": messages},
    }
