"""Issue tokens, and find whose a secret is. Every endpoint for programs takes this one kind."""

import secrets
from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.contrib.auth import get_backends
from django.db.models import QuerySet
from django.utils import timezone

from phrasemine_app.models import Token

USE_PRECISION = timedelta(minutes=10)
"""A token's last use is written this rarely, so that reading through the API takes no lock."""


def issue(user: Any, name: str) -> str:
    """Create a token and return its secret, which cannot be had again."""
    secret = f"pm_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def owned_by(user: Any) -> QuerySet[Token]:
    """List a user's tokens. Deleting one revokes it."""
    return Token.objects.filter(user=user)


def owner(secret: str) -> Any:
    """Return the user whose token this is, or None if there is none who may sign in."""
    token = Token.objects.select_related("user").filter(digest=_digest(secret)).first()
    if token is None or not _may_sign_in(token.user):
        return None
    now = timezone.now()
    if token.used is None or now - token.used > USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(used=now)
    return token.user


def _may_sign_in(user: Any) -> bool:
    """Whether the account is active and some authentication backend would accept it."""
    rules = [rule for b in get_backends() if (rule := getattr(b, "user_can_authenticate", None))]
    return bool(user.is_active) and (not rules or any(rule(user) for rule in rules))


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing.
    return sha256(secret.encode(errors="replace")).hexdigest()
