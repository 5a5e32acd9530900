"""The site's own rows."""

from django.conf import settings
from django.db import models


class DemoAccount(models.Model):
    """An account that the demo made. A row, so that every backup of the account has it."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="demo_account"
    )
    password = models.CharField(max_length=128, blank=True)
    """As the demo prints it. Blank once someone has changed it, which makes the account real."""
    checked_hash = models.CharField(max_length=128)
    """The user's password hash when it was last compared with `password`."""

    def __str__(self) -> str:
        return f"Demo account {self.pk}"
