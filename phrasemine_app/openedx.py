"""What Open edX's plugin loader calls as it builds its settings."""

from typing import Any


def plugin_settings(settings: Any) -> None:
    """Install django-htmx, since Open edX's loader installs only the plugin itself."""
    if "django_htmx" not in settings.INSTALLED_APPS:
        settings.INSTALLED_APPS = [*settings.INSTALLED_APPS, "django_htmx"]
