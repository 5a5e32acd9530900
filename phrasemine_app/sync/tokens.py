"""Keep a platform's service token encrypted, under a key that is derived from `SECRET_KEY`."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Platform


@sensitive_variables()
def seal(token: str, service_url: str) -> str:
    """Encrypt a token together with the one address that it may be sent to."""
    return _cipher().encrypt(f"{token} {service_url}".encode()).decode()


@sensitive_variables()
def unseal(platform: Platform) -> str:
    """Return a platform's token, or raise `LtiError` if it has none for its present address."""
    if not platform.sealed_token:
        raise LtiError(_("This site has no token for the LMS. Its administrator can add one."))
    try:
        token, _space, url = _cipher().decrypt(platform.sealed_token).decode().partition(" ")
    except InvalidToken:
        token, url = "", ""
    if not token or url != platform.service_url:
        raise LtiError(
            _(
                "The stored token cannot be used, since this site's secret key or the LMS's "
                "address has changed. This site's administrator must enter it again."
            )
        )
    return token


@sensitive_variables()
def _cipher() -> MultiFernet:
    secrets = (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    keys = (salted_hmac("phrasemine.sync", "token", each, algorithm="sha256") for each in secrets)
    return MultiFernet([Fernet(urlsafe_b64encode(key.digest())) for key in keys])
