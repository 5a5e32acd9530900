"""Django's sessions in the database, read by a prepared query since every page needs one."""

from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from phrasemine_app.services.prepared import prepared


class SessionStore(db.SessionStore):
    """It keeps the name of Django's class, with which stored sessions are signed."""

    def load(self) -> dict[str, Any]:
        for data, expires in _stored(self.session_key):
            if expires > timezone.now():
                return self.decode(data)
        return super().load()  # which drops the key of a session that is unknown or has expired


@prepared
def _stored(key: str | None) -> QuerySet[Session, Any]:
    return Session.objects.filter(pk=key).values_list("session_data", "expire_date")
