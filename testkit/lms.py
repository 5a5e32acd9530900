"""A small LMS on loopback, whose every answer and claim a test can bend."""

import json
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client
from jwt.algorithms import RSAAlgorithm

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = ROLES + "membership#Learner", ROLES + "membership#Instructor"


@cache
def key(kid):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def key_set(*kids):
    public = {kid: RSAAlgorithm.to_jwk(key(kid).public_key(), as_dict=True) for kid in kids}
    return {"keys": [numbers | {"kid": kid} for kid, numbers in public.items()]}


def query(url):
    return dict(parse_qsl(urlsplit(url).query))


def from_tool(token, audience):
    """The claims of a token, checked against the key set that the app publishes."""
    published = jwt.PyJWKSet.from_dict(Client().get("/lti/keys/").json())
    signer = published[jwt.get_unverified_header(token)["kid"]]
    return jwt.decode(token, signer, algorithms=["RS256"], audience=audience)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.asked.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        status, headers, content = self.server.answers.get(self.path, (404, {}, {}))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in content() if callable(content) else [json.dumps(content).encode()]:
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *args):
        pass


class Lms(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.asked = {}, []
        self.serve("/keys", key_set("first"))
        self.serve("/token", {"access_token": "granted"})

    def handle_error(self, request, client_address):
        """The app hangs up on an answer that is too long or too slow."""

    def serve(self, path, content, status=200, **headers):
        self.answers[path] = (status, headers, content)

    def login(self, client, **changes):
        """What the app asks of the LMS."""
        sent = {"iss": self.url, "client_id": "tool", "login_hint": "hint"} | changes
        return query(client.post("/lti/login/", sent).url)

    def token(self, asked, changes=(), kid="first", signer=None):
        """A change to None leaves that claim out."""
        now = int(time.time())
        claims = {
            **{"iss": self.url, "aud": "tool", "iat": now, "exp": now + 60},
            **{"nonce": asked["nonce"], "sub": "ada", "name": "Ada Byron"},
            LTI + "message_type": "LtiResourceLinkRequest",
            LTI + "version": "1.3.0",
            LTI + "deployment_id": "one",
            LTI + "resource_link": {"id": "link"},
            LTI + "context": {"id": "c1", "label": "BIO 101", "title": "Biology"},
            LTI + "roles": [LEARNER],
            ROSTER: {"context_memberships_url": self.url + "/roster"},
        } | dict(changes)
        kept = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(kept, key(signer or kid), "RS256", {"kid": kid})

    def launch(self, client, changes=(), **signing):
        asked = self.login(client)
        sent = {"state": asked["state"], "id_token": self.token(asked, changes, **signing)}
        return client.post("/lti/launch/", sent)
