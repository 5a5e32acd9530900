"""Publish and rotate the app's own keys, and sign with them."""

import time
from datetime import timedelta
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.utils import timezone
from jwt.algorithms import RSAAlgorithm

from phrasemine_app.models import SigningKey
from phrasemine_app.models.lti import new_secret

ALGORITHM = "RS256"
NOTICE = timedelta(hours=1)
"""How long a new key is published before it signs, since platforms cache the key set."""
OVERLAP = timedelta(days=1)
"""How long a key stays published once it has a successor."""
LIFETIME_SECONDS = 300


def published() -> list[SigningKey]:
    """List the published keys, newest first. The first key is made when it is needed."""
    return _current() or [rotate()]


def signer() -> SigningKey:
    """Return the newest key that has been published long enough to sign."""
    keys = published()
    return next((key for key in keys if key.created < timezone.now() - NOTICE), keys[-1])


def rotate() -> SigningKey:
    """Add a key, and delete those that are no longer published."""
    if current := _current():
        SigningKey.objects.filter(created__lt=current[-1].created).delete()
    key, kid = rsa.generate_private_key(public_exponent=65537, key_size=2048), new_secret()
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    numbers = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    public = {"kty": "RSA", "use": "sig", "alg": ALGORITHM, "kid": kid}
    public |= {"n": numbers["n"], "e": numbers["e"]}
    return SigningKey.objects.create(kid=kid, private=pem.decode(), public=public)


def sign(claims: dict[str, Any]) -> str:
    """Sign the claims as a short-lived JSON Web Token."""
    key, now = signer(), int(time.time())
    timed = {**claims, "iat": now, "exp": now + LIFETIME_SECONDS}
    return jwt.encode(timed, key.private, ALGORITHM, {"kid": key.kid})


def _current() -> list[SigningKey]:
    keys = []
    for key in SigningKey.objects.all():
        keys.append(key)
        if key.created < timezone.now() - OVERLAP:
            break
    return keys
