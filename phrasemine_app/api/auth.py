"""Authenticate API callers, and limit how often they may call."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, permissions, throttling
from rest_framework.request import Request

from phrasemine_app.conf import options
from phrasemine_app.services import api_tokens


class BearerToken(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Any, None]:
        if (user := api_tokens.owner(key)) is None:
            raise exceptions.AuthenticationFailed(_("The token is unknown or has been revoked."))
        return user, None


class BasicToken(authentication.BasicAuthentication):
    """Takes the token as the password of Basic authentication, which is all many senders know."""

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        return BearerToken().authenticate_credentials(password)


class SignedIn(permissions.BasePermission):
    """Admits any authenticated caller. `services.access` decides what each may see."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.successful_authenticator is not None


class PerUser(throttling.SimpleRateThrottle):
    def get_rate(self) -> str | None:
        return options().api_rate

    def get_cache_key(self, request: Request, view: Any) -> str:
        return f"phrasemine-api-{request.user.pk}"
