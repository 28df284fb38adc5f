"""The sandbox on a loopback port, with every exchange recorded and its controls at hand."""

import json
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from whyledger.local.loopback import serve
from whyledger.local.sandbox.app import sandbox_app
from whyledger.settings import Settings


@dataclass
class Exchange:
    method: str
    path: str
    query: str
    request: bytes = b""
    status: int = 0
    response: bytes = b""


class Sandbox:
    def __init__(self, state_file=None):
        self.empty(state_file)

    def empty(self, state_file=None):
        self.app = sandbox_app(state_file)
        self.exchanges = []

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http" or not any(x in scope["path"] for x in ("/api/", "/agile/")):
            return await self.app(scope, receive, send)
        exchange = Exchange(scope["method"], scope["path"], scope["query_string"].decode())
        self.exchanges.append(exchange)

        async def receiving():
            message = await receive()
            exchange.request += message.get("body", b"")
            return message

        async def sending(message):
            exchange.status = message.get("status", exchange.status)
            exchange.response += message.get("body", b"")
            await send(message)

        return await self.app(scope, receiving, sending)

    @contextmanager
    def running(self):
        with (
            serve(self) as self.url,
            httpx.Client(base_url=self.url, auth=("someone@example.com", "t"), trust_env=False) as (
                self.http
            ),
        ):
            yield self

    def settings(self, token="secret", email="pm@example.com", **more):
        return Settings(
            **{"atlassian_site": self.url, "atlassian_email": email, "atlassian_token": token}
            | more
        )

    def control(self, route, /, **body):
        response = self.http.post(f"/sandbox/{route}", json=body).raise_for_status()
        return response.json() if response.content else None

    def behave(self, **changes):
        self.control("behaviour", **changes)

    def fault(self, kind, path, **more):
        self.control("faults", kind=kind, path=path, **more)

    @property
    def pages(self):
        return list(self.http.get("/sandbox/content").json()["pages"].values())

    @property
    def issues(self):
        return list(self.http.get("/sandbox/content").json()["issues"].values())

    def sent(self, method, path_end=""):
        """The JSON bodies of the matching requests, whether or not they were accepted."""
        return [
            json.loads(each.request or "null")
            for each in self.exchanges
            if each.method == method and each.path.endswith(path_end)
        ]

    @property
    def writes(self):
        return [
            (each.method, each.path)
            for each in self.exchanges
            if each.method != "GET" and not each.path.endswith("/bulkfetch")
        ]

    def add_issue(self, summary, issue_type="Story", **fields):
        fields |= {"project": {"key": "DEMO"}, "issuetype": {"name": issue_type}}
        return self.http.post("/rest/api/3/issue", json={"fields": {"summary": summary} | fields})
