"""Who may sign in, and how django-axes counts wrong passwords. settings.py connects these."""

from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any
from urllib.parse import urlsplit

from axes.attempts import get_cool_off_threshold
from axes.backends import AxesStandaloneBackend
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.core.exceptions import ValidationError
from django.db.models import QuerySet, Sum
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from elearning_site.demo_accounts import is_demo_account
from phrasemine_app.services.prepared import prepared

FAILURES_FOR_A_NAME = 8
FAILURES_FOR_AN_ADDRESS = 30
"""Higher, since a whole class may share one address."""


class ThrottledBackend(AxesStandaloneBackend, ModelBackend):
    """Django's own backend, behind the lock-out. Sessions store this class's name."""

    def authenticate(  # type: ignore[override]
        self, request: HttpRequest | None, **credentials: Any
    ) -> User | None:
        if request is not None:
            AxesStandaloneBackend.authenticate(self, request, **credentials)
        return ModelBackend.authenticate(self, request, **credentials)

    def get_user(self, user_id: int) -> User | None:
        """Load a user as Django does, in one query with what `user_can_authenticate` needs."""
        user = next(iter(_account(user_id)), None)
        return user if user and self.user_can_authenticate(user) else None

    def user_can_authenticate(self, user: Any) -> bool:
        """Keep the demo's accounts out of a real site, by password, session or API token."""
        return super().user_can_authenticate(user) and (settings.DEMO or not is_demo_account(user))


@prepared
def _account(pk: int) -> QuerySet[User]:
    return User.objects.select_related("demo_account").filter(pk=pk)


class ChangePasswordForm(PasswordChangeForm):
    """Counts a wrong old password, so that a session left open is no way to guess it."""

    def __init__(self, request: HttpRequest, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.request = request

    def clean_old_password(self) -> str:
        password: str = self.cleaned_data["old_password"]
        if not authenticate(self.request, username=self.user.get_username(), password=password):
            raise ValidationError(self.error_messages["password_incorrect"], "password_incorrect")
        return password


class ChangePassword(PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "registration/change_password.html"
    success_url = "/"

    def get_form_kwargs(self) -> dict[str, Any]:
        return {**super().get_form_kwargs(), "request": self.request}


def failure_limit(request: HttpRequest, credentials: Any) -> int:
    """How many wrong passwords a name may have from this address: none once it has had its share.

    Axes has one limit for all that it counts, and a success would clear an address's whole count.
    """
    recent = AccessAttempt.objects.filter(
        ip_address=client_address(request), attempt_time__gte=get_cool_off_threshold(request)
    )
    failures = recent.aggregate(total=Sum("failures_since_start", default=0))["total"]
    return FAILURES_FOR_A_NAME if failures < FAILURES_FOR_AN_ADDRESS else 0


def counted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The account's own spelling of the name, or a digest if there is no such account.

    MariaDB matches names whatever their case, and people type passwords into the name's box.
    """
    typed = (credentials or {}).get("username") or ""
    known = User.objects.filter(username=typed).values_list("username", flat=True).first()
    return known or salted_hmac(__name__, typed, algorithm="sha256").hexdigest()


def client_address(request: HttpRequest) -> str | None:
    """The address that the outermost of the site's proxies saw, or with none the peer's.

    Each proxy adds to the end of X-Forwarded-For, so whatever stands before that may be forged.
    """
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    trusted = [*forwarded, request.META.get("REMOTE_ADDR", "")][-1 - settings.PROXIES :]
    return next(filter(None, map(_normalised_ip, trusted)), None)


def _normalised_ip(text: str) -> str | None:
    """Normalise an IP address: drop a proxy's port, and reduce IPv6 to one machine's /64."""
    host = text.strip()
    with suppress(ValueError):
        if host.startswith("[") or host.count(":") == 1:
            host = urlsplit(f"//{host}").hostname or ""
        address = ip_address(host)
        if isinstance(address, IPv6Address):
            return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)[0])
        return str(address)
    return None
