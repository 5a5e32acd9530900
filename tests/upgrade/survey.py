"""What a site's users can find in it, asked through its addresses alone.

The release that stores a site and the code that upgrades it both run this, and must agree.
"""

from hashlib import sha256

from django.test import Client

PAGES, API = "/courses/science/", "/api/v1/courses/science/"


class Caller:
    """A program with someone's API token."""

    def __init__(self, token):
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def get(self, path, **query):
        response = self.client.get(API + path, query)
        assert response.status_code == 200, (path, response.content)
        return response.json()

    def list(self, path, **query):
        page = self.get(path, page_size=200, **query)
        assert page["next"] is None
        return page["results"]

    def send(self, method, path, **body):
        response = getattr(self.client, method)(API + path, body, content_type="application/json")
        assert response.status_code < 300, (path, response.content)
        return response.json() if response.content else None


def browser(session):
    client = Client()
    client.cookies["sessionid"] = session
    return client


def fields(rows, *names):
    return [{name: row[name] for name in names} for row in rows]


def digest(response):
    return sha256(response.getvalue()).hexdigest() if response.status_code == 200 else None


class Survey:
    """`notes` are what the site's maker wrote down: secrets, ids, addresses and words to seek."""

    def __init__(self, notes):
        self.notes = notes
        self.callers = {name: Caller(token) for name, token in notes["tokens"].items()}
        self.staff, self.learner = self.callers["ida"], self.callers["ada"]
        self.pages = browser(notes["session"])
        self.resources = [r for r in self.staff.list("resources/") if r["id"] in notes["resources"]]
        self.homes = {r["key"]: r["topic"] and r["topic"]["id"] for r in self.resources}

    def lasting(self):
        """What people gave or decided, which no upgrade and no later mining may change."""
        return self._content() | self._corrections() | self._learners() | self._accounts()

    def mined(self):
        """What the engine found. It is served until a worker finds it anew."""
        concepts = self.staff.list("concepts/")
        return {
            "homes": self.homes,
            "tree": {topic["id"]: topic["parent"] for topic in self.staff.list("topics/")},
            "redirects": {
                address: self.pages.get(f"{PAGES}topics/{address}/").headers.get("Location")
                for address in self.notes["addresses"]
            },
            "concepts": {str(concept["id"]): concept["parent"] for concept in concepts},
        }

    def _content(self):
        stable = ("id", "key", "title", "restricted", "part_of", "link", "created", "url")
        readable = [r for r in self.resources if r["key"] != self.notes["failed"]]
        texts = {r["key"]: self.staff.get(f"resources/{r['id']}/text/") for r in readable}
        shown = {r["id"] for r in self.learner.list("resources/")}
        uploads = [u for u in self.staff.list("uploads/") if u["id"] in self.notes["uploads"]]
        return {
            "resources": fields(self.resources, *stable),
            "published": [r["key"] for r in readable if r["published"]],
            "shown to learners": [r["key"] for r in readable if r["id"] in shown],
            "typed texts": {key: text["body"] for key, text in texts.items() if text["body"]},
            "read texts": [key for key, text in texts.items() if text["blocks"]],
            "files": {
                r["key"]: digest(self.staff.client.get(f"{API}resources/{r['id']}/file/"))
                for r in self.resources
            },
            "uploads": {
                u["name"]: digest(self.pages.get(f"{PAGES}upload/{u['id']}/original/"))
                for u in uploads
            },
            "search": {
                word: sorted(hit["resource"]["key"] for hit in self.learner.list("search/", q=word))
                for word in self.notes["words"]
            },
        }

    def _corrections(self):
        def home(key):
            return self.staff.get(f"topics/{self.homes[key]}/")

        def answer(caller, address):
            return caller.client.get(f"{API}topics/{address}/").status_code

        def opens(address):
            return self.pages.get(f"{PAGES}topics/{address}/", follow=True).status_code

        notes, topics = self.notes, self.staff.list("topics/")
        phrases = [phrase for t in topics for phrase in (t["label"], *t["keyphrases"])]
        standing = self.staff.list("corrections/")
        hidden = notes["hidden"]
        return {
            "corrections": fields(standing, "id", "kind", "resource", "created"),
            "addresses": {address: opens(address) for address in notes["addresses"]},
            "names": {a: self.learner.get(f"topics/{a}/")["label"] for a in notes["renamed"]},
            "hidden topic": {
                "to learners": answer(self.learner, hidden["topic"]),
                "to staff": answer(self.staff, hidden["topic"]),
                "holds": [key for key in hidden["keys"] if home(key)["hidden"]],
            },
            "merge": self.staff.get(f"topics/{notes['merged']}/")["id"],
            "split": sorted({self.homes[key] for key in notes["split"]}),
            "pin": self.homes[notes["pinned"]],
            "ban": [phrase for phrase in phrases if phrase.lower() == notes["banned"].lower()],
        }

    def _learners(self):
        def keys(path):
            return sorted(learner["key"] for learner in self.staff.list(path))

        own = {n: caller.get("profile/data/") for n, caller in self.callers.items() if n != "ida"}
        profile, sets = self.learner.get("profile/"), self.staff.list("team-sets/")
        return {
            "learners": fields(self.staff.list("learners/"), "id", "key", "name"),
            "activity": {name: data["activity"] for name, data in own.items()},
            "opt-outs": {name: data["opted_out"] for name, data in own.items()},
            "interests": {
                **{kind: [t["id"] for t in profile[kind]] for kind in ("followed", "removed")},
                "typed": fields(profile["typed"], "id", "text"),
            },
            "groups": {
                str(group["id"]): keys(f"groups/{group['id']}/learners/")
                for group in self.staff.list("groups/")
            },
            "teams": {
                each["name"]: [
                    sorted(member["key"] for member in team["members"])
                    for team in self.staff.list(f"team-sets/{each['id']}/teams/")
                ]
                for each in sets
            },
        }

    def _accounts(self):
        def signs_in(name, password):
            sent = {"username": name, "password": password}
            return Client().post("/accounts/login/", sent).status_code == 302

        return {
            "course": fields([self.staff.get("")], "slug", "title", "language", "created", "role"),
            "members": fields(self.staff.list("members/"), "id", "username", "role"),
            "passwords": {name: signs_in(name, p) for name, p in self.notes["passwords"].items()},
            "published keys": Client().get("/lti/keys/").json(),
        }
