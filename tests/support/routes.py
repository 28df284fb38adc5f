"""Every route of the OpenAPI file and every MCP tool, called in this process as anyone.

A call that may write runs in a transaction that is rolled back, so one scene serves them all.
"""

import json
import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

from whyledger.api import jobs, run_turn
from whyledger.api.app import Api
from whyledger.db.database import Database
from whyledger.local import joining
from whyledger.mcp.http import Endpoint

TABLE = Path(__file__).parents[1] / "api/roles.txt"
_LINE = re.compile(r"(\w+) +([A-Z]+) (\S+)(?: +(\{.*\}))?")
_READING_POSTS = ("/api/why", "/api/memory/search", "/api/memory/passages")


@dataclass(frozen=True)
class Route:
    rule: str
    method: str
    path: str
    fields: str
    """JSON with `$name` for a thing of the scene."""

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def reads(self):
        return self.method == "GET" or self.path in _READING_POSTS


def classified():
    lines = [x for x in TABLE.read_text().splitlines() if x.strip() and not x.startswith("#")]
    return [Route(*_LINE.fullmatch(line).groups("{}")) for line in lines]


class _RolledBack(Database):
    """Lends one connection to all. With no outbox handlers, it starts no background work."""

    @contextmanager
    def trial(self):
        with super()._connection() as self._held, self._held.transaction(force_rollback=True):
            yield

    @contextmanager
    def _connection(self):
        with self._held.transaction():
            yield self._held


class Callers:
    def __init__(self, stack):
        services, local = stack.services, [run_turn.router, joining.router(stack.tokens)]
        self._db = _RolledBack(services.db._pool.conninfo)
        on_trial = replace(services, db=self._db, memory=replace(services.memory, db=self._db))
        self._services = {True: services, False: on_trial}
        self._apis = {reads: Api(each, local) for reads, each in self._services.items()}
        self._mcp = {reads: Endpoint(each) for reads, each in self._services.items()}

    def close(self):
        self._db.close()

    def tools(self):
        return {each["name"]: each for each in self._rpc("anyone", True, "tools/list")["tools"]}

    def call(self, user_id, route, scene):
        """The status and the text of the answer."""
        fields = json.loads(re.sub(r"\$(\w+)", lambda x: json.dumps(scene[x[1]]), route.fields))
        path = re.sub(
            r"\{(\w+)\}", lambda x: str(fields.pop(x[1], None) or scene[x[1]]), route.path
        )
        in_query = route.method in ("GET", "DELETE")
        query = {name: str(value) for name, value in fields.items()} if in_query else {}
        event = {
            "httpMethod": route.method,
            "path": path,
            "headers": {},
            "queryStringParameters": query,
            "multiValueQueryStringParameters": {name: [value] for name, value in query.items()},
            "body": None if in_query else json.dumps(fields),
            "requestContext": {
                "stage": "",
                "path": path,
                "authorizer": {"claims": {"sub": user_id}},
            },
        }
        reads = route.reads or (route.method == "READ")
        with ExitStack() as during:
            if not reads:
                during.enter_context(self._db.trial())
                during.enter_context(patch.object(jobs, "WAIT_SECONDS", 0))
            if route.method in ("READ", "WRITE"):
                return self._tool(user_id, reads, path, fields)
            answer = self._apis[reads].handle(event)
        return answer["statusCode"], answer["body"] or ""

    def _tool(self, user_id, reads, name, arguments):
        """A tool's error has no status, so it is told by its words."""
        result = self._rpc(user_id, reads, "tools/call", name=name, arguments=arguments)
        text = json.dumps(result)
        if not result.get("isError"):
            return 200, text
        return (403 if "needs the role" in text else 404 if "no such" in text else 409), text

    def _rpc(self, user_id, reads, method, **params):
        event = {
            "httpMethod": "POST",
            "headers": {"content-type": "application/json", "accept": "application/json"},
            "body": json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
        }
        return json.loads(self._mcp[reads].handle(user_id, event)["body"])["result"]
