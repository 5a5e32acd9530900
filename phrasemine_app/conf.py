"""The app's one Django setting, `PHRASEMINE`. docs/settings.md describes each key."""

from typing import Annotated, Any

import msgspec
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from phrasemine_app.formats.document import Limits

Rate = Annotated[str, msgspec.Meta(pattern=r"^[1-9][0-9]*/(second|minute|hour|day)$")]


class Options(msgspec.Struct, frozen=True, rename="upper", forbid_unknown_fields=True):
    """The setting's keys, in lower case, with their defaults."""

    base_template: str = "phrasemine/standalone.html"
    access_policy: str = "phrasemine_app.services.access.Policy"
    lti_new_account: str = "phrasemine_app.lti.accounts.new_account"
    storage: str = "default"
    limits: Limits = Limits()
    methods: dict[str, Any] = {}
    activity_days: Annotated[int, msgspec.Meta(ge=1, le=36_500)] = 365
    api_rate: Rate | None = "1200/minute"
    lease_seconds: float = 30
    sweep_seconds: float = 10
    sync_seconds: Annotated[float, msgspec.Meta(gt=0, le=6 * 3600)] = 120
    engine_cache_bytes: int = 512 * 1024 * 1024
    vector_cache_bytes: Annotated[int, msgspec.Meta(ge=0)] = 256 * 1024 * 1024
    page_cache_bytes: Annotated[int, msgspec.Meta(ge=0)] = 128 * 1024 * 1024


def options() -> Options:
    """Read and check the current `PHRASEMINE` setting."""
    try:
        return msgspec.convert(getattr(settings, "PHRASEMINE", {}), Options)
    except msgspec.ValidationError as error:
        raise ImproperlyConfigured(f"The PHRASEMINE setting is wrong: {error}") from None
