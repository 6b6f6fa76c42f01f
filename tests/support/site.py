"""The real web application on a loopback port, and a small client that keeps cookies as a browser does."""

import http.client
import io
import json
import time
from http.cookies import SimpleCookie

from support.loopback import Loopback
from toolglass.web.app import create_app
from toolglass.web.config import ClassConfig, Config
from toolglass.web.site import Site

TOKEN, TEACHER = "the-whole-classes-token", "the-teachers-own-secret"


def a_class(**options):
    return ClassConfig(TOKEN, TEACHER, **options)


def eventually(condition):
    """Wait for something that another thread or process does. The deadline only ends a test that has failed."""
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def of_type(kind):
    return lambda event: event["type"] == kind


class RunningSite(Loopback):
    def __init__(self, model, **config):
        self.site = Site(Config(model, **config))
        super().__init__(create_app(self.site))
        self.site.class_urls = [self.origin]

    def drop_connections(self):
        async def drop():
            for connection in self._runner.server.connections:
                if connection.transport:
                    connection.transport.abort()

        self.call(drop())

    def client(self, code=None, name=""):
        client = Client(self.port)
        if code:
            assert client.post("/api/join", {"code": code, "name": name}).status == 200
        return client


class Reply:
    def __init__(self, connection):
        self._connection, self._response = connection, io.BytesIO()  # for `close`, should no response come
        self._response = connection.getresponse()
        self.status, self.headers = self._response.status, self._response.headers
        self.id = self.headers.get("X-Toolglass-Id")

    def read(self):
        try:
            return self._response.read()
        finally:
            self.close()

    def json(self):
        return json.loads(self.read())

    def events(self, until=None):
        """Read events to the end, or up to the first for which `until` holds."""
        events = []
        for line in self._response:
            if line.startswith(b"data: "):
                events.append(json.loads(line[6:]))
                if until and until(events[-1]):
                    return events
        self.close()
        return events

    def refusal(self):
        return self.status, self.json()["error"]

    def runs(self):
        return {event["side"]: event["run"] for event in self.events() if event["type"] == "finished"}

    def close(self):
        self._response.close()
        self._connection.close()

    __del__ = close


class Client:
    def __init__(self, port):
        self.port, self.cookies = port, SimpleCookie()

    def connection(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)

    def request(self, method, path, body=None, headers=None):
        connection = self.connection()
        cookies = "; ".join(f"{name}={morsel.value}" for name, morsel in self.cookies.items())
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection.request(
            method, path, content, {"Content-Type": "application/json", "Cookie": cookies, **(headers or {})}
        )
        reply = Reply(connection)
        self.cookies.load(reply.headers.get("Set-Cookie", ""))
        return reply

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def post(self, path, body=None, headers=None):
        return self.request("POST", path, {} if body is None else body, headers)

    def ask(self, question="12345 × 6789?", headers=None, **options):
        return self.post("/api/runs", {"question": question, **options}, headers)
