from django.contrib.sessions.backends.db import SessionStore as DjangosStore

from elearning_site.sessions import SessionStore


def test_a_session_that_django_stored_is_read_until_it_expires(db):
    stored = DjangosStore()
    stored["name"] = "Lee"
    stored.save()
    key = stored.session_key
    assert SessionStore(key)["name"] == "Lee"
    stored.set_expiry(-1)
    stored.save()
    for unusable in (SessionStore(key), SessionStore("no-such-session")):
        assert (unusable.get("name"), unusable.session_key) == (None, None)
