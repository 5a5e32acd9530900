"""Keys that fit their column."""

from hashlib import sha256

from phrasemine_app.models.fields import KEY_LENGTH


def storable(text: str) -> str:
    """Without what a database refuses: a NUL, or half a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", "").strip()


def fitted(key: str) -> str:
    """The key or, if it is too long, its start and a digest that keeps it distinct."""
    key = storable(key)
    if len(key) <= KEY_LENGTH:
        return key
    return f"{key[: KEY_LENGTH - 17]}~{sha256(key.encode()).hexdigest()[:16]}"
