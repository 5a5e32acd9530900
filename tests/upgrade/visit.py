"""Upgrade the site that is unpacked in PHRASEMINE_DATA_DIR, and print what it holds as JSON.

It is a process of its own because the site brings its own database.
"""

import json
import sqlite3
import threading
from contextlib import closing
from io import StringIO

import django
import jwt
from cryptography.hazmat.primitives import serialization
from django.conf import settings
from django.core.management import call_command
from django.test import Client

from testkit.lms import LTI, Lms, key, query
from tests.upgrade.survey import Caller, Survey, browser


def command(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue().strip()


def restore(notes, lms):
    """Load the dump, with this run's LMS and private key in place of those that it names."""
    pem = key("tool").private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    dump = (settings.DATA_DIR / "db.sql").read_text()
    dump = dump.replace(notes["lms"], lms.url).replace(notes["private key"], pem.decode())
    with closing(sqlite3.connect(settings.DATA_DIR / "db.sqlite3")) as database:
        database.executescript(dump)


def use_the_lms(notes, lms):
    """Launch the people whom the site knows, and sync a roster that lists them."""
    people = notes["launched"].items()
    launches = [lms.launch(Client(), {"sub": sub, LTI + "roles": [role]}) for sub, role in people]
    lms.serve("/roster", {"members": [{"user_id": sub, "roles": [role]} for sub, role in people]})
    synced = command("phrasemine_lti", "sync")
    asked = next(each for each in reversed(lms.asked) if each.path == "/token")
    assertion = query(f"?{asked.body}")["client_assertion"]
    claims = jwt.decode(assertion, key("tool").public_key(), ["RS256"], audience=f"{lms.url}/token")
    return {
        "launches": [response.headers.get("Location") for response in launches],
        "sync": synced,
        "signed by": [claims["iss"], jwt.get_unverified_header(assertion)["kid"]],
    }


def use_the_site(notes):
    """Do the pending work, then add a resource and some activity."""
    from phrasemine_app import host

    host.mine("science")
    survey = Survey(notes)
    body = "The cell membrane of a tardigrade lets water into the cytoplasm."
    survey.staff.send("put", "keys/new", title="Tardigrades", body=body, published=True)
    host.mine("science")
    words = (notes["queued"]["word"], "tardigrade")
    hits = [hit for word in words for hit in survey.learner.list("search/", q=word)]
    return {
        "new": [hit["resource"]["key"] for hit in hits],
        "not ready": [r["key"] for r in survey.staff.list("resources/") if r["state"] != "ready"],
    }


def organise_again(notes):
    """Organise the course afresh, and see where each of its topics' addresses then leads."""
    from phrasemine_app.models import Course

    survey, course = Survey(notes), Course.objects.get(slug="science")
    before = [topic["id"] for topic in survey.staff.list("topics/")]
    command("phrasemine_rebuild", "--all", "--afresh", "--wait")
    url = "/api/v1/courses/science/topics/{}/"
    return {
        "words only": [course.words_only, Course.objects.get(slug="science").words_only],
        "old addresses": [*{survey.staff.client.get(url.format(a)).status_code for a in before}],
        "check": command("phrasemine_check"),
        "lasting": Survey(notes).lasting(),
    }


def send_activity(notes):
    events = [
        {"learner": name, "resource": notes["alias"], "time": "2026-04-01T10:00:00Z"}
        for name in ("ada", notes["erased"])
    ]
    return Survey(notes).staff.send("post", "activity/", events=events)


def try_the_demo_accounts(notes):
    """Of each one's password, session and token, those that get in."""
    return {
        name: [
            way
            for way, response in {
                "password": Client().post(
                    "/accounts/login/?next=/", {"username": name, **own}, follow=True
                ),
                "session": browser(own["session"]).get("/", follow=True),
                "token": Caller(own["token"]).client.get("/api/v1/courses/"),
            }.items()
            if "Science" in response.text
        ]
        for name, own in notes["demo"].items()
    }


def main():
    django.setup()
    notes = json.loads((settings.DATA_DIR / "notes.json").read_text())
    with Lms() as lms:
        threading.Thread(target=lms.serve_forever, args=[0.01], daemon=True).start()
        restore(notes, lms)
        command("migrate")
        survey = Survey(notes)
        found = {"migrated": survey.lasting(), "mined": survey.mined()}
        found |= use_the_site(notes)
        found["lms"] = use_the_lms(notes, lms)
        found["used"] = Survey(notes).lasting()
        found["check"] = command("phrasemine_check")
        command("phrasemine_rebuild", "--all", "--wait")
        found["rebuilt"] = Survey(notes).lasting()
        found["organised"] = organise_again(notes)
        found["activity"] = send_activity(notes)
        lms.shutdown()
    found["demo accounts"] = {"in production": try_the_demo_accounts(notes)}
    settings.DEMO = True
    found["demo accounts"]["in the demo"] = try_the_demo_accounts(notes)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
