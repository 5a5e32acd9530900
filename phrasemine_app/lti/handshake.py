"""The state and nonce that tie a launch to the login, and the browser, that asked for it.

A login stores nothing. The browser keeps a secret, the nonce is that secret's digest, and the
state is the nonce and the platform, signed.
"""

import time
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from datetime import timedelta
from hashlib import sha256
from urllib.parse import urlencode

from django.core import signing
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from phrasemine_app.lti.claims import Launch, parse, tidy
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.id_token import verified
from phrasemine_app.models import Platform, SpentNonce

LOGIN_SECONDS = 600
_SALT = "phrasemine.lti.state"


@dataclass(frozen=True)
class Login:
    """An OpenID Connect login that has begun, as its `state` parameter carries it."""

    platform_id: int
    nonce: str
    started: int

    @classmethod
    def begin(cls, platform: Platform, secret: str) -> "Login":
        return cls(platform.pk, _digest(secret), int(time.time()))

    @classmethod
    def of(cls, state: str) -> "Login":
        try:
            return cls(*signing.Signer(salt=_SALT).unsign_object(state))
        except signing.BadSignature:
            raise LtiError(_("The launch's state is not one that this site gave out.")) from None

    @property
    def state(self) -> str:
        return signing.Signer(salt=_SALT).sign_object(astuple(self))

    @property
    def cookie(self) -> str:
        """The name of this login's own cookie, so that several can be under way at once."""
        return f"phrasemine_login_{self.nonce[:16]}"

    def platform(self) -> Platform:
        if platform := Platform.objects.filter(pk=self.platform_id).first():
            return platform
        raise LtiError(_("This LMS is no longer registered here."))

    def began_in(self, cookies: Mapping[str, str]) -> bool:
        """Say whether the browser with these cookies is the one that began the login."""
        return constant_time_compare(_digest(cookies.get(self.cookie, "")), self.nonce)


def registered(issuer: str, client_id: str) -> Platform:
    """Find the platform that asks for a login. An issuer with one client need not name it."""
    platforms = Platform.objects.filter(issuer=tidy(issuer))
    match list((platforms.filter(client_id=tidy(client_id)) if client_id else platforms)[:2]):
        case [platform]:
            return platform
        case []:
            text = _("No LMS is registered here with issuer “%(issuer)s” and client ID “%(id)s”.")
        case _:
            text = _("“%(issuer)s” has several registrations here, and sent no client ID.")
    raise LtiError(text % {"issuer": tidy(issuer), "id": tidy(client_id)})


def require_active(platform: Platform) -> None:
    if not platform.active:
        raise LtiError(_("An administrator of this site has switched this LMS off."))


def authentication_url(
    platform: Platform, login: Login, hints: Mapping[str, object], launch_url: str
) -> str:
    """Build the OpenID Connect request that makes the LMS post a launch."""
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": login.state,
        "nonce": login.nonce,
        **{name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints},
    }
    return platform.login_url + ("&" if "?" in platform.login_url else "?") + urlencode(query)


def accept(platform: Platform, login: Login, token: str, cookies: Mapping[str, str]) -> Launch:
    """Verify the launch that answers a login, and spend its nonce so that it works only once."""
    require_active(platform)
    if time.time() > login.started + LOGIN_SECONDS:
        raise LtiError(_("The launch has expired."))
    used = LtiError(_("This launch has been used already."))
    if not login.began_in(cookies):
        if SpentNonce.objects.filter(value=login.nonce).exists():
            raise used
        raise LtiError(
            _(
                "The launch did not start in this browser, or its cookie was lost. "
                "This site needs HTTPS, and leave to set its own cookies."
            )
        )
    claims = verified(token, platform)
    if claims["nonce"] != login.nonce:
        raise LtiError(_("The launch's nonce is not the one that its login sent."))
    stale = timezone.now() - timedelta(seconds=2 * LOGIN_SECONDS)
    SpentNonce.objects.filter(time__lt=stale).delete()
    if not SpentNonce.objects.get_or_create(value=login.nonce)[1]:
        raise used
    return parse(claims, Launch)


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
