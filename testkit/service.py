"""An LMS on loopback that also has an API, of which `moodle` and `canvas` are the two kinds."""

import json
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

from phrasemine_app.models import Platform
from phrasemine_app.sync import tokens
from testkit.lms import Handler, Lms

TOKEN = "5ecre7f00d5ecre7f00d"


class ApiHandler(Handler):
    def do_GET(self):
        if self.path in self.server.answers:
            return super().do_GET()
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        asked = SimpleNamespace(method=self.command, url=self.path, path=unquote(url.path))
        asked.headers, asked.body, asked.query = self.headers, body, parse_qs(url.query)
        self.server.asked.append(asked)
        status, headers, content = self.server.bent(asked) or self.server.answer(asked)
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
            headers = {"Content-Type": "application/json; charset=utf-8"} | headers
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
        return None

    do_POST = do_PUT = do_GET


class Service(Lms):
    """`answer` gives a request's status, headers and content. `bend` puts another in its place."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass, self.service_token, self.bends = ApiHandler, TOKEN, []

    def register(self):
        """Register it as a platform that has its token."""
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("login", "token", "keys")}
        service = {"service_url": self.url, "sealed_token": tokens.seal(TOKEN, self.url)}
        self.platform = Platform.objects.create(
            name="College",
            issuer=self.url,
            client_id="tool",
            product=self.product,
            **urls,
            **service,
        )
        self.platform.deployments.create(key="one")
        return self.platform

    def answer(self, asked):
        return 404, {}, b""

    def bend(self, words, content, status=200, times=10**6, **headers):
        """Answer so the next requests that have these words in their address or their body."""
        self.bends.append(SimpleNamespace(words=words, left=times, sent=(status, headers, content)))

    def bent(self, asked):
        for bend in self.bends:
            if bend.left and bend.words in asked.url + asked.body:
                bend.left -= 1
                return bend.sent
        return None

    def count(self, words):
        """How many requests have had these words in their address or their body."""
        return sum(words in each.path + each.body for each in self.asked)
