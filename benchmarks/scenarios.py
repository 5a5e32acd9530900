"""The scenarios that `features` times: all that a user can do in a course, by each interface."""

from collections.abc import Callable
from functools import partial
from io import StringIO
from typing import NamedTuple

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db.models import Count
from django.test import Client
from django.urls import reverse

from phrasemine_app import urls
from phrasemine_app.api.urls import endpoints
from phrasemine_app.models import (
    CourseLink,
    Identity,
    Illustration,
    MiningState,
    Resource,
    Revision,
)
from phrasemine_app.services import work
from phrasemine_app.services.mining import engines
from phrasemine_app.services.selectors.outline import section_id
from testkit.lms import DEEP, INSTRUCTOR, LEARNER, LTI

ROUTES = {
    **{f"phrasemine:{route.name}": route for route in (*urls.in_course, *urls.of_learners)},
    **{f"phrasemine:api:{route.name}": route for route in endpoints},
}
OF_THE_FILE = {"original", "revisions", "api:resource_file", "api:revisions"}
"""The routes that are timed on the resource that has a file and a revision."""
asked = set()
"""The names of the routes that some scenario takes."""


class Scenario(NamedTuple):
    work: Callable[[], object]
    before: Callable[[], object] = lambda: None
    """What must have happened first. It is not timed."""


def command(name, *arguments):
    call_command(f"phrasemine_{name}", *map(str, arguments), stdout=StringIO())


def in_turn(*steps):
    return lambda: [step() for step in steps]


def signed_in(user, **options):
    client = Client(SERVER_NAME="localhost", **options)
    client.force_login(user)
    return client


def send(client, method, url, data=None):
    """Send a request, as JSON if it is for the API. A file in `data` is a name and its bytes."""
    files = {k: ContentFile(v[1], v[0]) for k, v in (data or {}).items() if isinstance(v, tuple)}
    as_json = method != "get" and not files and ("/api/" in url or "/xapi/" in url)
    options = {"content_type": "application/json"} if as_json else {}
    response = getattr(client, method)(url, (data or {}) | files, **options)
    assert response.status_code < 400, (method, url, response.status_code, response.getvalue())
    response.getvalue()
    return response


def largest_topics(course):
    """The topics that are home to the corpus's texts, those with the most first."""
    homes = course.topics.filter(placements__resource__file="")
    return list(homes.annotate(texts=Count("pk")).order_by("-texts", "pk"))


def timed_learner(course):
    """The learner whose own pages are timed: the first in a group, if the class has groups."""
    learners = course.learners.order_by("pk")
    return learners.exclude(group=None).first() or learners[0]


class Scenarios:
    """The scenarios of one course that `features` has filled."""

    def __init__(self, course, files, lms, token):
        self.course, self.files, self.lms = course, files, lms
        self.learner = timed_learner(course)
        self.staff = signed_in(User.objects.get(is_superuser=True))
        self.own = signed_in(self.learner.user)
        self.program = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})
        self.topic, self.other = largest_topics(course)[:2]
        self.members = list(self.topic.placements.order_by("pk").values_list("pk", flat=True))
        self.resource = Resource.objects.get(pk=self.members[0])
        self.file = course.resources.get(key="syllabus.txt")
        paths = dict(course.resources.filter(source="media.zip").values_list("source_path", "pk"))
        picture = paths["figure.md"], Illustration.objects.get(resource=paths["figure.md"]).digest
        self.media = {
            **dict.fromkeys(["picture", "api:resource_picture"], picture),
            **dict.fromkeys(["drawn_page", "drawn_marks"], (paths["handout.pdf"], 1)),
            "drawn_cover": [paths["handout.pdf"]],
            "thumbnail": [paths["figure.md"]],
            "media": [paths["talk.mp4"]],
            "track": [paths["talk.vtt"]],
        }
        """What fills the addresses of the files that pages load."""
        self.text = self.resource.body
        largest = course.groups.annotate(size=Count("learners")).order_by("-size")
        self.ids = {
            "resources": self.resource.pk,
            "revisions": self.file.revisions.get().pk,
            "keys": self.resource.key,
            "outline": section_id([]),
            "topics": self.topic.address,
            "concepts": course.concepts.earliest("number").number,
            "glossary": course.terms.exclude(headword="").earliest("number").headword,
            "groups": largest[0].number if largest else 0,
            "members": course.memberships.get(user=self.learner.user).pk,
            "interests": self.learner.interests.get().pk,
            **dict.fromkeys(["upload", "uploads"], course.uploads.latest("pk").pk),
            **dict.fromkeys(["teams", "team-sets"], course.team_sets.get().pk),
            "corrections": course.corrections.get().pk,
        }

    def all(self):
        found = {}
        for kind in (self.site, self.reading, self.editing, self.revising, self.correcting):
            found |= kind()
        found |= self.learning() | self.lti() | self.lms_course() | self.commands() | self.admin()
        return {name: e if isinstance(e, Scenario) else Scenario(e) for name, e in found.items()}

    def url(self, name, id=None):
        """Build a route's URL in this course, with the id of a row of the kind that it names."""
        route = ROUTES.get(name := f"phrasemine:{name}")
        asked.add(name)
        if route is None or name == "phrasemine:api:courses":
            return reverse(name)
        if given := self.media.get(name.removeprefix("phrasemine:")):
            return reverse(name, args=[self.course.slug, *given])
        gaps = route.pattern.converters.keys() - {"slug"}
        if name == "phrasemine:api:team":
            return reverse(name, args=[self.course.slug, self.ids["team-sets"], 1])
        kind = str(route.pattern).rpartition("/<")[0].rpartition("/")[2]
        return reverse(name, args=[self.course.slug, *(id or self.ids[kind] for _ in gaps)])

    def ask(self, method, name, data=None, id=None, client=None):
        return partial(send, client or self.staff, method, self.url(name, id), data)

    def mined(self, request, before=lambda: None):
        """A request together with the mining that it calls for, by a worker that has the engine."""

        def warm():
            state = MiningState.objects.get(course=self.course)
            engines.store.keep(state, engines.store.take(state))

        mine = partial(work.mine, self.course)
        return Scenario(in_turn(request, mine), in_turn(warm, before, mine))

    def site(self):
        new = {"slug": "new", "title": "New"}
        return {
            **{f"Site: {n}": self.ask("get", n) for n in ("courses", "tokens", "health")},
            "Site: the API's schema": self.ask("get", "api:schema"),
            "Site: sweep": work.courses_owed_work,
            "Site: make a token": self.ask("post", "tokens", {"name": "New"}),
            "Site: new course": self.ask("post", "new_course", new),
            "Site: new course, API": self.ask("post", "api:courses", new),
            "Site: copy a course": self.ask("post", "copy", new),
        }

    def reading(self):
        """Every address that answers a GET, as staff or else as a learner."""
        found, query = {}, {"q": self.resource.placement.keyphrases[0]}
        for name in (name.removeprefix("phrasemine:") for name in ROUTES):
            was_asked = f"phrasemine:{name}" in asked
            url = self.url(name, self.file.pk if name in OF_THE_FILE else 0)
            readers = (self.own, self.staff) if name == "interests" else (self.staff, self.own)
            if client := next((c for c in readers if c.get(url, query).status_code == 200), None):
                found[f"GET {name}"] = partial(send, client, "get", url, query)
            elif not was_asked:
                asked.remove(f"phrasemine:{name}")
        return found

    def editing(self):
        post, page = partial(self.ask, "post"), {"body": self.text, "format": "text"}
        catalogue = (
            "again.jsonl",
            self.files.catalogue.read_bytes().replace(b'"id": "', b'"id": "+'),
        )
        rows = self.course.resources.all()
        fail = partial(rows.filter(pk=self.resource.pk).update, state="failed")
        some = {"resource": list(rows.order_by("pk").values_list("pk", flat=True)[:50])}
        return {
            "Edit: add": post("add", page),
            "Edit: add, API": post("api:resources", page),
            "Edit: change": post("edit", page | {"title": "New"}),
            "Edit: change, API": self.ask("patch", "api:resource", {"title": "New"}),
            "Edit: change by key, API": self.ask("put", "api:resource_by_key", {"title": "New"}),
            "Edit: unpublish": post("unpublish"),
            "Edit: publish": Scenario(post("publish"), post("unpublish")),
            "Edit: retry": Scenario(post("retry"), fail),
            "Edit: retry, API": Scenario(post("api:retry"), fail),
            "Edit: delete": post("delete"),
            "Edit: delete, API": self.ask("delete", "api:resource"),
            "Edit: delete 50": post("review", some | {"action": "delete", "confirmed": 1}),
            "Edit: publish all drafts": Scenario(
                post("review", {"action": "publish-all"}), partial(rows.update, published=False)
            ),
            "Edit: retitle the course": post("course_settings", {"title": "New"}),
            "Edit: retitle the course, API": self.ask("patch", "api:course", {"title": "New"}),
            "Edit: view as a learner": post("view_as"),
            "Upload: a file, mined": self.mined(
                post("upload", {"files": ("new.txt", self.text.encode()), "publish": 1})
            ),
            "Upload: as much again, API, mined": self.mined(
                post("api:uploads", {"file": catalogue, "publish": "true"})
            ),
            "Upload: retry": post("upload_retry"),
            "Upload: discard": post("upload_discard"),
            "Upload: discard, API": self.ask("delete", "api:upload"),
        }

    def revising(self):
        post = partial(self.ask, "post", id=self.file.pk)
        chosen = {"revision": self.ids["revisions"]}

        def propose():
            Revision.objects.bulk_create(
                Revision(
                    resource=each, body=f"{each.body} Revised.", format=each.format, waiting=True
                )
                for each in self.course.resources.filter(file="")
            )

        return {
            "Revision: restore": post("revise", chosen | {"action": "restore"}),
            "Revision: restore, API": self.ask("post", "api:restore"),
            "Revision: delete": post("revise", chosen | {"action": "delete"}),
            "Revision: delete, API": self.ask("delete", "api:revision"),
            "Revision: accept one of each": Scenario(
                self.ask("post", "review", {"action": "accept-all"}), propose
            ),
            "Edit: share notes and the file": post("share", {"notes": "open", "file": "open"}),
        }

    def correcting(self):
        def undo():
            self.ask("post", "undo", id=self.course.corrections.latest("pk").pk)()

        other = {"topic": self.other.address}
        forms = {
            "rename": {"text": "Week 2"},
            "hide": {},
            "merge": other,
            "split": {"resource": self.members[:2]},
            "move": other,
            "ban": {"text": self.topic.label},
            "regrain": {"grain": "finer"},
            "editor_change": {
                "do": "move",
                "topic": self.topic.address,
                "other": self.other.address,
            },
        }
        found = {
            "Correct: rename, API": self.ask(
                "post", "api:corrections", other | {"kind": "rename", "name": "Week 2"}
            ),
            "Correct: undo, API": self.ask("delete", "api:correction"),
        }
        self.url("undo")
        for name, form in forms.items():
            request = found[f"Correct: {name}"] = self.ask("post", name, form)
            found[f"Correct: {name}, mined"] = self.mined(request)
            found[f"Correct: undo {name}, mined"] = self.mined(undo, request)
        return found

    def learning(self):
        post, own = partial(self.ask, "post"), partial(self.ask, client=self.own)
        everyone = list(self.course.memberships.values_list("user__username", flat=True))
        keys = Identity.objects.filter(user__phrasemine_memberships__course=self.course)
        events = [
            {"learner": key, "resource": self.resource.key}
            for key in keys.values_list("username", flat=True)
        ]
        statements = [
            {
                "actor": {"account": {"name": event["learner"]}},
                "verb": {"id": "viewed"},
                "object": {"id": event["resource"]},
            }
            for event in events
        ]
        teams = {"name": "Labs", "size": 4}
        move = {"learner": self.learner.pk, "team": self.course.team_sets.get().teams}
        leave = self.course.memberships.all().delete
        return {
            "Own: bookmark": own("post", "mark", {"bookmark": "on"}),
            "Own: open, API": own("post", "api:profile_activity", {"resource": self.resource.pk}),
            "Own: follow": own("post", "follow"),
            "Own: follow, API": own("put", "api:profile_topic", {"stance": "followed"}),
            "Own: pick topics": own("post", "pick_topics", {"topic": self.topic.address}),
            "Own: pick topics, API": own(
                "post", "api:profile_topics", {"topics": [self.topic.address]}
            ),
            "Own: type an interest": own("post", "change_interests", {"text": self.other.label}),
            "Own: type one, API": own("post", "api:profile_interests", {"text": self.other.label}),
            "Own: delete one, API": own("delete", "api:profile_interest"),
            "Own: opt out, API": own("patch", "api:profile", {"opted_out": True}),
            "Own: erase": own("post", "erase"),
            "Class: enrol everyone": Scenario(
                post("people", {"people": " ".join(everyone), "role": "learner"}), leave
            ),
            "Class: enrol one, API": Scenario(post("api:members", {"people": everyone[:1]}), leave),
            "Class: unenrol one": post("unenrol", {"membership": self.ids["members"]}),
            "Class: unenrol one, API": self.ask("delete", "api:member"),
            "Class: an event of each, API": post("api:activity", {"events": events}),
            "Class: an event of each, xAPI": post(
                "xapi", {"statements": statements}, client=self.program
            ),
            "Class: one event, xAPI": post("xapi", statements[0], client=self.program),
            "Class: download groups": post("groups_download", {"lms": "canvas"}),
            "Teams: build, similar": post("team_sets", teams | {"mix": "similar"}),
            "Teams: build, mixed, API": post("api:team_sets", teams | {"mix": "mixed"}),
            "Teams: move one": post("team_set", move),
            "Teams: move one, API": post("api:team_moves", move),
            "Teams: add one, API": post("api:teams", {}),
            "Teams: rename one, API": self.ask("patch", "api:team", {"name": "Otters"}),
            "Teams: remove one, API": Scenario(
                self.ask("delete", "api:team"), post("api:teams", {})
            ),
            "Teams: download": post("teams_download", {"lms": "openedx"}),
            "Teams: delete, API": self.ask("delete", "api:team_set"),
        }

    def lti(self):
        slug, lms = self.course.slug, self.lms

        def launch(subject, role=LEARNER, **claims):
            client = Client(SERVER_NAME="localhost")
            claims |= {"sub": subject, LTI + "roles": [role], LTI + "context": {"id": slug}}
            send(client, "get", lms.launch(client, claims).url)

        def sync(prefix):
            serve = partial(serve_roster, lms, prefix, self.course.learners.count())
            return Scenario(partial(command, "lti", "sync", "--course", slug), serve)

        choosing = {
            LTI + "message_type": "LtiDeepLinkingRequest",
            DEEP + "deep_linking_settings": {
                "deep_link_return_url": lms.url,
                "accept_types": ["ltiResourceLink"],
            },
        }
        return {
            "LTI: first launch": partial(launch, "new"),
            "LTI: later launch": partial(launch, f"{slug}0"),
            "LTI: choose a link": partial(launch, "new", INSTRUCTOR, **choosing),
            "LTI: roster, unchanged": sync(slug),
            "LTI: roster, all replaced": sync("new"),
        }

    def lms_course(self):
        """What staff ask of their LMS. `benchmarks.following` times the syncs themselves."""
        change, links = partial(self.ask, "post", "lms_change"), CourseLink.objects.all()
        known = partial(links.update, product="moodle", export_id="moodle:timed/2")
        follows = in_turn(known, change({"do": "sync"}))
        log = {"log": ("activity.csv", self.files.activity.read_bytes())}
        return {
            "LMS: sync now": Scenario(change({"do": "sync"}), known),
            "LMS: sync now, API": Scenario(self.ask("post", "api:lms_sync"), follows),
            "LMS: settle a doubt": Scenario(
                change({"do": "publish", "doubt": "group_dates"}), follows
            ),
            "LMS: stop following": Scenario(change({"do": "stop"}), follows),
            "LMS: progress": Scenario(self.ask("get", "lms_progress"), follows),
            "LMS: send teams": Scenario(self.ask("post", "teams_send"), known),
            "LMS: upload a log": self.ask("post", "logs", log),
        }

    def commands(self):
        def run(name, *arguments):
            return partial(command, name, "--course", self.course.slug, *arguments)

        forget = self.course.learners.all().delete
        activity = run("activity", self.files.activity)
        return {
            "Command: import, unchanged": run("import", self.files.catalogue),
            "Command: export": run("export", "--text"),
            "Command: check": run("check"),
            "Command: rebuild": run("rebuild", "--wait"),
            "Command: activity": Scenario(activity, forget),
            "Command: activity, unchanged": activity,
            "Command: erase": run("erase", self.learner.key),
            "Command: token": partial(command, "token", self.learner.user.username),
        }

    def admin(self):
        def ask(method, view, *arguments, data=None, query=None):
            url = reverse(f"admin:{view}", args=arguments, query=query)
            return partial(send, self.staff, method, url, data)

        resources, only = "phrasemine_app_resource", {"course__id__exact": self.course.pk}
        every, yes = {"select_across": 1, "_selected_action": self.resource.pk}, {"post": "yes"}
        found = {
            "Admin: a course's resources": ask("get", f"{resources}_changelist", query=only),
            "Admin: search resources": ask("get", f"{resources}_changelist", query={"q": "the"}),
            "Admin: delete a course": ask(
                "post", "phrasemine_app_course_delete", self.course.pk, data=yes
            ),
            "Admin: delete an account": ask(
                "post", "auth_user_delete", self.learner.user_id, data=yes
            ),
        }
        for action in ("unpublish", "delete_selected"):
            form = every | yes | {"action": action}
            found[f"Admin: {action}, whole course"] = ask(
                "post", f"{resources}_changelist", query=only, data=form
            )
        for model in admin.site._registry:
            meta, row = model._meta, model._default_manager.order_by("pk").first()
            view = f"{meta.app_label}_{meta.model_name}"
            found[f"Admin: list {meta.verbose_name_plural}"] = ask("get", f"{view}_changelist")
            if row:
                found[f"Admin: one {meta.verbose_name}"] = ask("get", f"{view}_change", row.pk)
        return found


def serve_roster(lms, prefix, size):
    names = (f"{prefix}{number}" for number in range(size))
    members = [
        {"user_id": n, "roles": [LEARNER], "name": n, "ext_user_username": n, "email": f"{n}@a.edu"}
        for n in names
    ]
    lms.serve("/roster", {"members": members})
