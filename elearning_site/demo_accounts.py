"""The demo's three accounts, which work only in the demo until someone changes their passwords."""

import secrets

from django.contrib.auth.hashers import check_password
from django.contrib.auth.models import User
from django.db import transaction

from elearning_site.models import DemoAccount

FLAGS = {
    "admin": {"is_staff": True, "is_superuser": True},
    "instructor": {"is_staff": True},
    "learner": {},
}


@transaction.atomic
def demo_accounts() -> dict[str, str | None]:
    """Create the missing accounts, and return each one's password, or None if it was changed.

    An account of the same name that someone else made is left out, and untouched.
    """
    accounts = {}
    for name, flags in FLAGS.items():
        user = User.objects.filter(username=name).first()
        if user is None:
            password = secrets.token_hex(8)
            user = User.objects.create_user(name, None, password, **flags)
            DemoAccount.objects.create(user=user, password=password, checked_hash=user.password)
        if made := DemoAccount.objects.filter(user=user).first():
            accounts[name] = made.password if is_demo_account(user) else None
    return accounts


def is_demo_account(user: User) -> bool:
    """Whether the demo made it, and it still has the password that the demo printed."""
    made: DemoAccount | None = getattr(user, "demo_account", None)
    if made is None or not made.password:
        return False
    # A new hash need not mean a new password: Django hashes it again when its hasher changes.
    if made.checked_hash != user.password:
        made.checked_hash = user.password
        if not check_password(made.password, user.password):
            made.password = ""
        made.save()
    return bool(made.password)
