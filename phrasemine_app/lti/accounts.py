"""Accounts for the people whom a platform names, in whatever user model the host has."""

import logging
import secrets
from collections.abc import Sequence
from typing import Any

from django.contrib.auth import get_user_model
from django.db import IntegrityError, models
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from phrasemine_app.conf import options
from phrasemine_app.lti.claims import Person
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Identity, Platform
from phrasemine_app.services.learners.roster import redescribe

logger = logging.getLogger(__name__)


def new_account(username: str) -> Any:
    """Make an unsaved user with no password. A host can replace this in `LTI_NEW_ACCOUNT`.

    It never holds the person's real e-mail address, since a password reset or a single sign-on
    would take that for proof of who owns it.
    """
    model = get_user_model()
    user = model()
    for field in model._meta.concrete_fields:
        is_login = field.name == model.USERNAME_FIELD
        is_email = field.name == model.get_email_field_name()
        # Even where the model allows blanks, its table may not: Open edX adds a unique index.
        if isinstance(field, models.EmailField) and (field.unique or is_login or is_email):
            setattr(user, field.name, f"{username}@lti.invalid")
        elif is_login or _must_differ(field):
            setattr(user, field.name, username[: field.max_length])
        elif field.name == "is_active":
            user.is_active = True
    user.set_unusable_password()
    return user


def identify(platform: Platform, people: Sequence[Person]) -> list[Identity]:
    """Create or update each person's identity. Call it with the platform locked."""
    known = platform.identities.filter(subject__in=[person.subject for person in people])
    found = {identity.subject: identity for identity in known.select_related("user")}
    make_account, new = import_string(options().lti_new_account), []
    for person in people:
        identity = found.get(person.subject)
        if identity is None:
            user = make_account(f"lti-{secrets.token_hex(8)}")
            _name(user, person.details.get("name", ""))
            _save_new(user)
            identity = Identity(platform=platform, subject=person.subject, user=user)
            found[person.subject] = identity
            new.append(identity)
        changed = [key for key, text in person.details.items() if getattr(identity, key) != text]
        for key in changed:
            setattr(identity, key, person.details[key])
        if changed and identity.pk:
            identity.save(update_fields=changed)
            if "name" in changed:
                identity.user.save(update_fields=_name(identity.user, identity.name))
            redescribe(identity.user)
    Identity.objects.bulk_create(new)
    return [found[person.subject] for person in people]


def may_be_launched(user: Any) -> bool:
    """Say whether a launch may open the account. It never opens one with rights over the site."""
    privileged = getattr(user, "is_staff", False) or getattr(user, "is_superuser", False)
    return user.is_active and not privileged


def _must_differ(field: "models.Field[Any, Any]") -> bool:
    """Say whether a field is unique text with no default, as a `username` often is."""
    return isinstance(field, models.CharField) and field.unique and field.get_default() == ""


def _save_new(user: Any) -> None:
    """Save one user, and not in bulk, since a host may create a profile on each save."""
    try:
        user.save()
    except IntegrityError:
        logger.exception("An account for an LTI user could not be saved")
        raise LtiError(
            _(
                "This site could not make an account. Its administrator can see why in the log, "
                "and may need to set LTI_NEW_ACCOUNT."
            )
        ) from None


def _name(user: Any, name: str) -> list[str]:
    """Put the name in the fields that user models commonly have for one, and say which."""
    first, _space, last = name.rpartition(" ") if " " in name else (name, "", "")
    values = {"first_name": first, "last_name": last, "name": name, "full_name": name}
    fields = [
        field
        for field in user._meta.concrete_fields
        if field.name in values and field.name != user.USERNAME_FIELD and not field.unique
    ]
    for field in fields:
        setattr(user, field.name, values[field.name][: field.max_length])
    return [field.name for field in fields]
