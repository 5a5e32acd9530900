"""Check a platform's ID token, by the 1EdTech Security Framework."""

from hashlib import sha256
from typing import Any

import jwt
from django.core.cache import cache
from django.utils.translation import gettext as _
from msgspec import Struct

from phrasemine_app.lti.claims import parse
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.keys import ALGORITHM
from phrasemine_app.lti.outgoing import fetch
from phrasemine_app.models import Platform

LEEWAY_SECONDS = 60
KEEP_SECONDS = 3600
REFETCH_SECONDS = 10
"""Anyone can post a token that names an unknown key, so that fetches the set only this often."""


class KeySet(Struct):
    keys: list[dict[str, Any]]


def verified(token: str, platform: Platform) -> dict[str, Any]:
    """Return a token's claims, if the platform signed it for this tool and it has not expired."""
    try:
        claims = jwt.decode(
            token,
            jwt.PyJWK(_key(platform, jwt.get_unverified_header(token).get("kid")), ALGORITHM).key,
            algorithms=[ALGORITHM],
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=LEEWAY_SECONDS,
            options={"require": ["exp", "iat", "nonce"]},
        )
    except (jwt.PyJWTError, ValueError, TypeError) as error:
        reasons: dict[type, str] = {
            jwt.InvalidSignatureError: _("The launch's signature is not the LMS's."),
            jwt.InvalidIssuerError: _("The launch comes from another issuer than the login did."),
            jwt.InvalidAudienceError: _("The launch is addressed to another tool."),
            jwt.ExpiredSignatureError: _("The launch has expired."),
            jwt.ImmatureSignatureError: _(
                "The launch is dated in the future. The LMS's clock or this site's is wrong."
            ),
        }
        other = _("The launch's token is not valid: %(fault)s.") % {"fault": error}
        raise LtiError(reasons.get(type(error), other)) from None
    shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    if (shared or "azp" in claims) and claims.get("azp") != platform.client_id:
        raise LtiError(_("The launch is addressed to another tool."))
    return claims


def _key(platform: Platform, kid: str | None) -> dict[str, Any]:
    name = "phrasemine-lti-keys-" + sha256(platform.keys_url.encode()).hexdigest()
    keys = cache.get(name)
    if keys is None or (not _named(keys, kid) and cache.add(name + "-asked", 1, REFETCH_SECONDS)):
        keys = parse(fetch(platform.keys_url, platform.origins).body, KeySet).keys
        cache.set(name, keys, KEEP_SECONDS)
    if key := _named(keys, kid):
        return key
    raise LtiError(_("The launch is signed with a key that the LMS does not publish."))


def _named(keys: list[dict[str, Any]], kid: str | None) -> dict[str, Any] | None:
    """Find the key with an id. A token need not name its key if there is only one."""
    if kid is None and len(keys) == 1:
        return keys[0]
    return next((key for key in keys if key.get("kid") == kid), None)
