"""The app's entry in INSTALLED_APPS, and in Open edX's plugins."""

from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class PhraseMineConfig(AppConfig):
    name = "phrasemine_app"
    verbose_name = "PhraseMine"
    default_auto_field = "django.db.models.BigAutoField"

    # Open edX imports this module before it has any settings.
    plugin_app = {
        "url_config": {"lms.djangoapp": {"namespace": "phrasemine", "regex": r"^phrasemine/"}},
        "settings_config": {"lms.djangoapp": {"common": {"relative_path": "openedx"}}},
    }

    def ready(self) -> None:
        """Connect the signals, register the checks, and load the host's adapters."""
        import_module("phrasemine_app.signals")
        import_module("phrasemine_app.checks")
        autodiscover_modules("phrasemine")
