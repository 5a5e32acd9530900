"""Write `site.tar.xz`: a small site as commit 504ca3f stores it. Run it from the checkout's root:

    git worktree add --detach ../v1 504ca3f
    PYTHONPATH=../v1:. python -P -m tests.upgrade.v1.make

A later release gets a folder beside this one, with a script that writes the same notes.
"""

# ruff: noqa: E402
import json
import os
import sqlite3
import subprocess
import tempfile
import threading
from io import StringIO
from pathlib import Path

import django

DATA = tempfile.TemporaryDirectory()
os.environ["PHRASEMINE_DATA_DIR"] = DATA.name
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.upgrade.settings"
django.setup()

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client

from elearning_site.demo_accounts import demo_accounts
from phrasemine_app import host
from phrasemine_app.models import Invitation, Platform, SigningKey
from phrasemine_app.services.learners.names import add_aliases
from testkit import samples
from testkit.lms import INSTRUCTOR, LEARNER, LTI, Lms
from tests.conftest import lesson_text
from tests.upgrade.survey import PAGES, Caller, Survey, browser

SAMPLE = settings.BASE_DIR / "elearning_site/sample_course"
CATALOGUE = """id,title,text,url,published
tides,Tides,The Moon pulls on the sea twice a day.,https://example.org/tides,yes
marks,Marking scheme,Give a quokka for each right answer.,,no
"""


def command(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue().strip()


def upload(name, data, **form):
    sent = {"files": ContentFile(data, name), "publish": "on", **form}
    assert pages.post(f"{PAGES}upload/", sent).status_code == 302


def correct(kind, **details):
    made = staff.send("post", "corrections/", kind=kind, **details)
    host.mine(course)
    return made


def resource(key):
    return staff.get(f"keys/{key}")


def home(key):
    return resource(key)["topic"]["id"]


def members(topic):
    return staff.list(f"topics/{topic}/resources/")


def add_content():
    files = [*SAMPLE.glob("biology/*"), *SAMPLE.glob("economics/*"), *SAMPLE.glob("python/*")]
    lessons = {str(file.relative_to(SAMPLE)): file.read_text() for file in sorted(files)}
    upload("lessons.tar", samples.tarred(lessons, "w"), folder="lessons")
    chapters = (
        f"## {title}\n\n" + "\n\n".join(lesson_text("motion", f"{title} {n}") for n in range(40))
        for title in ("Forces", "Momentum", "Energy", "Friction")
    )
    upload("mechanics.md", "\n\n".join(["# Mechanics", *chapters, "A gyroscope."]).encode())
    upload("links.csv", CATALOGUE.encode())
    slide = samples.shape("Rolling", "title") + samples.shape(lesson_text("motion", 1))
    upload("rolling.pptx", samples.pptx([slide], notes={0: "Tell them about the wombat."}))
    upload("handout.pdf", samples.pdf([samples.drawn("A pendulum has kinetic energy.", 700)]))
    upload("damaged.docx", b"Not a Word file. \x00\xff")
    for key, word, state in [
        ("typed", "axolotl", {"published": True, "link": "https://example.org/typed"}),
        ("draft", "narwhal", {}),
        ("restricted", "okapi", {"published": True, "restricted": True}),
    ]:
        body = f"{lesson_text('motion', key)} The *{word}* ¿corre?"
        staff.send("put", f"keys/{key}", title=key.title(), body=body, format="markdown", **state)
    host.mine(course)
    assert resource("damaged.docx")["state"] == "failed"
    assert len(staff.list("resources/", part_of=resource("mechanics.md")["id"])) == 4
    words = ["axolotl", "narwhal", "okapi", "quokka", "gyroscope", "pendulum", "moon", "rubisco"]
    return {"failed": "damaged.docx", "words": words}


def add_corrections():
    correct("regrain", finer=True)
    named, hidden = home("biology/03-cell-membrane.md"), home("economics/11-inflation.md")
    merged, into = home("python/05-lists.md"), home("python/12-classes-and-objects.md")
    correct("rename", topic=named, name="Week 1: cells")
    correct("hide", topic=hidden)
    correct("merge", topic=merged, into=into)
    split = [each for each in members(into) if "loops" in each["key"]] or members(into)[:2]
    correct("split", topic=into, resources=[each["id"] for each in split])
    correct("pin", resource=resource("tides")["id"], topic=named)
    banned = staff.get(f"topics/{home('economics/01-demand.md')}/")["keyphrases"][0]
    correct("ban", phrase=banned)
    undone = correct("rename", topic=into, name="A name that was taken back")
    staff.send("delete", f"corrections/{undone['id']}/")
    staff.send("delete", "keys/biology/15-family-trees.md")
    host.mine(course)
    return {
        "renamed": [named, into],
        "hidden": {"topic": hidden, "keys": [each["key"] for each in members(hidden)]},
        "merged": merged,
        "split": [each["key"] for each in split],
        "pinned": "tides",
        "banned": banned,
    }


def add_learners():
    keys = [each["key"] for each in staff.list("resources/")]
    events = [
        {"learner": name, "resource": key, "time": f"2026-03-{day + 1:02}T10:00:00Z"}
        for n, name in enumerate(["ada", "bo", "cy", *(f"s{n}" for n in range(9))])
        for day, key in enumerate([k for k in keys if k.startswith(("bio", "py")[n % 2])][:6])
    ]
    assert staff.send("post", "activity/", events=events)["added"] == len(events)
    add_aliases(course.resources.get(key="typed"), ["lms-page-7"])
    ada, bo, cy = (Caller(tokens[name]) for name in ("ada", "bo", "cy"))
    for kind in ("bookmark", "complete"):
        ada.send("post", "profile/activity/", resource=resource("typed")["id"], kind=kind)
    ada.send("put", f"profile/topics/{home('tides')}/", stance="followed")
    ada.send("put", f"profile/topics/{home('economics/01-demand.md')}/", stance="removed")
    ada.send("post", "profile/interests/", text="enzymes")
    bo.send("patch", "profile/", opted_out=True)
    cy.send("delete", "profile/")
    host.mine(course)
    teams = staff.send("post", "team-sets/", name="Lab teams", size=3, mix="mixed")
    first = staff.list(f"team-sets/{teams['id']}/teams/")[0]["members"][0]
    staff.send("post", f"team-sets/{teams['id']}/moves/", learner=first["id"], team=2)
    return {"alias": "lms-page-7", "erased": "cy"}


def add_lms():
    """No private key is stored: the test puts one of its own in place of `private key`."""
    with Lms() as lms:
        threading.Thread(target=lms.serve_forever, daemon=True).start()
        urls = {f"{name}_url": f"{lms.url}/{name}" for name in ("login", "token", "keys")}
        platform = Platform.objects.create(name="College", issuer=lms.url, client_id="tool", **urls)
        platform.deployments.create(key="one").links.create(context="c1", course=course)
        roles = {"di": LEARNER, "eve": INSTRUCTOR}
        for subject, role in roles.items():
            assert lms.launch(Client(), {"sub": subject, LTI + "roles": [role]}).status_code < 400
        lms.shutdown()
    Invitation.objects.create(name="Moodle", sites="https://moodle.example.edu")
    Client().get("/lti/keys/")
    SigningKey.objects.update(private=(stand_in := "A PRIVATE KEY GOES HERE"))
    return {"lms": lms.url, "launched": roles, "private key": stand_in}


def leave_work_pending(notes):
    upload("late.txt", f"{lesson_text('motion', 2)} A capybara.".encode())
    staff.send("post", "corrections/", kind="rename", topic=notes["renamed"][1], name="Programs")
    return {"queued": {"key": "late.txt", "word": "capybara"}}


def store(notes):
    data = settings.DATA_DIR
    files = {
        str(f.relative_to(data)): f.read_bytes() for f in data.glob("uploads/**/*") if f.is_file()
    }
    files["demo_accounts.json"] = (data / "demo_accounts.json").read_text()
    files["db.sql"] = "\n".join(sqlite3.connect(data / "db.sqlite3").iterdump())
    files["notes.json"] = json.dumps(notes, indent=1)
    Path(__file__).with_name("site.tar.xz").write_bytes(samples.tarred(files, "w:xz"))


commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=settings.BASE_DIR, text=True)
assert commit.startswith("504ca3f"), "Put a checkout of 504ca3f first on PYTHONPATH."
command("migrate")
course = host.ensure_course("science", "Science")
passwords = {name: f"{name}-test-password" for name in ("ida", "ada", "bo", "cy")}
for name, password in passwords.items():
    User.objects.create_user(name, f"{name}@example.org", password)
demo = dict(demo_accounts(settings.DATA_DIR / "demo_accounts.json"))
host.enrol(course, ["ida", "instructor"], "instructor")
host.enrol(course, ["ada", "bo", "cy", "learner"])
changed = User.objects.get(username="instructor")
changed.set_password(passwords.setdefault("instructor", "no longer the demo's"))
changed.save()


def session(name):
    client = Client()
    client.force_login(User.objects.get(username=name))
    return client.cookies["sessionid"].value


tokens = {name: command("phrasemine_token", name) for name in ("ida", "ada", "bo", "cy")}
notes = {"passwords": passwords, "tokens": tokens, "session": session("ida")}
notes["demo"] = {
    name: {
        "password": demo[name],
        "token": command("phrasemine_token", name),
        "session": session(name),
    }
    for name in ("admin", "learner")
}
staff, pages = Caller(tokens["ida"]), browser(notes["session"])
for step in (add_content, add_corrections, add_lms, add_learners):
    notes |= step()
notes["resources"] = list(course.resources.values_list("pk", flat=True))
notes["uploads"] = list(course.uploads.filter(resource=None).values_list("pk", flat=True))
notes["addresses"] = list(course.topics.values_list("address", flat=True))
notes |= leave_work_pending(notes)
survey = Survey(notes)
notes["found"] = {"lasting": survey.lasting(), "mined": survey.mined()}
print(command("phrasemine_check"))
store(notes)
